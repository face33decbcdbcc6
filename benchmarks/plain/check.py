"""Check, beside a scan of each frame with SciPy's k-d tree, and how it grows."""

from functools import partial

import report
from drone_show import drone_show
from scipy.spatial import cKDTree

from muster.core.base.work import finish
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.model.limits import LIMIT_SETS, Limits
from muster.core.model.playback import Playback


def check(show):
    last = show.snapshot.cues[1].settings.start * len(show.snapshot.cues)
    subject = Subject(
        "Show", show, Limits(**LIMIT_SETS["outdoor_drones"]), Report("Show"), Playback(1, last, 25)
    )
    finish(check_motion([subject], 1, last))
    return subject.report.min_distance


def scan(positions):
    return min(cKDTree(points).query(points, 2)[0][:, 1].min() for points in positions)


job = drone_show(500, 15_000)
ours, closest = report.timed(lambda: check(job))
ready = finish(job.sample(range(1, 15_001))).positions
theirs, on_frames = report.timed(lambda: scan(ready))
assert 0.999 * on_frames < closest <= on_frames + 1e-9
report.costs("Check 500 x 15,000, with poses", ours, "`cKDTree` on ready poses", theirs, 2)
small = drone_show(500, 1500)
for what, large in (("frames", job), ("units", drone_show(5000, 1500))):
    report.growth(
        f"Check, ten times the {what}",
        *(lambda job=job: partial(check, job) for job in (large, small)),
    )

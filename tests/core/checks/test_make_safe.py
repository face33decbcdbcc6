from dataclasses import replace

import pytest
from building import cue, show

from muster.core.base.work import finish
from muster.core.checks.make_safe import make_safe
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.model.limits import LIMIT_SETS, Limits
from muster.core.model.playback import Playback
from muster.core.motion.player import Player


def edited(player, edits):
    cues = list(player.snapshot.cues)
    for index, values in edits.cues.items():
        cues[index] = replace(cues[index], settings=cues[index].settings.replace(**values))
    return Player(replace(player.snapshot, cues=tuple(cues)))


@pytest.mark.parametrize("count", [9, 40])
@pytest.mark.parametrize("layout", ["sphere", "ring", "wall"])
def test_the_edits_keep_the_limits_without_blender(layout, count):
    limits = Limits(**LIMIT_SETS["outdoor_drones"])
    unsafe = show(
        cue("grid", count=count, offset=(0, 0, 30)),
        cue(layout, 5, 10, offset=(0, 0, 50), easing="linear"),
    )
    edits = finish(make_safe(unsafe.plan, limits, Playback(0, 20)))
    assert edits.cues[1]["easing"] == "smooth" and edits.scene_end > 20 and edits.notes
    for player, is_safe in ((unsafe, False), (edited(unsafe, edits), True)):
        subject = Subject("A", player, limits, Report("A"), Playback(0, 20))
        finish(check_motion([subject], 0, edits.scene_end))
        assert subject.report.ok == is_safe

"""The sets of a formation: all that arrives on one count."""

import bisect
import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.tempo import Tempo
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue

# In counts: arrivals that are nearer than this are one.
_SAME = 0.01
_NUMBERED = re.compile(r"\((?:Set|Page|Sheet) (\d[\w.]*)\)$")


class DrillSet(NamedTuple):
    """The first is the opening, and has no counts."""

    # As papers print it: its place from 1, or what all sets' cues are named, as in "Page 2A".
    number: str
    # The frames of the set before, and its own.
    since: float
    frame: float
    counts: float
    # The list indices of the cues that arrive in it.
    cues: tuple[int, ...]

    def count_frames(self, tempo: Tempo) -> Array:
        """The frames of the set before, of each whole count, and of itself."""
        first = tempo.beat_at(self.since)
        whole = (tempo.frame_of(first + at) for at in range(1, math.ceil(self.counts - _SAME)))
        return np.array([self.since, *whole, self.frame])


def _arrivals(cue: PlannedCue) -> set[float]:
    """A part that is delayed arrives by itself."""
    if not cue.spec.has_delays:
        return {cue.end}
    *earlier, _ = np.unique(cue.morph.delays).tolist()
    return {cue.end, *(cue.morph.frame_after(cue.settings.duration + each) for each in earlier)}


def sets_of(player: Player) -> list[DrillSet]:
    """Where a route or an order ends is a set too."""
    plan = player.plan
    (first, *cues), tempo = plan.timeline.started(), plan.snapshot.tempo
    ends = [plan.course.order_frames(at)[1] for at in range(len(plan.snapshot.orders))]
    ends += [each.rests_from for each in plan.all_courses()]
    opening = min([tempo.first, plan.first_order, *(cue.start for cue in cues)])
    arrivals = [(frame, cue.index) for cue in cues for frame in _arrivals(cue)]
    arrivals += [(frame, -1) for frame in ends if opening < frame < math.inf]
    sets = [DrillSet("1", opening, opening, 0, (first.index,))]
    for frame, index in sorted(arrivals):
        counts, own = tempo.beats_between(sets[-1].frame, frame), (index,) * (index >= 0)
        if counts < _SAME and len(sets) > 1:
            sets[-1] = sets[-1]._replace(frame=frame, cues=sets[-1].cues + own)
        else:
            sets.append(DrillSet(str(len(sets) + 1), sets[-1].frame, frame, round(counts, 2), own))
    labels = ("".join(plan.snapshot.cues[at].label for at in each.cues[:1]) for each in sets)
    named = [found[1] for found in map(_NUMBERED.search, labels) if found]
    if len({*named}) < len(sets):
        return sets
    return [each._replace(number=number) for each, number in zip(sets, named, strict=True)]


def set_and_count(sets: Sequence[DrillSet], tempo: Tempo, frame: float) -> str:
    """Words for a frame. A count's step ends on that count."""
    ends = [each.frame + 1e-3 for each in itertools.islice(sets, len(sets) - 1)]
    own = sets[bisect.bisect_left(ends, frame)]
    if own is sets[0] or frame > own.frame + 1e-3:
        return f"in set {own.number}"
    count = max(math.ceil(tempo.beats_between(own.since, frame) - _SAME), 1)
    return f"on count {count} of the move to set {own.number}"

"""Which rows of the papers differ from those that were approved."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.work import Work
from ..drill.sets import DrillSet
from ..motion.player import Player
from ..plan import approving


def changed_rows(player: Player, sets: Sequence[DrillSet]) -> Work[Array]:
    """(sets, n). A dot that has moved also changes the way out of it."""
    differences = yield from approving.differences(plan := player.plan)
    changed, cues = np.zeros((len(sets), plan.count), bool), plan.timeline.started()
    frames = np.array([each.frame for each in sets])

    def mark(units: Array | slice, first: float, last: float) -> None:
        """In the sets that the frames after one and up to another lead into."""
        low, high = np.searchsorted(frames, [first + 1e-3, last - 1e-3]) if last > first else (0, 0)
        changed[low : high + 1, units] = True

    def mark_until_moved(units: Array, first: float, last: float) -> None:
        for cue in (each for each in cues[1:] if each.end > last + 1e-3):
            mark(units[cue.moves[units]], first, cue.end)
            units = units[~cue.moves[units]]
        mark(units, first, np.inf)

    for each in differences:
        first, last = each.now or each.was or (0, 0)
        if each.is_retimed or not (each.was and each.now):
            # Everyone's counts change, and those of the set after it.
            for span in filter(None, (each.was, each.now)):
                mark(slice(None), span[0], span[1] + 2e-3)
        if not (each.was and each.now):
            # The later sets have other numbers.
            mark(slice(None), first, np.inf)
        mark_until_moved(each.units, first, last)
    for index, units in approving.with_other_ways(plan).items():
        mark(units, plan.timeline.listed[index].start, plan.timeline.listed[index].end)
    return changed

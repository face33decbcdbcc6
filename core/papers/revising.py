"""Which rows of the papers differ from those that were approved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from ..base.work import Work
from ..drill.sets import DrillSet
from ..drill.venue import Venue
from ..motion.player import Player
from ..plan import approving


def as_printed(player: Player, name: str, venue: Venue | None, metres: float) -> dict[str, Any]:
    """What papers say beside the cues' dots and ways, as plain data to keep with an approval."""
    cues, tempo = player.plan.timeline.started(), player.snapshot.tempo
    places = [cue.anchor(cue.rest_frame).matrix.round(4) + 0.0 for cue in cues]
    return {
        "all": digest(repr(venue), metres),
        "names": dict(zip(map(str, player.view.ids), player.unit_names(name), strict=True)),
        "cues": {
            str(cue.spec.uid): {
                "anchor": digest(place),
                "beats": [round(tempo.beat_at(at), 2) for at in (cue.start, cue.end) if cue.number],
                "words": digest(cue.label.partition("(")[2], cue.settings.notes),
            }
            for cue, place in zip(cues, places, strict=True)
        },
    }


def changed_rows(
    player: Player,
    sets: Sequence[DrillSet],
    printed: tuple[Mapping[str, Any], Mapping[str, Any]],
    is_counted: bool,
) -> Work[tuple[Array, Array]]:
    """(sets, n), and the (sets,) charts that have changed otherwise. `printed` is then and now.

    A dot that has moved also changes the way out of it.
    """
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

    def differs(index: int | None, part: str) -> bool:
        uid = "" if index is None else str(plan.snapshot.cues[index].uid)
        was, now = (each["cues"].get(uid, {}).get(part) for each in printed)
        return bool(was != now)

    was, now = printed
    renamed = [was["names"].get(unit) != name for unit, name in now["names"].items()]
    changed[:, renamed] = True
    changed |= was["all"] != now["all"]
    charts = np.array([any(differs(at, "words") for at in each.cues) for each in sets])
    charts |= bool(was["names"].keys() - now["names"].keys())
    for cue in cues:
        if differs(cue.index, "anchor"):
            mark_until_moved(np.arange(plan.count), cue.start, cue.end)
        if is_counted and differs(cue.index, "beats"):
            mark(slice(None), cue.start, cue.end + 2e-3)
    for each in differences:
        first, last = each.now or each.was or (0, 0)
        if (each.is_retimed and not is_counted) or not (each.was and each.now):
            # Everyone's counts change, and those of the set after it.
            for span in filter(None, (each.was, each.now)):
                mark(slice(None), span[0], span[1] + 2e-3)
        if not (each.was and each.now):
            # The later sets have other numbers.
            mark(slice(None), first, np.inf)
        mark_until_moved(each.units, first, last)
    for index, units in approving.with_other_ways(plan).items():
        mark(units, plan.timeline.listed[index].start, plan.timeline.listed[index].end)
    return changed, charts

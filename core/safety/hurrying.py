"""Make the flights of aircraft shorter, before any is given more time."""

from collections.abc import Iterable

from ..base.work import Work
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue
from .editable import Changes, Editable
from .morph_limits import least_seconds

# Easings that only start and stop. The others are a part of the design.
_PLAIN = ("smooth", "smoother", "linear", "ease_in", "ease_out")
# Another match must take at most this share of the time, since it needs more detours.
_WORTH_IT, _MOST_WEIGHT = 0.88, 5


def _seated(show: Editable, index: int) -> Work[PlannedCue]:
    timeline = show.player().plan.timeline
    yield from timeline.seat(cue := timeline.listed[index])
    return cue


def _match_for_climbs(show: Editable, index: int, changes: Changes) -> Work[bool]:
    cue = yield from _seated(show, index)
    own, limits = cue.settings, cue.snapshot.limits
    vertical = min(limits.on("max_speed_up"), limits.on("max_speed_down"))
    is_free = own.assignment == "optimal" and own.way == "straight" and own.climb_weight == 1
    # What is set for single units, or approved later on, counts on the match as it is.
    is_bound = any(
        each.kept or each.spec.swaps or len(each.settings.vias) for each in cue.cues[cue.number :]
    )
    if not (is_free and vertical) or is_bound or cue.repeats or cue.snapshot.frozen:
        return False
    if (most := min(limits.max_speed_xy / vertical, _MOST_WEIGHT)) < 1.5:
        return False
    seconds, spec, label = {1.0: _WORTH_IT * least_seconds(cue)}, cue.spec, cue.label
    for weight in (round(most / 2 + 0.25, 1), round(most, 1)):
        show.set(spec, climb_weight=weight)
        seconds[weight] = least_seconds((yield from _seated(show, index))) * (1 + 0.01 * weight)
    show.set(spec, climb_weight=(best := min(seconds, key=seconds.__getitem__)))
    if best != 1:
        changes.notes["match", index] = f"{label} is now matched for shorter climbs"
    return best != 1


def _best_ramp(cue: PlannedCue) -> float:
    """That of the shortest flight. It is stored, so that more time also makes it gentler."""
    steady = max(least_seconds(cue), 1e-6)
    rising = cue.morph.longest_way / steady / cue.morph.acceleration
    return round(min(max(rising / (steady + rising), 0.005), 0.5), 3)


class Hurrying:
    """Each morph has one try."""

    def __init__(self, show: Editable, changes: Changes) -> None:
        self._show, self._changes, self._tried = show, changes, set[int]()

    def due(self, player: Player, indices: Iterable[int]) -> list[int]:
        """Those of some listed cues that have not had it, in time order."""
        wanted = set(indices) - self._tried if player.snapshot.limits.aircraft else set()
        cues = (cue for cue in player.plan.timeline.started()[1:] if cue.index in wanted)
        return [cue.index for cue in cues if not (cue.morph.goes_by_layers or cue.spec.kind.plays)]

    def __call__(self, indices: Iterable[int]) -> Work[None]:
        for index in indices:
            self._tried.add(index)
            yield from _match_for_climbs(self._show, index, self._changes)
            cue = yield from _seated(self._show, index)
            if cue.settings.easing in _PLAIN and cue.snapshot.limits.max_acceleration:
                self._show.set(cue.spec, easing="cruise", ramp=_best_ramp(cue))
                self._changes.notes["easing", index] = f"{cue.label} now cruises at its top speed"

"""The shortest durations that keep morphs within limits."""

import math

import numpy as np

from ..base.arrays import lengths
from ..base.easing import cruising_seconds
from ..base.work import Work
from ..checks.approach import closest_approaches
from ..model.limits import Limits, floor_of
from ..motion.player import Player
from ..plan.cues.pacing import morph_ends, peaks, slowed
from ..plan.cues.planned_cue import PlannedCue

# The share of a limit that is aimed for, which leaves room for a file's rounding.
AIMS = {"max_speed_xy": 0.995, "max_speed_up": 0.995, "max_speed_down": 0.995}
AIMS |= {"max_acceleration": 0.97}
# A morph with detours takes this much longer, to leave them some speed.
_FOR_DETOURS = 1.06


def needs_detours(cue: PlannedCue, limits: Limits) -> bool:
    """Whether units may meet in a cue's morph, going by straight ways."""
    if not limits.min_distance or cue.morph.goes_by_layers:
        return False
    before, after, there = morph_ends(cue)
    path = np.array([(before + (after - before) * share).T for share in np.linspace(0, 1, 17)])
    high = np.minimum(path[:-1, 2], path[1:, 2]) >= floor_of(limits) - 1e-6
    closest = closest_approaches(path, high & there).distance.min()
    return bool(closest < 0.9999 * limits.min_distance or cue.settings.stagger)


def order_of(measure: str) -> int:
    """The power of the pace that a measure grows with."""
    return 2 if measure == "max_acceleration" else 1


def frames_needed(cue: PlannedCue, limits: Limits) -> int:
    """The shortest duration of a seated cue within the limits, or 0 where nothing limits it."""
    factors = {
        name: (peak / (AIMS[name] * limit)) ** (1 / order_of(name))
        for name, peak in peaks(cue).items()
        if name in AIMS and (limit := limits.on(name))
    }
    factor, cruises = max(factors.values(), default=0), cue.settings.easing == "cruise"
    if cruises and factor and not (cue.morph.goes_by_layers or cue.settings.ramp):
        factor = _cruising_factor(cue, factors)
    factor *= _FOR_DETOURS if factor and needs_detours(cue, limits) else 1
    return math.ceil(slowed(cue, factor) - 1e-6) if factor else 0


def _cruising_factor(cue: PlannedCue, factors: dict[str, float]) -> float:
    """Its ramps have their acceleration at any pace, so only the time between them scales."""
    morph, hard = cue.morph, factors.pop("max_acceleration", 0)
    seconds = float(np.max(morph.common_schedule[1])) / cue.snapshot.fps
    at_top_speed = max(seconds * (1 - morph.ramp) * max(factors.values(), default=0), 1e-9)
    way = max(morph.longest_way, 1e-9)
    needed = cruising_seconds(way, way / at_top_speed, morph.acceleration) / seconds
    return max(needed, hard if hard > 1 and morph.ramp < 0.5 else 0)


def least_seconds(cue: PlannedCue) -> float:
    """What its longest straight way takes at the top speeds."""
    (before, after, _), limits = morph_ends(cue), cue.snapshot.limits
    ways = (after - before)[cue.seating.moves]
    parts = {"xy": lengths(ways[:, :2]), "up": ways[:, 2], "down": -ways[:, 2]}
    times = (
        way.max(initial=0) / (limits.on(f"max_speed_{at}") or np.inf) for at, way in parts.items()
    )
    return float(max(times))


def shortest_duration(player: Player, index: int) -> Work[float]:
    """`frames_needed` for a listed cue, within the formation's own limits."""
    yield from player.plan.timeline.seat(cue := player.plan.timeline.listed[index])
    return frames_needed(cue, player.snapshot.limits)

"""The shortest durations that keep morphs within limits."""

import math

import numpy as np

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
    factor = max(
        (peak / (AIMS[name] * limit)) ** (1 / order_of(name)) if (limit := limits.on(name)) else 0
        for name, peak in peaks(cue).items()
        if name in AIMS
    )
    factor *= _FOR_DETOURS if factor and needs_detours(cue, limits) else 1
    return math.ceil(slowed(cue, factor) - 1e-6) if factor else 0


def shortest_duration(player: Player, index: int) -> Work[float]:
    """`frames_needed` for a listed cue, within the formation's own limits."""
    yield from player.plan.timeline.seat(cue := player.plan.timeline.listed[index])
    return frames_needed(cue, player.snapshot.limits)

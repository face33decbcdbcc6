"""The shortest durations that keep morphs within limits."""

import math

import numpy as np

from ..base.arrays import Array, columns, lengths, spread
from ..base.easing import ease
from ..model.limits import Limits, floor_of
from ..plan.planned_cue import MAX_STAGGER, PlannedCue
from ..plan.swell import MOST_SWELL
from .approach import closest_approaches

_SAMPLES = 1000
# The share of a limit that is aimed for, which leaves room for a file's rounding.
AIMS = {"max_speed_xy": 0.995, "max_speed_up": 0.995, "max_speed_down": 0.995}
AIMS |= {"max_acceleration": 0.97}
# A morph with detours takes this much longer, to leave them some speed.
_FOR_DETOURS = 1.06


def _ends(cue: PlannedCue) -> tuple[Array, Array, Array]:
    """The units' (n, 3) places in the world before and after a morph, and (n,) which are there.

    The anchor is taken as it is at the morph's end.
    """
    (after, there), arrivals, in_world = cue.standing(), cue.arrivals(), cue.airspace.in_world
    before, after = (
        in_world(swell.of(places, 1.0) if swell else places)
        for places, swell in zip((arrivals.positions, after), cue.swells, strict=True)
    )
    return before, after, there & arrivals.present


def needs_detours(cue: PlannedCue, limits: Limits) -> bool:
    """Whether units may meet in a cue's morph, going by straight ways."""
    if not limits.min_distance or cue.goes_by_layers:
        return False
    before, after, there = _ends(cue)
    path = np.array([(before + (after - before) * share).T for share in np.linspace(0, 1, 17)])
    high = np.minimum(path[:-1, 2], path[1:, 2]) >= floor_of(limits) - 1e-6
    closest = closest_approaches(path, high & there).distance.min()
    return bool(closest < 0.9999 * limits.min_distance or cue.settings.stagger)


def peaks(cue: PlannedCue) -> dict[str, float]:
    """A plain morph's top speeds and acceleration, in the scene's lengths and seconds."""
    own, frame = cue.settings, cue.rest_frame
    before, after, _ = _ends(cue)
    ways, seconds = after - before, spread(np.atleast_1d(cue.schedule[1]), len(after))
    ways, seconds = ways[cue.seating.moves], seconds[cue.seating.moves] / cue.snapshot.fps
    extremes = (lengths(ways[:, :2]), ways[:, 2], -ways[:, 2], lengths(ways) / seconds)
    some = np.unique([np.argsort(values / seconds)[-20:] for values in extremes])
    ways, rate = ways[some], _SAMPLES / seconds[some, None]
    share, bow = ease(own.easing, np.linspace(0, 1, _SAMPLES + 1))[:, None, None], own.bow(frame)
    arch = columns(bow * ways[:, 1], -bow * ways[:, 0], own.lift(frame)) if len(ways) else 0.0
    velocities = np.diff(ways * share + arch * (4 * share * (1 - share)), axis=0) * rate
    values = {
        "max_speed_xy": lengths(velocities[..., :2]),
        "max_speed_up": velocities[..., 2],
        "max_speed_down": -velocities[..., 2],
        "max_acceleration": lengths(np.diff(velocities, axis=0) * rate) * 1.002,
    }
    return {name: float(each.max(initial=0)) for name, each in values.items()}


def order_of(measure: str) -> int:
    """The power of the pace that a measure grows with."""
    return 2 if measure == "max_acceleration" else 1


def slowed(cue: PlannedCue, factor: float) -> float:
    """The duration with which each unit takes so many times as long. The stagger stays."""
    own = cue.settings
    if cue.goes_by_layers:
        return own.duration * factor
    moving = float(cue.schedule[1]) * factor
    swells = [each.seconds * cue.snapshot.fps for each in cue.swells if each]
    duration = min(moving + own.stagger, moving / (1 - MAX_STAGGER)) + sum(swells)
    return max(duration, max(swells, default=0) / MOST_SWELL)


def frames_needed(cue: PlannedCue, limits: Limits) -> int:
    """The shortest duration of a seated cue within the limits, or 0 where nothing limits it."""
    factor = max(
        (peak / (AIMS[name] * limit)) ** (1 / order_of(name)) if (limit := limits.on(name)) else 0
        for name, peak in peaks(cue).items()
    )
    factor *= _FOR_DETOURS if factor and needs_detours(cue, limits) else 1
    return math.ceil(slowed(cue, factor) - 1e-6) if factor else 0

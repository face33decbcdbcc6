"""The least spacing and the shortest durations that keep morphs within limits."""

import math

import numpy as np

from ..base.arrays import Array, columns, lengths
from ..base.easing import ease
from ..geometry.neighbors import closest_pair
from ..model.limits import Limits, floor_of
from ..plan.plan import Plan
from ..plan.planned_cue import PlannedCue
from .approach import closest_approaches

_MARGIN = 1.002
_SAMPLES = 2000


def morph_ends(plan: Plan, cue: PlannedCue) -> tuple[Array, Array, Array]:
    """The units' (n, 3) places in the world before and after a morph, and (n,) which are there.

    The anchor is taken as it is at the morph's end.
    """
    (after, there), arrivals = cue.standing(), cue.arrivals()
    before = arrivals.positions if cue.number else after
    anchor = plan.course.anchor(cue.rest_frame)
    return anchor.apply(before), anchor.apply(after), there & (arrivals.present | (not cue.number))


def approach(plan: Plan, cue: PlannedCue, floor: float) -> float:
    """The least distance in a cue's plain morph, among units that come above the floor."""
    before, after, there = morph_ends(plan, cue)
    path = np.array([(before + (after - before) * share).T for share in np.linspace(0, 1, 17)])
    high = np.maximum(path[:-1, 2], path[1:, 2]) >= floor - 1e-6
    return float(closest_approaches(path, high & there).distance.min())


def _own_spacings(cue: PlannedCue, scale: float) -> dict[PlannedCue, float]:
    """The spacing in the world of the layouts at both ends of a morph, by their owning cue."""
    spacings = {}
    for owner in (cue.previous or cue, cue):
        while owner.reuses:
            owner = owner.reuses
        # A recording's closest pair changes from frame to frame, and so would its scale.
        if not owner.spec.kind.plays:
            spacings[owner] = closest_pair(owner.slots_at_rest.positions)[0] * scale
    return spacings


def wider_spacings(plan: Plan, limits: Limits) -> dict[int, float]:
    """A larger `min_spacing` for the cues, by their list index, whose morphs come too close.

    An optimal morph keeps its cues' spacing / sqrt(2), so nothing is gained by going past that.
    """
    wanted = limits.min_distance or 2 * plan.snapshot.settings.unit_radius
    wider: dict[int, float] = {}
    for cue in plan.timeline.started():
        if not wanted or (closest := approach(plan, cue, floor_of(limits))) >= wanted:
            continue
        scale = float(np.abs(plan.course.anchor(cue.rest_frame).scale).min()) or 1.0
        spacings = _own_spacings(cue, scale)
        tight = {owner: spacing for owner, spacing in spacings.items() if 1e-6 < spacing < wanted}
        for owner, spacing in (tight or spacings).items():
            grown = min(spacing * wanted / max(closest, 1e-9), wanted * math.sqrt(2))
            goal = _MARGIN * (wanted if tight else grown)
            if 1e-6 < spacing < goal / 1.0005:
                wider[owner.index] = max(wider.get(owner.index, 0), goal / scale)
    return wider


def shortest_seconds(plan: Plan, cue: PlannedCue, limits: Limits) -> float:
    """The seconds that a unit needs for a cue's morph, or 0 where nothing limits it."""
    own, frame = cue.settings, cue.rest_frame
    before, after, _ = morph_ends(plan, cue)
    ways = (after - before)[cue.seating.moves]
    if not len(ways):
        return 0.0
    extremes = (lengths(ways[:, :2]), ways[:, 2], -ways[:, 2], lengths(ways))
    ways = ways[np.unique([np.argsort(values)[-20:] for values in extremes])]
    share = ease(own.easing, np.linspace(0, 1, _SAMPLES + 1))[:, None, None]
    bow = own.bow(frame)
    arch = columns(bow * ways[:, 1], -bow * ways[:, 0], own.lift(frame))
    velocities = np.diff(ways * share + arch * (4 * share * (1 - share)), axis=0) * _SAMPLES
    peaks = {
        "max_speed_xy": (lengths(velocities[..., :2]).max(), 1),
        "max_speed_z": (np.abs(velocities[..., 2]).max(), 1),
        "max_acceleration": (lengths(np.diff(velocities, axis=0)).max() * _SAMPLES * 1.001, 0.5),
    }
    return max(
        (
            float(peak / getattr(limits, name)) ** power
            for name, (peak, power) in peaks.items()
            if getattr(limits, name)
        ),
        default=0.0,
    )


def frames_needed(plan: Plan, cue: PlannedCue, limits: Limits) -> int:
    """The shortest duration of a cue within the limits, or 0 where nothing limits it."""
    needed = shortest_seconds(plan, cue, limits) * plan.snapshot.clock.fps
    return math.ceil(needed + cue.settings.stagger - 1e-6) if needed else 0

"""Where a formation can be, from a sample of its frames. That solves no motion."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..assignment.matcher import RoughMatcher
from ..base.arrays import GOLDEN_ANGLE, TAU, Array, lengths
from ..base.limits import MAX_FRAME
from ..frame.falloffs import BY_UNIT, plays
from ..frame.targets import Targets
from ..plan.plan import Plan
from ..plan.runs import KeptRun
from ..schema.params import Affects

# The looks over all of the time, and within each morph, hold or range that has behaviors.
_LOOKS, _LOOKS_AT_BEHAVIORS, _MOST_LOOKS = 64, 16, 1200
# In seconds: how long behaviors are watched at least, once all else rests.
_WATCHED = 8
# What the looks can miss, as a share of the figure's size, and in distances what detours add.
_MISSED, _DETOURS = 0.25, 8
# In metres: how far units go round obstacles, besides their figure's size.
_ROUND = 10


class Reach(NamedTuple):
    """The (3,) corners of a box that a formation's units stay in. It may be endless."""

    low: Array
    high: Array

    def meets(self, other: "Reach") -> bool:
        return bool((self.low <= other.high).all() and (other.low <= self.high).all())


EVERYWHERE = Reach(np.full(3, -np.inf), np.full(3, np.inf))


def _changes(plan: Plan) -> Iterator[float]:
    """The frames on which a morph or a behavior begins or ends."""
    for cue in plan.timeline.started()[1:]:
        yield from (cue.start, cue.end)
    for own in (each.settings for each in plan.snapshot.moving_behaviors):
        yield from (at for at in (own.start, own.end) * own.use_range if at < MAX_FRAME)


def _looks(plan: Plan, first: float, last: float) -> Array:
    """Rising frames. They are uneven, so that no swing keeps step with them."""
    stops = sorted({first, last, *(at for at in _changes(plan) if first < at < last)})
    count = _LOOKS_AT_BEHAVIORS if plan.snapshot.moving_behaviors else 1
    shares = (0.5 + np.arange(count) * (GOLDEN_ANGLE / TAU)) % 1
    within = (start + shares * (end - start) for start, end in itertools.pairwise(stops))
    return np.unique(np.concatenate([stops, np.linspace(first, last, _LOOKS), *within]))


def reach_between(
    plan: Plan, first: float, last: float, places_on: Callable[[float], Array] | None = None
) -> Reach:
    """`places_on` gives the units' (n, 3) places on a frame, if those are not the plan's."""
    if len(frames := _looks(plan, first, last)) > _MOST_LOOKS:
        return EVERYWHERE
    if places_on:
        places = (places_on(at) for at in frames.tolist())
    else:
        # A detachment sets off from where its own units stand. No other place depends on a match.
        is_rough = not plan.snapshot.has_detachments
        targets = Targets(replace(plan, matcher=RoughMatcher()) if is_rough else plan)
        places = (targets.at(at).poses.positions for at in frames.tolist())
    low, high = np.array(
        [(e.min(0, initial=1e9), e.max(0, initial=-1e9)) for e in places]
    ).swapaxes(0, 1)
    size, strides = lengths(high - low).max() / 2, lengths(np.diff(low + high, axis=0)) / 2
    slack = _MISSED * size + strides.max(initial=0) / 2 + _DETOURS * plan.bodies.distance
    slack += 2 * plan.bodies.longest_half_spine
    if plan.snapshot.steering.enabled or plan.snapshot.has_boids or plan.surroundings.has_obstacles:
        slack += 2 * size + _ROUND
    margin = np.array([slack, slack, np.inf if plan.snapshot.settings.ground else slack])
    return Reach(low.min(0) - margin, high.max(0) + margin)


def _rests_from(plan: Plan) -> float:
    """The frame by which all that it will ever do has been seen, if a sample can tell."""
    snapshot, seconds = plan.snapshot, 0.0
    cues = plan.timeline.started()
    is_split = snapshot.has_detachments or plan.fray
    if is_split or not all(c.slots.static and c.settings.lift.static for c in cues):
        return math.inf
    for each in snapshot.moving_behaviors:
        is_passed = any(
            plays(own)
            or not own.values.static
            or (own.falloff not in BY_UNIT and plan.course.rests_from > -np.inf)
            for own in each.falloffs
            if own is not each.settings or own.falloff != "noise"
        ) or (each.settings.falloff == "noise" and plan.course.rests_from > -np.inf)
        if each.kind.roams or is_passed or not (each.settings.values.static and each.params.static):
            return math.inf
        rates = (
            (p.period, abs(each.params[n](0))) for n, p in each.kind.params.items() if p.period
        )
        seconds = max([seconds, _WATCHED, *(period / rate for period, rate in rates if rate)])
    return (
        max([plan.course.rests_from, snapshot.clock.origin, *_changes(plan)])
        + seconds * snapshot.fps
    )


def whole_reach(plan: Plan, first: float) -> Reach:
    """Its reach from a frame on, for all time."""
    if (last := _rests_from(plan)) == math.inf:
        return EVERYWHERE
    origin = plan.snapshot.clock.origin
    kept = KeptRun.of(
        plan, Affects.DETOURS, lambda: (reach_between(plan, first, last), origin), Reach
    )
    return kept.up_to(origin)

"""Where a formation's outer units are all along a way, and so what the way asks of them."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Array, lengths, lerp, spread
from ...geometry import quaternions
from ...geometry.flowing_trail import FlowingTrail
from ...geometry.smoothing import between, covering
from ...world.queueing import Block, outer_slots
from .cruising import Strain
from .trail_course import TimedTrail, Wheel

# The samples within the reach of a trail's corners, and the most units that are placed at a time.
_SAMPLES, _AT_A_TIME = 8, 60_000
_MOST_LAPS = 8


def _efforts(way: TimedTrail, reach: float, wheel: Wheel, first: float, last: float) -> Array:
    """Rising efforts, which are close wherever a unit may not go straight."""
    trail = way.trail
    assert isinstance(trail, FlowingTrail)
    marks = trail.bends[(trail.bends > -reach) & (trail.bends < trail.length + reach)]
    step = trail.reach / _SAMPLES
    if way.narrowing:
        marks = np.union1d(marks, way.narrowing.marks)
        step /= min(way.narrowing.shortening, 3)
    efforts = np.sort(way.effort_to(covering(marks, reach + trail.reach, step)))
    if trail.closed and len(efforts):
        lap = efforts[(efforts >= 0) & (efforts < way.effort - step / 2)]
        laps = np.arange(first // way.effort, last // way.effort + 1)
        efforts = np.add.outer(laps * way.effort, lap).ravel()
    if wheel.angle:
        early = np.linspace(wheel.begins, wheel.ends + trail.reach, 100)
        efforts = np.r_[early, efforts[efforts > early[-1] + step / 2]]
    return between(first, efforts, last, step / 4)


def _placer(
    way: TimedTrail, slots: Array, snakes: bool, wheel: Wheel
) -> tuple[Callable[[Array], Array], int]:
    """A function from (k,) efforts to the (k, p, 3) places of some outer units, and their count."""
    trail, narrowing = way.trail, way.narrowing
    block = narrowing.widest if narrowing else Block.of(slots)
    units = outer_slots(block)
    own = np.c_[block.slots[units], np.zeros(len(units))]
    if not narrowing and np.ptp(slots[:, 2]):
        own = slots[np.union1d(units, (slots[:, 2].argmin(), slots[:, 2].argmax()))]

    def places(efforts: Array) -> Array:
        efforts, local = efforts.repeat(len(own)), np.tile(own, (len(efforts), 1))
        if wheel.angle:
            local = quaternions.rotate(quaternions.about(2, wheel.left(efforts)), local)
        efforts, (across, behind, above) = wheel.marched(efforts), local.T
        distances = efforts - behind
        if narrowing:
            rows = np.tile(units, len(efforts) // len(units))
            distances, across = narrowing.place_widest(efforts, across, behind, rows)
        found = trail.beside(distances, across, above)[0]
        if not snakes:
            anchors = narrowing.distance_after(efforts) if narrowing else efforts
            rigid = trail.positions(anchors) + quaternions.rotate(trail.rotations(anchors), local)
            found = lerp(rigid, found, narrowing.snaking(efforts)) if narrowing else rigid
        return spread(found, len(efforts)).reshape(-1, len(own), 3)

    return places, len(own)


def strain_of(
    way: TimedTrail, slots: Array, snakes: bool, wheel: Wheel, origin: float, goal: float
) -> Strain:
    """That of the run between two efforts, for a formation with (s, 3) slots."""
    first, last = sorted((origin, goal))
    if not len(slots):
        return Strain.none(last - first)
    reach = float(lengths(slots).max()) * (way.narrowing.most_pace if way.narrowing else 1)
    if way.trail.closed and last - first > _MOST_LAPS * way.effort:
        # Over so many laps it keeps the speed of the tightest bend.
        lap = strain_of(way, slots, snakes, wheel, 0, way.effort)
        return Strain(np.array([0, last - first]), *(np.full(2, each.max()) for each in lap[1:]))
    if len(efforts := _efforts(way, reach, wheel, first, last)) < 3:
        return Strain.none(last - first)
    places, count = _placer(way, slots, snakes, wheel)
    parts = np.array_split(efforts, len(efforts) * count // _AT_A_TIME + 1)
    found = np.concatenate(list(map(places, parts)))
    return Strain.of(efforts, found) if origin <= goal else Strain.of(-efforts[::-1], found[::-1])

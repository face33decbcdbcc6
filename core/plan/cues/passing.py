"""When a moving shape first reaches each of a cue's slots."""

import math
from collections.abc import Callable

import numpy as np

from ...base.arrays import Array, lengths, lerp
from ...base.cache import memoized
from ...base.signals import Clock
from ...geometry.transform import Transform
from ...model.slots import Slots
from ...schema.settings import CueSettings

# Seconds for which a shape is watched, at most.
_LONGEST = 120
# In the shape's own lengths: the most that a slot moves between two looks. And the most looks
# within one step.
_STRIDE, _MOST_LOOKS = 0.2, 64


def frames_until_reached(
    cue: CueSettings, slots: Slots, start: float, clock: Clock, anchor: Callable[[float], Transform]
) -> Array:
    """(s,) frames from `start` until the cue's falloff reaches each slot. Infinite for never."""
    shape = cue.falloff_object
    assert shape is not None
    last = min(shape.settles, start + _LONGEST * clock.fps)
    # A shape that holds still may be met by a formation that moves.
    if not np.array_equal(
        anchor(max(last, start)).matrix, anchor(start + _LONGEST * clock.fps).matrix
    ):
        last = start + _LONGEST * clock.fps
    step = clock.frame_of_step(1) - clock.origin
    frames = start + step * np.arange(math.ceil(max(last - start, 0) / step) + 1)
    into_shape = [
        Transform(shape(at)).inverted.matrix @ anchor(at).matrix for at in frames.tolist()
    ]
    return _steps_until_reached(slots, cue.falloff, np.array(into_shape)) * step


def _outside(shape: str, places: Array) -> Array:
    """(n,) values that are negative for the (n, 3) places inside a shape."""
    if shape == "linear":
        return places[:, 0]
    return (lengths(places) if shape == "sphere" else np.abs(places).max(1)) - 1


@memoized()
def _steps_until_reached(slots: Slots, shape: str, into_shape: Array) -> Array:
    places = Transform(into_shape[0]).apply(slots.positions)
    gaps = _outside(shape, places)
    steps, waiting = np.where(gaps <= 0, 0, np.inf), np.flatnonzero(gaps > 0)
    places, gaps = places[waiting], gaps[waiting]
    for step in np.flatnonzero(np.diff(into_shape, axis=0).any((1, 2))).tolist():
        if not len(waiting):
            break
        ahead = Transform(into_shape[step + 1]).apply(slots.positions[waiting])
        looks = min(int(lengths(ahead - places).max() / _STRIDE) + 1, _MOST_LOOKS)
        for look in range(looks):
            before, gaps = gaps, _outside(shape, lerp(places, ahead, (look + 1) / looks))
            met = np.flatnonzero((gaps <= 0) & (before > 0))
            moments = step + (look + before[met] / (before[met] - gaps[met])) / looks
            steps[waiting[met]] = np.minimum(steps[waiting[met]], moments)
        left = steps[waiting] == np.inf
        waiting, places, gaps = waiting[left], ahead[left], gaps[left]
    return steps

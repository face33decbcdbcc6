"""Minimize with L-BFGS, in steps of a bounded size."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array

_MEMORY, _TRIES = 6, 5


class Trial(NamedTuple):
    """Some numbers, their energy and its gradient, and whether they are good enough."""

    numbers: Array
    energy: float
    slope: Array
    holds: bool


def descend(
    measure: Callable[[Array], Trial], start: Array, excess: Callable[[Array], float]
) -> Iterator[Trial]:
    """Ever better trials. `excess` says how many times too large a move is."""
    memory, now = deque[tuple[Array, Array, float]](maxlen=_MEMORY), measure(start)
    while True:
        yield now
        move = _direction(now.slope, memory)
        move /= -max(excess(move), 1)
        for _ in range(_TRIES):
            if (trial := measure(now.numbers + move)).energy < now.energy:
                break
            move *= 0.3
        else:
            return
        change = trial.slope - now.slope
        if (bend := float(np.vdot(move, change))) > 1e-14:
            memory.append((move, change, bend))
        else:
            memory.clear()
        now = trial


def _direction(slope: Array, memory: deque[tuple[Array, Array, float]]) -> Array:
    direction, weights = slope.copy(), []
    for move, change, bend in reversed(memory):
        weights.append(np.vdot(move, direction) / bend)
        direction -= weights[-1] * change
    direction *= memory[-1][2] / np.vdot(memory[-1][1], memory[-1][1]) if memory else 1.0
    for (move, change, bend), weight in zip(memory, reversed(weights), strict=True):
        direction += move * (weight - np.vdot(change, direction) / bend)
    return direction

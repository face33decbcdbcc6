"""A body that is about to go another way begins its turn in time, so that it does not slide."""

import math

import numpy as np

from ..base.arrays import TAU, Array
from ..base.signals import STEPS_PER_SECOND

# The steps that it looks ahead: enough to face about.
STEPS = 12
# In m/s: sliding under this costs nothing, and nor does backing up under this.
_FREE_SLIDE, _FREE_BACK = 0.26, 0.45
# A way within this cosine of a heading needs no turn in advance.
_ALONG = 0.7
_FEWEST_HEADINGS, _MOST_HEADINGS = 48, 96
_AS_GOOD, _ON_ONE = 1e-4, 0.1


def _costs(ways: Array, headings: Array, reach: int, least_move: float) -> Array:
    """(n, h): the least sliding that is to come, from each of some headings on the first step.

    `ways` are (steps, n) complex velocities, and a step turns by `reach` headings at most.
    """
    last, gain = np.abs(ways[-1]), np.abs(ways[-1]) - np.abs(ways[-3])
    later = np.maximum(last + gain * STEPS / 2, 0)
    goes_far = np.abs(ways.sum(0)) / STEPS_PER_SECOND + later > least_move
    # One who still backs up then would have to face about at speed.
    backs_up = (ways[-1][:, None] * headings.conj()).real < 0
    costs = backs_up * (8 * np.maximum(later - _FREE_BACK, 0) ** 2 * goes_far)[:, None]
    slides = np.maximum(np.abs((ways[..., None] * headings.conj()).imag) - _FREE_SLIDE, 0) ** 2
    near = (np.arange(len(headings)) + np.arange(-reach, reach + 1)[:, None]) % len(headings)
    for own in slides[::-1]:
        costs = own + costs[:, near].min(1)
    return np.asarray(costs)


def in_time(was: Array, turns: Array, coming: Array, most: float, least_move: float) -> Array:
    """(n,) turns from the angles `was`: the nearest to `turns` that leave the least sliding.

    `coming` are the (steps, n) level velocities from this step on, as complex numbers.
    """
    ways = coming * np.exp(-1j * was)
    speeds = np.abs(ways)
    who = np.flatnonzero(((speeds > _FREE_SLIDE) & (ways.real < _ALONG * speeds)).any(0))
    count = min(max(math.ceil(3 * TAU / max(most, 1e-9)), _FEWEST_HEADINGS), _MOST_HEADINGS)
    reach = min(int(most / (step := TAU / count)), count // 8)
    if not (len(who) and reach):
        return turns
    costs = _costs(ways[:, who], np.exp(1j * step * np.arange(count)), reach, least_move)
    choices, rows = np.arange(-reach, reach + 1), np.arange(len(who))
    enough = costs[:, choices].min(1) + _AS_GOOD
    wanted = turns[who] / step
    # Between two of the headings, it is as late as the later one.
    beside = np.array([np.floor(wanted + _ON_ONE), np.ceil(wanted - _ON_ONE)]).astype(int)
    is_good = costs[rows, beside].max(0) <= enough
    misses = np.where(
        costs[:, choices] <= enough[:, None], np.abs(choices - wanted[:, None]), count
    )
    turns = turns.copy()
    turns[who] = np.where(is_good, wanted, choices[misses.argmin(1)]) * step
    return turns

"""Layers, in which drones leave and reach pads that are nearer than their distance."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, columns
from ...base.cache import memoized
from ...geometry.neighbors import pairs_within
from ...model.slots import Slots

# In distances: the height of a layer, and the least gap to the next on the way up or down.
_HEIGHT, _GAP = 1.1, 1.03
# Pads on one spot would need a layer each.
_MOST_LAYERS = 64


class Layers(NamedTuple):
    """The (s,) layer of each place from 0 up, and the height of one."""

    of_place: Array
    height: float

    @property
    def number(self) -> int:
        return int(self.of_place.max(initial=0)) + 1


def _colored(first: Array, second: Array, order: Array) -> Array:
    """(s,) least numbers that differ within each pair, given out in an order."""
    own, other = np.r_[first, second], np.r_[second, first]
    neighbors = np.split(other[np.argsort(own)], np.cumsum(np.bincount(own, minlength=len(order))))
    numbers = np.full(len(order), -1)
    for place in order.tolist():
        taken = set(numbers[neighbors[place]].tolist())
        numbers[place] = next((at for at in range(_MOST_LAYERS) if at not in taken), 0)
    return numbers


@memoized()
def layers_of(places: Slots, distance: float, from_above: bool = False) -> Layers:
    """The fewest layers found in which no two places of one are nearer than a distance.

    On a slope that is measured `from_above`, because the lower pad's drone climbs past the other.
    """
    positions = places.positions
    first, second = pairs_within(positions * (1, 1, not from_above), distance * (1 - 2e-5) or 1e-9)
    if not len(first):
        return Layers(np.zeros(len(places), int), 0.0)
    orders = (np.arange(len(places)), np.lexsort(np.round(positions - positions[0], 3).T))
    numbers = min((_colored(first, second, order) for order in orders), key=np.max)
    uneven = np.abs(positions[first, 2] - positions[second, 2]).max()
    return Layers(numbers, float(_HEIGHT * (distance + uneven)))


@memoized()
def stacked(places: Slots, layers: Layers) -> Slots:
    rise = columns(0.0, 0.0, layers.of_place * layers.height)
    return replace(places, positions=places.positions + rise)


def climbs(
    layers: Layers, lowest: float, eased: Callable[[Array], Array], is_down: bool
) -> tuple[Array, Array]:
    """For each layer, when it sets off and how long it takes, as shares of the whole morph.

    The lowest layer goes a height of `lowest`. All peak at one speed.
    """
    heights = max(lowest, 0.1 * layers.height) + layers.height * np.arange(layers.number)
    times = np.linspace(0, 1, 257)
    # A descent is a climb played backward.
    risen = 1 - eased(times[::-1]) if is_down else eased(times)
    lower, upper = heights[:-1, None], heights[1:, None]
    needed = (lower * risen + layers.height * _GAP / _HEIGHT) / upper
    waits = (upper * np.interp(needed, np.maximum.accumulate(risen), times) - lower * times).max(1)
    starts = np.r_[np.cumsum(waits[::-1])[::-1], 0]
    whole = (starts + heights).max()
    return (whole - starts - heights if is_down else starts) / whole, heights / whole

"""Make a layout symmetric about the formation's Y axis, at any count."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Array, lengths
from ...base.cache import Identified, memoized
from ...geometry.neighbors import closest_pair, nearest_within, typical_spacing
from ...model.slots import Slots
from ...sampling.thinning import close_pairs, independent

# In spacings: a slot this near to the axis goes onto it, and none may come this near to another.
_ON_AXIS, _TIGHT = 0.45, 0.8
# What counts against a fold, beside each slot that is left out.
_PER_SPACING_MOVED, TOO_TIGHT, _IF_SHIFTED, _IF_ADDED = 0.3, 1e6, 0.3, 3.0


@dataclass(frozen=True)
class Fold(Identified):
    """Each new slot's source, and the (n,) factor on its x: 1, -1 for an image, or 0."""

    sources: Array
    signs: Array
    # What is taken from x first.
    shift: float
    # The more, the less it is like the layout.
    flaws: float


@memoized()
def folded(slots: Slots, fold: Fold) -> Slots:
    if not len(fold.sources):
        return Slots(np.empty((0, 3)))
    own, flip = slots.subset(fold.sources), np.c_[fold.signs, np.ones((len(fold.signs), 2))]
    turn = np.where(flip == 0, 1, flip)
    return replace(
        own,
        positions=(own.positions - (fold.shift, 0, 0)) * flip,
        directions=None if own.directions is None else own.directions * turn,
        ups=None if own.ups is None else own.ups * turn,
        binding=None,
        pivot=slots.pivot * (0, 1, 1),
    )


def _with_room(points: Array, x: Array, some: Array, half: Array, least: float) -> Array:
    """Those of some slots that, put on the axis, are clear of one half and of each other."""
    some = some[np.argsort(np.abs(x[some]).round(9), kind="stable")]
    flat, others = points[some] * (0, 1, 1), np.c_[x[half], points[half, 1:]]
    if len(half) and len(some):
        is_clear = nearest_within(flat, others, least) < 0
        some, flat = some[is_clear], flat[is_clear]
    return np.sort(some[independent(len(some), *close_pairs(flat, least)[:2])])


def _fold(points: Array, count: int | None, shift: float, side: int, gap: float) -> Fold | None:
    """One side and its image. None if that has too few slots."""
    x = (points[:, 0] - shift) * side
    half, axis = np.flatnonzero(x >= _ON_AXIS * gap), np.flatnonzero(np.abs(x) < _ON_AXIS * gap)
    least = _TIGHT * min(gap, closest_pair(points)[0])
    axis = _with_room(points, x, axis, half, least)
    surplus, flaws = 2 * len(half) + len(axis) - (count or 0), _IF_SHIFTED * bool(shift)
    if count is not None:
        if count % 2 and not len(axis) and len(half):
            # The odd one stands on the axis, beside a pair or else in place of one.
            roomy = _with_room(points, x, half, half, least)
            axis = np.array([min(roomy if len(roomy) else half[::-1], key=x.round(9).__getitem__)])
            half = half if len(roomy) else half[half != axis[0]]
            surplus, flaws = 2 * len(half) + 1 - count, flaws + _IF_ADDED
        if surplus < 0:
            return None
        off_axis = max(surplus % 2, surplus - 2 * len(half))
        half, axis = half[: len(half) - (surplus - off_axis) // 2], axis[: len(axis) - off_axis]
        flaws += surplus
    sources, signs = (
        np.r_[half, axis, half],
        np.repeat([1.0, 0, -1], [len(half), len(axis), len(half)]),
    )
    if count is not None and len(sources) != count:
        return None
    new = points[sources]
    new[:, 0] = (new[:, 0] - shift) * signs
    near = nearest_within(new + np.array([shift, 0, 0]), points, gap)
    moved = np.where(near < 0, 1, lengths(new + np.array([shift, 0, 0]) - points[near]) / gap)
    is_one_sided = len(half) + len(axis) >= len(points) > 1
    flaws += _PER_SPACING_MOVED * moved.sum() * (not is_one_sided)
    flaws += TOO_TIGHT * (closest_pair(new)[0] < least)
    # So it keeps the layout's order, for sections and files.
    order = np.argsort(np.where(near < 0, sources + len(points) * (signs < 0), near), kind="stable")
    return Fold(sources[order], signs[order], shift, round(float(flaws), 6))


def _folds(points: Array, count: int | None) -> Iterator[Fold | None]:
    gap, x = typical_spacing(points), points[:, 0]
    nearest = float(x[np.abs(x).argmin()])
    for shift in (0.0, nearest)[: 1 + (1e-6 * gap < abs(nearest) < 0.5 * gap)]:
        for side in (1, -1):
            yield _fold(points, count, shift, side, gap)


@memoized()
def best_fold(slots: Slots, count: int | None) -> Fold | None:
    """The fold of some placed slots that has so many, or any number, and changes them least."""
    folds = [each for each in _folds(slots.positions, count) if each and len(each.sources)]
    return min(folds, key=lambda each: each.flaws, default=None)


@memoized()
def partners_of(slots: Slots) -> Array:
    """(s,): the slot that is each one's image, or -1."""
    points = slots.positions
    reach = 1e-3 * typical_spacing(points)
    return nearest_within(points * (-1, 1, 1), points, reach) if len(points) else np.zeros(0, int)

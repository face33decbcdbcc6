"""Share a cue's slots among its parts."""

from collections.abc import Callable, Sequence

import numpy as np

from ...base.arrays import Array, apportion
from ...base.errors import MusterError
from ...model.snapshot import CueSpec

# Each round lays all shapes out, which is quick for few slots.
_ROUNDS, _QUICK_ROUNDS, _QUICK = 4, 9, 2000
_NEAR_ENOUGH = 1.03


def is_sized_by_spacing(shape: CueSpec, frame: float) -> bool:
    params = shape.params
    is_given = any(params[name](frame) for name, param in params.params.items() if param.sizes)
    return "spacing" in params and not is_given


def _at_least_one(total: int, weights: Array) -> Array:
    least = int(total >= len(weights))
    return np.asarray(
        least + apportion(total - least * len(weights), np.maximum(weights - least, 1e-9))
    )


def evenly_spaced(total: int, spacings: Sequence[Callable[[int], float]]) -> Array:
    """The counts at which some shapes have the same spacing, which each gives for a count."""
    counts, tried = apportion(total, np.ones(len(spacings))), []
    # A line's count goes with its spacing to the power of -1, and an area's to that of -2.
    powers, before = np.full(len(spacings), 1.5), None
    rounds = _QUICK_ROUNDS if total < _QUICK else _ROUNDS
    for _ in range(rounds * (len(spacings) > 1 and total >= 2 * len(spacings))):
        sizes = np.maximum(counts, 2)
        gaps = np.log(
            [max(of(size), 1e-9) for of, size in zip(spacings, sizes.tolist(), strict=True)]
        )
        tried.append((float(np.ptp(gaps)), counts))
        if np.ptp(gaps) < np.log(_NEAR_ENOUGH):
            break
        if before is not None:
            grown, shrunk = np.log(sizes / before[0]), before[1] - gaps
            is_clear = (np.abs(grown) > 0.1) & (grown * shrunk > 0)
            powers = np.where(is_clear, grown / np.where(is_clear, shrunk, 1), powers).clip(1, 3)
        levels = np.linspace(gaps.min(), gaps.max(), 400)[:, None]
        wanted = sizes * np.exp(powers * (gaps - levels))
        before, counts = (
            (sizes, gaps),
            _at_least_one(total, wanted[np.abs(wanted.sum(1) - total).argmin()]),
        )
    return min(tried, key=lambda each: each[0], default=(0, counts))[1]


def shared(
    fixed: Sequence[int | None],
    total: int,
    wanted: int,
    by_spacing: Sequence[bool],
    spacings: Sequence[Callable[[int], float]],
) -> list[int]:
    """Each part's count: its `fixed` one, or a share of the rest.

    A cue has fewer than it `wanted` once units have fallen, and then all parts shrink.
    """
    counts, free = np.array([each or 0 for each in fixed]), np.array([e is None for e in fixed])
    if counts.sum() > max(wanted, total):
        raise MusterError(f"its parts ask for {counts.sum():,} slots, but it has {wanted:,}")
    if (rest := total - int(counts.sum())) < 0:
        return [int(each) for each in apportion(total, counts)]
    if free.any():
        counts[free] = apportion(rest, np.ones(free.sum()))
    if len(sized := np.flatnonzero(free & ~np.array(by_spacing))) > 1:
        counts[sized] = evenly_spaced(
            int(counts[sized].sum()), [spacings[at] for at in sized.tolist()]
        )
    return [int(each) for each in counts]

"""A map from frames to new frames, which keeps their order."""

import bisect
from collections.abc import Iterable
from typing import Any

import numpy as np

_APART = 1e-3


class Warp:
    """Straight between some (old, new) pairs, and a plain shift beyond them."""

    def __init__(self, pairs: Iterable[tuple[float, float]]) -> None:
        """A pair that would turn the order round, against those given before it, is left out."""
        kept: list[tuple[float, float]] = []
        for pair in pairs:
            at = bisect.bisect(kept, pair)
            around = np.array([*kept[max(at - 1, 0) : at], pair, *kept[at : at + 1]])
            if (np.diff(around, axis=0) > _APART).all():
                kept.insert(at, pair)
        self._old, new = np.array(kept or [(0, 0)], float).T
        self._shifts = new - self._old

    def __call__(self, frames: Any) -> Any:
        return frames + np.interp(frames, self._old, self._shifts)

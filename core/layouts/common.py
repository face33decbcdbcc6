"""Parameters and steps that several layouts share."""

from typing import Any

import numpy as np

from .. import params as p
from ..arrays import Array


def spacing(**more: Any) -> Any:
    return p.size(1, "Distance between neighbors", soft=(0.01, 20), **more)


def pivot() -> Any:
    return p.choice(
        "center",
        "Where the anchor sits",
        {"center": "In the middle", "front": "In the middle of the front rank"},
    )


def extent(tip: str, **more: Any) -> Any:
    """A dimension that, when set, sizes the layout in place of its spacing."""
    return p.distance(0, f"{tip}. 0 follows from the spacing", **more)


def pivoted(positions: Array, pivot: str) -> Array:
    """From positions whose front rank is at y = 0."""
    return positions if pivot == "front" else positions - (0, positions[:, 1].max() / 2, 0)


def stretched(positions: Array, extents: tuple[float, float, float]) -> Array:
    """Scaled about the origin to the extents that are set. The others keep their proportion."""
    spans = np.ptp(positions, axis=0)
    given = (np.array(extents) > 0) & (spans > 1e-9)
    if not given.any():
        return positions
    factors = np.array(extents) / np.where(given, spans, 1)
    return positions * np.where(given, factors, factors[given][0])


def apportion(total: int, weights: Array) -> Array:
    """Whole numbers in proportion to the weights, that add up to `total`."""
    exact = total * weights / weights.sum()
    counts = np.floor(exact + 1e-9).astype(int)
    neediest = np.argsort(np.round(counts - exact, 9), kind="stable")
    counts[neediest[: total - counts.sum()]] += 1
    return counts


def places_in_runs(sizes: Array) -> tuple[Array, Array]:
    """For runs of these sizes laid end to end: each element's run, and its place in it."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) - (np.cumsum(sizes) - sizes)[run]

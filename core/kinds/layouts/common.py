"""Parameters and steps that several layouts share."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...geometry.neighbors import typical_spacing
from ...model.slots import Slots
from ...schema import params as p
from ...schema.overrides import Override


def spacing(**more: Any) -> Any:
    return p.size(
        1, "Distance between neighbors", soft=(0.01, 20), overridden_by=Override.MIN_SPACING, **more
    )


def pivot() -> Any:
    return p.choice(
        "center",
        "Where the anchor sits",
        {"center": "In the middle", "front": "In the middle of the front rank"},
    )


def extent(tip: str, **more: Any) -> Any:
    """A parameter for a dimension that, when set, sizes the layout in place of its spacing."""
    return p.distance(
        0,
        f"{tip}. 0 follows from the spacing",
        sizes=True,
        overridden_by=Override.MIN_SPACING,
        **more,
    )


def pivoted(positions: Array, pivot: str) -> Array:
    """The (n, 3) positions with `pivot` at the origin. Their front rank must be at y = 0."""
    return positions if pivot == "front" else positions - (0, positions[:, 1].max() / 2, 0)


def stretched(positions: Array, extents: tuple[float, float, float]) -> Array:
    """The (n, 3) positions scaled about the origin to the `extents` that are set, in metres.

    The other axes keep their proportion to the first that is set.
    """
    spans = np.ptp(positions, axis=0)
    given = (np.array(extents) > 0) & (spans > 1e-9)
    if not given.any():
        return positions
    factors = np.array(extents) / np.where(given, spans, 1)
    return positions * np.where(given, factors, factors[given][0])


def spacing_unless(dimension: str) -> Any:
    """A spacing parameter that applies only while the parameter `dimension` is 0."""
    return spacing(when={dimension: (0,)})


def filled(default: bool = False) -> Any:
    return p.toggle(default, "Fill the shape, not only its outline or surface")


def scaled(slots: Slots, factor: float) -> Slots:
    return replace(slots, positions=slots.positions * factor)


def one_apart(slots: Slots) -> Slots:
    """The slots, scaled so that the usual distance between neighbors is one."""
    return scaled(slots, 1 / typical_spacing(slots.positions))


def polar(radii: Array | float, angles: Array) -> Array:
    """(n, 3) points in the XY plane, at `angles` in radians counterclockwise from +X."""
    return columns(radii * np.cos(angles), radii * np.sin(angles), 0)


def radius_for(count: Array | int, spacing: float) -> Array:
    """The radius at which `count` slots on a ring are `spacing` apart."""
    return spacing / (2 * np.sin(np.pi / np.maximum(count, 2)))


def sized(slots: Slots, radius: float, spacing: float) -> Slots:
    """The slots, which must be one apart, scaled to `radius`, or to `spacing` if that is 0."""
    reach = lengths(slots.positions).max()
    return scaled(slots, radius / reach if radius and reach else spacing)

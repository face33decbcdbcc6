"""Parameters and steps that several layouts share."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...geometry.neighbors import typical_spacing
from ...model.slots import Slots
from ...schema import params as p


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


def spacing_unless(dimension: str) -> Any:
    return spacing(when={dimension: (0,)})


def filled(default: bool = False) -> Any:
    return p.toggle(default, "Fill the shape, not only its outline or surface")


def scaled(slots: Slots, factor: float) -> Slots:
    return replace(slots, positions=slots.positions * factor)


def one_apart(slots: Slots) -> Slots:
    """Scaled so that the usual distance between neighbors is one."""
    return scaled(slots, 1 / typical_spacing(slots.positions))


def polar(radii: Array | float, angles: Array) -> Array:
    return columns(radii * np.cos(angles), radii * np.sin(angles), 0)


def radius_for(count: Array | int, spacing: float) -> Array:
    """The radius at which `count` slots on a ring are `spacing` apart."""
    return spacing / (2 * np.sin(np.pi / np.maximum(count, 2)))


def sized(slots: Slots, radius: float, spacing: float) -> Slots:
    """From slots that are one apart: scaled to the radius, or else to the spacing."""
    reach = lengths(slots.positions).max()
    return scaled(slots, radius / reach if radius and reach else spacing)

"""Layouts of rings and spirals."""

import math

import numpy as np

from .. import params as p
from ..arrays import TAU, Array, columns
from ..registry import LAYOUTS
from ..slots import Slots
from . import common

_GROUP = "Round"


def _polar(radii: Array | float, angles: Array) -> Array:
    return columns(radii * np.cos(angles), radii * np.sin(angles), 0)


def _rings(radii: Array, sizes: Array) -> Slots:
    """Rings that start on +X and run counterclockwise."""
    ring, place = common.places_in_runs(sizes)
    angles = TAU * place / sizes[ring]
    return Slots(_polar(radii[ring], angles), directions=_polar(1, angles + TAU / 4), strands=ring)


def _radius_for(count: Array | int, spacing: float) -> Array:
    """The radius at which `count` slots on a ring are `spacing` apart."""
    return spacing / (2 * np.sin(np.pi / np.maximum(count, 2)))


@LAYOUTS(5, group=_GROUP)
def ring(
    count: int,
    *,
    radius: float = common.extent("Radius of the outer ring"),
    spacing: float = common.spacing(when={"radius": (0,)}),
    rings: int = p.whole(1, "Number of concentric rings", low=1, soft=(1, 20)),
) -> Slots:
    """A ring, or several inside each other."""
    # Each ring is one spacing inside the last, which makes it about six slots shorter.
    rings = max(1, min(rings, int(math.sqrt(count / math.pi))))
    lengths = count / rings + TAU * ((rings - 1) / 2 - np.arange(rings))
    sizes = common.apportion(count, lengths)
    radii = np.maximum(_radius_for(sizes, 1) + np.arange(rings), 0).max() - np.arange(rings)
    return _rings(radii * (radius / radii[0] if radius else spacing), sizes)


@LAYOUTS(6, group=_GROUP)
def circle(
    count: int,
    *,
    radius: float = common.extent("Radius of the outer ring"),
    spacing: float = common.spacing(when={"radius": (0,)}),
) -> Slots:
    """A filled disc of whole rings."""
    # k rings around one unit hold about pi k (k + 1) more, one spacing apart.
    rings = round((math.sqrt(1 + 4 * (count - 1) / math.pi) - 1) / 2)
    if count < 6:
        sizes, radii = np.array([count]), np.array([_radius_for(count, 1) * (count > 1)])
    else:
        steps = np.arange(1.0, max(rings, 1) + 1)
        sizes = np.r_[1, common.apportion(count - 1, steps)]
        radii = np.r_[0, steps * max(1.0, (_radius_for(sizes[1:], 1) / steps).max())]
    return _rings(radii * (radius / max(radii[-1], 1e-9) if radius else spacing), sizes)

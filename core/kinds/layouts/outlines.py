"""Closed flat shapes, as outlines or filled."""

import math
from collections.abc import Callable

import numpy as np

from ...base.arrays import TAU, Array, apportion, columns, lengths
from ...base.cache import memoized
from ...geometry.neighbors import nearest_within
from ...geometry.splines import Polyline
from ...geometry.triangles import areas
from ...model.slots import Slots
from ...sampling import blue_noise, clouds
from ...sampling.strokes import Stroked, along
from ...schema import params as p
from ...schema.registry import LAYOUTS
from . import common
from .ranks import grid

_GROUP = "Shapes"
_FRONT = -TAU / 4


def _traced(corners: Array, count: int) -> Stroked:
    return along([Polyline(corners, closed=True)], count, every_corner=True)


def _outline(corners: Array, count: int) -> Slots:
    points = _traced(corners, count)
    return Slots(points.positions / points.step, directions=points.tangents)


def _nested(corners: Array, count: int) -> Slots:
    """Ever smaller copies of the outline, which fill a regular shape tidily."""
    following = np.roll(corners, -1, axis=0)
    perimeter = lengths(following - corners).sum()
    apothem = lengths(np.cross(corners, following)).sum() / perimeter
    per_ring = max(0.9 * perimeter / apothem, len(corners) if len(corners) < 7 else 0)
    rings = max(1, round((math.sqrt(1 + 8 * (count - 1) / per_ring) - 1) / 2))
    sizes = apportion(count - 1, np.arange(rings, 0.0, -1))
    traced = [_traced(corners * (rings - ring), size) for ring, size in enumerate(sizes)]
    positions = np.concatenate([*(ring.positions for ring in traced), np.zeros((1, 3))])
    return common.one_apart(Slots(positions, strands=np.repeat(np.arange(rings + 1), [*sizes, 1])))


def _packed(corners: Array, count: int) -> Slots:
    """The outline, and blue noise inside it. Every part of the shape is in sight of its center."""
    following = np.roll(corners, -1, axis=0)
    fan = np.stack((0 * corners, corners, following), axis=1)
    area, perimeter = areas(fan).sum() / 0.95, lengths(following - corners).sum()
    # By Pick's theorem, count = area / step^2 + perimeter / (2 step) + 1.
    step = (perimeter / 2 + math.sqrt(perimeter**2 / 4 + 4 * area * (count - 1))) / (
        2 * (count - 1)
    )
    edge = _traced(corners, min(count, round(perimeter / step))).positions
    size = blue_noise.cloud_size(count)
    cloud = clouds.mixed(fan[clouds.strata(areas(fan), size)], clouds.triangle_shares(size, 0))
    cloud = cloud[nearest_within(cloud, edge, 0.72 * step) < 0]
    inner = count - len(edge)
    if not inner or len(cloud) < 4 * inner:
        return _outline(corners, count)
    positions = np.concatenate((edge, cloud[blue_noise.pick(cloud, inner)]))
    return common.one_apart(Slots(positions, strands=np.repeat([0, 1], [len(edge), inner])))


@memoized()
def _made(make: Callable[[Array, int], Slots], corners: Array, count: int) -> Slots:
    return make(corners, count)


def _shape(
    corners: Array,
    count: int,
    fill: Callable[[Array, int], Slots] | None,
    radius: float,
    spacing: float,
) -> Slots:
    make = fill if fill and count > 4 else _outline
    slots = _made(make, corners, count)
    return common.sized(slots, radius, spacing)


def _regular(sides: int) -> Array:
    return common.polar(1, _FRONT + TAU * np.arange(sides) / sides)


@LAYOUTS(17, group=_GROUP, samples=True, uneven=True)
def diamond(
    count: int,
    *,
    radius: float = common.extent("Distance to the farthest corner"),
    spacing: float = common.spacing_unless("radius"),
    aspect: float = p.number(1, "Width divided by depth", low=0.05, high=20),
    filled: bool = common.filled(True),
) -> Slots:
    """A square that stands on its corner."""
    fill = _nested if 0.6 < aspect < 1.7 else _packed
    return _shape(_regular(4) * (aspect, 1, 1), count, fill if filled else None, radius, spacing)


@LAYOUTS(18, group=_GROUP, samples=True, uneven=True)
def box(
    count: int,
    *,
    spacing: float = common.spacing(),
    width: float = common.extent("Distance across"),
    depth: float = common.extent("Distance from front to back"),
    filled: bool = common.filled(),
) -> Slots:
    """A hollow rectangle."""
    aspect = width / depth if width and depth else 1.0
    if filled:
        files = max(1, round(math.sqrt(count * aspect)))
        return grid(count, columns=files, spacing=spacing, width=width, depth=depth)
    corners = np.array([(-aspect, -1, 0), (aspect, -1, 0), (aspect, 1, 0), (-aspect, 1, 0)])
    points = _traced(corners, count)
    scale = (depth or width) / 2 or spacing / points.step
    return Slots(points.positions * scale, directions=points.tangents)


@LAYOUTS(19, group=_GROUP, samples=True, uneven=True)
def polygon(
    count: int,
    *,
    radius: float = common.extent("Distance to the corners"),
    spacing: float = common.spacing_unless("radius"),
    sides: int = p.whole(5, "Number of sides", low=3, high=1000, soft=(3, 12), variety=(3, 8)),
    filled: bool = common.filled(),
) -> Slots:
    """A regular polygon with a corner in front."""
    return _shape(_regular(sides), count, _nested if filled else None, radius, spacing)


@LAYOUTS(20, group=_GROUP, samples=True, uneven=True)
def star(
    count: int,
    *,
    radius: float = common.extent("Distance to the tips"),
    spacing: float = common.spacing_unless("radius"),
    tips: int = p.whole(5, "Number of tips", low=2, high=1000, soft=(3, 12), variety=(4, 8)),
    inner: float = p.factor(0.45, "Radius between the tips, as a share of theirs", low=0.05),
    filled: bool = common.filled(),
) -> Slots:
    """A star. Made upright, it has a tip on top."""
    corners = -_regular(2 * tips) * np.tile([1, inner], tips)[:, None]
    return _shape(corners, count, _packed if filled else None, radius, spacing)


@LAYOUTS(21, group=_GROUP, samples=True, uneven=True)
def superformula(
    count: int,
    *,
    radius: float = common.extent("Distance to the farthest slot"),
    spacing: float = common.spacing_unless("radius"),
    lobes: int = p.whole(6, "Number of lobes: Gielis's m", high=64, variety=(3, 9)),
    n1: float = p.number(1, "Lower values deepen the lobes", low=0.1, high=100, label="N1"),
    n2: float = p.number(1, "Shape of one side of a lobe", low=0, high=50, label="N2"),
    n3: float = p.number(1, "Shape of the other side", low=0, high=50, label="N3"),
    filled: bool = common.filled(),
) -> Slots:
    """Flowers, gears and cushions from Gielis's formula."""
    steps = max(lobes, 4) * 96
    angles = TAU * np.arange(steps) / steps
    waves = np.abs(np.cos(lobes * angles / 4)) ** n2 + np.abs(np.sin(lobes * angles / 4)) ** n3
    radii = np.maximum((waves / waves.min()) ** (-1 / n1), 0.02)
    return _shape(
        common.polar(radii, angles + _FRONT), count, _packed if filled else None, radius, spacing
    )


@memoized()
def _scattered(count: int, area: str, seed: int) -> tuple[Slots, Slots]:
    """Blue noise at two sizes: one across, and with neighbors one apart."""
    cloud = columns(*blue_noise.even_sequence(blue_noise.cloud_size(count), 2, seed).T - 0.5, 0)
    cloud = cloud[lengths(cloud) <= 0.5] if area == "disc" else cloud
    points = cloud[blue_noise.pick(cloud, count, seed, relaxations=1)]
    slots = Slots(points[np.argsort(points[:, 1], kind="stable")])
    return slots, common.one_apart(slots)


@LAYOUTS(22, group=_GROUP, samples=True, uneven=True)
def poisson(
    count: int,
    *,
    size: float = common.extent("Distance across"),
    spacing: float = common.spacing_unless("size"),
    area: str = p.choice(
        "disc", "The area to scatter in", {"disc": "A disc", "square": "A square"}
    ),
    seed: int = p.seed(),
) -> Slots:
    """A loose crowd: random, but with nobody too close."""

    by_size, by_spacing = _scattered(count, area, seed)
    return common.scaled(by_size, size) if size else common.scaled(by_spacing, spacing)

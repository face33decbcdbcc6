"""Layouts in three dimensions."""

import itertools
import math

import numpy as np

from ...base import seeded
from ...base.arrays import (
    GOLDEN_ANGLE,
    TAU,
    Array,
    apportion,
    columns,
    lengths,
    normalized,
    places_in_runs,
)
from ...geometry import quaternions
from ...geometry.neighbors import typical_spacing
from ...geometry.partition import even_subset
from ...geometry.splines import Polyline
from ...model.slots import Slots
from ...sampling.blue_noise import reading_order
from ...sampling.strokes import along
from ...schema import params as p
from ...schema.registry import LAYOUTS
from . import common
from .rings import circle

_GROUP = "Solid"


def _on_unit_sphere(count: int) -> Array:
    index = np.arange(count)
    height = 1 - (2 * index + 1) / count
    return common.polar(np.sqrt(1 - height**2), index * GOLDEN_ANGLE) + columns(0, 0, height)


@LAYOUTS(23, group=_GROUP, uneven=True)
def sphere(
    count: int,
    *,
    radius: float = common.extent("Radius"),
    spacing: float = common.spacing_unless("radius"),
    filled: bool = common.filled(),
) -> Slots:
    """A globe, or a ball of shells."""
    shells = max(1, round((count * 3 / (4 * math.pi)) ** (1 / 3))) if filled else 1
    radii = np.arange(shells, 0, -1) - 0.4
    sizes = apportion(count, radii**2)
    normals = np.concatenate([_on_unit_sphere(size) for size in sizes if size])
    shell = np.repeat(np.arange(shells), sizes)
    slots = Slots(normals * radii[shell, None], directions=normals, strands=shell)
    return common.sized(common.one_apart(slots), radius, spacing)


@LAYOUTS(24, group=_GROUP)
def cube(
    count: int,
    *,
    size: float = common.extent("Length of an edge"),
    spacing: float = common.spacing_unless("size"),
    filled: bool = common.filled(True),
) -> Slots:
    """A block of layers, or its six faces."""

    def room(sides: tuple[int, ...]) -> int:
        return math.prod(sides) - (0 if filled else math.prod(max(side - 2, 0) for side in sides))

    shapes = ((n + (k > 0), n + (k > 1), n) for n in itertools.count(1) for k in range(3))
    sides = next(shape for shape in shapes if room(shape) >= count)
    cells = _lattice(sides, filled)
    centered = cells - (np.array(sides) - 1) / 2
    on_faces = ((cells == 0) | (cells == np.array(sides) - 1)) * np.sign(centered)
    # The gaps go in the top layer of a block, and are spread over the middles of a shell's faces.
    if filled:
        kept = np.sort(np.lexsort((np.round(lengths(centered), 6), cells[:, 2]))[:count])
    else:
        surplus, flat = len(cells) - count, np.flatnonzero(np.abs(on_faces).sum(1) == 1)
        pool = flat if len(flat) >= surplus else np.arange(len(cells))
        kept = np.setdiff1d(np.arange(len(cells)), pool[even_subset(centered[pool], surplus)[0]])
    positions = common.stretched(centered[kept] * spacing, (size, size, size))
    return Slots(positions, directions=normalized(on_faces[kept]))


def _lattice(sides: tuple[int, ...], filled: bool) -> Array:
    """A box's cells, layer by layer from the bottom."""
    plan = np.stack(np.divmod(np.arange(sides[0] * sides[1]), sides[0])[::-1], axis=1)
    rim = plan[((plan == 0) | (plan == np.array(sides[:2]) - 1)).any(1)]
    layers = [plan if filled or z in (0, sides[2] - 1) else rim for z in range(sides[2])]
    return np.concatenate([np.c_[layer, np.full(len(layer), z)] for z, layer in enumerate(layers)])


@LAYOUTS(25, group=_GROUP, uneven=True)
def torus(
    count: int,
    *,
    radius: float = common.extent("Radius of the ring through the tube's middle"),
    spacing: float = common.spacing_unless("radius"),
    thickness: float = p.factor(0.35, "Radius of the tube, as a share of that", low=0.02, high=0.8),
    filled: bool = common.filled(),
) -> Slots:
    """A doughnut of rings."""
    if filled:
        section = circle(max(1, round(0.52 * (count * thickness) ** (2 / 3))), radius=1).positions
    else:
        rings = round(math.sqrt(count * thickness))
        section = common.polar(rings > 1, TAU * np.arange(max(rings, 1)) / max(rings, 1))
    radii, heights = 1 + thickness * section[:, 0], thickness * section[:, 1]
    sizes = apportion(count, radii)
    ring, place = places_in_runs(sizes)
    angles = TAU * (place + ring % 2 / 2) / sizes[ring]
    positions = common.polar(radii[ring], angles) + columns(0, 0, heights[ring])
    slots = Slots(positions, directions=common.polar(1, angles + TAU / 4), strands=ring)
    return (
        common.scaled(slots, radius) if radius else common.scaled(common.one_apart(slots), spacing)
    )


@LAYOUTS(26, group=_GROUP)
def helix(
    count: int,
    *,
    radius: float = common.extent("Radius"),
    spacing: float = common.spacing_unless("radius"),
    height: float = p.distance(0, "Distance from bottom to top. 0 is three times the radius"),
    turns: float = p.number(0, "Turns of each strand. 0 suits the count", low=0, soft=(0, 20)),
    strands: int = p.whole(1, "Number of strands", low=1, soft=(1, 8), variety=(1, 3)),
) -> Slots:
    """A spring that rises from the anchor, or several wound together."""
    strands = min(strands, count)
    strand, place = places_in_runs(apportion(count, np.ones(strands)))
    steps = max(int(place.max()), 1)
    turns = turns or max(math.sqrt(count) / 4 / strands, 0.25)
    turn = TAU * turns / steps
    radius = radius or spacing / math.hypot(2 * math.sin(turn / 2), 3 / steps)
    rise = (height or 3 * radius) / steps
    angles = place * turn + TAU * strand / strands
    tangents = normalized(common.polar(radius * turn, angles + TAU / 4) + columns(0, 0, rise))
    positions = common.polar(radius, angles) + columns(0, 0, place * rise)
    return Slots(positions, directions=tangents, strands=strand)


@LAYOUTS(27, group=_GROUP)
def tunnel(
    count: int,
    *,
    radius: float = common.extent("Radius of the first ring"),
    spacing: float = common.spacing_unless("radius"),
    length: float = p.distance(0, "Distance from the first ring to the last. 0 suits the count"),
    rings: int = p.whole(0, "Number of rings. 0 suits the count", soft=(0, 100)),
    sides: int = p.whole(
        0, "Sides of each ring. Under 3 is round", high=64, soft=(0, 12), variety=(3, 8)
    ),
    twist: float = p.angle(0, "Turn of the last ring against the first"),
    taper: float = p.number(
        1, "Size of the last ring, as a share of the first", low=0.01, soft=(0.1, 4)
    ),
) -> Slots:
    """Rings or polygons, one behind the other along Y."""
    rings = min(rings or max(1, round(math.sqrt(count) / 1.6)), count)
    sizes = apportion(count, np.ones(rings))
    corners = common.polar(
        1, TAU / 4 + TAU * np.arange(sides if sides > 2 else 720) / (sides if sides > 2 else 720)
    )
    traced = {size: along([Polyline(corners, True)], size, True) for size in set(sizes.tolist())}
    flat = np.concatenate([traced[size].positions for size in sizes.tolist()])
    ring = np.repeat(np.arange(rings), sizes)
    progress = ring / max(rings - 1, 1)
    step = min(typical_spacing(traced[sizes[0]].positions), 2.0)
    radius = radius or spacing / step
    upright = columns(flat[:, 0], 0, flat[:, 1])
    outward = quaternions.rotate(quaternions.about(1, twist * progress), upright)
    depth = (progress - 0.5 * (rings > 1)) * (length or 2 * step * radius * (rings - 1))
    positions = outward * (radius * (1 + (taper - 1) * progress))[:, None] + columns(0, depth, 0)
    return Slots(positions, directions=normalized(-outward), strands=ring)


@LAYOUTS(35, group=_GROUP, uneven=True)
def cloud(
    count: int,
    *,
    radius: float = common.extent("Distance of the farthest slot"),
    spacing: float = common.spacing_unless("radius"),
    softness: float = p.factor(0.6, "How far it thins out toward its edge"),
    stretch: tuple[float, ...] = p.vector((1.0, 1.0, 1.0), "Its shape along each axis", low=0.01),
    seed: int = p.seed(),
    whole: float = p.distance(
        0, "The radius of the pieces that it was made for", keyable=False, hidden=True
    ),
) -> Slots:
    """A loose ball with a soft edge."""
    sides = np.array(stretch) / np.prod(stretch) ** (1 / 3)
    # The nearest points of a shaken lattice: no rows show, and no two slots are close.
    reach = np.ceil(sides * (count * 3 / (4 * math.pi)) ** (1 / 3)).astype(int) + 1
    cells = np.indices(2 * reach + 1).reshape(3, -1).T - reach
    luck = seeded.uniform(seed, len(cells), 4)
    points = cells + (luck[:, :3] - 0.5) * 0.56 + (cells[:, 1:].sum(1) % 2)[:, None] * (0.5, 0, 0)
    points = points[np.argsort(lengths(points / sides), kind="stable")[:count]]
    # The outer ones are drawn out, each by its own share.
    outer = (np.arange(count) + 0.5) / count
    points *= (1 + softness * outer**2 * (0.25 + 0.75 * luck[:count, 3] ** 2 * outer))[:, None]
    slots = Slots(points[reading_order(points)])
    return common.sized(common.one_apart(slots), radius, spacing)

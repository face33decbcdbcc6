"""Slots on a `drawing`, such as a text in Blender's own font."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...base.arrays import Array
from ...geometry.triangles import TriangleGrid, areas
from ...model.slots import Slots
from ...model.sources import lines_of
from ...sampling import blue_noise, clouds, lattice
from ...sampling.strokes import Strokes, along


def _traced(art: Mapping[str, Array], count: int) -> Slots:
    points = along(lines_of(art), count)
    colors = art["colors"][art["line_figure"][points.line]]
    letters = art["line_letters"][points.line] if "line_letters" in art else None
    return Slots(points.positions, colors, points.tangents, strands=points.line, letters=letters)


def _stacked(art: Mapping[str, Array]) -> TriangleGrid:
    """The triangles, with those on top that are painted last."""
    heights = art["triangle_figure"][:, None, None] * np.array([0, 0, 1.0])
    return TriangleGrid(art["corners"] + heights)


def _painted(art: Mapping[str, Array], count: int, seed: int) -> Slots:
    """Blue noise over the fills, and over the strokes that have none."""
    corners, size = art["corners"], blue_noise.cloud_size(count)
    triangle = clouds.strata(areas(corners), size, art["piece"])
    cloud = clouds.mixed(corners[triangle], clouds.triangle_shares(len(triangle), seed))
    parts, figure = art["piece"][triangle], art["triangle_figure"][triangle]
    bare = np.flatnonzero(~np.isin(art["line_figure"], art["triangle_figure"]))
    if len(bare):
        lines = lines_of(art)
        strokes = Strokes([lines[at] for at in bare])
        step = np.sqrt(areas(corners).sum() / size)
        inked = strokes.spaced(int(np.clip(strokes.length / step, 4 * len(bare), size)), False)[0]
        cloud = np.concatenate((cloud, inked.positions))
        parts = np.r_[parts, parts.max() + 1 + inked.line]
        figure = np.r_[figure, art["line_figure"][bare[inked.line]]]
    chosen = blue_noise.pick(cloud, count, seed, parts)
    chosen = chosen[blue_noise.reading_order(cloud[chosen])]
    figure = figure[chosen]
    if len(art["colors"]) > 1:
        top = _stacked(art).top(cloud[chosen])[0]
        figure = np.maximum(figure, np.where(top < 0, 0, art["triangle_figure"][top]))
    letters = art["triangle_letters"][triangle[chosen]] if "triangle_letters" in art else None
    return Slots(cloud[chosen], art["colors"][figure], letters=letters)


def _gridded(art: Mapping[str, Array], count: int) -> Slots:
    corners, stack = art["corners"], _stacked(art)
    box = corners.min((0, 1)), corners.max((0, 1))
    points = lattice.on_grid(lambda at: stack.top(at)[0] >= 0, *box, areas(corners).sum(), count)
    top = stack.top(points)[0]
    letters = art["triangle_letters"][top] if "triangle_letters" in art else None
    return Slots(points, art["colors"][art["triangle_figure"][top]], letters=letters)


def slots_on(art: Mapping[str, Array], count: int, filled: bool, grid: bool, seed: int) -> Slots:
    if filled and len(art["corners"]) and areas(art["corners"]).sum() > 0:
        slots = _gridded(art, count) if grid else _painted(art, count, seed)
    else:
        slots = _traced(art, count)
    # Art without colors leaves them to the roles.
    return slots if (art["colors"] != 1).any() else replace(slots, colors=None)

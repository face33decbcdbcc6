"""Layouts from flat art: text, curves, SVG files and pictures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array, columns
from ...base.cache import memoized
from ...base.errors import MusterError
from ...geometry.components import components
from ...geometry.splines import Curve
from ...geometry.triangles import TriangleGrid, areas
from ...model.slots import Slots
from ...model.sources import Picture, Typeface, lines_of
from ...sampling import blue_noise, clouds
from ...sampling.strokes import Strokes, along
from ...schema import params as p
from ...schema.registry import LAYOUTS
from . import common

_GROUP = "Your Own"


def _size() -> Any:
    return p.size(20, "The largest extent")


def _fitted(slots: Slots) -> Slots:
    """Centered, with a largest extent of one."""
    low, high = slots.positions.min(0), slots.positions.max(0)
    positions = (slots.positions - (low + high) / 2) / (float((high - low).max()) or 1.0)
    return replace(slots, positions=positions)


def _traced(art: Mapping[str, Array], count: int) -> Slots:
    points = along(lines_of(art), count)
    colors = art["colors"][art["line_figure"][points.line]]
    letters = art["line_letters"][points.line] if "line_letters" in art else None
    return Slots(points.positions, colors, points.tangents, strands=points.line, letters=letters)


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
        # The figure that is painted last shows.
        stacked = corners + art["triangle_figure"][:, None, None] * np.array([0, 0, 1.0])
        top = TriangleGrid(stacked).top(cloud[chosen])[0]
        figure = np.maximum(figure, np.where(top < 0, 0, art["triangle_figure"][top]))
    letters = art["triangle_letters"][triangle[chosen]] if "triangle_letters" in art else None
    return Slots(cloud[chosen], art["colors"][figure], letters=letters)


def _drawn(art: Mapping[str, Array], count: int, filled: bool, seed: int) -> Slots:
    has_fill = filled and len(art["corners"]) and areas(art["corners"]).sum() > 0
    slots = _fitted(_painted(art, count, seed) if has_fill else _traced(art, count))
    # Art without colors leaves them to the roles.
    return slots if (art["colors"] != 1).any() else replace(slots, colors=None)


@memoized()
def _written(
    font: Typeface,
    text: str,
    align: str,
    tracking: float,
    leading: float,
    count: int,
    filled: bool,
    seed: int,
) -> Slots:
    if not text.strip():
        raise MusterError("the text is empty")
    art = font.draw(text.replace("\\n", "\n"), align, tracking, leading)
    if not art:
        raise MusterError("the font draws none of the text")
    return _drawn(art, count, filled, seed)


@memoized()
def _from_file(art: Mapping[str, Array], count: int, filled: bool, seed: int) -> Slots:
    return _drawn(art, count, filled, seed)


@LAYOUTS(28, group=_GROUP, samples=True, writes=True)
def text(
    count: int,
    *,
    text: str = p.text("Muster", "The words. \\n starts a new line"),
    size: float = _size(),
    font: Typeface = p.reference("font", "The font. Empty is Blender's own", optional=True),
    filled: bool = common.filled(True),
    align: str = p.choice(
        "center", "How lines align", {side: f"Align {side}" for side in ("center", "left", "right")}
    ),
    tracking: float = p.number(1, "Room between letters", low=0.1, high=10, keyable=False),
    leading: float = p.number(1, "Room between lines", low=0.1, high=10, keyable=False),
    seed: int = p.seed(when={"filled": (True,)}),
) -> Slots:
    """Words in any font. They stay editable."""

    return common.scaled(_written(font, text, align, tracking, leading, count, filled, seed), size)


@LAYOUTS(29, group=_GROUP, samples=True)
def path(
    count: int,
    *,
    source: Curve = p.reference("curve", "The curve to stand along"),
) -> Slots:
    """Evenly along a curve object."""
    points = along(source.lines, count)
    return Slots(points.positions, directions=points.tangents, strands=points.line)


@LAYOUTS(30, "SVG", group=_GROUP, samples=True)
def svg(
    count: int,
    *,
    path: Mapping[str, Array] = p.file("svg", "An SVG file", label="File"),
    size: float = _size(),
    filled: bool = p.toggle(True, "Fill the filled shapes, not only their outlines"),
    seed: int = p.seed(when={"filled": (True,)}),
) -> Slots:
    """A logo or drawing from an SVG file, which is stored in the .blend."""
    if not path:
        raise MusterError("choose an SVG file as the path")
    return common.scaled(_from_file(path, count, filled, seed), size)


def _ink(pixels: Array, by: str) -> Array:
    """How much of the shape each pixel is, from 0 to 1."""
    alpha = pixels[..., 3]
    if by == "alpha" or (by == "auto" and alpha.min() < 0.5):
        return alpha
    if by == "auto":
        colors = np.clip(pixels[..., :3], 0, 1) ** (1 / 2.2)
        rim = np.r_[colors[0], colors[-1], colors[:, 0], colors[:, -1]]
        paper = np.median(rim, axis=0)
        white = rim.min(1) > 0.8
        # Art that runs to the edge, as a QR code with no margin does, is dark on light.
        if white.mean() > 0.15 and paper.max() < 0.2 and (white | (rim.max(1) < 0.2)).mean() > 0.8:
            paper = np.median(rim[white], axis=0)
        contrast = np.abs(colors - paper).max(-1)
        marks = contrast[contrast > 0.05]
        return contrast / np.quantile(marks, 0.25) if len(marks) else 0 * contrast
    brightness = np.clip(pixels[..., :3] @ np.array([0.2126, 0.7152, 0.0722]), 0, 1) ** (1 / 2.2)
    return (brightness if by == "brightness" else 1 - brightness) * alpha


@memoized()
def _pictured(
    picture: Picture, count: int, by: str, threshold: float, shading: bool, seed: int
) -> Slots:
    ink = np.minimum(_ink(picture.pixels, by), 1)
    inked = ink > (0.02 if shading else threshold)
    if not inked.any():
        raise MusterError("the image is blank: no pixel passes the threshold")
    row, column = np.nonzero(inked)
    number = np.cumsum(inked).reshape(inked.shape) - 1
    beside, above = inked[:, 1:] & inked[:, :-1], inked[1:] & inked[:-1]
    pieces = components(
        len(row),
        np.r_[number[:, 1:][beside], number[1:][above]],
        np.r_[number[:, :-1][beside], number[:-1][above]],
    )
    pixel = clouds.strata(
        ink[inked] if shading else np.ones(len(row)), blue_noise.cloud_size(count), pieces
    )
    within = blue_noise.even_sequence(len(pixel), 2, seed)
    cloud = columns(column[pixel] + within[:, 0], row[pixel] + within[:, 1], 0)
    chosen = (
        blue_noise.pick_by_density(cloud, count)
        if shading
        else blue_noise.pick(cloud, count, seed, pieces[pixel])
    )
    chosen = chosen[blue_noise.reading_order(cloud[chosen])]
    colors = picture.pixels[row[pixel[chosen]], column[pixel[chosen]]].astype(float)
    colors[:, 3] = 1
    # Black art would give units that cannot be seen. Its soft edges are a little lighter.
    is_black = np.median(colors[:, :3].max(1)) < 0.02 and np.ptp(colors[:, :3], axis=1).max() < 0.05
    is_black = is_black and colors[:, :3].max() < 0.5
    return _fitted(Slots(cloud[chosen], None if is_black else colors))


@LAYOUTS(31, group=_GROUP, samples=True)
def image(
    count: int,
    *,
    image: Picture = p.reference("image", "The picture. It is packed into the .blend"),
    size: float = _size(),
    by: str = p.choice(
        "auto",
        "Which pixels are the shape",
        {
            "auto": "The opaque ones, or else those that differ from the border",
            "alpha": "The opaque ones",
            "brightness": "The bright ones",
            "darkness": "The dark ones",
        },
    ),
    shading: bool = p.toggle(False, "Crowd the slots where the picture is stronger"),
    threshold: float = p.factor(
        0.5, "How strong a pixel must be", keyable=False, when={"shading": (False,)}
    ),
    seed: int = p.seed(),
) -> Slots:
    """A picture's shape and colors."""
    return common.scaled(_pictured(image, count, by, threshold, shading, seed), size)

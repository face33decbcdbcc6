"""Layouts from flat art: text, curves, SVG files and pictures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array, columns
from ...base.cache import memoized
from ...base.digest import digest
from ...base.errors import MusterError
from ...geometry.neighbors import typical_spacing
from ...geometry.splines import Curve
from ...model.ink import Ink
from ...model.saved import Content
from ...model.slots import Slots
from ...model.sources import Picture, Typeface
from ...sampling import blue_noise, pixels
from ...sampling.strokes import along
from ...schema import params as p
from ...schema.overrides import Override
from ...schema.registry import LAYOUTS
from . import common, figures, inked, lettering

_GROUP = "Your Own"


def _size() -> Any:
    return p.size(20, "The largest extent", scales=True, overridden_by=Override.MIN_SPACING)


def fitted(slots: Slots) -> Slots:
    """Centered, with a largest extent of one in the plane."""
    low, high = slots.positions.min(0), slots.positions.max(0)
    positions = (slots.positions - (low + high) / 2) / (float((high - low)[:2].max()) or 1.0)
    return replace(slots, positions=positions)


def _grid(**more: Any) -> Any:
    return p.toggle(False, "Put the slots on a square grid, as pixels", label="Pixel Grid", **more)


def _sampled(
    art: Ink | Mapping[str, Array], count: int, filled: bool | None, grid: bool, seed: int
) -> Slots:
    """With None for `filled`, along the middles of a text's strokes."""
    if filled is None:
        return lettering.slots_on(art, count)
    if isinstance(art, Ink):
        return inked.slots_on(art, count, filled, grid, seed)
    return figures.slots_on(art, count, filled, grid, seed)


@memoized()
def _drawn(
    art: Ink | Mapping[str, Array], count: int, filled: bool | None, grid: bool, seed: int
) -> Slots:
    return fitted(_sampled(art, count, filled, grid, seed))


@memoized()
def _deep(
    art: Ink | Mapping[str, Array],
    count: int,
    filled: bool | None,
    grid: bool,
    seed: int,
    depth: float,
) -> Slots:
    """Layers of the art, about as far apart as their slots, through `depth` times its extent."""
    thin = _sampled(art, count, filled, grid, seed)
    flat = thin.positions
    depth *= np.ptp(flat, axis=0).max()
    options = np.arange(2, count + 1)
    reaches = (options - 1) * typical_spacing(flat) * options ** (1 / 2 if filled else 1)
    if depth < 0.6 * reaches[0]:
        # Two whole layers would crowd each other, so the slots take turns on front and back.
        return fitted(replace(thin, positions=flat + columns(0, 0, np.arange(count) % 2 * depth)))
    layers = int(options[np.abs(reaches - depth).argmin()])
    each = -(-count // layers)
    # Scattered layers differ, so that from the front fewer units hide each other.
    seeds = seed + np.arange(min(layers, 8) if filled and not grid else 1)
    kinds = [_sampled(art, each, filled, grid, int(own)).arrays() for own in seeds]
    parts = [kinds[layer % len(kinds)] for layer in range(layers)]
    whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    layer = np.repeat(np.arange(layers), each)
    scale = np.ptp(whole["positions"], axis=0).max() / np.ptp(flat, axis=0).max() or 1.0
    whole["positions"][:, 2] = -layer * depth * scale / (layers - 1)
    if "strands" in whole:
        whole["strands"] = whole["strands"] + layer * (whole["strands"].max() + 1)
    del whole["pivot"]
    # The slots that are too many come from the back, one from each layer.
    surplus = (layers - 1 - np.arange(each * layers - count)) * each + each // 2
    return fitted(Slots.from_arrays(whole).subset(np.delete(np.arange(len(layer)), surplus)))


@memoized()
def written(
    font: Typeface, text: str, align: str, tracking: float, leading: float
) -> Ink | Mapping[str, Array]:
    if not text.strip():
        raise MusterError("the text is empty")
    art = font.draw(text.replace("\\n", "\n"), align, tracking, leading)
    if not art:
        raise MusterError("the font draws none of the text")
    return art if isinstance(art, Ink) else Content(digest(dict(art)), art)


@memoized()
def _unpacked(content: Mapping[str, Array]) -> Ink:
    return Ink.from_arrays(content)


@LAYOUTS(28, group=_GROUP, samples=True, writes=True)
def text(
    count: int,
    *,
    text: str = p.text("Muster", "The words. \\n starts a new line"),
    size: float = _size(),
    font: Typeface = p.reference("font", "The font. Empty is Blender's own", optional=True),
    filled: bool = common.filled(True),
    stroke: bool = p.toggle(False, "Go along the middles of the strokes, at any count"),
    auto_stroke: bool = p.toggle(
        True,
        "Go along the middles where two slots do not fit abreast",
        when={"filled": (True,), "stroke": (False,)},
        first_default=False,
        rare=True,
    ),
    align: str = p.choice(
        "center",
        "How lines align",
        {side: f"Align {side}" for side in ("center", "left", "right")},
        rare=True,
    ),
    tracking: float = p.number(
        1, "Room between letters", low=0.1, high=10, keyable=False, rare=True
    ),
    leading: float = p.number(1, "Room between lines", low=0.1, high=10, keyable=False, rare=True),
    seed: int = p.seed(when={"filled": (True,)}, rare=True),
    grid: bool = _grid(when={"filled": (True,)}, rare=True),
    depth: float = p.distance(0, "How thick the letters are", keyable=False, rare=True),
) -> Slots:
    """Words in any font and script. They stay editable."""
    art = written(font, text, align, tracking, leading)
    is_thin = auto_stroke and filled and not grid and lettering.has_no_room_abreast(art, count)
    fill = None if (stroke and lettering.has_strokes(art)) or is_thin else filled
    if depth and count > 1:
        return common.scaled(_deep(art, count, fill, grid, seed, depth / size), size)
    return common.scaled(_drawn(art, count, fill, grid, seed), size)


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
    grid: bool = _grid(when={"filled": (True,)}),
    background: bool = p.toggle(True, "Keep a background, as a flag needs"),
) -> Slots:
    """A logo or drawing from an SVG file, which is stored in the .blend."""
    if not path:
        raise MusterError("choose an SVG file as the path")
    ink = _unpacked(path) if background else inked.without_backdrop(_unpacked(path))
    return common.scaled(_drawn(ink, count, filled, grid, seed), size)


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
    picture: Picture, count: int, by: str, threshold: float, shading: bool, grid: bool, seed: int
) -> Slots:
    ink = np.minimum(_ink(picture.pixels, by), 1)
    shown = ink > (0.02 if shading else threshold)
    if not shown.any():
        raise MusterError("the image is blank: no pixel passes the threshold")
    if grid and not shading:
        points = inked.gridded(shown, count)
    else:
        size = blue_noise.cloud_size(count)
        cloud, pieces = pixels.candidates(shown, size, seed, ink if shading else None)
        chosen = (
            blue_noise.pick_by_density(cloud, count)
            if shading
            else blue_noise.pick(cloud, count, seed, pieces)
        )
        points = cloud[chosen[blue_noise.reading_order(cloud[chosen])]]
    colors = pixels.at(picture.pixels, points).astype(float)
    colors[:, 3] = 1
    return fitted(Slots(points, None if inked.is_black(colors[:, :3]) else colors))


@LAYOUTS(31, group=_GROUP, samples=True)
def image(
    count: int,
    *,
    image: Picture = p.reference("image", "The picture. It is packed into the .blend"),
    frame: int = p.whole(1, "The frame of a movie or a sequence to take", low=1, keyable=False),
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
    grid: bool = _grid(when={"shading": (False,)}),
) -> Slots:
    """A picture's shape and colors."""
    return common.scaled(_pictured(image, count, by, threshold, shading, grid, seed), size)

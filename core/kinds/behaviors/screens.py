"""The units as a screen, for a picture or a text."""

import math
from functools import cache

import numpy as np

from ...base.arrays import Array, lerp, smoothstep
from ...base.cache import memoized
from ...frame.behavior_context import Rate
from ...frame.canvas import Canvas, Paint
from ...frame.pictures import looked_up, thrown
from ...frame.screen import Screen, screen_of
from ...model.sources import Picture, Typeface, Video
from ...schema import params as p
from ...schema.settings import WHITE
from ...schema.values import Vector
from ..layouts.drawn import written
from ..layouts.lettering import mask_of
from .colors import blend_mode, color_behavior, hues

_STEPS = {"motion": ("lines", "markers")}


@cache
def _test_card() -> Picture:
    row, column = np.indices((64, 64)) // 16
    pixels = hues((column + row / 4).ravel() / 4).reshape(64, 64, 4)
    pixels[(row + column) % 2 == 1, :3] *= 0.25
    return Picture(pixels)


def _places_in(picture: Picture, screen: Screen, sizing: str) -> list[Array]:
    """The units' (n,) places across and up a picture, whose longer side goes from -1 to 1."""
    sides = np.array(picture.pixels.shape[1::-1])
    sizes = screen.reach * sides.max() / sides
    # A figure that is a line has no size the other way, and shows the picture's middle.
    is_thin = sizes <= 1e-6 * sizes.max()
    if sizing == "stretch":
        sizes[is_thin] = sizes.max()
    else:
        sizes[:] = sizes[~is_thin].min(initial=sizes.max()) if sizing == "fit" else sizes.max()
    return [each / max(size, 1e-9) for each, size in zip(screen.places.T, sizes, strict=True)]


@memoized()
def _ink_sums(font: Typeface, text: str) -> tuple[Array, float]:
    """For each corner of a text's pixels, the ink below and to the left. And a pixel's size."""
    mask, pixel = mask_of(written(font, text, "center", 1, 1))
    return np.pad(mask.cumsum(0).cumsum(1), ((1, 0), (1, 0))), pixel


def _size_of(font: Typeface, text: str) -> Array:
    sums, pixel = _ink_sums(font, text)
    return np.asarray((np.array(sums.shape[::-1]) - 1) * pixel)


def _inked(font: Typeface, text: str, places: Array, reach: float) -> Array:
    """(n,): how lit some (n, 2) places about a text's middle are, each as wide as twice a reach."""
    sums, pixel = _ink_sums(font, text)
    size, reach = np.array(sums.shape[::-1]) - 1, max(reach / pixel, 0.51)
    middles = places / pixel + size / 2
    (left, low), (right, high) = (
        np.rint(middles + way * reach).clip(0, size).astype(np.intp).T for way in (-1, 1)
    )
    ink = sums[high, right] - sums[low, right] - sums[high, left] + sums[low, left]
    # A stroke that runs between two units lights both.
    return np.asarray(smoothstep((ink / (2 * reach) ** 2 - 0.15) / 0.25))


def _gone(canvas: Canvas, pace: Rate, lap: float) -> float:
    """The cycles since it began. In a loop they come round, after a whole number of such laps."""
    if pace.loop:
        return float((pace.cycles(1 / lap) + 1e-9) % 1 * lap)
    return max(pace.made_by(canvas.frame) - pace.made_by(canvas.since), 0)


def _line_now(canvas: Canvas, motion: str, pace: Rate, prefix: str, lines: int) -> int:
    if motion == "lines":
        return math.floor(_gone(canvas, pace, lines) + 1e-6)
    return sum(at <= canvas.frame + 1e-6 for at in canvas.plan.snapshot.flashes_of(prefix)) - 1


def _lettered(
    canvas: Canvas, text: str, font: Typeface, motion: str, pace: Rate, prefix: str
) -> Array:
    """(n or 1,): how lit each unit is."""
    screen, lines = screen_of(canvas), text.replace("\\n", "\n").split("\n")
    lines = lines if motion in _STEPS["motion"] else ["\n".join(lines)]
    if max(text) > "\xff":
        # Such text is drawn in another way and at another size, which all lines must share.
        lines = [each and f"{each}\u2060" for each in map(str.strip, lines)]
    at = _line_now(canvas, motion, pace, prefix, len(lines)) if len(lines) > 1 else 0
    if not (at >= 0 and (line := lines[min(at, len(lines) - 1)]).strip()):
        return np.zeros(1)
    size = np.max([_size_of(font, each) for each in lines if each.strip()], axis=0)
    room = 2 * screen.reach + screen.spacing
    scale = size[1] / room[1] if motion == "scroll" else (size / room).max()
    places = screen.places * scale
    if motion == "scroll":
        # It comes in from the right, and again once it has gone.
        lap = size[0] + room[0] * scale
        gone = _gone(canvas, pace, lap / size[1]) * size[1]
        places = np.add(places, (gone % lap - lap / 2, 0))
    return _inked(font, line, places, screen.spacing * scale / 2)


@color_behavior(24)
def project(
    canvas: Canvas,
    *,
    image: Picture | Video | None = p.reference(
        "image", "A picture, a movie or an image sequence. Empty is a test card", optional=True
    ),
    source: Array | None = p.reference(
        "projector",
        "A camera, or an object in whose XY plane it goes from -1 to 1. Empty fits the figure",
        optional=True,
        label="From",
    ),
    sizing: str = p.choice(
        "stretch",
        "How it is laid on the figure where there is no source",
        {
            "stretch": "The whole picture, on the whole figure",
            "fit": "The whole picture, in its own proportions",
            "crop": "In its own proportions, and large enough to cover the figure",
        },
    ),
    text: str = p.text("", "Words to show in place of a picture. \\n starts a new line"),
    font: Typeface = p.reference("font", "The font. Empty is Blender's own", optional=True),
    color: Vector = p.color(WHITE, "The color of the letters"),
    background: Vector = p.color((0, 0, 0, 1), "The color around them. Clear leaves that below"),
    motion: str = p.choice(
        "still",
        "How the text moves",
        {
            "still": "All of it at once",
            "scroll": "From right to left, as tall as the figure",
            "lines": "One line after the other, at a pace",
            "markers": "One line on each of the timeline's markers",
        },
    ),
    pace: Rate = p.rate(
        1,
        "Lines a second, or heights of the text that it scrolls",
        when={"motion": ("scroll", "lines")},
    ),
    prefix: str = p.text("", "Only markers whose names begin so", when={"motion": ("markers",)}),
    blend: str = blend_mode(),
) -> Paint:
    """Show a picture or a text on the units, or throw a picture from an object or a camera."""
    if text.strip():
        lit = _lettered(canvas, text, font, motion, pace, prefix)
        mixed = lerp(np.array([background]) * (1, 1, 1, 0) + (0, 0, 0, 1), np.array([color]), lit)
        return Paint(mixed, background[3] + (1 - background[3]) * lit)
    picture = canvas.now(image or _test_card())
    if source is None:
        colors = looked_up(picture, *_places_in(picture, screen_of(canvas), sizing))
    else:
        colors = thrown(picture, source, canvas.world)
    cover, colors[:, 3] = colors[:, 3].copy(), 1
    return Paint(colors, cover)

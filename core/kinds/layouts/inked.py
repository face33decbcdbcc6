"""Slots on the pixels of a rendered text or SVG file. Positions are in pixels."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Array, columns
from ...base.cache import memoized
from ...base.errors import MusterError
from ...formats.colors import srgb_to_linear
from ...geometry.splines import Polyline
from ...model.ink import Ink
from ...model.slots import Slots
from ...sampling import blue_noise, lattice, pixels, tracing
from ...sampling.strokes import Strokes, along

# Line art has at most this share of its ink in fills.
_FILLS_IN_LINE_ART = 0.2
# The widest stroke that counts as a line, as a share of the art's extent: there, and among fills.
_WIDEST_IN_LINE_ART, _WIDEST_AMONG_FILLS = 0.15, 0.03
# A backdrop fills this share of its box, as a disc does.
_BACKDROP = 0.75
# Lines have at most this share of their ink where it is well thicker than one of them.
_MERGED = 0.03
_SPECK = 6


def is_black(colors: Array) -> bool:
    """Whether (n, 3) linear colors would give units that cannot be seen, but for soft edges."""
    is_dark = np.median(colors.max(1)) < 0.02 and colors.max() < 0.5
    return bool(is_dark and np.ptp(colors, axis=1).max() < 0.05)


def box_of(mask: Array) -> tuple[Array, Array]:
    """The (3,) corners of the box round an (h, w) mask."""
    x, y = (np.flatnonzero(mask.any(axis)) for axis in (0, 1))
    return np.array([x[0], y[0], 0.0]), np.array([x[-1] + 1, y[-1] + 1, 0.0])


def gridded(mask: Array, count: int) -> Array:
    """(count, 3) points on a square grid over an (h, w) mask."""
    padded = np.pad(mask, 1)
    low, high = box_of(mask)
    return lattice.on_grid(lambda at: pixels.at(padded, at + 1), low, high, mask.sum(), count)


def _palette(colors: Array) -> Array:
    """One number for all bytes of RGB that look the same."""
    return np.asarray((colors >> 3).astype(np.int32) @ np.array([1024, 32, 1], np.int32))


@memoized()
def without_backdrop(ink: Ink) -> Ink:
    """The art without the area that has most of its rim, and without that area's colors."""
    low, high = box_of(ink.shown)
    if ink.shown.sum() < _BACKDROP * (high - low)[:2].prod():
        return ink
    area = pixels.pieces(ink.shown, ink.colors, 6)
    rim = pixels.grown(~np.pad(ink.shown, 1), 2)[1:-1, 1:-1]
    palette = _palette(ink.colors[ink.shown])
    # A backdrop also shows through the holes of letters.
    left = ink.shown.copy()
    left[ink.shown] = ~np.isin(palette, palette[area == np.bincount(area[rim[ink.shown]]).argmax()])
    if not left.any():
        return ink
    filled = ink.filled & left & ~ink.stroked
    return replace(
        ink, shown=left, filled=filled, stroked=ink.stroked & left, middle=ink.middle & left
    )


class _Parts:
    """What the ink is made of."""

    def __init__(self, ink: Ink) -> None:
        piece = pixels.pieces(ink.shown)
        sizes = np.bincount(piece)
        # Every piece gets a slot, which the crumbs of a sliver do not deserve.
        self.shown = ink.shown.copy()
        self.shown[ink.shown] = sizes[piece] >= min(_SPECK, sizes.max())
        self.skeleton = tracing.thinned(ink.middle)
        mostly_strokes = ink.filled.sum() < _FILLS_IN_LINE_ART * ink.shown.sum()
        widest = _WIDEST_IN_LINE_ART if mostly_strokes else _WIDEST_AMONG_FILLS
        extent = np.ptp(box_of(ink.shown), axis=0).max()
        self.width = min(
            float(ink.stroked.sum() / max(self.skeleton.sum(), 1)),
            pixels.width_of(ink.stroked) * 1.15,
        )
        self.are_lines = 0 < self.width < _WIDEST_IN_LINE_ART * extent
        if self.are_lines:
            # Strokes that lie side by side make an area, as in a QR code.
            core = ~pixels.grown(~np.pad(ink.stroked, 1), int(0.6 * self.width) + 1)
            self.are_lines = bool(core.sum() < _MERGED * ink.stroked.sum())
        self.has_lines = self.are_lines and bool(self.width < widest * extent)
        self.is_line_art = self.has_lines and bool(mostly_strokes)


@memoized()
def _parts(ink: Ink) -> _Parts:
    return _Parts(ink)


@memoized()
def _outlines(ink: Ink) -> list[Polyline]:
    parts, colors = _parts(ink), ink.colors if ink.letters is None else None
    if not parts.has_lines:
        return tracing.edges(parts.shown, colors)
    beside_strokes = pixels.grown(ink.stroked | ink.middle, 2)
    return tracing.middles(parts.skeleton) + tracing.edges(parts.shown, colors, beside_strokes)


@memoized()
def _lines_and_rest(ink: Ink) -> tuple[list[Polyline], Array]:
    """The middles of the strokes that border no fill, and the (h, w) mask of all other ink."""
    parts = _parts(ink)
    bare = parts.skeleton & ~pixels.grown(ink.filled, 3)
    theirs = pixels.grown(bare, int(parts.width) + 2) & ink.stroked & ~ink.filled
    rest = parts.shown & ~theirs
    return tracing.middles(bare), ink.filled & rest if parts.is_line_art else rest


def _scattered(ink: Ink, count: int, seed: int) -> Array:
    """Blue noise on the areas, and even steps along strokes that have no room for two abreast."""
    parts, lines, area = _parts(ink), list[Polyline](), _parts(ink).shown
    if parts.is_line_art or (parts.are_lines and parts.width**2 < 3 * area.sum() / count):
        lines, rest = _lines_and_rest(ink)
        area = rest if lines and rest.any() else area
    cloud, piece = pixels.candidates(area, blue_noise.cloud_size(count), seed)
    if area is not parts.shown:
        length = Strokes(lines).length
        gap = (length + np.sqrt(length**2 + 4 * count * area.sum())) / (2 * count)
        if steps := min(round(length / gap), max(count - int(piece.max()) - 1, count // 2)):
            # Each is a piece of its own, and so gets a slot.
            cloud = np.r_[cloud, along(lines, steps).positions]
            piece = np.r_[piece, piece.max() + 1 + np.arange(steps)]
    chosen = blue_noise.pick(cloud, count, seed, piece)
    return np.asarray(cloud[chosen[blue_noise.reading_order(cloud[chosen])]])


def _color_by_lines(ink: Ink, points: Array) -> Array:
    """The (n, 3) bytes of a line's own color. On an edge, that is the rarer of its two sides."""
    steps = np.array([(0, 0), *((x, y) for x in (-2, 0, 2) for y in (-2, 0, 2))])
    around = (points[:, None] + columns(*steps.T, 0)).reshape(-1, 3)
    colors = pixels.at(ink.colors, around)
    uses = np.bincount(_palette(ink.colors[ink.shown]), minlength=1 << 15)[_palette(colors)]
    # Blends at soft edges are the rarest of all, and belong to no shape.
    uses = np.where(uses < 50, ink.shown.size, uses) * ~pixels.at(ink.middle, around)
    rank = np.where(pixels.at(ink.shown, around), uses, np.inf).reshape(len(points), -1)
    return np.asarray(colors.reshape(len(points), -1, 3)[np.arange(len(points)), rank.argmin(1)])


def slots_on(ink: Ink, count: int, filled: bool, grid: bool, seed: int) -> Slots:
    if not ink.shown.any():
        raise MusterError("the art has no ink")
    parts = _parts(ink)
    has_area = not parts.is_line_art or (ink.filled & ~pixels.grown(ink.middle, 1)).any()
    if filled and (grid or has_area):
        slots = Slots(gridded(parts.shown, count) if grid else _scattered(ink, count, seed))
        colors = pixels.at(ink.colors, slots.positions)
        if (beside := ~pixels.at(ink.shown, slots.positions)).any():
            colors[beside] = _color_by_lines(ink, slots.positions[beside])
    else:
        points = along(_outlines(ink), count)
        slots = Slots(points.positions, directions=points.tangents, strands=points.line)
        colors = _color_by_lines(ink, points.positions)
    if ink.letters is not None:
        number = colors[:, 0].astype(np.intp) * 256 + colors[:, 1]
        return replace(slots, letters=ink.letters[number.clip(max=len(ink.letters) - 1)])
    # Art without colors leaves them to the roles. All of it decides, so that the count does not.
    everywhere = ink.colors[parts.shown]
    if (everywhere == 255).all() or is_black(srgb_to_linear(everywhere[::7] / 255)):
        return slots
    return replace(slots, colors=np.c_[srgb_to_linear(colors / 255), np.ones(count)])

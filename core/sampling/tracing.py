"""Lines from pixels: the edges between areas, and the middles of strokes."""

import numpy as np

from ..base.arrays import Array, columns, dots, lengths
from ..geometry.components import components
from ..geometry.splines import Polyline
from .pixels import differs

# Lines keep to their pixels this closely. Any closer, and they would follow the stairs.
_TOLERANCE = 1.05
# Corners that are nearer than this many pixels are one corner, and shorter lines are noise.
_BLUR = 4.5
# Colors that are nearer are one area, as in a gradient.
_COLOR_STEP = 24


def edges(mask: Array, colors: Array | None = None, without: Array | None = None) -> list[Polyline]:
    """The lines round an (h, w) mask, and between its (h, w, 3) colors, unless on `without`."""
    shown = np.dstack(
        (mask * np.uint8(255), *(() if colors is None else (colors * mask[..., None],)))
    )
    shown = np.pad(shown, ((1, 1), (1, 1), (0, 0)))
    free = ~np.pad(np.zeros_like(mask) if without is None else without, 1)
    upright = differs(shown[1:-1, 1:], shown[1:-1, :-1], _COLOR_STEP)
    level = differs(shown[1:, 1:-1], shown[:-1, 1:-1], _COLOR_STEP)
    # The nodes are the pixels' corners.
    width = mask.shape[1] + 1
    up = np.flatnonzero(upright & free[1:-1, 1:] & free[1:-1, :-1])
    right = np.flatnonzero(np.pad(level & free[1:, 1:-1] & free[:-1, 1:-1], ((0, 0), (0, 1))))
    return _lines(np.r_[up, right], np.r_[up + width, right + 1], width, 0.0)


def thinned(mask: Array) -> Array:
    """The (h, w) mask worn down to lines of one pixel, by Guo and Hall's method."""
    padded = np.pad(mask, 1)
    flat, width = padded.ravel(), padded.shape[1]
    ring = (-width, 1 - width, 1, width + 1, width, width - 1, -1, -width - 1)
    alive = np.flatnonzero(flat)
    while True:
        before = len(alive)
        for turn in (0, 4):
            around = [flat[alive + step] for step in ring[turn:] + ring[:turn]]
            sides, corners = np.array(around[::2]), np.array(around[1::2])
            later = corners | np.roll(sides, -1, axis=0)
            crossings = (~sides & later).sum(0)
            neighbors = np.minimum((sides | corners).sum(0), later.sum(0))
            sheltered = (sides[2] | corners[2] | ~corners[3]) & sides[3]
            gone = (crossings == 1) & (neighbors >= 2) & (neighbors <= 3) & ~sheltered
            flat[alive[gone]] = False
            alive = alive[~gone]
        if len(alive) == before:
            return padded[1:-1, 1:-1]


def middles(skeleton: Array) -> list[Polyline]:
    """The lines through an (h, w) mask that was `thinned`."""
    padded = np.pad(skeleton, 1)
    flat, width = padded.ravel(), padded.shape[1]
    on = np.flatnonzero(flat)
    joined = {step: flat[on + step] for step in (1, width)}
    for side in (-1, 1):
        # A diagonal that can be walked in two straight steps would close a triangle.
        joined[width + side] = flat[on + width + side] & ~flat[on + side] & ~flat[on + width]
    first = np.concatenate([on[where] for where in joined.values()])
    second = np.concatenate([on[where] + step for step, where in joined.items()])
    piece = components(len(on), np.searchsorted(on, first), np.searchsorted(on, second))
    _, leaders, sizes = np.unique(piece, return_index=True, return_counts=True)
    # A stroke of no length, with round caps, is how line art draws a dot.
    spots = [
        Polyline(columns(node % width - np.array([0.6, 0.4]), node // width - 0.5, 0))
        for node in on[leaders[sizes <= _BLUR + 1]]
    ]
    return _lines(first, second, width, -0.5) + spots


def _chains(first: Array, second: Array) -> list[Array]:
    """The nodes of each run of edges from a fork or an end to the next, and of each loop."""
    starts, ends = np.r_[first, second], np.r_[second, first]
    count, order = len(first), np.argsort(starts, kind="stable")
    low, high = np.searchsorted(starts[order], np.array([ends, ends + 1]))
    back = np.roll(np.arange(2 * count), count)
    onward = np.where(order[low] == back, order[high - 1], order[low])
    following = np.where(high - low == 2, onward, -1).tolist()
    walked, chains = [False] * count, []
    for edge in (*np.flatnonzero((high - low)[back] != 2).tolist(), *range(count)):
        chain = []
        while edge >= 0 and not walked[edge % count]:
            walked[edge % count] = True
            chain.append(edge)
            edge = following[edge]
        if len(chain) > _BLUR:
            chains.append(np.r_[starts[chain[0]], ends[chain]])
    return chains


def _lines(first: Array, second: Array, width: int, shift: float) -> list[Polyline]:
    """The chains of edges between nodes of a grid of this width, without their stairs."""
    runs = []
    for chain in _chains(first, second):
        points = columns(chain % width + shift, chain // width + shift, 0)
        if chain[0] == chain[-1]:
            # Its farthest point is a corner, if the loop has any.
            start = int(lengths(points - points.mean(0)).argmax())
            points = np.r_[points[start:-1], points[: start + 1]]
        runs.append(points)
    if not runs:
        return []
    bounds = np.cumsum([len(points) for points in runs])
    kept = np.split(_turning_points(np.concatenate(runs), bounds), bounds[:-1])
    return [_sharpened(points[keep]) for points, keep in zip(runs, kept, strict=True)]


def _turning_points(points: Array, bounds: Array) -> Array:
    """A mask of the points to keep, by Douglas and Peucker's method on all lines at once."""
    keep = np.zeros(len(points), bool)
    keep[bounds - 1] = keep[bounds % len(points)] = True
    # A chord between two outer corners of stairs would miss the inner ones by too much.
    for _ in range(3):
        blurred = (np.roll(points, 1, axis=0) + 2 * points + np.roll(points, -1, axis=0)) / 4
        points = np.where(keep[:, None], points, blurred)
    while True:
        kept, stretch = np.flatnonzero(keep), np.cumsum(keep) - 1
        start = points[kept[stretch]]
        chord = points[kept[np.minimum(stretch + 1, len(kept) - 1)]] - start
        share = dots(points - start, chord) / np.maximum(dots(chord, chord), 1e-9)
        errors = lengths(start + chord * share.clip(0, 1)[:, None] - points)
        is_worst = errors == np.maximum.reduceat(errors, kept)[stretch]
        worst = np.flatnonzero(is_worst & (errors > _TOLERANCE))
        if not len(worst):
            return keep
        keep[worst[np.unique(stretch[worst], return_index=True)[1]]] = True


def _sharpened(points: Array) -> Polyline:
    """The line, with one corner where pixels have cut one into two."""
    spans = lengths(np.diff(points, axis=0))
    is_long = np.r_[True, spans > 2 * _BLUR, True]
    cut = np.flatnonzero((spans < _BLUR) & is_long[:-2] & is_long[2:])
    if len(points) > 3:
        inner = cut[(cut > 0) & (cut < len(spans) - 1)]
        points[inner] = (points[inner] + points[inner + 1]) / 2
        points = np.delete(points, np.minimum(cut + 1, len(spans) - 1), axis=0)
    return Polyline(points)

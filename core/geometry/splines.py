"""Blender's curve types as fine polylines, whatever resolution the curve is drawn at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from .transform import Transform

_STEPS = 256
_MOST_POINTS = 50_000


@dataclass(frozen=True)
class Polyline:
    """(p, 3) points joined by straight lines."""

    points: Array
    closed: bool = False
    # (p,) radians about the line, or None if it has no tilt.
    tilts: Array | None = None


@dataclass(frozen=True)
class Curve:
    """The splines of a curve object."""

    lines: tuple[Polyline, ...]

    @cached_property
    def key(self) -> str:
        # Single precision drops the digits that differ from one machine to another.
        lines = [(line.points.astype(np.float32) + 0.0, line.closed) for line in self.lines]
        tilts = [line.tilts.astype(np.float32) for line in self.lines if line.tilts is not None]
        return digest(lines + tilts)

    def transformed(self, matrix: Array) -> "Curve":
        apply = Transform(matrix).apply
        return Curve(
            tuple(Polyline(apply(line.points), line.closed, line.tilts) for line in self.lines)
        )


def _steps(segments: int) -> int:
    return int(np.clip(_MOST_POINTS // max(segments, 1), 4, _STEPS))


def bezier(knots: Array, left: Array, right: Array, closed: bool, steps: int = 0) -> Polyline:
    """From the control points and their left and right handles, each (n, 3)."""
    segments = len(knots) if closed else len(knots) - 1
    steps = steps or _steps(segments)
    controls = np.stack((knots, right, np.roll(left, -1, 0), np.roll(knots, -1, 0)), axis=1)
    t = np.arange(steps) / steps
    basis = np.stack(((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3), axis=1)
    points = (basis @ controls[:segments]).reshape(-1, 3)
    return Polyline(points if closed else np.concatenate((points, knots[-1:])), closed)


def _knot_vector(count: int, order: int, closed: bool, endpoint: bool, as_bezier: bool) -> Array:
    """Whole-number knots, repeated as Blender's Endpoint and Bezier options ask."""
    inner = order - 1 if as_bezier else 1
    head = order - closed if endpoint else min(2, inner)
    tail = 2 * order - 1 if closed else order * endpoint
    total = count + order + (order - 1) * closed
    lead = [0] if endpoint and closed else []
    body = np.r_[lead, np.full(head, len(lead)), len(lead) + 1 + np.arange(total) // inner]
    # The end repeats the steps of the start: a loop closes, and a clamped end mirrors its start.
    return np.r_[body[: total - tail], body[total - tail] + body[:tail] - body[0]]


def nurbs(points: Array, order: int, closed: bool, endpoint: bool, as_bezier: bool) -> Polyline:
    """From (n, 4) control points with their weights, by de Boor's algorithm."""
    order = min(order, len(points))
    if order < 2:
        return Polyline(points[:, :3], closed)
    knots = _knot_vector(len(points), order, closed, endpoint, as_bezier)
    weighted = np.c_[points[:, :3] * points[:, 3:], points[:, 3]]
    if closed:
        weighted = np.concatenate((weighted, weighted[: order - 1]))
    spans = np.arange(order - 1, len(weighted))
    spans = spans[knots[spans + 1] > knots[spans]]
    if not len(spans):
        return Polyline(points[:1, :3])
    steps = _steps(len(spans))
    span = np.r_[np.repeat(spans, steps), spans[-1]]
    within = np.r_[np.tile(np.arange(steps) / steps, len(spans)), 1.0]
    u = knots[span] + within * (knots[span + 1] - knots[span])
    blend = [weighted[span - order + 1 + j] for j in range(order)]
    for depth in range(1, order):
        for j in range(order - 1, depth - 1, -1):
            low, high = knots[span - order + 1 + j], knots[span + 1 + j - depth]
            blend[j] = (
                blend[j - 1] + (blend[j] - blend[j - 1]) * ((u - low) / (high - low))[:, None]
            )
    result = blend[-1][:, :3] / np.maximum(blend[-1][:, 3:], 1e-12)
    return Polyline(result[:-1] if closed else result, closed)


def between_knots(values: Array, closed: bool, count: int, how: str) -> Array:
    """(count,) values along a `bezier`, from one at each knot. `how` is Blender's interpolation."""
    segments = len(values) - (not closed)
    knot, t = np.divmod(np.linspace(0, segments, count, endpoint=not closed), 1)
    near = knot.astype(np.int64) + np.arange(-1, 3)[:, None]
    before, start, end, after = values[near % len(values) if closed else near.clip(0, segments)]
    if how == "BSPLINE":
        rest = 1 - t
        inner = start * (3 * t**3 - 6 * t * t + 4) + end * (3 * rest**3 - 6 * rest * rest + 4)
        return np.asarray((before * rest**3 + inner + after * t**3) / 6)
    leaving, arriving = (
        0.71 * (how == "CARDINAL") * each for each in (end - before, after - start)
    )
    share = t if how == "LINEAR" else t * t * (3 - 2 * t)
    return np.asarray(
        start + (end - start) * share + (leaving * (1 - t) - arriving * t) * t * (1 - t)
    )

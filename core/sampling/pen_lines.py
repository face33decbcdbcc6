"""The lines that a pen would draw for some letters: smooth, with sharp corners and no whiskers."""

import itertools
import math
from collections import Counter

import numpy as np

from ..base.arrays import Array, columns, dots, lengths, normalized
from ..geometry.splines import Polyline
from ..geometry.trail import arc_lengths
from . import tracing

# In widths of the stroke: the longest whisker, and the way between the points of a line.
_WHISKER, _STEP = 0.8, 0.25
# In steps: how far to each side a turn is measured. Thinning rounds a corner off within half that.
_REACH = 4
_CORNER, _STRAIGHT = np.cos(np.radians([48, 9]))


def _node(point: Array) -> tuple[int, int]:
    return round(point[0] * 2), round(point[1] * 2)


def _without_whiskers(lines: list[Array], width: float) -> list[Array]:
    ends = Counter(_node(line[at]) for line in lines for at in (0, -1))
    return [
        line
        for line in lines
        if sorted(ends[_node(line[at])] > 1 for at in (0, -1)) != [False, True]
        or arc_lengths(line)[-1] > _WHISKER * width
    ]


def _merged(lines: list[Array]) -> list[Array]:
    """Two lines that alone meet in a point are one."""
    at_node: dict[tuple[int, int], list[int]] = {}
    for number, line in enumerate(lines):
        for end in (0, -1):
            at_node.setdefault(_node(line[end]), []).append(number)
    whole, owner = dict(enumerate(lines)), list(range(len(lines)))
    for node, numbers in at_node.items():
        if len(numbers) == 2 and (a := owner[numbers[0]]) != (b := owner[numbers[1]]):
            first, second = whole[a], whole.pop(b)
            first = first if _node(first[-1]) == node else first[::-1]
            whole[a] = np.r_[first, (second if _node(second[0]) == node else second[::-1])[1:]]
            owner = [a if each == b else each for each in owner]
    return list(whole.values())


def _heading(line: Array, width: float) -> tuple[Array, Array] | None:
    """The last true point of a line and its direction there, if it is straight before its end."""
    gone = arc_lengths(line)
    if gone[-1] < 2.5 * width:
        return None
    marks = gone[-1] - width * np.array([2.2, 1.65, 1.1])
    a, b, c = columns(*(np.interp(marks, gone, each) for each in line.T))
    return (
        (c, normalized(c - a)) if dots(normalized(b - a), normalized(c - b)) > _STRAIGHT else None
    )


def _room(points: Array, mask: Array, width: float) -> Array:
    """The distance from each of some points that lie together to the ink's edge."""
    reach = math.ceil(3 * width)
    x, y = np.mgrid[-reach : reach + 1, -reach : reach + 1] + points[0, :2, None, None].astype(int)
    is_on = (x >= 0) & (x < mask.shape[1]) & (y >= 0) & (y < mask.shape[0])
    bare = ~(is_on & mask[y * is_on, x * is_on])
    gaps = np.hypot(x[bare] - points[:, :1], y[bare] - points[:, 1:2])
    return np.asarray(gaps.min(1, initial=reach))


def _free_end(start: Array, way: Array, mask: Array, width: float) -> Array:
    """As far on from a point as the stroke keeps its width."""
    points = start + np.linspace(0, 1.5 * width, 16)[:, None] * way
    room = _room(points, mask, width)
    return np.asarray(points[np.cumprod(room >= 0.85 * room[0]).sum() - 1])


def _with_true_ends(lines: list[Array], mask: Array, width: float) -> list[Array]:
    """Thinning bends a line into the corner of a slanted end, and dents it at a fork."""
    ends: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for number, way in itertools.product(range(len(lines)), (1, -1)):
        ends.setdefault(_node(lines[number][::way][-1]), []).append((number, way))
    lines = list(lines)
    for meeting in ends.values():
        headings = [_heading(lines[number][::way], width) for number, way in meeting]
        known, point = [e for e in headings if e], lines[meeting[0][0]][:: meeting[0][1]][-1]
        if len(meeting) == 2 or not known:
            continue
        across = [np.eye(3) - np.outer(way, way) for _, way in known]
        pulls = sum(
            (m @ (at - point) for m, (at, _) in zip(across, known, strict=True)), np.zeros(3)
        )
        point = point + np.linalg.solve(sum(across) + 0.05 * np.eye(3), pulls)
        if len(meeting) == 1:
            point = _free_end(*known[0], mask, width)
        for (number, way), heading in zip(meeting, headings, strict=True):
            line = lines[number][::way]
            gone = arc_lengths(line)
            kept = (
                np.r_[line[gone < gone[-1] - 1.1 * width], [heading[0]]] if heading else line[:-1]
            )
            lines[number] = np.r_[kept, [point]][::way]
    return lines


def _corners(points: Array, is_closed: bool) -> list[int]:
    before, after = (np.roll(points, way * _REACH, axis=0) for way in (1, -1))
    turns = dots(normalized(points - before), normalized(after - points))
    if not is_closed:
        turns[:_REACH] = turns[-_REACH:] = 1
    found: list[int] = []
    for at in np.argsort(turns, kind="stable")[: (turns < _CORNER).sum()].tolist():
        apart = np.abs(np.subtract(found, at))
        found += [at] * bool(np.minimum(apart, len(points) - apart).min(initial=99) > _REACH + 1)
    return found


def _sharpen(points: Array, at: int, width: float) -> None:
    """Put a corner where the lines on its two sides meet, and lead them straight to it."""
    near = (at + np.arange(-_REACH - 1, _REACH + 2)) % len(points)
    a, b, c, d = points[near[[0, 2, -3, -1]]]
    ways = np.c_[(b - a)[:2], (d - c)[:2]]
    if abs(np.linalg.det(ways)) > 1e-3 * width**2:
        corner = a + (b - a) * np.linalg.solve(ways, (d - a)[:2])[0]
        if lengths(corner - points[at]) < width:
            points[near[2:-2]] = np.r_[
                np.linspace(b, corner, _REACH)[:-1], np.linspace(corner, c, _REACH)
            ]


def _smoothed(line: Array, width: float) -> Polyline:
    gone, is_closed = arc_lengths(line), _node(line[0]) == _node(line[-1])
    if gone[-1] < width:
        return Polyline(line[[0, -1]] if not is_closed else line[:2])
    marks = np.linspace(0, gone[-1], round(gone[-1] / (_STEP * width)) + 1)[
        : -1 if is_closed else None
    ]
    points = columns(*(np.interp(marks, gone, each) for each in line.T))
    corners = _corners(points, is_closed) if len(points) > 2 * _REACH + 2 else []
    for at in corners:
        if is_closed or _REACH < at < len(points) - _REACH - 1:
            _sharpen(points, at, width)
    held = [*corners, *[0, len(points) - 1] * (not is_closed)]
    for _ in range(8):
        blurred = (np.roll(points, 1, axis=0) + 2 * points + np.roll(points, -1, axis=0)) / 4
        blurred[held], points = points[held], blurred
    return Polyline(points, is_closed)


def pen_lines(mask: Array, width: float) -> list[Polyline]:
    """Along the middles of the strokes in an (h, w) mask, which are so many pixels wide."""
    lines = [each.points for each in tracing.middles(tracing.thinned(mask))]
    lines = _with_true_ends(_merged(_without_whiskers(lines, width) or lines), mask, width)
    return [_smoothed(line, width) for line in lines]

"""Points along lines, evenly spaced by arc length, with the corners kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, apportion, dots, lengths, normalized, places_in_runs
from ..base.errors import MusterError
from ..geometry.neighbors import typical_spacing
from ..geometry.splines import Polyline
from ..geometry.trail import without_repeats
from .thinning import close_pairs, independent, pushed_apart, without_surplus

_CORNER = np.cos(np.radians(28))
# Where strokes cross or touch, points nearer than this share of the step are thinned out.
_CLEARANCE = 0.52
_MOST_RESCUES = 200
# Ends and corners that are nearer than this share of the step are one.
_NODE = 0.62


class Stroked(NamedTuple):
    """Points on lines: their (n, 3) positions and (n, 3) unit tangents."""

    positions: Array
    tangents: Array
    # The index of the line that each point is on.
    line: Array
    # The usual distance along the line from one point to the next.
    step: float

    def subset(self, index: Array) -> "Stroked":
        return Stroked(self.positions[index], self.tangents[index], self.line[index], self.step)


class Strokes:
    """Polylines laid end to end, so that one distance names a place on any of them."""

    def __init__(self, lines: Sequence[Polyline]) -> None:
        walks = [_walk(line) for line in lines]
        self.numbers = np.array(
            [at for at, (points, _) in enumerate(walks) if len(points) > 1], int
        )
        if not len(self.numbers):
            raise MusterError("there is no line to place slots on")
        walks = [walks[at] for at in self.numbers]
        self._closed = np.array([closed for _, closed in walks])
        self._starts = np.concatenate([points[:-1] for points, _ in walks])
        moves = np.concatenate([np.diff(points, axis=0) for points, _ in walks])
        self._tangents, self._ruler = normalized(moves), np.r_[0, np.cumsum(lengths(moves))]
        self._line_of, place = places_in_runs(np.array([len(points) - 1 for points, _ in walks]))
        self._is_first = place == 0
        self._is_corner = np.r_[False, dots(self._tangents[1:], self._tangents[:-1]) < _CORNER]
        self.length = float(self._ruler[-1])
        self.corner_count = int((self._is_first | self._is_corner).sum() + (~self._closed).sum())

    def _at(self, distances: Array, from_behind: Array) -> tuple[Array, Array]:
        """The (n, 3) positions at (n,) distances, and their segments. `from_behind` ends a line."""
        nudge = np.where(from_behind, -1e-12, 1e-12) * self.length
        segment = np.clip(
            np.searchsorted(self._ruler, distances + nudge) - 1, 0, len(self._starts) - 1
        )
        along = (distances - self._ruler[segment])[:, None]
        return self._starts[segment] + self._tangents[segment] * along, segment

    def spaced(self, count: int, keep_corners: bool) -> tuple[Stroked, Array]:
        """`count` points in order, and (count,) ranks: 1 for corners and ends, 2 for the rest."""
        firsts = np.flatnonzero(self._is_first | (self._is_corner & keep_corners))
        begins, line = self._ruler[firsts], self._line_of[firsts]
        spans = np.diff(begins, append=self.length)
        has_end = np.r_[line[1:] != line[:-1], True] & ~self._closed[line]
        if count >= len(spans) + has_end.sum():
            steps = _steps_per_piece(spans, count - int(has_end.sum()))
            piece, place = places_in_runs(steps + has_end)
            shares, is_end = place / steps[piece], place == steps[piece]
        else:
            # Too few for every end: the longest lines get theirs, spread about their middles.
            sizes = np.zeros(len(spans), int)
            sizes[np.argsort(-spans, kind="stable")[:count]] = 1
            sizes += apportion(count - sizes.sum(), spans)
            piece, place = places_in_runs(sizes)
            shares, is_end, steps = (place + 0.5) / sizes[piece], np.zeros(count, bool), sizes
        positions, segment = self._at(begins[piece] + shares * spans[piece], is_end)
        lines = self._line_of[segment]
        rank = np.where((shares == 0) | is_end, 1, 2)
        step = float(np.median((spans / np.maximum(steps, 1))[piece]))
        return Stroked(positions, self._tangents[segment], self.numbers[lines], step), rank

    def as_network(self, count: int) -> Stroked | None:
        """`count` points: one on each end, fork and corner, and even steps between those.

        None if there are too few for that.
        """
        firsts = np.flatnonzero(self._is_first | self._is_corner)
        begins = self._ruler[firsts]
        spans, step = np.diff(begins, append=self.length), self.length / count
        marks = np.c_[begins, begins + spans].ravel()
        nodes = self._at(marks, np.arange(len(marks)) % 2 == 1)[0]
        kept = independent(len(nodes), *close_pairs(nodes, _NODE * step)[:2])
        if len(kept) > count:
            return None
        inner = _steps_per_piece(spans, count - len(kept) + len(spans)) - 1
        piece, place = places_in_runs(inner)
        between = begins[piece] + spans[piece] * (place + 1) / (inner[piece] + 1)
        is_end = np.r_[kept % 2 == 1, np.zeros(len(between), bool)]
        order = np.lexsort((~is_end, distances := np.r_[marks[kept], between]))
        positions, segment = self._at(distances[order], is_end[order])
        lines = self.numbers[self._line_of[segment]]
        return Stroked(pushed_apart(positions, _NODE * step), self._tangents[segment], lines, step)


def _walk(line: Polyline) -> tuple[Array, bool]:
    """A line's points in order, and whether it is closed. If so it starts on a corner, if any."""
    points = without_repeats(line.points)
    returns = len(points) > 2 and lengths(points[:1] - points[-1:])[0] < 1e-9
    if not (line.closed or returns) or len(points) < 3:
        return points, False
    points = points[:-1] if returns else points
    tangents = normalized(np.roll(points, -1, axis=0) - points)
    turns = dots(tangents, np.roll(tangents, 1, axis=0))
    reversals = np.flatnonzero(turns < -0.999999)
    if len(reversals) == 2 and np.abs(turns).min() > 0.999999:
        # A straight line that was closed: there and back is one stroke.
        return points[reversals], False
    points = np.roll(points, -int((turns < _CORNER).argmax()), axis=0)
    return np.concatenate((points, points[:1])), True


def _steps_per_piece(spans: Array, total: int) -> Array:
    """How many of `total` steps each span gets: at least one, and as equal in length as can be."""
    short = np.zeros(len(spans), bool)
    while (
        more := ~short & (spans * (total - short.sum()) < spans[~short].sum() * (1 - 1e-9))
    ).any():
        short |= more
    steps = np.ones(len(spans), int)
    steps[~short] = apportion(total - int(short.sum()), spans[~short])
    return steps


def along(lines: Sequence[Polyline], count: int, every_corner: bool = False) -> Stroked:
    """Exactly `count` evenly spaced points, in the order of the lines.

    Corners get a point when there are points to spare, or with `every_corner` whenever possible.
    """
    strokes = Strokes(lines)
    keep_corners = strokes.corner_count * (1 if every_corner else 2) <= count
    tried = count
    for _ in range(40):
        points, rank = strokes.spaced(tried, keep_corners)
        order = np.argsort(rank, kind="stable")
        earlier, later, _ = close_pairs(points.positions[order], _CLEARANCE * points.step)
        kept = order[independent(len(order), earlier, later)]
        if len(kept) >= count:
            protected = int((rank[kept] < 2).sum())
            kept = kept[without_surplus(points.positions[kept], count, protected, 2 * points.step)]
            return _with_every_line(points.subset(np.sort(kept)), strokes)
        tried = min(int(np.ceil(tried * count / len(kept))), 2 * tried)
    raise MusterError(f"the lines have no room for {count} distinct slots")


def _with_every_line(points: Stroked, strokes: Strokes) -> Stroked:
    """The points, with one moved from the fullest line to each empty line that has room."""
    empty = np.setdiff1d(strokes.numbers, points.line)
    if not len(empty) or len(points.line) < len(strokes.numbers):
        return points
    spots = strokes.spaced(16 * len(strokes.numbers), False)[0]
    positions, tangents, line = (rows.copy() for rows in points[:3])
    for number in empty[:_MOST_RESCUES]:
        options = np.flatnonzero(spots.line == number)[:64]
        donor = np.flatnonzero(line == np.bincount(line).argmax())
        donor = donor[len(donor) // 2]
        room = lengths(spots.positions[options, None] - np.delete(positions, donor, axis=0)).min(1)
        if room.max() >= _CLEARANCE * min(points.step, typical_spacing(positions)):
            best = options[room.argmax()]
            positions[donor], tangents[donor], line[donor] = (
                spots.positions[best],
                spots.tangents[best],
                number,
            )
    return Stroked(positions, tangents, line, points.step).subset(np.argsort(line, kind="stable"))

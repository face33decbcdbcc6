"""Charts: a page for each set, with the venue, the dots and the ways into it."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.arrays import Array
from ..drill.venue import Venue
from . import labels
from .pages import (
    BLACK,
    GRAY,
    MARGIN,
    PALE,
    TINT,
    Page,
    Spot,
    TextWidth,
    Trace,
    Words,
    fitted,
    wrapped,
)
from .score import Papers

# They differ in a gray print too.
_INKS = ((0, 0, 0), (0, 95, 175), (200, 60, 0), (0, 130, 80), (150, 40, 150), (150, 110, 0))
_WAY = (135, 170, 210)
_MOST_LINES = 14
_LABEL_SIZES = (8, 7, 6, 5, 4.2, 3.4, 2.6)
# In steps, or else metres: the room around the dots, and the least that a chart shows.
_AROUND, _LEAST = 4, 24
# The room for the names of lines, to the left.
_NAMES = 36


class _Chart:
    """One page. `own` is the unit whose chart it is, if any."""

    def __init__(
        self, papers: Papers, at: int, own: int | None, size: tuple[float, float], width: TextWidth
    ) -> None:
        self._papers, self._at, self._own, self._width = papers, at, own, width
        self._move, self.page = papers.moves[at], Page(size)
        move, venue = self._move, papers.venue
        self._seen = np.flatnonzero(move.is_seen[-1])
        spans = np.ptp(move.places[-1, self._seen], axis=0) if len(self._seen) else np.zeros(3)
        self._is_upright = not venue and spans[2] > spans[1]
        self._places = move.places[..., [0, 2 if self._is_upright else 1]]
        top = self._head()
        self._box = np.array(
            [(MARGIN + _NAMES, top + 12), (size[0] - MARGIN, size[1] - MARGIN - 22)]
        )
        shown = self._places[:, self._seen].reshape(-1, 2) if len(self._seen) else np.zeros((1, 2))
        step, room = venue.step if venue else 0.5, self._box[1] - self._box[0]
        low, high = shown.min(0) - _AROUND * step, shown.max(0) + _AROUND * step
        if venue and (np.ptp(np.reshape(venue.bounds, (2, 2)), axis=0) < 64 * step).all():
            low, high = (
                np.minimum(low, venue.bounds[:2]) - step,
                np.maximum(high, venue.bounds[2:]) + step,
            )
        self._scale = float((room / np.maximum(high - low, _LEAST * step)).min())
        self._middle = (low + high) / 2
        self._view = self._middle + np.array([[-0.5], [0.5]]) * room / self._scale

    def _on_page(self, points: Array) -> Array:
        return np.asarray(self._box.mean(0) + (points - self._middle) * self._scale * (1, -1))

    def _head(self) -> float:
        """Returns where it ends."""
        papers, move, marks = self._papers, self._move, self.page.marks
        room, y = self.page.size[0] - 2 * MARGIN - 110, MARGIN + 12
        name = papers.set_names[self._at]
        is_number = name.split()[1:] == [move.into.number]
        title = f"Set {move.into.number}" + f": {name}" * bool(name and not is_number)
        marks.append(fitted(MARGIN, y, title, 15, 0.6 * room, self._width))
        whose = papers.title if self._own is None else papers.names[self._own]
        marks.append(fitted(MARGIN + 0.62 * room, y, whose, 11, 0.36 * room, self._width))
        length = papers.length_of(move) + " counts" * papers.is_counted
        facts = [*[length] * bool(move.into.counts), papers.time_of(move)]
        facts += ["Changed since the approval"] * papers.is_revision
        lines = [". ".join(facts), *wrapped(papers.set_notes[self._at], room / 9, self._width)]
        for leg in papers.legs(move, self._own) if self._own is not None else ():
            place = "" if leg.what == "hold" else f"{leg.across}, {leg.along}"
            told = (
                leg.counts + " via" * (leg.what == "via"),
                place,
                leg.stride,
                f"Facing {leg.facing}",
            )
            lines.append(". ".join(filter(None, told)))
        pitch = 11.5 * min(_MOST_LINES / len(lines), 1)
        for line in lines:
            marks.append(
                fitted(
                    MARGIN,
                    y := y + pitch + 2 * (line is lines[0]),
                    line,
                    pitch * 0.78,
                    room,
                    self._width,
                )
            )
        return max(y, MARGIN + 44)

    def _lines(self, segments: Array, width: float, ink: tuple[int, int, int]) -> None:
        """Level and upright (s, 2, 2) segments, as far as they are in view."""
        is_in = (segments.max(1) >= self._view[0]).all(1) & (segments.min(1) <= self._view[1]).all(
            1
        )
        clipped = self._on_page(segments[is_in].clip(*self._view))
        self.page.marks += (Trace(each, width, ink) for each in clipped)

    def _grid(self, origin: Array, pitch: float) -> list[Array]:
        """Faint lines. Returns the x and the y of those."""
        (left, front), (right, back) = self._view
        xs, ys = (
            at
            + pitch * np.arange(math.ceil((low - at) / pitch), math.floor((high - at) / pitch) + 1)
            for at, low, high in zip(origin, *self._view, strict=True)
        )
        lines = [((x, front), (x, back)) for x in xs] + [((left, y), (right, y)) for y in ys]
        self._lines(np.reshape(lines, (-1, 2, 2)), 0.25, TINT)
        return [xs, ys]

    def _name_lines(
        self, across: Sequence[tuple[str, float]], along: Sequence[tuple[str, float]]
    ) -> None:
        (left, top), (right, bottom), marks, free = *self._box, self.page.marks, 0.0
        for name, at in sorted(across, key=lambda line: line[1]):
            x, half = self._on_page(np.array([at, 0]))[0], 3.25 * self._width(name)
            if left <= x <= right and x - half > free:
                marks.append(Words(x - half, bottom + 8, name, 6.5, GRAY))
                free = x + half + 3
        for name, at in along:
            if top + 7 <= (y := self._on_page(np.array([0, at]))[1]) <= bottom:
                marks.append(
                    fitted(MARGIN - 10, y + 2, name, 6.5, _NAMES + 8, self._width)._replace(
                        ink=GRAY
                    )
                )

    def _venue(self, venue: Venue) -> None:
        pitch = venue.step * 2 ** max(math.ceil(math.log2(7 / (venue.step * self._scale))), 0)
        self._grid(venue.snapped(self._middle, pitch / venue.step), pitch)
        left, _, right, _ = venue.bounds
        self._lines(np.array([((left, y), (right, y)) for _, y in venue.depth_lines]), 0.4, PALE)
        self._lines(venue.markings(), 0.6, (165, 165, 165))
        across = {way * at: name for name, at in venue.side_lines for way in (-1, 1)}
        self._name_lines([(name, at) for at, name in across.items()], venue.depth_lines)
        (x, _), (end, y) = self._box[0], self._box[1] + (0, 19)
        self.page.marks += [
            Words(x, y, venue.sides[0], 8),
            Words((x + end) / 2 - 10, y, "Front", 8),
            Words(end - 8 * self._width(venue.sides[1]), y, venue.sides[1], 8),
        ]
        self._whole_venue(venue)

    def _whole_venue(self, venue: Venue) -> None:
        """A small map, with the part that the chart shows."""
        bounds = np.reshape(venue.bounds, (2, 2))
        scale = float((np.array([96, 44]) / np.ptp(bounds, axis=0)).min())
        middle = np.array([self.page.size[0] - MARGIN - 48, MARGIN + 20])
        (left, front), (right, back) = self._view.clip(*bounds)
        frame = np.array(
            [(left, front), (right, front), (right, back), (left, back), (left, front)]
        )
        for line, ink in (*zip(venue.markings(), itertools.repeat(PALE)), (frame, BLACK)):
            points = middle + (line - bounds.mean(0)) * scale * (1, -1)
            self.page.marks.append(Trace(points, 0.4, ink))

    def _metres(self) -> None:
        least = 30 / self._scale
        ten = 10 ** math.floor(math.log10(least))
        pitch = next(times * ten for times in (1, 2, 5, 10) if times * ten >= least)
        xs, ys = self._grid(np.zeros(2), pitch)
        self._name_lines(
            *([(f"{at:g} m", at) for at in (each.round(6) + 0.0).tolist()] for each in (xs, ys))
        )
        view = (
            "Seen from the front, -Y"
            if self._is_upright
            else "Seen from above. The front, -Y, is here"
        )
        self.page.marks.append(Words(self._box[0, 0], self._box[1, 1] + 19, view, 8))

    def _ways(self, units: Array, ink: tuple[int, int, int], width: float) -> None:
        for unit in units[self._move.is_seen[0, units]].tolist():
            rows = [0, *(leg.last for leg in self._move.legs(unit, 0.3 / self._scale))]
            way = self._on_page(self._places[rows, unit])
            if np.ptp(way, axis=0).max() > 0.5:
                self.page.marks += [
                    Trace(way, width, ink),
                    Spot(way[0, 0], way[0, 1], 1.6 * width, ink),
                ]

    def _labels(self, units: Array, radius: float) -> None:
        papers, dots = self._papers, self._on_page(self._places[-1, units])
        texts = [" ".join(papers.names[u].removeprefix(f"{papers.title} ").split()) for u in units]
        widths = np.array(list(map(self._width, texts)))
        for size in _LABEL_SIZES:
            sizes = np.c_[widths * size + 0.6, np.full(len(units), 1.2 * size)]
            corners = labels.placed(dots, radius + 0.3, sizes, self._box)
            nearest = dots.clip(corners, corners + sizes)
            is_far = np.linalg.norm(nearest - dots, axis=1) > radius + 2.5
            if not np.isnan(corners).any() and (is_far.mean() < 0.1 or size < 4.5):
                break
        for at in np.flatnonzero(~np.isnan(corners[:, 0])).tolist():
            (x, y), ink = corners[at], _INKS[papers.roles[units[at]] % len(_INKS)]
            self.page.marks += [Trace(np.array([dots[at], nearest[at]]), 0.25, ink)] * bool(
                is_far[at]
            )
            self.page.marks.append(Words(x + 0.3, y + 0.95 * size, texts[at], size, ink))

    def drawn(self) -> Page:
        papers, seen = self._papers, self._seen
        if papers.venue:
            self._venue(papers.venue)
        else:
            self._metres()
        own = seen if self._own is None else seen[seen == self._own]
        radius = float(
            np.clip(0.2 * self._scale * (papers.venue.step if papers.venue else 0.6), 0.9, 2.4)
        )
        self._ways(own[: labels.MOST_DOTS], _WAY, 0.4 if self._own is None else 1.2)
        is_own = np.isin(seen, own)
        for unit, dot, is_marked in zip(
            seen, self._on_page(self._places[-1, seen]), is_own, strict=True
        ):
            ink = _INKS[papers.roles[unit] % len(_INKS)] if is_marked else GRAY
            size = radius * (1.8 if unit == self._own else 1)
            self.page.marks.append(Spot(dot[0], dot[1], size, ink))
        if 0 < len(own) <= labels.MOST_DOTS:
            self._labels(own, radius * (1 if self._own is None else 1.8))
        return self.page


def chart_pages(
    papers: Papers, units: Sequence[int] | None, size: tuple[float, float], width: TextWidth
) -> Iterator[Page]:
    """Pages that lie on their side: those of all, or each of some units' own."""
    for own in [None] if units is None else units:
        wanted = papers.wanted.any(1) | papers.charted if own is None else papers.wanted[:, own]
        for at in np.flatnonzero(wanted).tolist():
            yield _Chart(papers, at, own, size[::-1], width).drawn()

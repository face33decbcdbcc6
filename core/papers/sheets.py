"""Coordinate sheets: a card for each unit, several to a page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .pages import GRAY, MARGIN, PALE, Band, Page, TextWidth, Trace, Words, fitted
from .score import Papers, Told

_SIZE, _PITCH, _GAP = 7.5, 10.5, 12.0
# Where each column begins, as a share of the width, and where the last one ends.
_COLUMNS = np.array([0.005, 0.05, 0.115, 0.215, 0.50, 0.775, 0.875, 1])
_HEADINGS = ("Set", "Counts", "On counts", "Side to side", "Front to back", "Step size", "Facing")
_PLAIN_HEADINGS = ("Set", "Time", "Cue", "Across", "Depth and height", "Distance", "Facing")
_HEAD = 2.6 * _PITCH


class _Entry(NamedTuple):
    """The rows of one set, which stay together."""

    rows: list[tuple[str, ...]]

    @property
    def height(self) -> float:
        return len(self.rows) * _PITCH


def _row(leg: Told, is_first: bool) -> tuple[str, ...]:
    if leg.what == "hold":
        late = f"Step off on count {leg.until + 1:g}" * is_first
        return leg.counts, late, "", leg.stride, leg.facing
    counts = leg.counts + " via" * (leg.what == "via")
    return counts, leg.across, leg.along, leg.stride, leg.facing


def _entries(papers: Papers, unit: int, most: int) -> Iterator[_Entry]:
    for at in np.flatnonzero(papers.wanted[:, unit]).tolist():
        move = papers.moves[at]
        rows = [("", "", *_row(leg, not k)) for k, leg in enumerate(papers.legs(move, unit))]
        cue = rows[0][2] if papers.is_counted else papers.set_names[at]
        rows[0] = (move.into.number, papers.length_of(move), cue, *rows[0][3:])
        yield from (_Entry(rows[first : first + most]) for first in range(0, len(rows), most))


class _Printer:
    """Fills pages from the top down."""

    def __init__(self, papers: Papers, size: tuple[float, float], width: TextWidth) -> None:
        self._papers, self._size, self._width, self.pages = papers, size, width, list[Page]()
        self._xs = (MARGIN + _COLUMNS * (size[0] - 2 * MARGIN)).tolist()
        self._y = self._bottom = size[1] - MARGIN - _PITCH

    def turn_page(self) -> None:
        self.pages.append(page := Page(self._size))
        self._y, room = MARGIN, self._size[0] - 2 * MARGIN - 30
        y = self._size[1] - MARGIN + 4
        legend = fitted(MARGIN, y, self._papers.legend, 6.5, room, self._width)
        number = Words(self._size[0] - MARGIN - 18, y, str(len(self.pages)), 6.5, GRAY)
        page.marks += [legend._replace(ink=GRAY), number]

    def _cells(self, cells: tuple[str, ...]) -> list[Words]:
        self._y += _PITCH
        spans = zip(cells, self._xs, self._xs[1:], strict=False)
        return [
            fitted(x, self._y - 2.8, e, _SIZE, end - x - 4, self._width) for e, x, end in spans if e
        ]

    def _head(self, unit: int, goes_on: bool) -> None:
        papers, marks, room = self._papers, self.pages[-1].marks, self._size[0] - 2 * MARGIN
        section = papers.sections[papers.roles[unit]]
        about = [
            section,
            papers.title,
            *["Changes only"] * papers.is_revision,
            *["Continued"] * goes_on,
        ]
        marks.append(Band(MARGIN, self._y, room, 1.5 * _PITCH))
        marks.append(
            fitted(self._xs[0], self._y + 12, papers.names[unit], 11, 0.48 * room, self._width)
        )
        x = self._xs[4]
        for part in filter(None, about):
            marks.append(words := fitted(x, self._y + 11, part, _SIZE, 0.13 * room, self._width))
            x += self._width(words.text) * words.size + 8
        self._y += _HEAD - _PITCH
        headings = self._cells(_HEADINGS if papers.is_counted else _PLAIN_HEADINGS)
        marks += (each._replace(ink=GRAY) for each in headings)

    def card(self, unit: int) -> None:
        whole = self._bottom - MARGIN - _HEAD
        entries = list(_entries(self._papers, unit, int(whole // _PITCH)))
        if self._y > MARGIN and self._y + _HEAD + sum(e.height for e in entries) > self._bottom:
            self.turn_page()
        self._head(unit, False)
        for entry in entries:
            if self._y + entry.height > self._bottom + 1e-6:
                self.turn_page()
                self._head(unit, True)
            rule = np.array([(MARGIN, self._y), (self._xs[-1], self._y)])
            self.pages[-1].marks.append(Trace(rule, 0.3, PALE))
            for row in entry.rows:
                self.pages[-1].marks += self._cells(row)
        self._y += _GAP


def sheet_pages(papers: Papers, size: tuple[float, float], width: TextWidth) -> list[Page]:
    """Each section begins on a new page, so that its leader can hand it out."""
    printer, role = _Printer(papers, size, width), -1
    for unit in papers.in_sections():
        if papers.roles[unit] != role:
            printer.turn_page()
        role = papers.roles[unit]
        printer.card(unit)
    return printer.pages

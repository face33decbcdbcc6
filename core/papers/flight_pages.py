"""A flight plan as pages."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.arrays import Array
from . import labels
from .flight_plan import FlightPlan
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
    minutes,
    wrapped,
)

_AREA, _FENCE, _PEOPLE = (0, 95, 175), (200, 60, 0), (0, 130, 80)
_PITCH, _SIZE = 13, 9
_LABEL_SIZES = (7, 5.5, 4.2, 3.2, 2.4, 1.7)


def _round_step(least: float) -> float:
    ten = 10.0 ** math.floor(math.log10(max(least, 1e-6)))
    return next(times * ten for times in (1, 2, 5, 10) if times * ten >= least)


class _Plot:
    """A box on a page with a grid, which shows some (p, 2) points."""

    def __init__(self, page: Page, box: Array, points: Array, is_map: bool) -> None:
        self._page, self._box = page, box
        low, high = points.min(0), points.max(0)
        scales = (box[1] - box[0]) / (1.12 * np.maximum(high - low, 4))
        self._middle, self._scale = (
            (low + high) / 2,
            scales.min() * np.ones(2) if is_map else scales,
        )
        view = self._middle + np.array([[-0.5], [0.5]]) * (box[1] - box[0]) / self._scale
        for axis in (0, 1):
            step = _round_step(45 / self._scale[axis])
            for at in step * np.arange(math.ceil(view[0, axis] / step), view[1, axis] / step):
                ends = view.copy()
                ends[:, axis] = at
                self.line(ends, 0.4, TINT)
                (x, y), name = (
                    self(ends[0]),
                    f"{at + 0.0:g} m" if is_map or axis else minutes(at)[:-2],
                )
                page.marks.append(
                    Words(x - (26 if axis else 8), y + (2 if axis else 9), name, 6.5, GRAY)
                )

    def __call__(self, points: Array) -> Array:
        return np.asarray(self._box.mean(0) + (points - self._middle) * self._scale * (1, -1))

    def line(self, points: Array, width: float, ink: tuple[int, int, int]) -> None:
        self._page.marks.append(Trace(self(points), width, ink))

    def dots(self, points: Array, radius: float, ink: tuple[int, int, int]) -> None:
        self._page.marks += (Spot(x, y, radius, ink) for x, y in self(points).tolist())


class _PlanPrinter:
    """Fills pages from the top down."""

    def __init__(self, plan: FlightPlan, size: tuple[float, float], width: TextWidth) -> None:
        self._plan, self._size, self._width, self.pages = plan, size, width, list[Page]()
        self._room, self._y = size[0] - 2 * MARGIN, math.inf

    def _take(self, height: float) -> float:
        """Returns where some room begins."""
        if self._y + height > self._size[1] - MARGIN:
            self.pages.append(Page(self._size))
            title = f"Flight plan: {self._plan.title}"
            self.pages[-1].marks.append(
                fitted(MARGIN, MARGIN + 12, title, 15, self._room, self._width)
            )
            self._y = MARGIN + 22
        self._y += height
        return self._y - height

    def heading(self, text: str, needs: float = 3 * _PITCH) -> None:
        self._y = self._take(needs + 2 * _PITCH)
        self._take(2 * _PITCH)
        self.pages[-1].marks.append(Words(MARGIN, self._y - 5, text, 11))

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        for row in rows:
            y, part = self._take(_PITCH), self._room / 3
            rule = Trace(np.array([(MARGIN, y), (MARGIN + self._room, y)]), 0.3, PALE)
            cells = (
                fitted(
                    MARGIN + at * part,
                    y + 9.5,
                    e,
                    _SIZE,
                    (1 + (at == 1 == len(row) - 1)) * part - 6,
                    self._width,
                )
                for at, e in enumerate(row)
            )
            self.pages[-1].marks += (rule, *cells)

    def text(self, words: str) -> None:
        for line in wrapped(words, self._room / _SIZE, self._width):
            y = self._take(_PITCH) + 9.5
            self.pages[-1].marks.append(fitted(MARGIN, y, line, _SIZE, self._room, self._width))

    def plot(self, title: str, height: float, points: Array, is_map: bool = True) -> _Plot:
        self.heading(title, height + 14 + _PITCH)
        top = self._take(height + 14)
        self.box = np.array([(MARGIN + 28, top), (MARGIN + self._room, top + height)])
        return _Plot(self.pages[-1], self.box, points, is_map)

    def pads(self) -> None:
        plan, height = self._plan, self._size[1] - 2 * MARGIN - 70
        plot = self.plot("The pads, from above", height, plan.pads[:, :2])
        names = [" ".join(each.removeprefix(f"{plan.title} ").split()) for each in plan.names]
        plot.dots(plan.pads[:, :2], 1.1, BLACK)
        dots, widths = plot(plan.pads[:, :2]), np.array(list(map(self._width, names)))
        are_many = len(dots) > labels.MOST_DOTS
        for size in _LABEL_SIZES[-1:] if are_many else _LABEL_SIZES:
            sizes = np.c_[widths * size + 0.5, np.full(len(names), 1.15 * size)]
            corners = labels.placed(dots, 1.3, sizes, self.box, near=are_many)
            if (np.linalg.norm(dots.clip(corners, corners + sizes) - dots, axis=1) < 4).all():
                break
        for name, (x, y) in zip(names, corners.tolist(), strict=True):
            self.pages[-1].marks += [Words(x, y + 0.9 * size, name, size)] * (not math.isnan(x))

    def area(self) -> None:
        plan = self._plan
        people = np.empty((0, 2)) if plan.audience is None else plan.audience[None, :2]
        points = np.concatenate([plan.area, people, *(loop for loop, _ in plan.fence)])
        plot = self.plot("The flown area, from above", 0.5 * self._size[1], points)
        for loop, ink in ((plan.area, _AREA), *((loop, _FENCE) for loop, _ in plan.fence)):
            plot.line(np.r_[loop, loop[:1]], 1.2, ink)
        plot.dots(plan.pads[:, :2], 0.6, BLACK)
        plot.dots(people, 4, _PEOPLE)
        key = (
            ("Flown area", _AREA, 1),
            ("Pads", BLACK, 1),
            ("Fence", _FENCE, plan.fence),
            ("Audience", _PEOPLE, len(people)),
        )
        y = self._take(_PITCH) + 9.5
        for at, (name, ink, _) in enumerate(each for each in key if each[2]):
            self.pages[-1].marks.append(Words(MARGIN + 28 + 70 * at, y, name, _SIZE, ink))


def flight_pages(plan: FlightPlan, size: tuple[float, float], width: TextWidth) -> Iterator[Page]:
    printer = _PlanPrinter(plan, size, width)
    printer.heading("The flight")
    printer.table(plan.facts)
    printer.heading("Limits")
    printer.table([("", "Limit", "Measured"), *plan.limits])
    printer.heading("Findings")
    for finding in plan.findings or ["None."]:
        printer.text(finding)
    printer.area()
    curve = np.c_[plan.seconds, plan.heights][:: 1 + len(plan.seconds) // 2000]
    printer.plot("The highest drone's Z", 0.2 * size[1], curve, False).line(curve, 1, _AREA)
    printer.pads()
    return iter(printer.pages)

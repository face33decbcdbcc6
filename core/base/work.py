"""Long work is a generator that yields its progress, so a caller may pause or drop it."""

import time
from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

_WORK_PER_REDRAW = 10
# In seconds: between two redraws, and a wait that is too short to have been one.
_LEAST_PAUSE, _NO_REDRAW = 0.3, 0.03


class Progress(NamedTuple):
    """What long work is doing, and the share of it that is done, from 0 to 1."""

    label: str
    done: float


Work: TypeAlias = Generator[Progress, None, T]


def finish(work: Work[T]) -> T:
    """Run the work to its end and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result


def advance(work: Work[Any], seconds: float) -> Progress:
    """The progress after about `seconds` of work. At its end, StopIteration holds the result."""
    deadline = time.perf_counter() + seconds
    while True:
        progress = next(work)
        if time.perf_counter() >= deadline:
            return progress


class Redraws:
    """Spaces the redraws of a progress bar, so that they take a small share of the time."""

    def __init__(self) -> None:
        # In seconds: the longest wait between two slices of the latest work, which was a redraw.
        self.cost = 0.0
        self._paused = self._due = 0.0

    def begin(self) -> None:
        self._paused, self.cost = time.perf_counter(), 0.0
        self._due = self._paused + _LEAST_PAUSE

    def resumed(self) -> None:
        """Call this before each slice of work."""
        now = time.perf_counter()
        self.cost = max(self.cost, wait := min(now - self._paused, 1.0))
        self._due = max(self._due, now + _WORK_PER_REDRAW * wait * (wait > _NO_REDRAW))

    def is_due(self) -> bool:
        """Call this after each slice: whether to redraw now."""
        self._paused = time.perf_counter()
        if due := self._paused >= self._due:
            self._due = self._paused + _LEAST_PAUSE
        return due

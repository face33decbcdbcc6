"""Long work is a generator that yields its progress, so a caller may pause or drop it."""

import time
from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

_WORK_PER_REDRAW = 10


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
        self._asked: float | None = None
        self._due = 0.0

    def resumed(self) -> None:
        """Call this before each slice of work. The wait since the last one was the redraw."""
        if self._asked is not None:
            now = time.perf_counter()
            self._due = now + min(_WORK_PER_REDRAW * (now - self._asked) + 0.2, 10)
            self._asked = None

    def expect(self) -> None:
        """Note that a redraw is coming."""
        self._asked = time.perf_counter()

    def is_due(self) -> bool:
        """Whether to redraw after this slice."""
        if due := time.perf_counter() >= self._due:
            self.expect()
        return due

"""Long work is a generator that yields its progress, so a caller may pause or drop it."""

import time
from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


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

"""Work on many rows a block at a time, on all cores. The blocks are the same on every machine."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from .arrays import Array

T = TypeVar("T")

# Fewer rows spend their time waiting for the interpreter, and more fall out of the CPU's cache.
ROWS = 25_000
THREADS = min(os.cpu_count() or 1, 8)

_state = threading.local()


def each(function: Callable[[Any], T], parts: Sequence[Any]) -> list[T]:
    """The function's result for every part. It must not touch Blender, a signal or a cache."""
    if min(len(parts), THREADS) < 2 or getattr(_state, "is_busy", False):
        return list(map(function, parts))
    results: list[Any] = [None] * len(parts)
    numbers, errors = itertools.count(), np.geterr()

    def work() -> None:
        _state.is_busy = True
        try:
            with np.errstate(**errors):
                while (at := next(numbers)) < len(parts):
                    results[at] = function(parts[at])
        finally:
            _state.is_busy = False

    # Blender can crash on a thread that outlives the call which started it.
    with ThreadPoolExecutor(min(len(parts), THREADS) - 1, "Muster") as pool:
        helpers = [pool.submit(work) for _ in range(min(len(parts), THREADS) - 1)]
        work()
    for helper in helpers:
        helper.result()
    return results


def blocks_of(count: int) -> list[slice]:
    """An even number of equal blocks, or one."""
    parts = 2 * round(count / ROWS / 2) or 1
    return [slice(count * at // parts, count * (at + 1) // parts) for at in range(parts)]


def block(rows: Any, part: slice) -> Any:
    """A block of some rows. What holds for all units stays as it is."""
    return rows[part] if isinstance(rows, np.ndarray) and len(rows) > 1 else rows


def by_rows(function: Callable[..., Sequence[Any]], first: Array, *others: Any) -> list[Any]:
    """As `function(first, *others)`, which gives arrays whose rows depend on no other row."""
    if len(parts := blocks_of(len(first))) == 1:
        return list(function(first, *others))
    results: list[Any] = []
    lock = threading.Lock()

    def fill(part: slice) -> None:
        done = function(first[part], *(block(rows, part) for rows in others))
        with lock:
            results[len(results) :] = [
                None if rows is None else np.empty((len(first), *rows.shape[1:]), rows.dtype, "F")
                for rows in done[len(results) :]
            ]
        for result, rows in zip(results, done, strict=True):
            if rows is not None:
                result[part] = rows

    each(fill, parts)
    return results

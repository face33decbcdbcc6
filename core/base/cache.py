"""A store for computed values, keyed on their inputs' values and bounded by bytes."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

# How often each kind of work has run. The Statistics panel and the tests read it.
TALLY: Counter[str] = Counter()

_OVERHEAD = 2048


def size_of(value: Any) -> int:
    """Bytes of the arrays that a value holds."""
    if isinstance(value, np.ndarray) or hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, tuple | list):
        return sum(map(size_of, value))
    if isinstance(value, Mapping):
        return sum(map(size_of, value.values()))
    return size_of(vars(value)) if hasattr(value, "__dict__") else 0


class Cache:
    """Drops the least recently used values when it holds more than `budget` bytes."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.nbytes = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def find(self, key: Hashable) -> Any:
        """The value, or None."""
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: T) -> T:
        """Store a value. Put it again when it has grown."""
        size = size_of(value) + _OVERHEAD
        self.nbytes += size - self._entries.pop(key, (None, 0))[1]
        self._entries[key] = (value, size)
        while self.nbytes > self.budget and len(self._entries) > 1:
            self.nbytes -= self._entries.popitem(last=False)[1][1]
        return value

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        found: T | None = self.find(key)
        return self.put(key, make()) if found is None else found

    def clear(self) -> None:
        self._entries.clear()
        self.nbytes = 0


# Two stores, so that a keyed layout, new on every frame, cannot push out a solved match.
SHAPES = Cache(256 << 20)
SOLUTIONS = Cache(768 << 20)


def saved_under(saved: Mapping[str, T], prefix: str) -> dict[str, T]:
    """The part of a file's saved results that belongs to one digest."""
    return {name.removeprefix(prefix): saved[name] for name in saved if name.startswith(prefix)}

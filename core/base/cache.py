"""Remember what functions returned, by their arguments, within a budget of bytes."""

import dataclasses
import itertools
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, wraps
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .digest import digest
from .work import Work

T = TypeVar("T")
P = ParamSpec("P")

# How often each kind of work has run. The Statistics panel and the tests read it.
TALLY: Counter[str] = Counter()

_OVERHEAD = 2048
_SERIALS = itertools.count()
_PLAIN = {str, int, float, bool, type(None)}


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

    def clear(self) -> None:
        self._entries.clear()
        self.nbytes = 0


# Two stores, so that a keyed layout, new on every frame, cannot push out a solved match.
SHAPES = Cache(256 << 20)
SOLUTIONS = Cache(768 << 20)


class Identified:
    """A value that is too large to hash, and never changes. A cache knows it by a serial number."""

    @cached_property
    def serial(self) -> int:
        return next(_SERIALS)


def _refuse_closure(function: Callable[..., Any]) -> None:
    if function.__qualname__ != function.__name__ or function.__name__ == "<lambda>":
        raise TypeError(f"{function.__qualname__} can read more than its arguments")


def _key_of(value: Any) -> Hashable:
    """Equal only for equal values. What cannot be known by value is refused."""
    if type(value) in _PLAIN or isinstance(value, np.generic):
        return value
    if isinstance(value, Identified):
        return Identified, value.serial
    if isinstance(value, tuple | list):
        return tuple(map(_key_of, value))
    if isinstance(value, np.ndarray):
        return digest(value)
    if isinstance(key := getattr(value, "key", None), str):
        return type(value).__name__, key
    if isinstance(value, Mapping):
        return tuple((name, _key_of(each)) for name, each in value.items())
    if isinstance(value, FunctionType):
        _refuse_closure(value)
        return value
    if dataclasses.is_dataclass(value):
        return tuple(_key_of(getattr(value, each.name)) for each in dataclasses.fields(value))
    raise TypeError(f"A cache cannot tell one {type(value).__name__} from another")


def memoized(cache: Cache = SHAPES) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keeps the results of a module's function, under the function and all of its arguments.

    The function sees nothing but those, so its key cannot miss an input. Callers must not change
    what it returns.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        _refuse_closure(function)

        @wraps(function)
        def remembering(*arguments: P.args, **named: P.kwargs) -> T:
            key = (function, _key_of(arguments), _key_of(named) if named else None)
            # In a tuple, so that None is a result like any other.
            return (cache.find(key) or cache.put(key, (function(*arguments, **named),)))[0]

        return remembering

    return decorate


def memoized_work(function: Callable[P, Work[T]]) -> Callable[P, Work[T]]:
    """As `memoized`, for work that yields its progress."""
    _refuse_closure(function)

    @wraps(function)
    def remembering(*arguments: P.args, **named: P.kwargs) -> Work[T]:
        key = (function, _key_of(arguments), _key_of(named))
        found = SHAPES.find(key) or SHAPES.put(key, ((yield from function(*arguments, **named)),))
        return found[0]

    return remembering

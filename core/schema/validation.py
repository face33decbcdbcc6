"""Check users' values against declared parameters."""

import difflib
import os
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, cast

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.limits import MAX_UNITS
from .params import FILES, HUGE, Param, Stop, color, factor

_MOST_STOPS = 10_000
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def wrong(name: str, value: Any, allowed: str) -> MusterError:
    """The error for a value that is not among those `allowed`."""
    return MusterError(f"{name} must be {allowed}, not {_short.repr(value)}", "wrong_value")


def unknown(what: str, given: Any, allowed: Iterable[str]) -> MusterError:
    """The error for a name that is not known, with the nearest known one as a hint."""
    allowed = list(allowed)
    near = difflib.get_close_matches(str(given).lower(), allowed, 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return MusterError(
        f"Unknown {what} {_short.repr(given)}.{hint} Allowed: {', '.join(allowed) or 'none'}",
        "unknown_name",
    )


def declared(params: Mapping[str, Param], name: str, owner: str) -> Param:
    """The param of that name. `owner` says whose settings they are, for the error."""
    if name not in params:
        raise unknown(f"{owner} setting", name, params)
    return params[name]


def checked(param: Param, value: Any) -> Any:
    """The value in its stored form. References are left to the host to check."""
    name = param.name
    if param.type in ("float", "int"):
        return _number(param, value)
    if param.type in ("vector", "color"):
        return _vector(param, value)
    if param.type == "points":
        return as_points(name, value)
    if param.type == "stops":
        return _stops(name, value)
    if param.type == "numbers":
        if not isinstance(value, Iterable) or isinstance(value, str):
            raise wrong(name, value, "a list of numbers")
        return np.array([_number(param, each) for each in value], float)
    if param.type == "bool":
        if not isinstance(value, bool | int | np.bool_) or value not in (0, 1):
            raise wrong(name, value, "True or False")
        return bool(value)
    if param.type == "choice" and (not isinstance(value, str) or value not in param.choices):
        raise unknown(name, value, param.choices)
    if param.type == "text" and (not isinstance(value, str) or "\0" in value):
        raise wrong(name, value, "text")
    if param.type in FILES:
        if not isinstance(value, str | os.PathLike):
            raise wrong(name, value, "a file path")
        return os.fspath(value)
    return value


def is_number(value: Any) -> bool:
    return (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and -np.inf < cast(float, value) < np.inf
    )


def describe_range(param: Param) -> str:
    """A number's allowed range in words, or nothing if it has none."""
    low, high = (f"{end:,.10g}" for end in (param.low, param.high))
    if param.high == HUGE:
        return "" if param.low == -HUGE else f"from {low}"
    return f"from {low} to {high}"


def _number(param: Param, value: Any) -> float | int:
    is_whole = param.type == "int"
    if is_number(value) and param.low <= value <= param.high:
        if not is_whole:
            return float(value)
        if value == int(value):
            return int(value)
    if param.name == "count" and is_number(value) and value > MAX_UNITS:
        raise MusterError(
            f"count {int(value):,} is over the limit of {MAX_UNITS:,} units. "
            "Split them among several formations",
            "over_limit",
        )
    noun = "a whole number" if is_whole else "a number"
    span = f"from {param.low:,.10g} to {param.high:,.10g}"
    raise wrong(param.name, value, f"{noun} {span}")


def _vector(param: Param, value: Any) -> tuple[float, ...]:
    is_color = param.type == "color"
    try:
        parts = list(value)
    except TypeError:
        # One number scales all three axes.
        parts = [value] * 3 * (param.name.endswith("scale"))
    if len(parts) == (3 if is_color else 2):
        parts.append(1.0 if is_color else param.default[2])
    if len(parts) != len(param.default) or not all(
        is_number(part) and param.low <= part <= param.high for part in parts
    ):
        shape = "(r, g, b) or (r, g, b, a)" if is_color else "(x, y, z)"
        raise wrong(param.name, value, f"{shape} numbers {describe_range(param)}".strip())
    return tuple(map(float, parts))


def _stops(name: str, value: Any) -> tuple[Stop, ...]:
    """Stops from (place, color) pairs, or from colors alone, which are spread evenly."""
    try:
        value = list(value)
        rows = [tuple(row) for row in value if not isinstance(row, str)]
    except TypeError:
        rows = []
    if not 0 < len(rows) <= _MOST_STOPS or len(rows) != len(value):
        raise wrong(name, value, f"1 to {_MOST_STOPS:,} (r, g, b) colors, or (place, color) pairs")
    if all(len(row) != 2 for row in rows):
        rows = list(zip(np.linspace(0, 1, len(rows)).tolist(), rows, strict=True))
    if any(len(row) != 2 for row in rows):
        raise wrong(name, value, "either all colors, or all (place, color) pairs")
    place, shade = factor(0, "").named(f"A place in {name}"), color((1, 1, 1, 1), "")
    shade = shade.named(f"A color in {name}")
    return tuple((_number(place, at), _vector(shade, each)) for at, each in rows)


def as_points(name: str, value: Any) -> Array:
    """(n, 3) finite points from rows of two or three numbers."""
    allowed = "a list of (x, y) or (x, y, z) points with finite numbers"
    try:
        if not isinstance(listed := value, np.ndarray):
            listed = [(*row, 0) if len(row) == 2 else row for row in value]
        rows = np.array(listed, float)
    except (TypeError, ValueError):
        raise wrong(name, value, allowed) from None
    if rows.shape == (0,):
        rows = rows.reshape(0, 3)
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or not (np.abs(rows) <= HUGE).all():
        raise wrong(name, value, allowed)
    if len(rows) > MAX_UNITS:
        raise MusterError(
            f"{name} has {len(rows):,} points, over the limit of {MAX_UNITS:,}. "
            "Split them among several formations",
            "over_limit",
        )
    return np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))

"""Digests of values. Files store them, so what a value digests to must never change."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np


def digest(*values: Any) -> str:
    """32 hex digits that are equal for equal values, on any machine.

    It takes plain values, arrays, sequences, mappings, and objects that have a `key`.
    """
    state = hashlib.sha256()
    _feed(state, values)
    return state.hexdigest()[:32]


def rounded(values: Any) -> Any:
    """Computed numbers, without the last digits that differ from one machine to another."""
    return np.round(np.asarray(values, float), 4) + 0.0


def without_defaults(**named: tuple[Any, Any]) -> dict[str, Any]:
    """From a (value, default) for each name, the values that differ from their default.

    A key made of these stays the same when a later release adds a name.
    """
    return {
        name: value
        for name, (value, default) in named.items()
        if (value is not None if default is None else digest(value) != digest(default))
    }


def _feed(state: Any, value: Any) -> None:
    if value is None or isinstance(value, str | bool | int):
        state.update(f"{value!r};".encode())
    elif isinstance(value, float | np.generic):
        state.update(f"{float(value)!r};".encode())
    elif isinstance(value, np.ndarray):
        state.update(f"{value.dtype.str}{value.shape}".encode())
        state.update(value.tobytes())
    elif isinstance(value, tuple | list):
        state.update(b"(")
        for item in value:
            _feed(state, item)
        state.update(b")")
    elif hasattr(value, "key"):
        _feed(state, value.key)
    elif isinstance(value, Mapping):
        _feed(state, sorted(value.items()))
    else:
        raise TypeError(f"A {type(value).__name__} has no digest")

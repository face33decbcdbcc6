"""Digests of values. Caches and saved results are keyed on them."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np


def digest(*values: Any) -> str:
    """Equal for equal values, on any machine. An object with a `key` is known by it."""
    state = hashlib.sha256()
    _feed(state, values)
    return state.hexdigest()[:32]


def rounded(values: Any) -> Any:
    """Computed numbers, without the last digits that differ from one machine to another."""
    return np.round(np.asarray(values, float), 4) + 0.0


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
        _feed(state, [getattr(value, f.name) for f in dataclasses.fields(value) if f.compare])

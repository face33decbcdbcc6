"""Units that a tool or a finding points out."""

from collections.abc import Sequence
from typing import Any

# By the formation object's session_uid.
_units: dict[int, tuple[int, ...]] = {}


def show(obj: Any, units: Sequence[int]) -> None:
    """Highlight these units of a formation, in place of any before."""
    _units[obj.session_uid] = tuple(units)


def clear() -> None:
    _units.clear()


def of(obj: Any) -> tuple[int, ...]:
    """The highlighted units of a formation."""
    return _units.get(obj.session_uid, ())

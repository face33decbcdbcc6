"""What tools and Check point out: none of it is part of the file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.checks.report import Finding

TOOL = "muster.units"

# Each by the formation object's session_uid.
_units: dict[int, tuple[int, ...]] = {}
_picked: dict[int, Array] = {}
findings: dict[int, list[Finding]] = {}
# The region pixels of the box or lasso that is being drawn.
outline: list[tuple[float, float]] = []


def show(obj: Any, units: Sequence[int]) -> None:
    """Highlight these units of a formation, in place of any before."""
    _units[obj.session_uid] = tuple(units)


def clear() -> None:
    _units.clear()


def of(obj: Any) -> tuple[int, ...]:
    """The highlighted units of a formation."""
    return _units.get(obj.session_uid, ())


def pick(obj: Any, units: Any) -> None:
    """Make these the units that the user has picked."""
    _picked[obj.session_uid] = np.unique(np.asarray(units, np.intp))


def picked(obj: Any, count: int) -> Array:
    units = _picked.get(obj.session_uid, np.empty(0, np.intp))
    return np.asarray(units[units < count])


# While an order is dragged out: the place to go to, and the one to face.
aim: list[tuple[float, ...]] = []


def is_picking(context: Any) -> bool:
    """Whether the Units tool is in use."""
    tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool and tool.idname == TOOL and context.mode == "OBJECT")

"""The sidebar's rows for a ramp's stops, which are stored as one text."""

import json
from functools import partial
from typing import Any

from bpy import props

from ...core.schema.params import Param, Stop
from . import store

ROWS = 8
_NONE = (0.0, (0.0, 0.0, 0.0, 1.0))


def shown(holder: Any, param: Param) -> range:
    """The numbers of the stops that have a row."""
    count = len(store.read(holder, param))
    first = max(min(getattr(holder, f"{param.name}_from"), count - ROWS), 0)
    return range(first, min(first + ROWS, count))


def write(holder: Any, param: Param, stops: list[Stop]) -> None:
    setattr(holder, param.name, json.dumps(stops))


def _get(param: Param, row: int, part: int, holder: Any) -> Any:
    numbers = shown(holder, param)
    return (store.read(holder, param)[numbers[row]] if row < len(numbers) else _NONE)[part]


def _set(param: Param, row: int, part: int, holder: Any, value: Any) -> None:
    stops, numbers = list(store.read(holder, param)), shown(holder, param)
    if row < len(numbers):
        place, color = stops[numbers[row]]
        stops[numbers[row]] = (place, tuple(value)) if part else (value, color)
        write(holder, param, stops)


def _row(param: Param, row: int, part: int) -> dict[str, Any]:
    # Blender takes only plain functions.
    get, put = partial(_get, param, row, part), partial(_set, param, row, part)
    return {
        "get": lambda self: get(self),
        "set": lambda self, value: put(self, value),
        "options": set(),
        "min": 0,
    }


def fields(param: Param) -> dict[str, Any]:
    found = {
        f"{param.name}_from": props.IntProperty(
            name="Show From", description="The first stop that has a row", min=0, options=set()
        )
    }
    for row in range(ROWS):
        found[f"{param.name}_place_{row}"] = props.FloatProperty(
            name="Place",
            description="Where the stop lies",
            subtype="FACTOR",
            max=1,
            **_row(param, row, 0),
        )
        found[f"{param.name}_color_{row}"] = props.FloatVectorProperty(
            name="Color",
            description="The stop's color",
            subtype="COLOR",
            size=4,
            soft_max=1,
            **_row(param, row, 1),
        )
    return found

"""What is measured on a motion, and the limits on it."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..geometry import quaternions


class Measure(NamedTuple):
    """How a limit's finding is named and worded."""

    # The finding's code.
    code: str
    noun: str
    unit: str


MEASURES = {
    "min_distance": Measure("distance", "distance", "m"),
    "max_speed_xy": Measure("speed_xy", "horizontal speed", "m/s"),
    "max_speed_up": Measure("speed_z", "climb", "m/s"),
    "max_speed_down": Measure("speed_z", "descent", "m/s"),
    "max_acceleration": Measure("acceleration", "acceleration", "m/s\u00b2"),
    "max_turn_rate": Measure("turn_rate", "turn rate", "rad/s"),
    "max_altitude": Measure("altitude", "altitude", "m"),
}


# Settings are stored in single precision, so a value right on a limit must pass.
SLACK = 1e-4


def motion_values(
    positions: Array, headings: Array | None, heights: Array, seconds: Array
) -> dict[str, Array]:
    """Each measure for each unit, from (samples, 3, n) positions and the seconds between them.

    Row i belongs to the interval that ends on sample i + 2.
    """
    velocities = np.diff(positions, axis=0) / seconds[:, None, None]
    changes, velocities = np.diff(velocities, axis=0), velocities[1:]
    between = (seconds[:-1, None] + seconds[1:, None]) / 2
    values = {
        "max_speed_xy": np.sqrt(velocities[:, 0] ** 2 + velocities[:, 1] ** 2),
        "max_speed_up": velocities[:, 2],
        "max_speed_down": -velocities[:, 2],
        "max_acceleration": np.sqrt((changes * changes).sum(1)) / between,
        "max_altitude": heights[2:],
    }
    if headings is not None:
        turns = quaternions.angles_between(headings[1:-1], headings[2:])
        values["max_turn_rate"] = turns / seconds[1:, None]
    return values


def without_rounding(
    values: dict[str, Array], positions: Array, seconds: Array
) -> dict[str, Array]:
    """The measures of a bake, less what keys in single precision can add to them."""
    pace = 1 / seconds.min()
    grain = 2 * np.spacing(np.abs(positions).max((0, 1)).astype(np.float32)).astype(float)
    noise = dict.fromkeys(("max_speed_xy", "max_speed_up", "max_speed_down"), grain * pace)
    noise |= {"max_acceleration": 2 * grain * pace**2, "max_turn_rate": 1e-6 * pace}
    return {
        name: rows - np.clip(rows, 0, noise[name]) if name in noise else rows
        for name, rows in values.items()
    }


def shown(value: float, digits: int = 4) -> str:
    """A measured value for people to read, without rounding noise such as 4e-19."""
    return f"{round(value, 4):.{digits}g}"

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
    "max_speed_z": Measure("speed_z", "vertical speed", "m/s"),
    "max_acceleration": Measure("acceleration", "acceleration", "m/s\u00b2"),
    "max_turn_rate": Measure("turn_rate", "turn rate", "rad/s"),
    "max_altitude": Measure("altitude", "altitude", "m"),
}


# Settings are stored in single precision, so a value right on a limit must pass.
SLACK = 1e-4


def motion_values(positions: Array, headings: Array | None, step: float) -> dict[str, Array]:
    """Each measure for each unit, from (samples, 3, n) positions `step` seconds apart.

    Row i belongs to the interval that ends on sample i + 2.
    """
    moves = np.diff(positions, axis=0)
    changes = np.diff(moves, axis=0)
    moves = moves[1:]
    values = {
        "max_speed_xy": np.sqrt(moves[:, 0] ** 2 + moves[:, 1] ** 2) / step,
        "max_speed_z": np.abs(moves[:, 2]) / step,
        "max_acceleration": np.sqrt((changes * changes).sum(1)) / step**2,
        "max_altitude": positions[2:, 2],
    }
    if headings is not None:
        values["max_turn_rate"] = quaternions.angles_between(headings[1:-1], headings[2:]) / step
    return values


def shown(value: float, digits: int = 4) -> str:
    """A measured value for people to read, without rounding noise such as 4e-19."""
    return f"{round(value, 4):.{digits}g}"

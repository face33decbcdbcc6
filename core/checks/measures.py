"""What is measured on a motion, and the limits on it."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..base.arrays import Array
from ..geometry import quaternions
from ..model.playback import Playback
from ..schema import params as p
from ..schema.values import Settings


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

_OFF = "0 is no limit"


class Limits(Settings):
    """What Check and Make Safe hold a motion to, in real metres and seconds. 0 is no limit."""

    min_distance: float = p.distance(
        0,
        "Least distance between units. At 0, only overlaps count",
        keyable=False,
        label="Distance",
        real=True,
    )
    max_speed_xy: float = p.speed(
        0, f"Top horizontal speed. {_OFF}", keyable=False, label="Speed XY", real=True
    )
    max_speed_z: float = p.speed(
        0, f"Top speed up or down. {_OFF}", keyable=False, label="Speed Z", real=True
    )
    max_acceleration: float = p.number(
        0,
        f"Top acceleration. {_OFF}",
        low=0,
        unit="acceleration",
        keyable=False,
        label="Acceleration",
        real=True,
    )
    max_turn_rate: float = p.angle(
        0, f"Fastest turn of a unit, per second. {_OFF}", low=0, keyable=False, label="Turn Rate"
    )
    max_altitude: float = p.distance(
        0, f"Greatest height. {_OFF}", keyable=False, label="Altitude", real=True
    )
    use_floor: bool = p.toggle(
        False, "Leave units below a height out of the distance check", label="Floor"
    )
    floor: float = p.distance(
        2.5,
        "Units below this are left out of the distance check",
        low=-p.HUGE,
        keyable=False,
        label="Height",
        when={"use_floor": (True,)},
        real=True,
    )

    def in_scene(self, playback: Playback, fps: float) -> Self:
        """The limits in a scene's own lengths, and in seconds of `fps` frames."""
        length, time = 1 / playback.metres, playback.fps / fps
        return self.replace(
            min_distance=self.min_distance * length,
            max_speed_xy=self.max_speed_xy * length / time,
            max_speed_z=self.max_speed_z * length / time,
            max_acceleration=self.max_acceleration * length / time**2,
            max_turn_rate=self.max_turn_rate / time,
            max_altitude=self.max_altitude * length,
            floor=self.floor * length,
        )


_NONE = {name: param.default for name, param in Limits.PARAMS.items()}
LIMIT_SETS: dict[str, dict[str, Any]] = {
    "none": _NONE,
    "outdoor_drones": _NONE
    | {
        "min_distance": 3,
        "max_speed_xy": 10,
        "max_speed_z": 2,
        "max_acceleration": 4,
        "max_altitude": 150,
        "use_floor": True,
    },
    "indoor_drones": _NONE
    | {
        "min_distance": 0.5,
        "max_speed_xy": 2,
        "max_speed_z": 1,
        "max_acceleration": 1.5,
        "max_altitude": 6,
        "use_floor": True,
        "floor": 0.2,
    },
    # One step of 22.5 inches apart, and a step of 45 inches at 132 beats a minute.
    "marching": _NONE | {"min_distance": 0.5715, "max_speed_xy": 2.5},
}

# Settings are stored in single precision, so a value right on a limit must pass.
SLACK = 1e-4


def floor_of(limits: Limits) -> float:
    """The height below which units are left out of the distance check."""
    return float(limits.floor) if limits.use_floor else -np.inf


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

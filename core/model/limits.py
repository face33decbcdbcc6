"""The limits that a motion is held to."""

from typing import Any, Self

import numpy as np

from ..base.cache import memoized
from ..base.signals import Signal
from ..geometry.fence import Fence
from ..schema import params as p
from ..schema.values import Settings
from .playback import Playback
from .sources import MeshShape

_OFF = "0 is no limit"


class Limits(Settings):
    """What Check and Make Safe hold a motion to, in real metres and seconds. 0 is no limit."""

    aircraft: bool = p.toggle(
        False, "The units really fly: they never vanish, and begin and end on the ground"
    )
    drill: bool = p.toggle(False, "The units march by counts: straight, evenly and with no detours")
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
    max_stride: float = p.distance(
        0,
        f"Longest step in one count. {_OFF}",
        keyable=False,
        label="Stride",
        real=True,
        when={"drill": (True,)},
    )
    max_speed_z: float = p.speed(
        0, f"Top speed up or down. {_OFF}", keyable=False, label="Speed Z", real=True
    )
    max_speed_up: float = p.speed(
        0, "Top speed of a climb. 0 is as Speed Z", keyable=False, label="Climb", real=True
    )
    max_speed_down: float = p.speed(
        0, "Top speed of a descent. 0 is as Speed Z", keyable=False, label="Descent", real=True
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
    max_duration: float = p.number(
        0,
        f"Most seconds that a unit is in the air. {_OFF}",
        low=0,
        keyable=False,
        label="Air Time (s)",
    )
    use_floor: bool = p.toggle(
        False, "Leave units below a height out of the distance check", label="Floor"
    )
    floor: float = p.distance(
        2.5,
        "Units below this are left out of the distance check, and aircraft go only up or down",
        low=-p.HUGE,
        keyable=False,
        label="Height",
        when={"use_floor": (True,)},
        real=True,
    )
    geofence: Signal[MeshShape] | None = p.reference(
        "mesh", "A closed mesh, or an outline on the ground, that units stay within", optional=True
    )
    fence_margin: float = p.distance(
        0, "Room that units leave to the geofence", keyable=False, label="Margin", real=True
    )

    def on(self, measure: str) -> float:
        """The limit on a measure. A climb or a descent without its own has that on Speed Z."""
        is_vertical = measure in ("max_speed_up", "max_speed_down")
        return float(getattr(self, measure) or is_vertical * self.max_speed_z)

    @property
    def are_none(self) -> bool:
        names = self.PARAMS.keys() - {"floor", "fence_margin"}
        return all(self.values[name] in (0, None) for name in names)

    @property
    def are_indoors(self) -> bool:
        """Whether they are those of drones that fly too near for satellite positions."""
        return 0 < self.min_distance < 1

    def fence(self, frame: float) -> Fence | None:
        """The geofence as it is on a frame, in the scene's own lengths."""
        return _fence(self.geofence(frame)) if self.geofence else None

    def in_scene(self, playback: Playback, fps: float) -> Self:
        """The limits in a scene's own lengths, and in seconds of `fps` frames."""
        length, time = 1 / playback.metres, playback.fps / fps
        return self.replace(
            min_distance=self.min_distance * length,
            max_stride=self.max_stride * length,
            max_speed_xy=self.max_speed_xy * length / time,
            max_speed_z=self.max_speed_z * length / time,
            max_speed_up=self.max_speed_up * length / time,
            max_speed_down=self.max_speed_down * length / time,
            max_acceleration=self.max_acceleration * length / time**2,
            max_turn_rate=self.max_turn_rate / time,
            max_altitude=self.max_altitude * length,
            floor=self.floor * length,
            fence_margin=self.fence_margin * length * bool(self.geofence),
            # No motion depends on it.
            max_duration=0,
        )


@memoized()
def _fence(mesh: MeshShape) -> Fence:
    return Fence(mesh.vertices, mesh.triangles, mesh.edges, mesh.key)


# The fence belongs to the site, and not to the fleet.
_NONE = {name: param.default for name, param in Limits.PARAMS.items() if name != "geofence"}
LIMIT_SETS: dict[str, dict[str, Any]] = {
    "none": _NONE | {"geofence": None},
    "outdoor_drones": _NONE
    | {
        "aircraft": True,
        "min_distance": 3,
        "fence_margin": 3,
        "max_speed_xy": 10,
        "max_speed_z": 2,
        "max_acceleration": 4,
        "max_altitude": 150,
        "use_floor": True,
    },
    "indoor_drones": _NONE
    | {
        "aircraft": True,
        "min_distance": 0.5,
        "fence_margin": 0.5,
        "max_speed_xy": 2,
        "max_speed_z": 1,
        "max_acceleration": 1.5,
        "max_altitude": 6,
        "use_floor": True,
        "floor": 0.2,
    },
    # One step of 22.5 inches apart, and a step of 45 inches at 132 beats a minute.
    "marching": _NONE
    | {"drill": True, "min_distance": 0.5715, "max_speed_xy": 2.5, "max_stride": 1.143},
}


def floor_of(limits: Limits) -> float:
    """The height below which units are left out of the distance check."""
    return float(limits.floor) if limits.use_floor else -np.inf

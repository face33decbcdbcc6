"""Findings, and the figures that a check measures."""

from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array

ERROR, WARNING = "error", "warning"
_PLOT_POINTS = 600


@dataclass
class Finding:
    """One thing that is wrong with a formation."""

    code: str
    severity: str
    message: str
    # The worst moment, the units at fault and the worst value, where those apply.
    frame: float | None = None
    units: tuple[int, ...] = ()
    value: float | None = None
    formation: str = ""
    # The name of a safe repair, if there is one.
    fix: str = ""
    # For the repair: the data path of the setting at fault, or the other formation's name.
    path: str = ""
    # For a broken limit on speed or the like: its name and value.
    measure: str = field(default="", repr=False)
    limit: float = field(default=0.0, repr=False)
    # Whether it is a fault of the motion that the formation's own settings give.
    is_of_plan: bool = field(default=False, repr=False)


class Series:
    """The worst value in each of a fixed number of stretches of a range of frames."""

    def __init__(self, start: float, end: float, lowest: bool) -> None:
        count = int(min(end - start, _PLOT_POINTS)) + 1
        self.frames, self.values = np.linspace(start, end, count), np.full(count, np.nan)
        self._worse = np.fmin if lowest else np.fmax

    def add(self, frames: Array, values: Array) -> None:
        place = np.rint(np.interp(frames, self.frames, np.arange(len(self.frames)))).astype(
            np.int64
        )
        self._worse.at(self.values, place, np.where(np.isfinite(values), values, np.nan))


@dataclass
class Report:
    """One formation's check. Speeds are in m/s, and the turn rate in radians per second."""

    formation: str
    findings: list[Finding] = field(default_factory=list)
    min_distance: float = float("inf")
    max_speed_xy: float = 0.0
    max_speed_up: float = 0.0
    max_speed_down: float = 0.0
    max_acceleration: float = 0.0
    max_turn_rate: float = 0.0
    max_altitude: float = float("-inf")
    # The least room to the geofence, and for aircraft to obstacles and the most seconds in the air.
    min_fence_room: float = float("inf")
    min_obstacle_room: float = float("inf")
    max_duration: float = 0.0
    # By the names above: the limits that were applied, and the figures over time.
    limits: dict[str, float] = field(default_factory=dict, repr=False)
    series: dict[str, Series] = field(default_factory=dict, repr=False)
    # What Make Safe changed, and what it could not mend.
    notes: list[str] = field(default_factory=list)

    @property
    def max_speed_z(self) -> float:
        return max(self.max_speed_up, self.max_speed_down)

    @property
    def margins(self) -> dict[str, str]:
        """The room and the time in the air, as far as they were measured, for people to read."""
        minutes, seconds = divmod(round(self.max_duration), 60)
        rooms = {"Fence Room": self.min_fence_room, "Obstacle Room": self.min_obstacle_room}
        return {name: f"{room:.2f} m" for name, room in rooms.items() if room < np.inf} | (
            {"Time in the Air": f"{minutes}:{seconds:02} min"} if self.max_duration else {}
        )

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == ERROR]

    @property
    def ok(self) -> bool:
        """Whether there are no errors. Warnings do not count."""
        return not self.errors

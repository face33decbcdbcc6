"""A drone's pyro and yaw, as a .skyc file has them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..base.arrays import FORWARD, Array
from ..base.work import Work
from ..geometry import quaternions
from ..model.playback import Playback
from ..motion.motion import Motion
from ..motion.pyro import Salvo
from ..motion.world_poses import WorldPoses

# In degrees: a second where there is no limit, and what setpoints may leave out.
USUAL_YAW_RATE, _YAW_SLACK = 30.0, 0.05
_YAWS_A_SECOND = 4


def with_pyro(
    drones: Sequence[Mapping[str, Any]], units: Array, salvos: Sequence[Salvo], playback: Playback
) -> list[dict[str, Any]]:
    """The settings of the drones with some (n,) numbers, and the shots added to those they have."""
    found = {unit: dict(own) for unit, own in zip(units.tolist(), drones, strict=True)}
    for number, (own, firing, frames) in enumerate(salvos, 1):
        payload = {"name": own.payload, "duration": round(own.burn_time, 3)}
        payload["prefireTime"] = round(own.lead_time, 3)
        times = ((frames - playback.first) / playback.fps).round(3).tolist()
        for unit, time in zip(firing.tolist(), times, strict=True):
            if unit in found:
                old, name = found[unit].get("pyro", {}), f"muster{number}"
                found[unit]["pyro"] = {
                    "version": 1,
                    "events": sorted([*old.get("events", ()), [time, own.channel - 1, name]]),
                    "payloads": {**old.get("payloads", {}), name: payload},
                }
    return list(found.values())


def yaw_controls(
    motion: Motion, playback: Playback, most: float
) -> Work[tuple[list[dict[str, Any]], float]]:
    """Each drone's, within so many degrees a second, and the most degrees by which one lags."""
    times = np.arange(0, (playback.last - playback.first) / playback.fps, 1 / _YAWS_A_SECOND)
    wanted = np.empty((len(times), motion.count))

    def keep(at: int, now: WorldPoses) -> None:
        x, y, _ = quaternions.rotate(now.headings, FORWARD).T
        wanted[at] = -np.arctan2(x, -y)

    yield from motion.play(playback.first + times * playback.fps, keep, "Reading the yaw")
    yaws = (wanted := np.degrees(np.unwrap(wanted, axis=0))).copy()
    # Less what rounding can add.
    step = most / _YAWS_A_SECOND - 0.002
    for at in range(1, len(times)):
        yaws[at] = yaws[at - 1] + (wanted[at] - yaws[at - 1]).clip(-step, step)
    controls = []
    for own in yaws.T:
        # A setpoint is needed only where the rate has changed enough since the last.
        rates = np.rint(np.diff(own) / (_YAW_SLACK / len(own) ** 0.5))
        kept = np.r_[True, np.diff(rates) != 0, True][: len(own)]
        controls.append(
            {"version": 1, "setpoints": np.c_[times, own.round(3) + 0.0][kept].tolist()}
        )
    return controls, float(np.abs(yaws - wanted).max(initial=0))

"""What an authority asks of a drone show: who flies, where, how high, and within what."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..base.work import Work
from ..checks.measures import MEASURES
from ..checks.report import Report
from ..model.limits import Limits
from ..model.playback import Playback
from ..motion.motion import Motion
from ..motion.world_poses import WorldPoses

# The directions in which the flown area's edge is found, and the looks in a second.
_WAYS, _RATE = 72, 4


class FlightPlan(NamedTuple):
    """Places are in real metres."""

    title: str
    names: Sequence[str]
    # (n, 3), and the (p, 2) outline of all that is flown over.
    pads: Array
    area: Array
    # Each outline, and whether drones stay within it.
    fence: Sequence[tuple[Array, bool]]
    audience: Array | None
    # (t,) seconds, and the highest drone's Z then.
    seconds: Array
    heights: Array
    facts: Sequence[tuple[str, str]]
    # Each limit's name, its value, and what was measured.
    limits: Sequence[tuple[str, str, str]]
    findings: Sequence[str]


def flown(
    motion: Motion, playback: Playback, speed: float
) -> Work[tuple[Array, Array, Array, Array]]:
    """The pads, the area, the seconds and the heights. `speed` is the most over the ground."""
    seconds = np.linspace(
        0, length := (playback.last - playback.first) / playback.fps, 2 + int(length * _RATE)
    )
    turns = np.arange(_WAYS) * 2 * np.pi / _WAYS
    ways, reach = np.c_[np.cos(turns), np.sin(turns)], np.full(_WAYS, -np.inf)
    pads, heights = np.zeros((motion.count, 3)), np.zeros(len(seconds))

    def keep(at: int, now: WorldPoses) -> None:
        places = now.positions * playback.metres
        np.maximum(reach, (places[:, :2] @ ways.T).max(0), out=reach)
        heights[at] = places[:, 2].max()
        pads[:] = pads if at else places

    yield from motion.play(playback.first + seconds * playback.fps, keep, "Flying")
    # Between two looks, a drone can turn round this much farther out.
    reach += min(speed / _RATE / 2, 0.1)
    pairs = np.stack((ways, np.roll(ways, -1, 0)), 1)
    corners = np.linalg.solve(pairs, np.c_[reach, np.roll(reach, -1)][..., None])[..., 0]
    return pads, corners[lengths(corners - np.roll(corners, 1, 0)) > 1e-3], seconds, heights


def distance_to(area: Array, point: Array) -> float:
    """From a (2,) point to a convex outline that runs counterclockwise. 0 within it."""
    sides, offsets = np.roll(area, -1, 0) - area, point - area
    if (sides[:, 0] * offsets[:, 1] >= sides[:, 1] * offsets[:, 0]).all():
        return 0.0
    shares = ((offsets * sides).sum(1) / (sides * sides).sum(1)).clip(0, 1)
    return float(lengths(offsets - shares[:, None] * sides).min())


def limit_rows(limits: Limits, report: Report) -> Iterator[tuple[str, str, str]]:
    def told(value: float, unit: str) -> str:
        return f"{value:.2f} {unit}" if math.isfinite(value) else "None"

    for name, (_, noun, unit) in MEASURES.items():
        side, limit = "Least" if name.startswith("min") else "Top", limits.on(name)
        if limit or name != "max_turn_rate":
            yield f"{side} {noun}", told(limit or math.inf, unit), told(getattr(report, name), unit)
    if limits.geofence:
        yield (
            "Least room to the fence",
            told(limits.fence_margin, "m"),
            told(report.min_fence_room, "m"),
        )
    if math.isfinite(report.min_obstacle_room):
        yield (
            "Least room to obstacles",
            told(limits.min_distance, "m"),
            told(report.min_obstacle_room, "m"),
        )
    yield (
        "Time in the air",
        told(limits.max_duration or math.inf, "s"),
        told(report.max_duration, "s"),
    )

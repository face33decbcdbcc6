"""Write Skybrush's own show file."""

import base64
import json
import math
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..base.errors import MusterError
from ..base.work import Progress, Work
from ..geometry import quaternions
from ..model.curves import BLOCK_BYTES, Curves
from ..model.rows import numbered
from . import archives
from .skyc import INDEX, LIMITS, ShowSettings

_MUSIC = "assets/music.mp3"
# In metres: the firmware flies so far by itself.
_UP = 2.5
# The camera: its millimetres, its metres over the pads, and its distance in radii of the figures.
_FOCAL_LENGTH, _EYE, _DISTANCE = 23, 1.7, 2.6


class Staging(NamedTuple):
    """The parts of a show besides its flights and limits, as the file has them, or empty."""

    segments: Mapping[str, Sequence[float]]
    cameras: Sequence[Any]
    location: Mapping[str, Any]
    # Its data is in base64.
    audio: Mapping[str, Any]
    # For each drone: its yaw control, its pyro, or neither.
    drones: Sequence[Mapping[str, Any]]
    # An imported show's title and id.
    meta: Mapping[str, Any] = {}


def location_of(
    latitude: float, longitude: float, heading: float, altitude: float | None
) -> dict[str, Any]:
    """From degrees, the radians from north to +X, and metres above sea level."""
    origin = [round(latitude * 1e7), round(longitude * 1e7)]
    origin += [] if altitude is None else [round(altitude * 1000)]
    return {"origin": origin, "orientation": round(math.degrees(heading), 4) % 360}


def segments_of(
    curves: Curves, aloft: float | None, leaves: float | None
) -> dict[str, list[float]]:
    """Without times of their own, the takeoff lasts until all are up, and so the landing."""
    end, heights = float(curves.times.max()), curves.positions[:, 2]
    low, high = (each.reduceat(heights, curves.firsts) for each in (np.minimum, np.maximum))
    is_up = heights >= np.repeat(low + np.minimum((high - low) / 2, _UP), curves.sizes)
    if aloft is None:
        aloft = np.minimum.reduceat(np.where(is_up, curves.times, end), curves.firsts).max()
    if leaves is None:
        leaves = np.maximum.reduceat(curves.times * is_up, curves.firsts)[high > low].min(
            initial=end
        )
    aloft, leaves = np.round(np.clip([aloft, max(aloft, leaves)], 0, end), 3).tolist()
    return {"takeoff": [0, aloft], "show": [aloft, leaves], "landing": [leaves, end]}


class Viewpoint(NamedTuple):
    """The audience's (3,) place in metres. A camera has its turn and its millimetres too."""

    place: Array
    turn: Array | None = None
    focal_length: float = _FOCAL_LENGTH


def audience_camera(
    curves: Curves, show: Sequence[float], given: Viewpoint | None = None
) -> dict[str, Any]:
    """A camera that sees all that is flown between two times: from -Y, unless it is given."""
    is_shown = (curves.times > show[0] + 1) & (curves.times <= show[1] + 1)
    points: Array = curves.positions[is_shown] if is_shown.any() else curves.positions
    middle = (points.min(0) + points.max(0)) / 2
    distance = _DISTANCE * max(float(lengths(points - middle).max()), 1)
    height = float(curves.positions[curves.firsts, 2].mean()) + _EYE
    eye, turn, lens = given or Viewpoint(np.array([middle[0], middle[1] - distance, height]))
    if turn is None:
        x, y, z = middle - eye
        pitch = quaternions.about(0, math.pi / 2 + math.atan2(z, math.hypot(x, y)))
        turn = quaternions.multiply(quaternions.about(2, math.atan2(-x, y)), pitch)[0]
    return {
        "type": "perspective",
        "name": "Audience",
        "position": np.round(eye, 3).tolist(),
        "orientation": (np.round(turn, 6) + 0.0).tolist(),
        "focalLength": round(lens, 3),
        "default": True,
    }


def refuse_too_large(
    what: str, names: Sequence[str], sizes: Sequence[int] | Array, advice: str
) -> None:
    """Raise if a drone cannot hold its trajectory or its lights."""
    if (over := int((np.asarray(sizes) > BLOCK_BYTES).sum())) > 0:
        worst, others = (
            int(np.argmax(sizes)),
            f", nor would those of {over - 1:,} more" * (over > 1),
        )
        raise MusterError(
            f"The {what} of {names[worst]} would not fit{others}: at least {sizes[worst]:,} bytes, "
            f"and a drone holds {BLOCK_BYTES:,}. {advice}",
            "over_limit",
        )


def _described(settings: ShowSettings, staging: Staging, drones: Sequence[Any]) -> dict[str, Any]:
    cues = [{"name": name, "time": round(time, 3)} for name, time in settings.cues]
    limits = {theirs: settings.limits.get(ours) for theirs, ours in LIMITS.items()}
    own: dict[str, Any] = {"cues": {"version": 1, "items": cues}}
    if any(limits.values()):
        own["validation"] = {name: round(value, 4) for name, value in limits.items() if value}
    if settings.fence:
        polygons = [
            {"isInclusion": holds, "points": np.pad(loop, ((0, 0), (0, 1))).round(4).tolist()}
            for loop, holds in settings.fence
        ]
        own["geofence"] = {"version": 1, "polygons": polygons}
    environment = {"type": "indoor" if settings.is_indoor else "outdoor"}
    place = {"cameras": staging.cameras, "location": staging.location}
    audio = {**staging.audio, "data": {"$ref": f"./{_MUSIC}"}}
    return {
        "version": 1,
        "meta": {**staging.meta, "title": settings.title, "segments": staging.segments},
        "environment": environment | {name: part for name, part in place.items() if part},
        "settings": own,
        **({"media": {"audio": audio}} if staging.audio else {}),
        "swarm": {"drones": drones},
    }


def write(
    path: Path,
    names: Sequence[str],
    curves: Curves,
    programs: Sequence[bytes],
    settings: ShowSettings,
    staging: Staging,
) -> Work[None]:
    drones, are_curved = [], curves.are_curved
    spans = map(slice, curves.firsts.tolist(), (curves.lasts + 1).tolist())
    with archives.created(path) as archive:
        for unit, (name, rows) in enumerate(zip(numbered(names), spans, strict=True)):
            parts = (each[rows].tolist() for each in (*curves[1:], are_curved))
            points = [
                [at, end, inner * is_curved]
                for at, end, inner, is_curved in zip(*parts, strict=True)
            ]
            # By number, because a reference to it is a URL, which not every name can be part of.
            member = f"drones/{unit + 1}/trajectory.json"
            archive.writestr(
                member, json.dumps({"version": 1, "points": points}, separators=(",", ":"))
            )
            own = {
                "name": name,
                "home": points[0][1],
                "landAt": points[-1][1],
                "trajectory": {"$ref": f"./{member}#"},
                "lights": {"version": 1, "data": base64.b64encode(programs[unit]).decode()},
                **staging.drones[unit],
            }
            drones.append({"type": "generic", "settings": own})
            yield Progress("Writing trajectories", unit / len(names))
        if staging.audio:
            archive.writestr(_MUSIC, base64.b64decode(staging.audio["data"]), zipfile.ZIP_STORED)
        archive.writestr(INDEX, json.dumps(_described(settings, staging, drones)))

"""Read Skybrush's own show file: a ZIP of JSON, with trajectories, light programs and settings."""

import base64
import json
import math
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..model.rows import LEAST_STRIDE, MAX_SAMPLES
from ..schema.params import HUGE
from . import archives, light_programs
from .files import as_text

MAX_DRONES = 5000
INDEX = "show.json"
# The limit that each of Skybrush's stands for.
LIMITS = {
    "minDistance": "min_distance",
    "maxVelocityXY": "max_speed_xy",
    "maxVelocityZ": "max_speed_down",
    "maxVelocityZUp": "max_speed_up",
    "maxAccelerationXY": "max_acceleration",
    "maxAccelerationZ": "max_acceleration",
    "maxAltitude": "max_altitude",
    "minNavAltitude": "floor",
}
# A curve of a higher degree is cut into so many cubic ones.
_PIECES = 16
_MOST_SECONDS = 24 * 3600


class ShowSettings(NamedTuple):
    """All of a show but its drones, in metres and seconds."""

    title: str
    is_indoor: bool
    # Names and times.
    cues: list[tuple[str, float]]
    # By Muster's names. One that is 0 or missing is none.
    limits: dict[str, float]
    # (k, 2) outlines, each with whether drones stay inside it or outside.
    fence: list[tuple[Array, bool]]


def is_show(archive: zipfile.ZipFile, name: str) -> bool:
    if name.lower().endswith(".skyc") and INDEX not in archive.namelist():
        raise MusterError(f"{name} has no {INDEX}")
    return INDEX in archive.namelist()


@contextmanager
def reading(what: str) -> Iterator[None]:
    """JSON of another shape than the format's ends in one of Python's errors."""
    try:
        yield
    except MusterError as error:
        raise MusterError(f"{what}: {error}") from None
    except KeyError as error:
        raise MusterError(f"{what}: {error.args[0]} is missing") from None
    except (
        TypeError,
        ValueError,
        IndexError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        detail = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
        raise MusterError(f"{what}: this is not as Skybrush writes it{detail}") from None


class _Show:
    """The JSON of a show, whose parts may be in other members of its ZIP."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._last = archive, ("", None)
        self.root = self._member(INDEX)
        if self.root.get("version") != 1:
            raise MusterError(f"its version is {self.root.get('version')}, and only 1 is read")

    def _member(self, path: str) -> Any:
        if path != self._last[0]:
            if path not in self._archive.NameToInfo:
                raise KeyError(path)
            data = archives.unpacked(self._archive, self._archive.getinfo(path))
            self._last = (path, json.loads(as_text(data, path)))
        return self._last[1]

    def asset(self, value: Any) -> str:
        """A file that is referred to, or given, in base64. Empty if it is not in the show."""
        if isinstance(value, str):
            return value
        path = posixpath.normpath(unquote(value["$ref"].partition("#")[0]))
        if path not in self._archive.NameToInfo:
            return ""
        return base64.b64encode(
            archives.unpacked(self._archive, self._archive.NameToInfo[path])
        ).decode()

    def part(self, holder: Mapping[str, Any], name: str) -> Any:
        """A field, or what it refers to. Empty if there is none."""
        value = holder.get(name) or {}
        if not (isinstance(value, dict) and "$ref" in value):
            return value
        path, _, pointer = value["$ref"].partition("#")
        path = path if posixpath.normpath(path) in self._archive.NameToInfo else unquote(path)
        value = self._member(posixpath.normpath(path)) if path else self.root
        for step in filter(None, pointer.split("/")):
            value = value[int(step) if isinstance(value, list) else step]
        return value


def _numbers(values: Any, *shape: int) -> Array:
    array = np.array(values, float)
    if array.shape[1:] != shape or not (np.abs(array) <= HUGE).all():
        raise MusterError("it has a time or a point that is not made of plain numbers")
    return array


def _as_cubics(points: Array) -> Array:
    """(pieces, 4, 3) cubic Bezier curves that follow one of (degree + 1, 3) points."""
    degree = len(points) - 1
    pieces = _PIECES if degree > 3 else 1
    share = np.linspace(0, 1, pieces + 1)[:, None, None]
    for _ in range(degree - 1):
        points = points[..., :-1, :] * (1 - share) + points[..., 1:, :] * share
    places = points[:, 0] * (1 - share[:, 0]) + points[:, 1] * share[:, 0]
    reach = (points[:, 1] - points[:, 0]) * degree / (3 * pieces)
    return np.stack((places[:-1], (places + reach)[:-1], (places - reach)[1:], places[1:]), axis=1)


def _trajectory(described: Mapping[str, Any]) -> tuple[Array, Array, Array, Array]:
    """(s,) times, (s, 3) places, (s, 2, 3) controls, and the seconds of each straight move."""
    rows = described["points"]
    if not rows:
        raise MusterError("it has no points")
    times = _numbers([row[0] for row in rows]) + _numbers([described.get("takeoffTime") or 0])
    places = _numbers([row[1] for row in rows], 3)
    if (np.diff(times) < 0).any() or np.abs(times).max() > _MOST_SECONDS:
        raise MusterError("its times do not rise, or go on for over a day")
    moves = np.diff(places, axis=0, prepend=places[:1])
    controls = places[:, None] - moves[:, None] * np.array([[2 / 3], [1 / 3]])
    is_straight, more = np.asarray(moves.any(1)), []
    for at in (at for at, row in enumerate(rows) if at and len(row) > 2 and row[2]):
        if len(rows[at][2]) > 14:
            raise MusterError("it has a curve with over 14 inner points")
        cubics = _as_cubics(np.vstack((places[at - 1], _numbers(rows[at][2], 3), places[at])))
        controls[at], is_straight[at] = cubics[-1, 1:3], False
        ends = np.linspace(times[at - 1], times[at], len(cubics) + 1)[1:]
        more += [
            (at, end, each[3], each[1:3]) for end, each in zip(ends, cubics[:-1], strict=False)
        ]
    spans = np.diff(times, prepend=0)[is_straight]
    if more:
        before, *rest = zip(*more, strict=True)
        times, places, controls = (
            np.insert(old, before, new, axis=0)
            for old, new in zip((times, places, controls), rest, strict=True)
        )
    return times, places, controls, spans


def _carried(show: _Show, drones: list[Any]) -> str:
    """As JSON: all that Muster does not play, and gives back in an export."""
    environment, meta = (show.part(show.root, name) for name in ("environment", "meta"))
    audio = show.part(show.part(show.root, "media"), "audio")
    parts = {name: show.part(environment, name) for name in ("cameras", "location")}
    parts["meta"] = {name: meta[name] for name in ("title", "id") if name in meta}
    parts["cues"] = show.part(show.part(show.root, "settings"), "cues").get("items", [])
    parts["segments"] = show.part(meta, "segments")
    data = show.asset(audio.get("data", ""))
    parts["audio"] = audio | {"data": data} if data else {}
    parts["drones"] = [
        {
            name: value
            for name in ("yawControl", "pyro", "lights")
            if (value := show.part(own, name))
        }
        for own in drones
    ]
    return json.dumps(parts)


def read_tracks(archive: zipfile.ZipFile, name: str) -> dict[str, Array]:
    """As `read_trajectories`, with the drones in the file's order."""
    with reading(name):
        show = _Show(archive)
        drones = [each["settings"] for each in show.part(show.root, "swarm")["drones"]]
        if not 0 < len(drones) <= MAX_DRONES:
            raise MusterError(f"it has {len(drones):,} drones, and must have 1 to {MAX_DRONES:,}")
        names = [str(own.get("name") or f"Drone {at + 1}") for at, own in enumerate(drones)]
    tracks, lights, room = [], [], MAX_SAMPLES
    for unit, own in zip(names, drones, strict=True):
        with reading(f"{name}, the trajectory of {unit}"):
            tracks.append(_trajectory(show.part(own, "trajectory")))
        if (room := room - len(tracks[-1][0])) < 0:
            raise MusterError(f"{name} is over the limit of {MAX_SAMPLES:,} samples")
    last, room = max(track[0][-1] for track in tracks), MAX_SAMPLES
    for unit, own in zip(names, drones, strict=True):
        with reading(f"{name}, {unit}"):
            given = show.part(own, "lights")
            # One without a program is white.
            program = base64.b64decode(given["data"]) if given else b"\x07\x00"
            lights.append(light_programs.decode(program, last, room))
            room -= len(lights[-1][0])
    with reading(name):
        carried = _carried(show, drones)
    times, places, controls, spans = map(np.concatenate, zip(*tracks, strict=True))
    light_times, colors = map(np.concatenate, zip(*lights, strict=True))
    step = max(float(np.median(spans)), 1e-3) if len(spans) else 0.0
    return {
        "names": np.array(names),
        "sizes": np.array([len(track[0]) for track in tracks]),
        "times": times,
        "positions": places.astype(np.float32),
        "controls": controls.astype(np.float32),
        "light_sizes": np.array([len(each[0]) for each in lights]),
        "light_times": light_times,
        "colors": colors,
        "carried": np.array([carried]),
        "stride": np.array([step and min(step * math.ceil(LEAST_STRIDE / step - 0.01), 1.0)]),
    }


def read_settings(data: bytes, name: str) -> ShowSettings | None:
    """None for a file of another format."""
    if not data.startswith(b"PK"):
        return None
    with archives.opened(data, name) as archive, reading(f"{name}, its settings"):
        if not is_show(archive, name):
            return None
        show = _Show(archive)
        own, limits = show.part(show.root, "settings"), dict[str, float]()
        for theirs, value in show.part(own, "validation").items():
            if theirs in LIMITS and value and (number := float(_numbers([value])[0])) > 0:
                limits[LIMITS[theirs]] = min(number, limits.get(LIMITS[theirs], np.inf))
        cues = show.part(own, "cues").get("items", ())
        polygons = show.part(own, "geofence").get("polygons", ())
        return ShowSettings(
            str(show.part(show.root, "meta").get("title", "")),
            show.part(show.root, "environment").get("type") == "indoor",
            [(str(cue.get("name", "")), float(_numbers([cue["time"]])[0])) for cue in cues],
            limits,
            [
                (
                    _numbers([at[:2] for at in each["points"]], 2),
                    bool(each.get("isInclusion", True)),
                )
                for each in polygons
            ],
        )

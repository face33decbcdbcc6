"""Skybrush's ZIP of trajectories in and out, and long tables of them in."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.work import Progress, Work
from ..model.rows import LEAST_STRIDE, MAX_SAMPLES, Rows, as_bytes, numbered
from . import archives, skyc
from .colors import CHANNELS, COLOR_NAMES, read_colors
from .points import one_spelling, read_positions
from .sheet import Sheet

# In seconds: rows that are farther apart are waypoints, and their curve is what is flown.
_DENSE = 0.6

_HEADER = "Time [msec],x [m],y [m],z [m],Red,Green,Blue\n"
_NAMES = {
    **{axis: axis for axis in "xyz"},
    **dict.fromkeys(("time", "t", "timestamp"), "time"),
    **dict.fromkeys(("name", "id", "unit", "drone", "label", "agent", "robot"), "unit"),
    **COLOR_NAMES,
}
_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
}
_UNSAFE = r'[\\/:*?"<>|\x00-\x1f]|^[. ]|[. ]$|(?<=\.)\.'
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def natural_key(name: str) -> list[Any]:
    """A sort key that puts "Drone 2" before "Drone 10"."""
    return [
        int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"(\d+)", name))
    ]


def member_names(names: Sequence[str]) -> list[str]:
    """A CSV file name for each name: safe on every system, and unique even ignoring case."""
    stems = (re.sub(_UNSAFE, "_", name) or "Unit" for name in names)
    safe = [f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem for stem in stems]
    return [f"{stem}.csv" for stem in numbered(safe)]


def write_trajectories(path: Path, names: Sequence[str], rows: Rows) -> Work[None]:
    """Write a Skybrush ZIP."""
    line = f",%.{rows.digits}f" * 3 + ",%d,%d,%d\n"
    lines = _HEADER + "".join(f"{1000 * time:.0f}{line}" for time in rows.seconds.tolist())
    with archives.created(path) as archive:
        for unit, name in enumerate(member_names(names)):
            values = np.c_[rows.positions[..., unit], rows.colors[:, unit]]
            archive.writestr(name, lines % tuple(values.ravel().tolist()))
            yield Progress("Writing trajectories", unit / len(names))


def read_trajectories(data: bytes, name: str) -> dict[str, Array]:
    """The units' `names`, their `sizes` in samples, and the samples, as `Tracks` plays them.

    One unit follows another in (s,) `times` in seconds, (s, 3) `positions` in metres and (s, 3)
    byte `colors`. `stride` holds the seconds over which acceleration is measured, or 0.
    """
    if data.startswith(b"PK") or name.lower().endswith((".zip", ".skyc")):
        with archives.opened(data, name) as archive:
            if skyc.is_show(archive, name):
                return skyc.read_tracks(archive, name)
            tracks = _from_zip(archive, name)
    else:
        tracks = _from_table(data, name)
    names = sorted(tracks, key=natural_key)
    times, positions, colors = zip(*(tracks[each] for each in names), strict=True)
    times = tuple(map(_unrounded, times, positions))
    steps = np.concatenate([np.diff(each) for each in times])
    step = float(np.median(steps)) if len(steps) else np.inf
    return {
        "names": np.array(names),
        "sizes": np.array([len(each) for each in times]),
        "times": np.concatenate(times),
        "positions": np.concatenate(positions).astype(np.float32),
        "colors": np.concatenate(colors),
        "stride": np.array([step * np.ceil(LEAST_STRIDE / step - 0.01) if step < _DENSE else 0]),
    }


def _unrounded(times: Array, positions: Array) -> Array:
    """Even times, if these are such times rounded to milliseconds and the motion bears that out."""
    if len(times) < 8:
        return times
    number = np.arange(len(times))
    even = times[0] + number * np.polyfit(number[:-1], times[:-1], 1)[0]
    # The last row may come early, on the show's end.
    even[-1] = even[-1] if abs(even[-1] - times[-1]) < 7e-4 else times[-1]
    if not 1e-6 < np.abs(even - times).max() < 7e-4 or np.diff(even).min() <= 0:
        return times

    def roughness(at: Array) -> float:
        velocities = np.diff(positions, axis=0) / np.diff(at)[:, None]
        return float(np.square(np.diff(velocities, 2, axis=0)).sum())

    return min(times, even, key=roughness)


def _samples(sheet: Sheet, plain_unit: float | None) -> tuple[Array, Array, Array]:
    """(n,) times in seconds, (n, 3) positions in metres and (n, 3) byte colors.

    `plain_unit` is the seconds in a time whose heading names no unit.
    """
    (times,) = sheet.numbers("time")
    if plain_unit is None and not sheet.meanings["time"][1]:
        steps = np.diff(np.unique(times))
        if len(steps) and np.median(steps) >= 20:
            raise sheet.error(
                sheet.header_line,
                "time could be seconds or milliseconds. Name it `time [s]` or `time [ms]`",
            )
    colors = read_colors(sheet, plain_unit is not None)
    return (
        times * sheet.unit("time", {**_SECONDS, "": plain_unit or 1.0}),
        read_positions(sheet),
        np.full((len(times), 3), 255, np.uint8) if colors is None else as_bytes(colors),
    )


def _in_time_order(
    sheet: Sheet, samples: tuple[Array, Array, Array], rows: Array
) -> tuple[Array, ...]:
    """The times, positions and colors of one unit's `rows`, sorted and without repeats."""
    times, positions, _ = samples
    rows = rows[np.argsort(times[rows], kind="stable")]
    repeats = np.r_[False, np.diff(times[rows]) == 0]
    for at in np.flatnonzero(repeats & (positions[rows] != positions[np.roll(rows, 1)]).any(1))[:1]:
        raise sheet.error(sheet.lines[rows[at]], "this unit is in two places at one time")
    return tuple(values[rows[~repeats]] for values in samples)


def _from_table(data: bytes, name: str) -> dict[str, tuple[Array, ...]]:
    sheet = Sheet(data, name, _NAMES, ("unit", "time", "x", "y"), MAX_SAMPLES)
    if not sheet.meanings:
        raise sheet.error(sheet.lines[0], "a header must name the unit, time, x and y columns")
    cells = sheet.texts("unit")
    if "" in cells:
        raise sheet.error(sheet.lines[cells.index("")], "the unit's name is empty")
    names, unit = np.unique(one_spelling(cells), return_inverse=True)
    groups = np.split(np.argsort(unit, kind="stable"), np.cumsum(np.bincount(unit))[:-1])
    samples = _samples(sheet, None)
    return {
        str(each): _in_time_order(sheet, samples, rows)
        for each, rows in zip(names, groups, strict=True)
    }


def _is_trajectory(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.replace("\\", "/"))
    return (
        path.suffix.lower() == ".csv"
        and not path.name.startswith((".", "~$"))
        and "__MACOSX" not in path.parts
    )


def _from_zip(archive: zipfile.ZipFile, name: str) -> dict[str, tuple[Array, ...]]:
    tracks: dict[str, tuple[Array, ...]] = {}
    room = MAX_SAMPLES
    for member in filter(_is_trajectory, archive.infolist()):
        unit = PurePosixPath(member.filename.replace("\\", "/")).stem
        if unit in tracks:
            raise MusterError(f"{name} has two files for the unit {unit!r}")
        text = archives.unpacked(archive, member)
        sheet = Sheet(text, f"{name}, {member.filename}", _NAMES, ("time", "x", "y"), MAX_SAMPLES)
        if (room := room - len(sheet.lines)) < 0:
            raise MusterError(f"{name} is over the limit of {MAX_SAMPLES:,} samples")
        if not sheet.meanings:
            if len(sheet.columns) not in (4, 7):
                raise sheet.error(
                    sheet.lines[0], "expected time, x, y, z, and perhaps red, green, blue"
                )
            meanings = ("time", *"xyz", *CHANNELS)[: len(sheet.columns)]
            sheet.meanings = {meaning: (at, "") for at, meaning in enumerate(meanings)}
        tracks[unit] = _in_time_order(sheet, _samples(sheet, 0.001), np.arange(len(sheet.lines)))
    if not tracks:
        raise MusterError(f"{name} holds no CSV files")
    return tracks

"""Skybrush's ZIP of trajectories in and out, and long tables of them in."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.work import Progress, Work
from .colors import CHANNELS, COLOR_NAMES, read_colors
from .files import written_whole
from .points import one_spelling, read_positions
from .sheet import Sheet

MAX_SAMPLES = 5_000_000
MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 512 << 20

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
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def natural_key(name: str) -> list[Any]:
    """A sort key that puts "Drone 2" before "Drone 10"."""
    return [
        int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"(\d+)", name))
    ]


def as_bytes(colors: Array) -> Array:
    """(..., 3) linear red, green and blue from 0 to 255, for colors from 0 to 1."""
    return np.rint(np.clip(colors[..., :3], 0, 1) * 255).astype(np.uint8)


def member_names(names: Sequence[str]) -> list[str]:
    """A CSV file name for each name: safe on every system, and unique even ignoring case."""
    taken: set[str] = set()
    result: list[str] = []
    for name in names:
        stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^[. ]|[. ]$|(?<=\.)\.', "_", name) or "Unit"
        stem = f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem
        unique, copy = stem, 1
        while unique.casefold() in taken:
            copy = max(copy, len(result)) + 1 if copy > 9 else copy + 1
            unique = f"{stem} ({copy})"
        taken.add(unique.casefold())
        result.append(f"{unique}.csv")
    return result


def write_trajectories(
    path: Path, names: Sequence[str], seconds: Array, positions: Array, colors: Array
) -> Work[None]:
    """Write a Skybrush ZIP. `positions` in metres and byte `colors` are (times, units, 3)."""
    rows = "%d,%.4f,%.4f,%.4f,%d,%d,%d\n" * len(seconds)
    with (
        written_whole(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        for unit, name in enumerate(member_names(names)):
            values = np.c_[
                np.rint(seconds * 1000),
                np.round(positions[:, unit].astype(float), 4) + 0.0,
                colors[:, unit],
            ]
            archive.writestr(name, _HEADER + rows % tuple(values.ravel().tolist()))
            yield Progress("Writing trajectories", unit / len(names))


def read_trajectories(data: bytes, name: str) -> dict[str, Array]:
    """The units' `names` in natural order, their `sizes` in samples, and the samples.

    One unit follows another in (s,) `times` in seconds, (s, 3) `positions` in metres and (s, 3)
    byte `colors`.
    """
    is_zip = data.startswith(b"PK") or name.lower().endswith(".zip")
    tracks = _from_zip(data, name) if is_zip else _from_table(data, name)
    names = sorted(tracks, key=natural_key)
    times, positions, colors = map(
        np.concatenate, zip(*(tracks[each] for each in names), strict=True)
    )
    return {
        "names": np.array(names),
        "sizes": np.array([len(tracks[each][0]) for each in names]),
        "times": times,
        "positions": positions.astype(np.float32),
        "colors": colors,
    }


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


def _from_zip(data: bytes, name: str) -> dict[str, tuple[Array, ...]]:
    tracks: dict[str, tuple[Array, ...]] = {}
    room = MAX_SAMPLES
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = list(filter(_is_trajectory, archive.infolist()))
        if (
            len(members) > MAX_MEMBERS
            or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES
        ):
            raise MusterError(
                f"{name} is over the limit of {MAX_MEMBERS:,} files or "
                f"{MAX_UNPACKED_BYTES >> 20} MB unpacked"
            )
        for member in members:
            unit = PurePosixPath(member.filename.replace("\\", "/")).stem
            if unit in tracks:
                raise MusterError(f"{name} has two files for the unit {unit!r}")
            # No more than it claims to hold, whatever it really does.
            text = archive.open(member).read(member.file_size + 1)
            sheet = Sheet(
                text, f"{name}, {member.filename}", _NAMES, ("time", "x", "y"), MAX_SAMPLES
            )
            if (room := room - len(sheet.lines)) < 0:
                raise MusterError(f"{name} is over the limit of {MAX_SAMPLES:,} samples")
            if not sheet.meanings:
                if len(sheet.columns) not in (4, 7):
                    raise sheet.error(
                        sheet.lines[0], "expected time, x, y, z, and perhaps red, green, blue"
                    )
                meanings = ("time", *"xyz", *CHANNELS)[: len(sheet.columns)]
                sheet.meanings = {meaning: (at, "") for at, meaning in enumerate(meanings)}
            tracks[unit] = _in_time_order(
                sheet, _samples(sheet, 0.001), np.arange(len(sheet.lines))
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise MusterError(f"{name} is damaged, or is not a plain ZIP file: {error}") from None
    if not tracks:
        raise MusterError(f"{name} holds no CSV files")
    return tracks

"""CalChart's .shw files: big-endian chunks, which since version 3.4 hold further chunks."""

import struct
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..drill.venue import VENUES
from .drill_file import DrillFile, refuse_size

MAGIC = b"INGL"
_FIELD = VENUES["college"]
# In steps: from the middle of its grid to the front sideline.
_HALF_DEPTH = 42
_Chunks = dict[bytes, bytes]


def _nested(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk is a name, a size, its content, and "END " with the name again."""
    at = 0
    while at + 8 <= len(data):
        name, size = struct.unpack_from(">4sI", data, at)
        if data[at + 8 + size : at + 16 + size] != b"END " + name:
            raise ValueError(name)
        yield name, data[at + 8 : at + 8 + size]
        at += size + 16


def _flat(data: bytes) -> tuple[_Chunks, list[_Chunks]]:
    """The show's own chunks and each sheet's, of a file from before version 3.4."""
    parts, at = [_Chunks()], 12
    while data[at : at + 8] != b"END SHOW":
        name, size = struct.unpack_from(">4sI", data, at)
        if name == b"GURK":
            parts.append({})
        elif name != b"END ":
            parts[-1].setdefault(name, data[at + 8 : at + 8 + size])
            at += size
        at += 8
    return parts[0], parts[1:]


def _texts(data: bytes) -> list[str]:
    return [each.decode(errors="replace").strip() for each in data.split(b"\0")]


def _points(sheet: _Chunks, count: int) -> Array:
    if b"POS " in sheet:
        return np.frombuffer(sheet[b"POS "], ">i2").reshape(count, 2)
    data, at, points = sheet[b"PNTS"], 0, []
    for _ in range(count):
        points.append(struct.unpack_from(">hh", data, at + 1))
        at += 1 + data[at]
    return np.array(points)


def _number(chunks: _Chunks, name: bytes) -> int:
    return int(struct.unpack(">I", chunks[name])[0])


def _drill(show: _Chunks, sheets: list[_Chunks]) -> DrillFile:
    count, notes = _number(show, b"SIZE"), []
    # A sheet's beats lead on to the next. One without any is only a picture.
    marched = [each for each in sheets if _number(each, b"DURA") or each is sheets[-1]]
    if skipped := len(sheets) - len(marched):
        notes.append(f"{skipped} of its sheets have no beats, and are left out")
    refuse_size(len(marched), count)
    x, y = np.array([_points(each, count) for each in marched]).transpose(2, 0, 1) / 16
    places = np.stack((x * _FIELD.step, _FIELD.bounds[1] + (_HALF_DEPTH - y) * _FIELD.step), 2)
    beats = [_number(each, b"DURA") for each in marched]
    starts = zip(np.cumsum([1, *beats]).tolist(), marched, strict=False)
    tempos = [(at, float(_number(each, b"TMPO"))) for at, each in starts if b"TMPO" in each]
    if any(each.get(name) for each in marched for name in (b"CONT", b"VCNT", b"CURV")):
        notes.append("Its continuities are not carried: players go straight from sheet to sheet")
    names, sections = (
        (_texts(show.get(e, b"")) + [""] * count)[:count] for e in (b"LABL", b"INST")
    )
    titles = [_texts(each.get(b"NAME", b""))[0] for each in marched]
    return DrillFile(
        names,
        ["" if each == "default" else each for each in sections],
        [f"Sheet {each}" if each[:1].isdigit() else each for each in titles],
        [""] * len(marched),
        [0, *beats[:-1]],
        places,
        _FIELD.kind,
        tempos,
        notes=notes,
    )


def read(data: bytes) -> DrillFile:
    try:
        if data[4:8] == b"GURK":
            return _drill(*_flat(data))
        chunks = list(_nested(dict(_nested(data[8:]))[b"SHOW"]))
        sheets = [dict(_nested(content)) for name, content in chunks if name == b"SHET"]
        return _drill(dict(chunks), sheets)
    except MusterError:
        raise
    except (struct.error, LookupError, ValueError):
        raise MusterError("it is a CalChart show, but damaged or cut short") from None

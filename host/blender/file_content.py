"""Read the files whose content a formation stores."""

import hashlib
from functools import lru_cache
from pathlib import Path

import bpy

from ...core.base.arrays import Array
from ...core.formats.files import read_bytes
from ...core.formats.points import read_points
from ...core.formats.trajectories import read_trajectories
from .svg_art import read_svg

_READERS = {"table": read_points, "svg": read_svg, "trajectories": read_trajectories}


@lru_cache(maxsize=256)
def _digest(path: Path, _changed: int, _size: int) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()[:32]


def digest_of(path: str) -> str:
    """A text that is equal for files with the same bytes. Empty where none can be read."""
    try:
        stat = (full := Path(bpy.path.abspath(path)).expanduser()).stat()
        return _digest(full, stat.st_mtime_ns, stat.st_size)
    except (OSError, ValueError):
        return ""


def read(file_type: str, path: str, metres: float) -> dict[str, Array]:
    """The arrays in a "table", "svg" or "trajectories" file. Empty for an empty path.

    A file's positions are in metres, and come in lengths of `metres` each.
    """
    if not path:
        return {}
    full = Path(bpy.path.abspath(path)).expanduser()
    content = _READERS[file_type](read_bytes(full), full.name)
    for name in content.keys() & {"positions", "controls"} if metres != 1 else ():
        content[name] = content[name] / metres
    return content

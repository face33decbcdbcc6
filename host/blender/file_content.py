"""Read the files whose content a formation stores."""

from pathlib import Path

import bpy

from ...core.base.arrays import Array
from ...core.formats.files import read_bytes
from ...core.formats.points import read_points
from ...core.formats.trajectories import read_trajectories
from .svg_art import read_svg

_READERS = {"table": read_points, "svg": read_svg, "trajectories": read_trajectories}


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

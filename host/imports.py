"""Read the files whose content a formation stores."""

from pathlib import Path

import bpy

from ..core.arrays import Array
from ..core.formats.files import read_bytes
from ..core.formats.points import read_points


def read(file_type: str, path: str) -> dict[str, Array]:
    if not path:
        return {}
    full = Path(bpy.path.abspath(path)).expanduser()
    return read_points(read_bytes(full), full.name)

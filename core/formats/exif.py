"""Which way up a camera held a JPEG."""

import struct

import numpy as np

from ..base.arrays import Array

_ORIENTATION = 0x0112


def orientation(data: bytes) -> int:
    """The EXIF orientation of a file, from 1 to 8. It is 1 if the file gives none."""
    at = 2 if data.startswith(b"\xff\xd8") else len(data)
    try:
        while data[at] == 0xFF and data[at + 4 : at + 10] != b"Exif\0\0":
            at += 2 + struct.unpack_from(">H", data, at + 2)[0]
        tiff = data[at + 10 : at + 65546]
        order = {b"II": "<", b"MM": ">"}[tiff[:2]]
        (table,) = struct.unpack_from(f"{order}I", tiff, 4)
        for entry in range(struct.unpack_from(f"{order}H", tiff, table)[0]):
            tag, _, _, value = struct.unpack_from(f"{order}HHIH", tiff, table + 2 + 12 * entry)
            if tag == _ORIENTATION and 1 <= value <= 8:
                return int(value)
    except (IndexError, KeyError, struct.error):
        pass
    return 1


def upright(pixels: Array, orientation: int) -> Array:
    """(h, w, ...) pixels, bottom row first, as a viewer shows them."""
    rows = pixels[::-1].swapaxes(0, 1) if orientation > 4 else pixels[::-1]
    rows = rows[:, ::-1] if orientation in (2, 3, 6, 7) else rows
    return np.ascontiguousarray(rows if orientation in (3, 4, 7, 8) else rows[::-1])

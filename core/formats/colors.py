"""Colors in tables."""

import re

import numpy as np

from ..base.arrays import Array
from .sheet import Sheet

HEX = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{8}|[0-9a-fA-F]{3})")
CHANNELS = ("red", "green", "blue")
COLOR_NAMES = {
    **{channel: channel for channel in CHANNELS},
    **{channel[0]: channel for channel in CHANNELS},
    **dict.fromkeys(("color", "colour", "hex"), "color"),
}


def srgb_to_linear(values: Array) -> Array:
    """Linear values for sRGB ones, both from 0 to 1 and of any shape."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(values: Array) -> Array:
    return np.where(
        values <= 0.0031308, values * 12.92, 1.055 * values.clip(0) ** (1 / 2.4) - 0.055
    )


def read_colors(sheet: Sheet, always_bytes: bool = False) -> Array | None:
    """(n, 4) linear RGBA from linear red, green and blue columns or from sRGB hex, or None."""
    channels = [channel for channel in CHANNELS if channel in sheet.meanings]
    if len(channels) == 3:
        values = np.stack(sheet.numbers(*CHANNELS), axis=1)
        for row in np.flatnonzero(((values < 0) | (values > 255)).any(1))[:1]:
            raise sheet.error(sheet.lines[row], "red, green and blue must be from 0 to 255")
        return np.c_[
            values / (255 if always_bytes or values.max() > 1 else 1), np.ones(len(values))
        ]
    if len(channels) == 2:
        missing = next(channel for channel in CHANNELS if channel not in channels)
        raise sheet.error(sheet.header_line, f"the colors have no {missing} column")
    if "color" not in sheet.meanings or not any(sheet.texts("color")):
        return None
    digits = []
    for line, cell in zip(sheet.lines, sheet.texts("color"), strict=True):
        found = HEX.fullmatch(cell or "fff")
        if not found:
            raise sheet.error(line, f"color {cell[:40]!r} is not a hex color such as #ff8800")
        code = found[1] if len(found[1]) > 3 else "".join(2 * digit for digit in found[1])
        digits.append(code.ljust(8, "f"))
    values = np.frombuffer(bytes.fromhex("".join(digits)), np.uint8).reshape(-1, 4) / 255
    return np.c_[srgb_to_linear(values[:, :3]), values[:, 3]]

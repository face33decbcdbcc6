"""SVG markup as pixels, drawn by resvg."""

import errno
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.formats.files import cause_of
from ...core.formats.svg import framed
from . import scratch
from .libraries import library

USUAL_PIXELS = 1024**2
_LONGEST_SIDE = 8000
# The width and height of a first look, which finds where the ink is.
_GLANCE = 300


class Renderer:
    """Draws with some fonts. Pictures are (h, w, 4) bytes of sRGB and alpha, bottom row first."""

    def __init__(self, folder: Path, fonts: Sequence[bytes], options: dict[str, Any]) -> None:
        self._folder = folder
        paths = [folder / f"{at}.ttf" for at in range(len(fonts))]
        for path, font in zip(paths, fonts, strict=True):
            path.write_bytes(font)
        self._options = {"font_files": list(map(str, paths)), "skip_system_fonts": True} | options

    def draw(self, markup: str, box: Array, size: tuple[int, int], style: str = "") -> Array:
        """The left, top, width and height `box` of the markup, with a style that overrules it."""
        resvg, path = library("resvg_py"), self._folder / "picture.png"
        rule = f"* {{{style.replace(';', ' !important;')}}}"
        try:
            png = resvg.svg_to_bytes(
                framed(markup, box, size), dpi=96, style_sheet=rule, **self._options
            )
        except BaseException as error:
            # A panic in the renderer is no `Exception`.
            if isinstance(error, KeyboardInterrupt | SystemExit):
                raise
            raise MusterError(f"it cannot be drawn: {error}") from None
        path.write_bytes(png)
        with scratch.scratch() as blocks:
            image: Any = bpy.data.images.load(str(path))
            blocks.append(image)
            pixels = np.empty((size[1], size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
        return (pixels * 255 + 0.5).astype(np.uint8)

    def inked_box(self, markup: str, boxes: Sequence[Array]) -> Array | None:
        """A box with a thin margin round all ink that is in any of `boxes`. None without ink."""
        lows, highs = [], []
        for box in boxes:
            shown = self.draw(markup, box, (_GLANCE, _GLANCE))[::-1, :, 3] > 0
            if shown.any():
                x, y = (np.flatnonzero(shown.any(axis)) for axis in (0, 1))
                low, high = np.array([[x[0], y[0]], [x[-1] + 1, y[-1] + 1]]) * box[2:] / _GLANCE
                lows.append(box[:2] + low - box[2:] / _GLANCE)
                highs.append(box[:2] + high + box[2:] / _GLANCE)
        if not lows:
            return None
        low, high = np.min(lows, axis=0), np.max(highs, axis=0)
        found = np.r_[low, high - low]
        is_small = (found[2:] < boxes[-1][2:] / 8).any() and (found[2:] > 1e-3).all()
        closer = self.inked_box(markup, [found]) if is_small else None
        return found if closer is None else closer


def size_for(box: Array, pixels: float = USUAL_PIXELS) -> tuple[Array, tuple[int, int]]:
    """A width and height of about so many square pixels for a box, and the box that they span."""
    scale = min(np.sqrt(pixels / box[2:].prod()), _LONGEST_SIDE / box[2:].max())
    width, height = np.ceil(box[2:] * scale).astype(np.int64).tolist()
    return np.r_[box[:2], width / scale, height / scale], (width, height)


@contextmanager
def renderer(fonts: Sequence[bytes] = (), **options: Any) -> Iterator[Renderer]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Renderer(Path(folder), fonts, options)
    except OSError as error:
        # Python finds no folder for temporary files when it can write to none of them.
        cause = "the disk is full or read-only" if error.errno == errno.ENOENT else cause_of(error)
        raise MusterError(f"it cannot be drawn without temporary files: {cause}") from None

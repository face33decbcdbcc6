"""The frames of movies and image sequences. Only the last few are kept."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import bpy

from ...core.base.digest import digest
from ...core.base.errors import MusterError
from ...core.model.sources import Picture
from . import artwork, probe, scratch

# In pixels: the longer side of a frame that plays. A screen of 100,000 units has about as many.
_SIZE = 400
# A movie is read so many frames at a time, since each opening must seek from a key frame.
_RUN = 12
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


class _Source(NamedTuple):
    """A file, the time of its last change, and how Blender is to read its colors."""

    path: str
    changed: float
    colorspace: str
    alpha_mode: str


def is_video(image: Any) -> bool:
    return getattr(image, "source", "") in ("MOVIE", "SEQUENCE")


@contextmanager
def _opened(source: _Source) -> Iterator[Any]:
    with scratch.scratch() as blocks:
        try:
            blocks.append(image := cast(Any, bpy.data.images.load(source.path)))
            image.colorspace_settings.name, image.alpha_mode = source[2:]
            yield image
        except RuntimeError:
            raise MusterError(f"{Path(source.path).name!r} cannot be read") from None


@lru_cache(maxsize=4)
def _run_of(movie: _Source, first: int, count: int, longest: int) -> list[Picture]:
    if not probe.in_session():
        raise MusterError("that frame of the movie has not been read yet", "not_probed")
    pictures = []
    with _opened(movie) as image:
        share = min(longest / max(*image.size, 1), 1)
        size = [max(round(side * share), 1) for side in image.size]
        for number in range(first, first + count):
            # Only scaling makes a frame the image's pixels.
            image.scale(*size, frame=number + 1)
            pictures.append(Picture(artwork.pixels_of(image)))
    return pictures


@lru_cache(maxsize=_RUN)
def _still(source: _Source, longest: int) -> Picture:
    if not probe.in_session():
        raise MusterError("that frame of the sequence has not been read yet", "not_probed")
    with _opened(source) as image:
        return Picture(artwork.pixels_of(image, longest))


@lru_cache(maxsize=64)
def _timing(movie: _Source) -> tuple[float, int]:
    with scratch.scratch() as blocks, suppress(RuntimeError):
        blocks.append(clip := bpy.data.movieclips.load(movie.path))
        if clip.size[0] and clip.frame_duration:
            return clip.fps, clip.frame_duration
    raise MusterError(f"{Path(movie.path).name!r} cannot be read as a movie")


def _sequence_of(path: Path) -> list[Path]:
    """The files that differ from one only in their number, in the order of that."""
    if not (own := _NUMBERED.fullmatch(path.stem)):
        return [path]
    others = (_NUMBERED.fullmatch(e.stem) for e in path.parent.iterdir() if e.suffix == path.suffix)
    names = {int(e[2]): e[0] for e in others if e and (e[1], e[3]) == (own[1], own[3])}
    for number in (n for n in range(min(names), min(names) + len(names)) if n not in names):
        raise MusterError(f"number {number} of the sequence {path.name!r} is missing")
    return [path.with_stem(names[number]) for number in sorted(names)]


class BlenderVideo:
    """A `Video` of an image's file or files."""

    def __init__(self, image: Any) -> None:
        path = Path(bpy.path.abspath(image.filepath, library=image.library))
        # A movie has no color space until it is first read.
        self._reading = (image.colorspace_settings.name or "sRGB", image.alpha_mode)
        self._is_movie = image.source == "MOVIE"
        first = self._source(path)
        self._paths = [path] if self._is_movie else _sequence_of(path)
        self.rate, self.length = _timing(first) if self._is_movie else (0.0, len(self._paths))
        sizes = [each.stat().st_size for each in self._paths]
        self.key = digest("video", self._paths[0].name, sizes, self._reading)

    def _source(self, path: Path) -> _Source:
        if not path.is_file():
            raise MusterError(f"the file {str(path)!r} is missing", "missing_reference")
        return _Source(str(path), path.stat().st_mtime, *self._reading)

    def picture(self, number: int) -> Picture:
        if not self._is_movie:
            return _still(self._source(self._paths[number]), _SIZE)
        first = number - number % _RUN
        count = min(_RUN, self.length - first)
        return _run_of(self._source(self._paths[0]), first, count, _SIZE)[number - first]

    def whole_picture(self, number: int) -> Picture:
        """As `picture`, and as fine as a still image is read."""
        source = self._source(self._paths[0 if self._is_movie else number])
        if self._is_movie:
            return _run_of(source, number, 1, 1 << 16)[0]
        return _still(source, artwork.PICTURE_SIZE)


def picture_of(image: Any, frame: int = 1) -> Picture:
    """A still image, or one frame of a video, counted from 1."""
    if not is_video(image):
        return artwork.read_picture(image)
    if frame > (video := BlenderVideo(image)).length:
        raise MusterError(f"{image.name!r} has only {video.length:,} frames, not {frame:,}")
    return video.whole_picture(frame - 1)

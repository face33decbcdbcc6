"""Arrays as bytes or text, to store in a .blend."""

import base64
import io
from collections.abc import Mapping

import numpy as np

from ...core.base.arrays import Array
from ...core.base.cache import SHAPES
from ...core.base.digest import digest


class Content(dict[str, Array]):
    """Stored arrays that are known by a digest, so that caches need not hash them again."""

    key = ""


def to_bytes(arrays: Mapping[str, Array], compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpacked(data: bytes, key: str) -> Content:
    content = Content(np.load(io.BytesIO(data), allow_pickle=False) if data else {})
    content.key = key
    return content


def to_text(arrays: Mapping[str, Array]) -> str:
    return f"{digest(dict(arrays))}:{base64.b64encode(to_bytes(arrays)).decode()}" if arrays else ""


def from_text(text: str) -> Content:
    key, _, packed = text.partition(":")
    return SHAPES.get(("content", key), lambda: unpacked(base64.b64decode(packed), key))

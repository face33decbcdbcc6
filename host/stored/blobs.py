"""Arrays as bytes or text, to store in a .blend."""

import base64
import io
from collections.abc import Mapping

import numpy as np

from ...core.base.arrays import Array
from ...core.base.cache import memoized
from ...core.base.digest import digest
from ...core.model.saved import Content


def to_bytes(arrays: Mapping[str, Array], compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpacked(data: bytes, key: str) -> Content:
    """The arrays that `to_bytes` was given. `key` is their digest."""
    return Content(key, np.load(io.BytesIO(data), allow_pickle=False) if data else {})


def to_text(arrays: Mapping[str, Array]) -> str:
    return f"{digest(dict(arrays))}:{base64.b64encode(to_bytes(arrays)).decode()}" if arrays else ""


@memoized()
def from_text(text: str) -> Content:
    """The arrays that `to_text` was given."""
    key, _, packed = text.partition(":")
    return unpacked(base64.b64decode(packed), key)

"""Temporary data that leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

NAME = ".Muster Scratch"


@contextmanager
def scratch() -> Iterator[list[Any]]:
    """A list whose data-blocks are removed on leaving."""
    blocks: list[Any] = []
    try:
        yield blocks
    finally:
        if blocks:
            bpy.data.batch_remove(blocks)


def is_scratch(scene: Any) -> bool:
    return bool(scene.name.startswith(NAME))

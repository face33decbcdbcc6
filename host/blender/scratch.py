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


@contextmanager
def leaving_nothing(*kinds: str) -> Iterator[None]:
    """Removes all data of these kinds that was made inside."""
    before = {block.session_uid for kind in kinds for block in getattr(bpy.data, kind)}
    try:
        yield
    finally:
        blocks = [block for kind in kinds for block in getattr(bpy.data, kind)]
        bpy.data.batch_remove([block for block in blocks if block.session_uid not in before])

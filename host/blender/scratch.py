"""Temporary data that leaves nothing behind, and the one safe way to remove data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

NAME = ".Muster Scratch"

# The lists of all `scratch` blocks that are open.
_open: list[list[Any]] = []


def is_removed(block: Any) -> bool:
    """Whether Blender has freed a data-block that Python still refers to."""
    try:
        return not block.name
    except ReferenceError:
        return True


def remove(blocks: Iterable[Any]) -> None:
    """Remove data-blocks. Blender crashes on one that is gone already, so those are passed over."""
    if alive := {block for block in blocks if not is_removed(block)}:
        bpy.data.batch_remove(list(alive))


@contextmanager
def scratch() -> Iterator[list[Any]]:
    """A list whose data-blocks are removed on leaving, and by nothing else of Muster's."""
    blocks: list[Any] = []
    _open.append(blocks)
    try:
        yield blocks
    finally:
        _open[:] = [other for other in _open if other is not blocks]
        remove(blocks)


def is_scratch(scene: Any) -> bool:
    """Whether a scene is one of Muster's temporary ones."""
    return bool(scene.name.startswith(NAME))


def made_since(session_uid: int, *kinds: str) -> list[Any]:
    """The data of these kinds from one block on, without what an open `scratch` owns."""
    owned = {block for blocks in _open for block in blocks if not is_removed(block)}
    return [
        block
        for kind in kinds
        for block in getattr(bpy.data, kind)
        if block.session_uid >= session_uid and block not in owned
    ]


@contextmanager
def leaving_nothing(*kinds: str) -> Iterator[None]:
    """Removes the data of these kinds that was made inside, unless a `scratch` owns it."""
    known = (block.session_uid for kind in kinds for block in getattr(bpy.data, kind))
    first_new = max(known, default=0) + 1
    try:
        yield
    finally:
        remove(made_since(first_new, *kinds))

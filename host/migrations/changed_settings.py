"""Settings that a migration changes. The keys of saved results were made with the old values."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy

from ..blender import probe
from ..stored.references import is_formation


def put(holder: Any, name: str, value: Any) -> None:
    """Change a plain setting, and remember what it was."""
    formation, old = holder.id_data.muster, getattr(holder, name)
    setattr(holder, name, value)
    change = [holder.path_from_id(), name, old, getattr(holder, name)]
    formation.migrated = json.dumps([*json.loads(formation.migrated or "[]"), change])


@contextmanager
def as_saved() -> Iterator[None]:
    """For the block, all formations have their old values, unless the user has since set others."""
    objects: list[Any] = [obj for obj in bpy.data.objects if is_formation(obj)]
    with ExitStack() as undo:
        undo.callback(probe.expire)
        for obj in objects:
            for path, name, old, new in json.loads(obj.muster.migrated or "[]")[::-1]:
                # Its item may have been removed while the results waited.
                with suppress(ValueError):
                    if getattr(holder := obj.path_resolve(path), name) == new:
                        undo.callback(setattr, holder, name, new)
                        setattr(holder, name, old)
        yield

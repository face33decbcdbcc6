"""The verbs of `scene.muster`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..core import validation
from ..core.registry import REGISTRIES
from ..host import instancer, runtime, store
from ..host.properties import FORMAT_VERSION
from .changes import change
from .handles import add_item, set_values


@contextmanager
def new_formation(scene: Any, name: str) -> Iterator[store.Edit]:
    """A formation without cues, to be filled. If that fails, it is removed again."""
    if not isinstance(name, str) or not name:
        raise validation.wrong("name", name, "text that is not empty")
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups, bpy.data.materials)
    newest = bpy.data.meshes.new(name)
    obj: Any = bpy.data.objects.new(name, newest)
    try:
        active = bpy.context.collection if scene == bpy.context.scene else None
        (active if active and active.is_editable else scene.collection).objects.link(obj)
        obj.muster.version = FORMAT_VERSION
        store.fill_defaults(obj.muster)
        instancer.install(obj)
        with change(obj) as edit:
            yield edit
    except BaseException:
        first = newest.session_uid
        bpy.data.batch_remove([b for blocks in kinds for b in blocks if b.session_uid >= first])
        raise
    scene.render.use_lock_interface = True
    runtime.notice(obj)


class SceneVerbs:
    """Make formations in this scene."""

    id_data: Any

    def new(
        self,
        name: str,
        layout: str = "grid",
        count: int | None = None,
        unit: Any = None,
        **settings: Any,
    ) -> Any:
        """Make a formation with its first cue. `unit` is an object, a collection or None."""
        with new_formation(self.id_data, name) as edit:
            formation = edit.obj.muster
            set_values(edit, formation, {"unit": unit})
            add_item(edit, formation, "cue", {"layout": layout, "count": count, **settings})
        return formation

    def kinds(self, of: str) -> list[str]:
        """The names of every "layout", "behavior" or "route"."""
        if not isinstance(of, str) or of not in REGISTRIES:
            raise validation.unknown("kind", of, REGISTRIES)
        return list(REGISTRIES[of])

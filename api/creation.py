"""Make a formation's object."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..core.schema import validation
from ..host.blender import scratch
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.properties import FORMAT_VERSION
from ..host.write import instancer
from .changes import change


@contextmanager
def new_formation(scene: Any, name: str) -> Iterator[store.Edit]:
    """A formation without cues, to be filled. If that fails, it is removed again."""
    if not isinstance(name, str) or not name:
        raise validation.wrong("name", name, "text that is not empty")
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    first = obj.data.session_uid
    try:
        active = bpy.context.collection if scene == bpy.context.scene else None
        (active if active and active.is_editable else scene.collection).objects.link(obj)
        obj.muster.version = FORMAT_VERSION
        for group in (obj.muster, obj.muster.steering_settings, obj.muster.limits_settings):
            store.fill_defaults(group)
        instancer.install(obj)
        with change(obj) as edit:
            yield edit
    except BaseException:
        scratch.remove(scratch.made_since(first, "objects", "meshes", "node_groups", "materials"))
        raise
    scene.render.use_lock_interface = True
    runtime.notice(obj)

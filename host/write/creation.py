"""Make a formation's object."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..blender import scratch
from ..stored import store
from ..stored.properties import FORMAT_VERSION
from . import instancer


@contextmanager
def formation_object(scene: Any, name: str) -> Iterator[Any]:
    """A formation without cues, in a scene. If anything raises, it is removed again."""
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    first, formation = obj.data.session_uid, obj.muster
    try:
        active = bpy.context.collection if scene == bpy.context.scene else None
        (active if active and active.is_editable else scene.collection).objects.link(obj)
        formation.version = formation.results_version = FORMAT_VERSION
        for group in (formation, formation.steering_settings, formation.limits_settings):
            store.fill_defaults(group)
        instancer.install(obj)
        yield obj
    except BaseException:
        scratch.remove(scratch.made_since(first, "objects", "meshes", "node_groups", "materials"))
        raise
    scene.render.use_lock_interface = True

"""Make a formation's object."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..blender import scratch
from ..blender.scenes import collection_for, playback_of
from ..stored import store
from ..stored.properties import FORMAT_VERSION
from . import instancer

LOCKED = (
    "Muster turned on Render > Lock Interface, because renders move units from their own thread"
)


def _lock_interface_once(scene: Any) -> None:
    """With a scene's first formation. After that it is the user's to switch."""
    if not scene.muster.has_locked and scene.is_editable:
        scene.muster.has_locked = True
        if not scene.render.use_lock_interface:
            scene.render.use_lock_interface = True
            print(LOCKED)


@contextmanager
def formation_object(scene: Any, name: str) -> Iterator[Any]:
    """A formation without cues, in a scene. If anything raises, it is removed again."""
    obj: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    first, formation = obj.data.session_uid, obj.muster
    try:
        active = bpy.context.collection if scene == bpy.context.scene else None
        collection_for(scene, [active]).objects.link(obj)
        formation.version = formation.results_version = FORMAT_VERSION
        for group in (formation, formation.steering_settings, formation.limits_settings):
            store.fill_defaults(group)
        formation.time_origin = playback_of(scene).first
        instancer.install(obj)
        yield obj
    except BaseException:
        scratch.remove(scratch.made_since(first, "objects", "meshes", "node_groups", "materials"))
        raise
    _lock_interface_once(scene)

"""The verbs of `scene.muster`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..core import validation
from ..core.registry import REGISTRIES
from ..core.work import finish
from ..host import instancer, probe, runtime, store
from ..host.properties import FORMAT_VERSION
from . import checking, exchange, members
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
        for group in (obj.muster, obj.muster.steering_settings, obj.muster.limits_settings):
            store.fill_defaults(group)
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

    def adopt(self, name: str, objects: Iterable[Any]) -> Any:
        """Make a formation whose units are these objects, in this order, starting where they
        stand.
        """
        objects = members.as_objects(objects)
        matrices = members.places_of(self.id_data, objects)
        places = matrices[:, :3, 3]
        # On the floor under their middle, so that later layouts form where the objects are.
        middle = np.array([*places[:, :2].mean(0), places[:, 2].min()], np.float32)
        formation = self.new(name, "custom", points=places - middle)
        formation.id_data.location = middle
        members.take_in(formation.id_data, objects, matrices)
        store.note_edit(formation.id_data)
        return formation

    def import_trajectories(self, path: Any) -> Any:
        """Make a formation from a Skybrush ZIP, or from a table of units, times and positions."""
        return self.new(exchange.as_path(path).stem or "Show", "recording", path=path)

    def check(self, require_baked: bool = False) -> list[checking.Checked]:
        """Check every formation of the scene by its own limits."""
        with probe.session():
            return finish(checking.check(self.id_data, require_baked=require_baked))

    def kinds(self, of: str) -> list[str]:
        """The names of every "layout", "behavior" or "route"."""
        if not isinstance(of, str) or of not in REGISTRIES:
            raise validation.unknown("kind", of, REGISTRIES)
        return [name for name, kind in REGISTRIES[of].items() if not kind.plays]

"""Exporters write a mesh for each object that has modifiers, and may drop its own materials."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...core.base.digest import digest
from . import scratch, shapes


def _gets_own_mesh(obj: Any) -> bool:
    """Whether an exporter writes a mesh for this object alone, though it is rigid."""
    if obj.type != "MESH" or obj.data.shape_keys or obj.find_armature():
        return False
    return bool(obj.modifiers or any(slot.link == "OBJECT" for slot in obj.material_slots))


def _is_skin_with_own_materials(obj: Any) -> bool:
    has_own = any(slot.link == "OBJECT" for slot in obj.material_slots)
    return bool(obj.type == "MESH" and has_own and (obj.find_armature() or obj.data.shape_keys))


@contextmanager
def sharing_meshes(objects: Sequence[Any]) -> Iterator[None]:
    """For the block, objects that look the same have one mesh, with their modifiers applied."""
    depsgraph, made, shared = bpy.context.evaluated_depsgraph_get(), dict[Any, Any](), []
    with scratch.scratch() as blocks, ExitStack() as restore:

        def assign(holder: Any, name: str, value: Any) -> None:
            restore.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)

        for obj in filter(_gets_own_mesh, objects):
            shown = obj.evaluated_get(depsgraph)
            materials = tuple(slot.material for slot in obj.material_slots)
            if len(shown.data.materials) > len(materials):
                continue
            key = obj.data, materials, digest(shapes.rows(shown.data.vertices, "co", 3))
            if key not in made:
                blocks.append(made.setdefault(key, bpy.data.meshes.new_from_object(shown)))
                for at, material in enumerate(materials):
                    made[key].materials[at] = material
            shared.append((obj, made[key]))
        for obj in filter(_is_skin_with_own_materials, objects):
            materials = tuple(slot.material for slot in obj.material_slots)
            if (own := (obj.data, materials)) not in made:
                blocks.append(made.setdefault(own, obj.data.copy()))
                for at, material in enumerate(materials):
                    made[own].materials[at] = material
            assign(obj, "data", made[own])
            for slot in obj.material_slots:
                assign(slot, "link", "DATA")
        for obj, mesh in shared:
            assign(obj, "data", mesh)
            for slot in obj.material_slots:
                assign(slot, "link", "DATA")
            for modifier in obj.modifiers:
                assign(modifier, "show_viewport", False)
                assign(modifier, "show_render", False)
        yield

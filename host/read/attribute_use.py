"""Which of the units' attributes the user's own nodes and materials read."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ...core.motion.attributes import ATTRIBUTES
from ..blender import compat
from ..stored.references import INSTANCER_MARK, is_instancer, own_bake, users_of
from .models import Model
from .reader import Reader


def _of_object(obj: Any) -> Iterator[Any]:
    """Its materials, and the trees and the inputs of its own Geometry Nodes."""
    yield from (slot.material for slot in obj.material_slots)
    for modifier in obj.modifiers:
        group = modifier.node_group if modifier.type == "NODES" else None
        if group and not (is_instancer(modifier) or "muster_baked" in group):
            yield group
            yield from compat.modifier_values(modifier).values()
            yield from compat.modifier_attributes(modifier)


def _of_tree(tree: Any) -> Iterator[Any]:
    for node in tree.nodes:
        yield "id" if node.bl_idname == "GeometryNodeInputID" else None
        yield from (
            getattr(node, name, None)
            for name in ("attribute_name", "string", "node_tree", "material")
        )
        sockets = (each for each in node.inputs if each.type in ("STRING", "MATERIAL"))
        yield from (each.default_value for each in sockets)


def _possible_readers(obj: Any, models: Sequence[Model]) -> list[Any]:
    found = [obj, *(part for model in models for part in model.parts)]
    if (bake := own_bake(obj)) and bake.muster.mode == "cache":
        found += [member.target for member in bake.muster.members]
    if obj.users > len(obj.users_collection):
        # Other objects' nodes may take the formation in.
        found += [user for user in users_of([obj])[obj] if INSTANCER_MARK not in user]
    return found


def attributes_in_use(obj: Any, models: Sequence[Model], reader: Reader) -> list[str]:
    """Their names. An edit of any tree or material that was looked at has it read again."""
    if obj.muster.all_attributes:
        return list(ATTRIBUTES)
    names, seen, waiting = set(), set(), _possible_readers(obj, models)
    for each in waiting:
        if isinstance(each, str):
            names.add(each)
        elif isinstance(each, bpy.types.ID) and each not in seen:
            seen.add(each)
            if isinstance(each, bpy.types.Object):
                waiting += _of_object(each)
            elif isinstance(each, bpy.types.Material | bpy.types.NodeTree):
                reader.listened[each.session_uid] = each
                tree = getattr(each, "node_tree", each)
                waiting += _of_tree(tree) if tree else ()
    return [name for name in ATTRIBUTES if name in names]

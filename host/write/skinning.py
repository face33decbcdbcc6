"""Which characters nodes can pose as Blender would, from the matrices of their bones and props."""

from typing import Any, NamedTuple

from ..blender import compat
from ..blender.parts import pointers
from ..read.models import Model
from .instancer import is_seen

# Modifiers that give the same before the armature as after it.
_COMMUTING = ("TRIANGULATE", "EDGE_SPLIT", "MASK", "WEIGHTED_NORMAL")
_SIMULATED = ("CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID")
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
MOST_BONES, _MOST_INFLUENCES = 1000, 12


class Skinning(NamedTuple):
    """A model's parts, by their indices."""

    rigid: list[int]
    # Each mesh that bends, and its rig.
    skins: dict[int, int]
    # The most bones that move one vertex.
    influences: int


def deforming_bones(rig: Any) -> list[str]:
    return [bone.name for bone in rig.data.bones if bone.use_deform]


def _sticks(tree: Any) -> bool:
    """Whether textures go by UVs alone. Others need the shape that a mesh had at rest."""
    for node in tree.nodes:
        if node.type == "TEX_COORD" and any(e.is_linked and e.name != "UV" for e in node.outputs):
            return False
        is_pattern = node.type.startswith("TEX_") and node.type not in ("TEX_COORD", "TEX_IMAGE")
        if is_pattern and not any(each.is_linked for each in node.inputs if each.name == "Vector"):
            return False
        if node.type == "OBJECT_INFO" or getattr(node, "attribute_type", "") == "OBJECT":
            return False
        if (group := getattr(node, "node_tree", None)) and not _sticks(group):
            return False
    return True


def _commutes(modifier: Any) -> bool:
    group = getattr(modifier, "node_group", None)
    return bool(modifier.type in _COMMUTING or (group and group.name.startswith("Smooth by Angle")))


def _rig_of(part: Any, stack: list[Any]) -> Any:
    """The rig that bends a mesh in the plainest way, or None."""
    (at, own), *others = ((at, e) for at, e in enumerate(stack) if e.type == "ARMATURE")
    is_plain = own.use_vertex_groups and own.show_viewport and own.show_render
    is_plain &= not (own.use_bone_envelopes or own.use_deform_preserve_volume or own.vertex_group)
    if others or not (is_plain and own.object and all(map(_commutes, stack[at + 1 :]))):
        return None
    if any(
        b.use_deform and (b.bbone_segments > 1 or b.use_envelope_multiply)
        for b in own.object.data.bones
    ):
        return None
    # What it becomes is no object, and has none of an object's own settings.
    looks_usual = all(getattr(part, f"visible_{ray}") for ray in _RAYS)
    looks_usual &= not (part.is_holdout or part.is_shadow_catcher or part.pass_index)
    trees = (
        e.material.node_tree for e in part.material_slots if e.material and e.material.node_tree
    )
    return own.object if part.type == "MESH" and looks_usual and all(map(_sticks, trees)) else None


def _holds_its_shape(part: Any, stack: list[Any]) -> bool:
    """Whether nothing but an armature changes it."""
    keys = getattr(part.data, "shape_keys", None)
    named = [to for each in stack if each.type != "ARMATURE" for _, to in pointers(each)]
    named += [to for each in stack for to in compat.modifier_inputs(each)]
    return not (
        (keys and keys.animation_data)
        or (part.animation_data and part.animation_data.drivers)
        or (part.parent and part.parent_type in ("ARMATURE", "LATTICE"))
        or any(each.type in _SIMULATED for each in stack)
        or any(each.id_type in ("OBJECT", "COLLECTION") for each in named)
    )


def rigs_of(model: Model) -> dict[int, int | None] | None:
    """By index, each part that is seen and any rig that bends it. None if one is not plain."""
    found: dict[int, int | None] = {}
    for at, part in enumerate(model.parts):
        stack = [each for each in part.modifiers if each.show_viewport or each.show_render]
        if not is_seen(part):
            continue
        if at in model.shaped or not _holds_its_shape(part, stack):
            return None
        found[at] = None
        if any(each.type == "ARMATURE" for each in stack):
            if (rig := _rig_of(part, stack)) not in model.parts or len(rig.data.bones) > MOST_BONES:
                return None
            found[at] = model.parts.index(rig)
    return found


def skinning_of(model: Model) -> Skinning | None:
    if (rigs := rigs_of(model)) is None:
        return None
    skins, most = {at: rig for at, rig in rigs.items() if rig is not None}, 4
    for at, rig in skins.items():
        part, bones = model.parts[at], set(deforming_bones(model.parts[rig]))
        groups = {each.index for each in part.vertex_groups if each.name in bones}
        for own in (e.groups for e in part.data.vertices if len(e.groups) > most):
            most = max(most, sum(each.group in groups and each.weight > 1e-4 for each in own))
    rigid = [at for at in rigs if at not in skins]
    return Skinning(rigid, skins, most) if most <= _MOST_INFLUENCES else None

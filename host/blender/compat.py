"""The only place that knows how Blender versions differ."""

from collections.abc import Mapping
from typing import Any

import bpy
import gpu

_SLOTTED = bpy.app.version >= (4, 4, 0)
# In 5.2, a driver on one part of a vector races with the keys on its other parts, which keep the
# values of the last evaluation about one time in forty. So such data is evaluated this often.
PASSES_FOR_MIXED_VECTORS = 5 if bpy.app.version >= (4, 4, 0) else 1


def curves_of(action: Any, slot: Any = None) -> Any:
    """The F-curves of an action: of `slot`, or else of its first. Empty where there are none."""
    if action is None:
        return ()
    if not _SLOTTED:
        return action.fcurves
    slot = slot or next(iter(action.slots), None)
    for layer in action.layers:
        for strip in layer.strips:
            if slot and (bag := strip.channelbag(slot)):
                return bag.fcurves
    return ()


def slots_of(action: Any) -> list[tuple[str, Any]]:
    """The identifier and the F-curves of each slot. Without slots, "" and all F-curves."""
    if not _SLOTTED:
        return [("", action.fcurves)]
    return [(slot.identifier, curves_of(action, slot)) for slot in action.slots]


def curves_in_use(user: Any) -> Any:
    """The F-curves that animation data, or an NLA strip, plays."""
    if user is None or (_SLOTTED and user.action_slot is None):
        return ()
    return curves_of(user.action, user.action_slot if _SLOTTED else None)


def new_action(name: str) -> tuple[Any, Any]:
    """An empty action for an object, and the collection to add its F-curves to."""
    action: Any = bpy.data.actions.new(name)
    if not _SLOTTED:
        return action, action.fcurves
    slot = action.slots.new("OBJECT", "Unit")
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, strip.channelbags.new(slot).fcurves


def slot_name(user: Any) -> str:
    """The identifier of the action slot that animation data or an NLA strip uses, or ""."""
    return user.action_slot.identifier if _SLOTTED and user and user.action_slot else ""


def assign_action(user: Any, action: Any, slot: str = "") -> None:
    """Give animation data, or an NLA strip, an action and the named or first slot of it."""
    user.action = action
    if _SLOTTED and action and action.slots:
        user.action_slot = action.slots.get(slot) or action.slots[0]


def use_matrix_input(transform_node: Any) -> None:
    """Switch a Transform Geometry node to take a matrix."""
    if "Mode" in transform_node.inputs:
        transform_node.inputs["Mode"].default_value = "Matrix"
    else:
        transform_node.mode = "MATRIX"


def shader_tree(owner: Any) -> Any:
    """The node tree of a new material or world."""
    if bpy.app.version < (5, 0, 0):
        owner.use_nodes = True
    return owner.node_tree


def uses_nodes(material: Any) -> bool:
    return bool(bpy.app.version >= (5, 0, 0) or material.use_nodes)


def strips_of(scene: Any) -> Any:
    """The list to add strips to."""
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def path_options() -> set[str]:
    """The options that let a path property be relative to the .blend file."""
    return {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


def modifier_values(modifier: Any) -> dict[str, Any]:
    """The values that a Geometry Nodes modifier is given, by their sockets' identifiers."""
    if getattr(modifier, "node_group", None) is None:
        return {}
    if not hasattr(modifier, "properties"):
        return dict(modifier.items())
    inputs = modifier.properties.inputs
    sockets = {
        prop.identifier: getattr(inputs, prop.identifier) for prop in inputs.bl_rna.properties
    }
    return {name: socket.value for name, socket in sockets.items() if hasattr(socket, "value")}


def modifier_attributes(modifier: Any) -> list[Any]:
    """Values among which are the names of the attributes that a modifier's inputs are set to."""
    if not hasattr(modifier, "properties"):
        return list(modifier.values())
    inputs = modifier.properties.inputs
    sockets = (getattr(inputs, prop.identifier) for prop in inputs.bl_rna.properties)
    return [getattr(socket, "attribute_name", None) for socket in sockets]


def modifier_inputs(modifier: Any) -> list[Any]:
    """The data-blocks that a Geometry Nodes modifier is given."""
    return [each for each in modifier_values(modifier).values() if isinstance(each, bpy.types.ID)]


def set_modifier_value(modifier: Any, name: str, value: Any) -> None:
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, name).value = value
    else:
        modifier[name] = value


def remap_modifier_inputs(modifier: Any, others: Mapping[Any, Any]) -> None:
    """Give a Geometry Nodes modifier other data-blocks in place of some that it has."""
    for name, value in modifier_values(modifier).items():
        if isinstance(value, bpy.types.ID) and value in others:
            set_modifier_value(modifier, name, others[value])


def point_shader() -> Any:
    """A shader for points of the set size, each with its own color."""
    name: Any = "POINT_FLAT_COLOR" if bpy.app.version >= (4, 5, 0) else "FLAT_COLOR"
    return gpu.shader.from_builtin(name)


def stored_value(group: Any, name: str) -> Any:
    """What a property group holds for a property, whatever type that is declared with now."""
    values = (
        group.bl_system_properties_get() if hasattr(group, "bl_system_properties_get") else group
    )
    value = values.get(name) if values is not None else None
    return value.to_list() if hasattr(value, "to_list") else value

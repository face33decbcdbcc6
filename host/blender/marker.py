"""The built-in unit: a small dart that shows its facing and color."""

from typing import Any

import bpy

from . import compat

_NAME = ".Muster Marker"
_VERTICES = [(0, -0.32, 0.03), (0.22, 0.24, 0), (0, 0.12, 0), (-0.22, 0.24, 0), (0, 0.14, 0.22)]
_FACES = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (0, 2, 1), (0, 3, 2)]


def marker() -> Any:
    """The marker object. It is in no scene."""
    found = bpy.data.objects.get((_NAME, None))
    if found:
        return found
    mesh = bpy.data.meshes.new("Muster Marker")
    mesh.from_pydata(_VERTICES, [], _FACES)
    mesh.shade_flat()
    mesh.materials.append(color_material())
    made = bpy.data.objects.new(_NAME, mesh)
    # Appending puts it in the scene, also where no Muster is there to take it out.
    made.hide_render = True
    return made


def is_marker(obj: Any) -> bool:
    return bool(obj.name.startswith(_NAME))


def color_material() -> Any:
    """A material that shows each unit's color, live and baked."""
    found = bpy.data.materials.get(("Muster Color", None))
    if found:
        return found
    material = bpy.data.materials.new("Muster Color")
    material.diffuse_color = (0.95, 0.55, 0.15, 1.0)
    tree = compat.shader_tree(material)
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    # On a real object this attribute falls back to the object's own color, which a bake keys.
    color = tree.nodes.new("ShaderNodeAttribute")
    color.attribute_type, color.attribute_name, color.location = "INSTANCER", "color", (-300, 300)
    for socket in ("Base Color", "Emission Color"):
        tree.links.new(color.outputs["Color"], shader.inputs[socket])
    shader.inputs["Emission Strength"].default_value = 0.25
    return material

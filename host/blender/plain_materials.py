"""A material as the few numbers and pictures that a game's shader takes."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.formats.colors import linear_to_srgb
from . import compat, scratch
from .artwork import pixels_of
from .coats import feeders

_LARGEST_PICTURE = 8192
_CARRIED = {"Base Color", "Color", "Emission Color", "Alpha"}


def _shader_of(material: Any) -> Any:
    tree = material and compat.uses_nodes(material) and material.node_tree
    output = tree and tree.get_output_node("ALL")
    found = feeders(output.inputs["Surface"]) if output else ()
    return next((e for e in found if e.type.startswith(("BSDF_PR", "BSDF_D", "EMISSION"))), None)


def _takes_unit_color(socket: Any) -> bool:
    return any(e.type == "ATTRIBUTE" and e.attribute_type == "INSTANCER" for e in feeders(socket))


def vertex_colors_of(material: Any) -> str | None:
    """The name of the color attribute that a material shows. "" is a mesh's usual one."""
    shader = _shader_of(material)
    for node in feeders(shader.inputs[0]) if shader else ():
        if node.type == "VERTEX_COLOR":
            return str(node.layer_name)
        if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
            return str(node.attribute_name)
    return None


class PlainMaterials:
    """It writes each picture once, into a folder. `lost` says what was left out."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._pictures = folder, dict[Any, str]()
        self.lost: dict[str, None] = {}

    def _picture(self, image: Any) -> str:
        if image not in self._pictures:
            pixels = pixels_of(image, _LARGEST_PICTURE)
            pixels[..., :3] = linear_to_srgb(pixels[..., :3].clip(0, 1))
            self._pictures[image] = name = f"picture-{len(self._pictures)}.png"
            with scratch.scratch() as blocks:
                made: Any = bpy.data.images.new(scratch.NAME, *pixels.shape[1::-1], alpha=True)
                blocks.append(made)
                made.pixels.foreach_set(pixels.ravel())
                made.save(filepath=str(self._folder / name))
        return self._pictures[image]

    def _color(self, socket: Any, name: str) -> tuple[list[float], str | None]:
        """A factor, and the picture that it multiplies."""
        if not socket.is_linked:
            return list(socket.default_value[:3]), None
        nodes, factor = feeders(socket), np.ones(3)
        for node in nodes:
            if node.type == "RGB":
                factor *= node.outputs[0].default_value[:3]
            elif node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY":
                own = (e for e in node.inputs if e.type == "RGBA" and not e.is_linked)
                factor *= np.prod([each.default_value[:3] for each in own] or 1, axis=0)
            elif node.type not in ("TEX_IMAGE", "ATTRIBUTE", "VERTEX_COLOR", "VECT_MATH", "UVMAP"):
                self.lost[f"The material {name!r} is carried without its {node.bl_label} node"] = (
                    None
                )
        image = next((e.image for e in nodes if e.type == "TEX_IMAGE" and e.image), None)
        return factor.tolist(), image and self._picture(image)

    def of(self, material: Any) -> dict[str, Any]:
        found: dict[str, Any] = {
            "name": material.name if material else "",
            "color": list(material.diffuse_color[:3]) if material else [0.8] * 3,
            "picture": None,
            "emission": [0, 0, 0],
            "emission_picture": None,
            "tint": 0,
            "glow": 0,
            "roughness": 0.5,
            "metallic": 0,
            "cutoff": 0,
        }
        if (shader := _shader_of(material)) is None:
            return found
        inputs, is_light = shader.inputs, shader.type == "EMISSION"
        if is_light:
            found["color"] = [0, 0, 0]
        else:
            found["color"], found["picture"] = self._color(inputs[0], material.name)
            found["tint"] = int(_takes_unit_color(inputs[0]))
        if light := inputs[0] if is_light else inputs.get("Emission Color"):
            strength = inputs["Strength" if is_light else "Emission Strength"].default_value
            if _takes_unit_color(light):
                found["glow"] = strength
            elif strength:
                color, found["emission_picture"] = self._color(light, material.name)
                found["emission"] = [each * strength for each in color]
        for name in {"Roughness", "Metallic"} & {*inputs.keys()}:
            found[name.lower()] = inputs[name].default_value
        if "Alpha" in inputs and inputs["Alpha"].is_linked:
            found["cutoff"] = 0.5
        values = {each.name: each.default_value for each in inputs if each.type == "VALUE"}
        is_clear = values.get("Transmission Weight") or values.get("Alpha", 1) < 1
        is_clear = is_clear or any(e.type == "BSDF_TRANSPARENT" for e in material.node_tree.nodes)
        if is_clear and not found["cutoff"]:
            self.lost[f"The material {material.name!r} is carried without its transparency"] = None
        for each in (e for e in inputs if e.is_linked and e.name not in _CARRIED):
            self.lost[f"The material {material.name!r} is carried without its {each.name} map"] = (
                None
            )
        return found

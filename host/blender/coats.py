"""The colors and the pictures of a mesh's materials."""

from typing import Any

import numpy as np

from ...core.model.sources import Coat
from . import compat, video

_COLOR_INPUTS = ("Base Color", "Color")


def feeders(socket: Any) -> list[Any]:
    """The nodes that lead into a socket, the nearest first."""
    found = [link.from_node for link in socket.links]
    for node in found:
        found += (e.from_node for own in node.inputs for e in own.links if e.from_node not in found)
    return found


def look_of(material: Any) -> tuple[tuple[float, ...], Any]:
    """A material's color, and the image that gives that, if one does."""
    tree = material and material.node_tree
    output = tree and compat.uses_nodes(material) and tree.get_output_node("ALL")
    for node in feeders(output.inputs["Surface"]) if output else ():
        names = _COLOR_INPUTS if any(each.type == "SHADER" for each in node.outputs) else ()
        glow, strength = (node.inputs.get(f"Emission {each}") for each in ("Color", "Strength"))
        glows = glow and strength.default_value and (glow.is_linked or any(glow.default_value[:3]))
        if socket := glow if glows else next(filter(None, map(node.inputs.get, names)), None):
            images = (each.image for each in feeders(socket) if each.type == "TEX_IMAGE")
            return (*socket.default_value[:3], 1), next(filter(None, images), None)
    return (*material.diffuse_color[:3], 1) if material else (1, 1, 1, 1), None


def coat_of(materials: list[Any], mesh: Any) -> Coat | None:
    if not (any(materials) and len(triangles := mesh.loop_triangles)):
        return None
    colors, images = zip(*map(look_of, materials), strict=True)
    which, loops = np.empty(len(triangles), np.int32), np.empty(3 * len(triangles), np.int32)
    triangles.foreach_get("material_index", which)
    triangles.foreach_get("loops", loops)
    places = np.zeros((len(mesh.loops), 2), np.float32)
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        layer.uv.foreach_get("vector", places.ravel())
    return Coat(
        np.array(colors),
        tuple(video.picture_of(each) if each and layer else None for each in images),
        which.clip(0, len(materials) - 1),
        places[loops].reshape(-1, 3, 2),
    )

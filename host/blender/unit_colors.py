"""Units' colors in a form that exporters know. They cannot follow an Attribute node."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core.model.rows import within_white
from . import scratch
from .marker import takes_unit_colors
from .parts import curves_on


def color_of(obj: Any) -> tuple[float, ...]:
    """An object's red, green and blue, from 0 to 1 as files have them."""
    return tuple(within_white(np.array(obj.color)).round(4).tolist())


def _takers(material: Any) -> list[Any]:
    """The shader sockets that are given the unit's color as it is."""
    return [
        link.to_socket
        for link in material.node_tree.links
        if link.from_node.type == "ATTRIBUTE"
        and (link.from_node.attribute_type, link.from_node.attribute_name) == ("INSTANCER", "color")
        and link.to_socket.type == "RGBA"
    ]


def _products(material: Any) -> list[Any]:
    """The nodes by which `show_unit_colors` multiplies a texture by the unit's color."""
    return [
        node
        for node in material.node_tree.nodes
        if node.type == "VECT_MATH"
        and all(socket.is_linked for socket in node.inputs[:2])
        and getattr(node.inputs[1].links[0].from_node, "attribute_name", "") == "color"
        and all(link.to_socket.type == "RGBA" for link in node.outputs[0].links)
    ]


def tints_textures(objects: Sequence[Any]) -> bool:
    materials = {slot.material for obj in objects for slot in obj.material_slots}
    return any(_is_colored(each) and _products(each) for each in materials)


def _glow_of(material: Any) -> float:
    for socket in _takers(material):
        if socket.node.type == "EMISSION":
            return 1.0
        if socket.name == "Emission Color":
            return float(socket.node.inputs["Emission Strength"].default_value)
    return 0.0


def _is_colored(material: Any) -> bool:
    return takes_unit_colors(material) and any(
        node.type == "ATTRIBUTE" and node.attribute_name == "color"
        for node in material.node_tree.nodes
    )


def glows_of(objects: Sequence[Any]) -> dict[str, float]:
    """By name: each material that takes a unit's color, and how much of that it gives off."""
    groups = {obj.instance_collection for obj in objects} - {None}
    parts = (*objects, *(part for group in groups for part in group.all_objects))
    materials = {slot.material for part in parts for slot in part.material_slots}
    return {each.name: _glow_of(each) for each in materials if _is_colored(each)}


def change_with_time(objects: Sequence[Any]) -> bool:
    curves = (curve for obj in objects for curve in curves_on(obj) if curve.data_path == "color")
    return any(len({key.co[1] for key in curve.keyframe_points}) > 1 for curve in curves)


@contextmanager
def as_plain_materials(objects: Sequence[Any]) -> Iterator[None]:
    """For the block, each object has materials that are set to its color as it is now."""
    names, made, replaced = glows_of(objects), dict[Any, Any](), []
    with scratch.scratch() as blocks:
        try:
            for obj in objects:
                color = (*color_of(obj), round(obj.color[3], 4))
                for slot in obj.material_slots:
                    if (own := slot.material) and own.name in names:
                        if (own, color) not in made:
                            blocks.append(made.setdefault((own, color), _plain(own, color)))
                        link, slot.link = slot.link, "OBJECT"
                        replaced.append((slot, link, slot.material))
                        slot.material = made[own, color]
            yield
        finally:
            for slot, link, material in replaced:
                slot.material, slot.link = material, link


def _plain(material: Any, color: Sequence[float]) -> Any:
    copy = material.copy()
    copy.diffuse_color = color
    for socket in _takers(copy):
        copy.node_tree.links.remove(socket.links[0])
        socket.default_value = color
    # An exporter finds a texture only right at the shader.
    for product in _products(copy):
        for link in product.outputs[0].links:
            link.to_socket.default_value = color
            copy.node_tree.links.new(product.inputs[0].links[0].from_socket, link.to_socket)
    return copy

"""One object with the names of a formation's units, which follow them and face the camera."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ..blender import lettering, nodes
from ..blender.marker import color_material
from ..blender.scenes import collection_for, scene_of

MARK = "muster_names_of"


def _fill(mesh: Any, names: Sequence[str], size: float) -> None:
    """Each name lies about the origin, and its vertices have its unit's number."""
    drawn = (lettering.drawn(name, "center", 1, 1) for name in names)
    corners = [each.get("corners", np.empty((0, 3, 3))).reshape(-1, 3) for each in drawn]
    vertices = np.concatenate(corners) * size
    mesh.clear_geometry()
    mesh.from_pydata(vertices.tolist(), [], np.arange(len(vertices)).reshape(-1, 3).tolist())
    units = np.repeat(np.arange(len(names), dtype=np.float32), list(map(len, corners)))
    mesh.attributes.new("unit", "FLOAT", "POINT").data.foreach_set("value", units)


def _places(build: nodes.Builder, formation: Any, shown: Mapping[int, Any]) -> Any:
    """A point for each unit, with its number as its id."""

    def info(obj: Any) -> Any:
        return build.node("GeometryNodeObjectInfo", {0: obj}, transform_space="RELATIVE").outputs

    def numbered(points: Any, number: Any) -> Any:
        return build.node("GeometryNodeSetID", {0: points, 2: number}).outputs[0]

    live = numbered(info(formation)["Geometry"], build.out("GeometryNodeInputID"))
    parts = [build.out("GeometryNodeInstancesToPoints", live)]
    parts += (
        numbered(
            build.out("GeometryNodePoints", 1, info(obj)["Location"]), build.math("ADD", unit, 0)
        )
        for unit, obj in shown.items()
    )
    return build.joined(parts)


def _follow(tree: Any, formation: Any, shown: Mapping[int, Any], height: float) -> None:
    build = nodes.Builder(tree)
    points, ids = _places(build, formation, shown), build.out("GeometryNodeInputID")
    own = build.attribute("unit", "FLOAT")
    in_a_row = build.node(
        "GeometryNodeSetPosition", {0: points, 2: build.out("ShaderNodeCombineXYZ", ids)}
    ).outputs[0]
    index = build.out("GeometryNodeSampleNearest", in_a_row, build.out("ShaderNodeCombineXYZ", own))
    position = build.out("GeometryNodeInputPosition")
    place = build.out("GeometryNodeSampleIndex", points, position, index, data_type="FLOAT_VECTOR")
    # One more than its number, since no points at all give 0.
    found = build.out("GeometryNodeSampleIndex", points, build.math("ADD", ids, 1), index)
    is_gone = build.math("ABSOLUTE", build.math("SUBTRACT", found, build.math("ADD", own, 1)))
    camera = build.out("GeometryNodeInputActiveCamera")
    turn = build.node("GeometryNodeObjectInfo", {0: camera}).outputs["Rotation"]
    turned = build.out("FunctionNodeRotateVector", position, turn)
    above = build.out("ShaderNodeVectorMath", place, (0, 0, height))
    seen = build.out("GeometryNodeDeleteGeometry", build.geometry, is_gone)
    moved = {0: seen, 2: build.out("ShaderNodeVectorMath", turned, above)}
    build.finish(build.node("GeometryNodeSetPosition", moved).outputs[0])


def add(
    formation: Any, names: Sequence[str], shown: Mapping[int, Any], size: float, height: float
) -> Any:
    """`shown` has the objects that stand for units. An earlier one is brought up to date."""
    scene = scene_of(formation)
    obj: Any = next((each for each in scene.objects if each.get(MARK) == formation), None)
    if obj is None:
        name = f"{formation.name} Names"
        obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        obj[MARK], obj.visible_shadow = formation, False
        obj.data.materials.append(color_material())
        collection_for(scene, formation.users_collection).objects.link(obj)
    modifier = obj.modifiers.get("Names") or obj.modifiers.new("Names", "NODES")
    modifier.node_group = modifier.node_group or nodes.new_tree(".Muster Names")
    _fill(obj.data, names, size)
    _follow(modifier.node_group, formation, shown, height)
    return obj

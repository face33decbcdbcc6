"""The Geometry Nodes modifier that puts a model on each of a formation's points."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..blender import compat, nodes
from ..blender.marker import is_marker
from ..read.models import Model
from ..stored.references import INSTANCER_MARK, is_instancer
from .points import ATTRIBUTE_TYPES

_NAME = "Muster"
_POINTS = ("MESH", "POINTCLOUD")
_UNSEEN = ("ARMATURE", "CAMERA", "LATTICE")


def modifier_of(obj: Any) -> Any:
    """The object's Muster modifier, or None."""
    return next(filter(is_instancer, obj.modifiers), None)


def damage(obj: Any) -> str:
    """A message that says what is wrong with a formation's instancer, or ""."""
    modifier = modifier_of(obj)
    if modifier is None:
        return "The Muster modifier is missing, so no units show"
    if modifier.node_group.get("muster_links") != len(modifier.node_group.links):
        return "The Muster modifier's nodes were changed"
    return "" if modifier.show_render else "The Muster modifier is switched off in renders"


def _recipe(obj: Any, models: Sequence[Model], needed: Sequence[Any]) -> str:
    """A text that changes whenever the node tree must be rebuilt."""

    def named(blocks: Sequence[Any]) -> list[str]:
        return [block.name_full for block in blocks]

    parts = [named((model.source, *model.parts)) for model in models]
    disabled = [part.hide_viewport for model in models for part in model.parts]
    parts += [[str(model.pieces), *model.attributes] for model in models if model.pieces]
    parts += [named([model.material]) for model in models if model.material]
    return repr((parts, disabled, named(needed), obj.muster.viewport_share, obj.muster.as_points))


def install(obj: Any) -> None:
    """Add or repair a formation's modifier. Its tree is filled at the next update."""
    modifier = modifier_of(obj) or obj.modifiers.get(_NAME) or obj.modifiers.new(_NAME, "NODES")
    modifier.show_render = modifier.show_viewport = True
    _replace_tree(modifier)


def _replace_tree(modifier: Any) -> None:
    old = modifier.node_group
    modifier.node_group = tree = nodes.new_tree(".Muster Instancer")
    tree[INSTANCER_MARK], tree["muster_links"] = "", 0
    if old and not old.users and INSTANCER_MARK in old:
        bpy.data.node_groups.remove(old)


def update(
    obj: Any, models: Sequence[Model], needed: Sequence[Any], lines: Sequence[Any] = ()
) -> None:
    """Rebuild the node tree if the models or the display settings have changed.

    `needed` objects are named in the tree, which makes Blender evaluate them while hidden.
    """
    modifier, recipe = modifier_of(obj), _recipe(obj, models, [*needed, *lines])
    if modifier is None:
        return
    tree = modifier.node_group
    wanted = {*(part for model in models for part in _shown(model)), *needed, *lines}
    if tree[INSTANCER_MARK] == recipe and wanted <= nodes.named_by(tree):
        return
    if tree.users > 1 or not tree.is_editable:
        _replace_tree(modifier)
        tree = modifier.node_group
    build = nodes.Builder(tree)
    for other in needed:
        build.object_info(other)
    build.finish(on_points(build, models, lines, obj.muster.viewport_share, obj.muster.as_points))
    tree[INSTANCER_MARK], tree["muster_links"] = recipe, len(tree.links)
    if obj.data.is_editable:
        nodes.tie(obj.data, tree)


def on_points(
    build: nodes.Builder,
    models: Sequence[Model],
    lines: Sequence[Any] = (),
    viewport_share: float = 1,
    as_points: bool = False,
) -> Any:
    """The socket with a model on each point of the tree's input, in its object's own space."""
    points, scale = build.geometry, build.attribute("scale", "FLOAT_VECTOR")
    shown = has_size(build, scale)
    if viewport_share < 1 or as_points:
        in_viewport = build.out("GeometryNodeIsViewport")
    if viewport_share < 1:
        luck = build.node(
            "ShaderNodeTexWhiteNoise",
            {"W": build.out("GeometryNodeInputIndex")},
            noise_dimensions="1D",
        )
        dropped = build.math("GREATER_THAN", luck.outputs[0], viewport_share)
        shown = build.math(
            "MULTIPLY",
            shown,
            build.math("SUBTRACT", 1, build.math("MULTIPLY", dropped, in_viewport)),
        )
    rotation, model = build.attribute("rotation", "QUATERNION"), build.attribute("model", "INT")
    result = instances(build, points, models, model, rotation, scale, shown)
    if as_points:
        cloud = build.node("GeometryNodeMeshToPoints", {0: points, 1: shown, 3: 0.12}).outputs[0]
        result = build.out("GeometryNodeSwitch", in_viewport, result, cloud, input_type="GEOMETRY")
    result = with_lines(build, result, lines)
    # The points are in world space, so the object's own transform is taken out.
    own = build.node("GeometryNodeObjectInfo", {0: build.out("GeometryNodeSelfObject")})
    location, turn, size = (own.outputs[name] for name in ("Location", "Rotation", "Scale"))
    stretch = build.out("ShaderNodeVectorMath", size, (1, 1, 1), operation="SUBTRACT")
    is_moved = build.math("ADD", has_size(build, location), has_size(build, turn))
    is_moved = build.math("ADD", is_moved, has_size(build, stretch))
    undone = transformed(
        build, result, build.out("FunctionNodeInvertMatrix", own.outputs["Transform"])
    )
    return build.out("GeometryNodeSwitch", is_moved, result, undone, input_type="GEOMETRY")


def with_lines(build: nodes.Builder, units: Any, lines: Sequence[Any]) -> Any:
    """Curves render only as those of a curves object, so each comes as an instance."""
    return build.joined([units, *(build.object_info(each)["Geometry"] for each in lines)])


def has_size(build: nodes.Builder, scale: Any) -> Any:
    """A socket that is 0 where `scale` is zero, and positive elsewhere."""
    return build.node("ShaderNodeVectorMath", {0: scale}, operation="LENGTH").outputs["Value"]


def instances(
    build: nodes.Builder,
    points: Any,
    models: Sequence[Model],
    model: Any,
    rotation: Any,
    scale: Any,
    shown: Any,
) -> Any:
    """A socket with an instance of `models[model]` on each point that is `shown`."""
    if len(models) == 1 and not models[0].is_collection and is_marker(models[0].source):
        # Picking takes as long as all the rest. A built-in unit is nothing but its mesh.
        mesh = build.node("GeometryNodeObjectInfo", {0: models[0].source}).outputs["Geometry"]
        inputs = {0: points, 1: shown, 2: _painted(build, mesh, models[0]), 5: rotation, 6: scale}
        return build.node("GeometryNodeInstanceOnPoints", inputs).outputs[0]
    choices = build.joined([_painted(build, _one_instance(build, each), each) for each in models])
    given = (points, shown, choices, True, model, rotation, scale)
    picked = build.out("GeometryNodeInstanceOnPoints", *given)
    if len(models) > 1 or not models[0].pieces:
        return picked
    sizes = (build.out("GeometryNodeAttributeDomainSize", points, component=e) for e in _POINTS)
    differ = build.math(
        "ABSOLUTE", build.math("SUBTRACT", build.math("ADD", *sizes), models[0].pieces)
    )
    moved = _moved(build, choices, points, (rotation, scale, shown), models[0].attributes)
    return build.out("GeometryNodeSwitch", differ, moved, picked, input_type="GEOMETRY")


def _moved(
    build: nodes.Builder,
    pieces: Any,
    points: Any,
    fields: tuple[Any, ...],
    attributes: Sequence[str],
) -> Any:
    """Each piece on the point of its number. Picking among thousands takes twice as long."""
    rotation, scale, shown = fields

    def of_point(value: Any, data_type: str) -> Any:
        index = build.out("GeometryNodeInputIndex")
        return build.out("GeometryNodeSampleIndex", points, value, index, data_type=data_type)

    size = build.node(
        "ShaderNodeVectorMath", {0: scale, 3: build.math("SIGN", shown)}, operation="SCALE"
    )
    place = build.out("GeometryNodeInputPosition")
    pose = build.out("FunctionNodeCombineTransform", place, rotation, size.outputs[0])
    own = build.out("GeometryNodeInstanceTransform")
    matrix = build.out("FunctionNodeMatrixMultiply", of_point(pose, "FLOAT4X4"), own)
    pieces = build.out("GeometryNodeSetInstanceTransform", pieces, True, matrix)
    for name, data_type in ((name, ATTRIBUTE_TYPES[name][0]) for name in attributes):
        value = of_point(build.attribute(name, data_type), data_type)
        how = {"data_type": data_type, "domain": "INSTANCE"}
        pieces = build.out("GeometryNodeStoreNamedAttribute", pieces, True, name, value, **how)
    return pieces


def _painted(build: nodes.Builder, geometry: Any, model: Model) -> Any:
    if not model.material:
        return geometry
    return build.node("GeometryNodeSetMaterial", {0: geometry, 2: model.material}).outputs[0]


def transformed(build: nodes.Builder, geometry: Any, matrix: Any) -> Any:
    node = build.node("GeometryNodeTransform")
    compat.use_matrix_input(node)
    build.feed(node, {"Geometry": geometry, "Transform": matrix})
    return node.outputs[0]


def is_seen(part: Any) -> bool:
    return part.type not in _UNSEEN and bool(part.data or part.instance_collection)


def _shown(model: Model) -> list[Any]:
    """The objects, or the collection, that the tree must name to show a model."""
    if model.is_collection:
        return [model.source]
    return list(filter(is_seen, model.parts)) or [model.source]


def _as_instance(build: nodes.Builder, obj: Any) -> Any:
    """The sockets "Geometry" and "Transform" of an object as one instance."""
    if not obj.hide_viewport or obj.type == "LIGHT":
        return build.object_info(obj)
    # The viewport draws no instances of a disabled object, but it does draw its geometry.
    info = build.node("GeometryNodeObjectInfo", {0: obj}).outputs
    wrapped = build.out("GeometryNodeGeometryToInstance", info["Geometry"])
    return {"Geometry": wrapped, "Transform": info["Transform"]}


def _one_instance(build: nodes.Builder, model: Model) -> Any:
    """A socket with all parts of a model as a single instance, or one for each pose."""
    if model.is_collection:
        return build.out("GeometryNodeCollectionInfo", model.source, model.is_many)
    if model.pieces or model.is_many:
        return build.node("GeometryNodeObjectInfo", {0: model.source}).outputs["Geometry"]
    root = _as_instance(build, model.source)
    if _shown(model) == [model.source]:
        return root["Geometry"]
    into_root = build.out("FunctionNodeInvertMatrix", root["Transform"])
    parts = []
    for part in (_as_instance(build, each) for each in _shown(model)):
        relative = build.out("FunctionNodeMatrixMultiply", into_root, part["Transform"])
        parts.append(transformed(build, part["Geometry"], relative))
    return build.out("GeometryNodeGeometryToInstance", build.joined(parts))

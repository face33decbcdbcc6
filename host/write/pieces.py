"""The shapes of an object's pieces: as instances of one hidden object, or each as a mesh."""

from typing import Any, cast

import bpy
import numpy as np

from ..blender import nodes, probe, scratch
from ..blender.cutting import Cut

_PIECE, _SHIFT = "muster_piece", "muster_shift"


def _tree(cut: Cut) -> Any:
    """The meshes stay in the source's own space, so that its textures lie as they did."""
    build = nodes.Builder(tree := nodes.new_tree(".Muster Pieces"))
    number = build.attribute(_PIECE, "INT")
    inputs = {0: build.geometry, 2: number}
    pieces, own = build.node("GeometryNodeSplitToInstances", inputs, domain="FACE").outputs
    pieces = build.node("GeometryNodeSortElements", {0: pieces, 3: own}, domain="INSTANCE")
    matrix = build.out("FunctionNodeCombineMatrix", *cut.matrix.T.ravel().tolist())
    placed = build.out("GeometryNodeSetInstanceTransform", pieces.outputs[0], True, matrix)
    shift = build.out(
        "GeometryNodeSampleIndex",
        build.geometry,
        build.attribute(_SHIFT, "FLOAT_VECTOR"),
        build.out("GeometryNodeInputIndex"),
        data_type="FLOAT_VECTOR",
        domain="FACE",
    )
    build.finish(build.out("GeometryNodeTranslateInstances", placed, True, shift, False))
    tree["muster_baked"] = True
    return tree


def holder_of(cut: Cut) -> Any:
    """A new object with an instance for each piece, about its origin. It is in no scene."""
    evaluated = probe.evaluated(cut.subject, cut.frame, probe.GEOMETRY)
    mesh: Any = bpy.data.meshes.new_from_object(
        evaluated, preserve_all_data_layers=True, depsgraph=probe.depsgraph_of(evaluated)
    )
    mesh.name, mesh["muster_baked"] = ".Muster Pieces", True
    space = cut.subject.obj.data
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = space.texspace_location, space.texspace_size
    shifts = np.zeros((len(cut.of_faces), 3), np.float32)
    shifts[: len(cut.pieces.places)] = -cut.pieces.places
    numbers = cut.of_faces.astype(np.int32)
    mesh.attributes.new(_PIECE, "INT", "FACE").data.foreach_set("value", numbers)
    mesh.attributes.new(_SHIFT, "FLOAT_VECTOR", "FACE").data.foreach_set("vector", shifts.ravel())
    holder: Any = bpy.data.objects.new(mesh.name, mesh)
    holder.modifiers.new("Pieces", "NODES").node_group = _tree(cut)
    return holder


def meshes_of(cut: Cut) -> list[Any]:
    """A new mesh for each piece, about its origin."""
    with scratch.scratch() as blocks:
        holder, scene = holder_of(cut), cast(Any, bpy.data.scenes.new(scratch.NAME))
        blocks += (holder, holder.data, holder.modifiers[0].node_group, scene)
        scene.collection.objects.link(holder)
        scene.view_layers[0].update()
        instances = (e for e in scene.view_layers[0].depsgraph.object_instances if e.is_instance)
        made = [
            (bpy.data.meshes.new_from_object(e.object), e.matrix_world.copy()) for e in instances
        ]
    for mesh, matrix in cast(Any, made):
        mesh.transform(matrix)
        if matrix.is_negative:
            mesh.flip_normals()
        for name in (_PIECE, _SHIFT):
            mesh.attributes.remove(mesh.attributes[name])
        mesh.name, mesh["muster_baked"] = f"{cut.subject.obj.name} Piece", True
    return [mesh for mesh, _ in made]

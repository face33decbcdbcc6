"""One object whose nodes give all of a character's frozen poses, from a table of matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.base.arrays import Array
from ...core.motion.pose_table import Pose
from ..blender import nodes, shapes
from ..read.models import Model
from ..read.reader import Reader
from .copies import copy_model
from .instancer import transformed
from .posed_copy import posed_copy
from .skinning import MOST_BONES, Skinning, deforming_bones

NAME = ".Muster Pose"
# A weight and its bone are one number, which sorts by the weight and fits single precision.
_BONES, _WEIGHTS = MOST_BONES + 24, 16_000


class Table:
    """(p, columns, 4, 4) `matrices`: those of the rigid parts, and of each rig and its bones."""

    def __init__(
        self, model: Model, skinning: Skinning, poses: Sequence[Pose], reader: Reader, frame: float
    ) -> None:
        self.skinning, rows, binds = skinning, [], []
        self.bones = {rig: deforming_bones(model.parts[rig]) for rig in skinning.skins.values()}
        sizes = (len(each) + 1 for each in self.bones.values())
        self.firsts = dict(
            zip(self.bones, np.cumsum([len(skinning.rigid), *sizes]).tolist(), strict=False)
        )
        with posed_copy(model, reader, frame) as copy:
            parts = copy.parts[model.is_collection :]
            for at in skinning.skins:
                parts[at].modifiers.clear()
            rests = {at: self._rests(parts[at]) for at in self.bones}
            for pose in poses:
                depsgraph = copy.put(pose)
                shown = [each.evaluated_get(depsgraph) for each in parts]
                world = np.array([each.matrix_world for each in shown], float)
                row = [world[skinning.rigid]]
                for at, (used, from_rest) in rests.items():
                    posed = shapes.rows(shown[at].pose.bones, "matrix", 16).reshape(-1, 4, 4)
                    row += (world[at][None], world[at] @ posed[used].swapaxes(1, 2) @ from_rest)
                rows.append(np.concatenate(row))
                binds.append(
                    np.linalg.pinv(world[[*skinning.skins.values()]]) @ world[[*skinning.skins]]
                )
        self.matrices: Array = np.array(rows)
        # From each skin's space to its rig's.
        self.binds = dict(zip(skinning.skins, binds[0], strict=True))
        is_mirrored = (np.linalg.det(world[[*skinning.skins, *self.bones]]) <= 0).any()
        self.is_exact = np.allclose(binds, binds[0], 1e-4, 1e-4) and not is_mirrored

    @staticmethod
    def _rests(rig: Any) -> tuple[list[int], Array]:
        names = deforming_bones(rig)
        rests = np.array([rig.data.bones[name].matrix_local for name in names], float)
        return list(map(rig.pose.bones.find, names)), np.linalg.inv(rests.reshape(-1, 4, 4))


def bare_parts(model: Model, skinning: Skinning) -> dict[int, Any]:
    """By index, copies that share the parts' data, but that nothing moves."""
    found = {}
    for at in (*skinning.rigid, *skinning.skins):
        alone = Model(model.parts[at], (model.parts[at],), material=model.material)
        found[at] = part = copy_model(alone)[0]
        part.name, part.matrix_basis = NAME, Matrix()
        part.animation_data_clear()
        for modifier in [each for each in part.modifiers if each.type == "ARMATURE"]:
            part.modifiers.remove(modifier)
    return found


def _strongest(build: nodes.Builder, bones: Sequence[str], count: int) -> list[Any]:
    """The fields of each vertex's largest weights, as numbers that also say whose they are."""
    begin, end = (build.node(f"GeometryNodeRepeat{each}") for each in ("Input", "Output"))
    begin.pair_with_output(end)
    end.repeat_items.clear()
    names = [end.repeat_items.new("FLOAT", f"Weight {at}").name for at in range(count)]
    begin.inputs["Iterations"].default_value = len(bones)
    switch = build.node(
        "GeometryNodeIndexSwitch", {0: begin.outputs["Iteration"]}, data_type="STRING"
    )
    for _ in bones[2:]:
        switch.index_switch_items.new()
    build.feed(switch, dict(enumerate(bones, 1)))
    weight = build.out("GeometryNodeInputNamedAttribute", switch.outputs[0], data_type="FLOAT")
    weight = build.math("ROUND", build.math("MULTIPLY", weight, _WEIGHTS))
    # A bone that has no weight gives way to the rig itself, which is number 0.
    bone = build.math(
        "MULTIPLY", build.math("ADD", begin.outputs["Iteration"], 1), build.math("SIGN", weight)
    )
    new = build.math("MULTIPLY_ADD", weight, _BONES, bone)
    for name in names:
        build.tree.links.new(build.math("MAXIMUM", begin.outputs[name], new), end.inputs[name])
        new = build.math("MINIMUM", begin.outputs[name], new)
    return [end.outputs[name] for name in names]


def _at_rest(build: nodes.Builder, part: Any, bind: Array, strongest: Sequence[Any]) -> Any:
    """A skin in its rig's space, with its own materials and those numbers as attributes."""
    mesh = build.node("GeometryNodeObjectInfo", {0: part}).outputs["Geometry"]
    for at, slot in enumerate(part.material_slots):
        if slot.link == "OBJECT":
            own = build.math("COMPARE", build.out("GeometryNodeInputMaterialIndex"), at, 0.1)
            mesh = _stored(build, mesh, f"muster_slot_{at}", own, "FACE")
    for at, slot in enumerate(part.material_slots):
        if slot.link == "OBJECT":
            own = build.attribute(f"muster_slot_{at}", "FLOAT")
            mesh = build.node(
                "GeometryNodeSetMaterial", {0: mesh, 1: own, 2: slot.material}
            ).outputs[0]
    for at, number in enumerate(strongest):
        mesh = _stored(build, mesh, f"muster_weight_{at}", number)
    return transformed(
        build, mesh, build.out("FunctionNodeCombineMatrix", *bind.T.ravel().tolist())
    )


def _stored(build: nodes.Builder, mesh: Any, name: str, value: Any, domain: str = "POINT") -> Any:
    how = {"data_type": "FLOAT", "domain": domain}
    return build.out("GeometryNodeStoreNamedAttribute", mesh, True, name, value, **how)


def _matrix(build: nodes.Builder, index: Any) -> Any:
    values = build.attribute("matrix", "FLOAT4X4")
    return build.out("GeometryNodeSampleIndex", build.geometry, values, index, data_type="FLOAT4X4")


def _bent(build: nodes.Builder, first: Any, count: int) -> Any:
    """The field of the vertices' places under the matrices from some index on."""
    place, total, weights = build.out("GeometryNodeInputPosition"), (0, 0, 0), 0
    for at in range(count):
        number = build.attribute(f"muster_weight_{at}", "INT")
        matrix = _matrix(build, build.whole("ADD", build.whole("MODULO", number, _BONES), first))
        weight = build.math("ADD", build.whole("DIVIDE", number, _BONES), 1e-3)
        moved = build.out("FunctionNodeTransformPoint", place, matrix)
        total = build.out("ShaderNodeVectorMath", moved, weight, total, operation="MULTIPLY_ADD")
        weights = build.math("ADD", weights, weight)
    return build.out("ShaderNodeVectorMath", total, weights, operation="DIVIDE")


def _all_poses(build: nodes.Builder, table: Table, parts: Mapping[int, Any]) -> Any:
    (poses, width), skinning = table.matrices.shape[:2], table.skinning
    begin, end = (build.node(f"GeometryNodeForeachGeometryElement{e}") for e in ("Input", "Output"))
    begin.pair_with_output(end)
    build.feed(begin, {0: build.out("GeometryNodePoints", poses)})

    def column(number: int) -> Any:
        return build.whole("MULTIPLY_ADD", begin.outputs["Index"], width, number)

    shown = [
        transformed(build, build.object_info(parts[at])["Geometry"], _matrix(build, column(number)))
        for number, at in enumerate(skinning.rigid)
    ]
    for rig, bones in table.bones.items():
        strongest = _strongest(build, bones, skinning.influences)
        places = _bent(build, column(table.firsts[rig]), skinning.influences)
        for at in (at for at, own in skinning.skins.items() if own == rig):
            mesh = _at_rest(build, parts[at], table.binds[at], strongest)
            mesh = build.out("GeometryNodeSetPosition", mesh, True, places)
            shown.append(build.out("GeometryNodeGeometryToInstance", mesh))
    pose = build.out("GeometryNodeGeometryToInstance", build.joined(shown))
    build.tree.links.new(pose, next(each for each in end.inputs if each.type == "GEOMETRY"))
    return [each for each in end.outputs if each.type == "GEOMETRY"][-1]


def holder_of(table: Table, parts: Mapping[int, Any]) -> Any:
    """An object with an instance for each pose. Edits of the meshes that its `parts` share show."""
    mesh, tree = bpy.data.meshes.new(NAME), nodes.new_tree(NAME)
    mesh["muster_baked"] = tree["muster_baked"] = True
    mesh.vertices.add(table.matrices.size // 16)
    values: Any = mesh.attributes.new("matrix", "FLOAT4X4", "POINT")
    values.data.foreach_set("value", table.matrices.swapaxes(2, 3).astype(np.float32).ravel())
    build = nodes.Builder(tree)
    build.finish(_all_poses(build, table, parts))
    nodes.tie(mesh, tree)
    holder: Any = bpy.data.objects.new(NAME, mesh)
    holder.modifiers.new("Poses", "NODES").node_group = tree
    # Appending puts it in the scene, also where no Muster is there to take it out.
    holder.hide_render = True
    return holder

"""Bake to one object whose Geometry Nodes play stored poses, with no add-on and no scripts."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array, dots, spread
from ...core.errors import MusterError
from ...core.limits import refuse_too_many_poses
from ...core.show import Frame
from ...core.work import Work
from .. import instancer, nodes, points, rigs
from ..models import Model
from ..snapshots import Reading
from .records import Made

# A position and a rotation.
BYTES_PER_POSE = 28
# For each attribute: its node type, and the Mix node's.
_TYPES = {
    "position": ("FLOAT_VECTOR", "Vector"),
    "rotation": ("QUATERNION", "Rotation"),
    "scale": ("FLOAT_VECTOR", "Vector"),
    "color": ("FLOAT_COLOR", "Color"),
    "model": ("INT", ""),
}


class _Recorder:
    """Keeps one frame of an attribute, and all frames only once it has changed."""

    def __init__(self, frames: int, count: int) -> None:
        self._frames, self._count = frames, count
        self.values: dict[str, Array] = {}

    def __call__(self, at: int, now: Frame) -> None:
        arrays = (now.positions, now.rotations, now.scales, now.colors, now.models)
        for name, rows in zip(_TYPES, arrays, strict=True):
            rows = spread(rows.astype(np.int32 if name == "model" else np.float32), self._count)
            kept = self.values.setdefault(name, rows[None].copy())
            if len(kept) == 1 < self._frames and (name == "position" or (kept[0] != rows).any()):
                kept = self.values[name] = np.repeat(kept, self._frames, axis=0)
            if len(kept) > 1:
                flipped = name == "rotation" and (dots(rows, kept[at - 1]) < 0)[:, None]
                kept[at] = np.where(flipped, -rows, rows)


def build(made: Made, obj: Any, reading: Reading, frames: Array) -> Work[Any]:
    """`frames` are evenly spaced."""
    show = reading.show
    if reading.members:
        raise MusterError("A cache cannot move your own objects. Bake to keyframes")
    refuse_too_many_poses(len(frames), show.count)
    recorder = _Recorder(len(frames), show.count)
    yield from show.play(frames, recorder, "Computing poses")
    name = f"{obj.name} Cache"
    mesh, tree = bpy.data.meshes.new(name), nodes.new_tree(name)
    mesh["muster_baked"] = tree["muster_baked"] = True
    cache: Any = bpy.data.objects.new(name, mesh)
    cache.modifiers.new("Muster Cache", "NODES").node_group = tree
    made.objects.append((cache, -1))
    made.names += [(block, name) for block in (cache, mesh, tree)]
    mesh.vertices.add(len(frames) * show.count)
    # What never changes is stored once for each unit. A mesh has one size per domain, so edges hold
    # it.
    domains = {
        name: "EDGE" if len(rows) < len(frames) else "POINT"
        for name, rows in recorder.values.items()
    }
    if "EDGE" in domains.values():
        mesh.edges.add(show.count)
        mesh.edges.foreach_set("vertices", np.arange(2 * show.count, dtype=np.int32))
    for attribute, domain in domains.items() if show.count else ():
        points.write_packed(mesh, attribute, recorder.values.pop(attribute).ravel(), domain)
    _player(
        nodes.Builder(tree), rigs.posed_models(obj, reading.models), frames, show.count, domains
    )
    return cache


def _player(
    build: nodes.Builder,
    models: Sequence[Model],
    frames: Array,
    count: int,
    domains: dict[str, str],
) -> None:
    step, last = (frames[1] - frames[0]) if len(frames) > 1 else 1, len(frames) - 1
    now = build.node("GeometryNodeInputSceneTime").outputs["Frame"]
    place = build.out(
        "ShaderNodeClamp",
        build.math("DIVIDE", build.math("SUBTRACT", now, frames[0]), step),
        0,
        last,
    )
    before, unit = build.math("FLOOR", place), build.out("GeometryNodeInputIndex")
    share = build.math("SUBTRACT", place, before)

    def stored(name: str, frame: Any) -> Any:
        data_type, index = _TYPES[name][0], unit
        if domains[name] == "POINT":
            # Float math would pick the wrong point past 16.7 million of them.
            index = build.out(
                "FunctionNodeIntegerMath", frame, count, unit, operation="MULTIPLY_ADD"
            )
        values = build.attribute(name, data_type)
        return build.out(
            "GeometryNodeSampleIndex",
            build.geometry,
            values,
            index,
            data_type=data_type,
            domain=domains[name],
        )

    def played(name: str) -> Any:
        socket = _TYPES[name][1]
        if domains[name] == "EDGE" or not socket:
            return stored(name, build.math("ROUND", place))
        after = build.math("CEIL", place)
        inputs = {
            "Factor_Float": share,
            f"A_{socket}": stored(name, before),
            f"B_{socket}": stored(name, after),
        }
        mix = build.node(
            "ShaderNodeMix", inputs, data_type="RGBA" if socket == "Color" else socket.upper()
        )
        return next(output for output in mix.outputs if output.identifier == f"Result_{socket}")

    cloud = build.out("GeometryNodePoints", count, played("position"))
    cloud = build.out(
        "GeometryNodeStoreNamedAttribute",
        cloud,
        True,
        "color",
        played("color"),
        data_type="FLOAT_COLOR",
    )
    if domains["scale"] == "POINT":
        # Motion blur follows units by this while spares come and go.
        cloud = build.out("GeometryNodeSetID", cloud, True, unit)
    scale = played("scale")
    build.finish(
        instancer.instances(
            build,
            cloud,
            models,
            played("model"),
            played("rotation"),
            scale,
            instancer.has_size(build, scale),
        )
    )

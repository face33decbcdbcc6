"""Bake to one object whose Geometry Nodes play stored poses, with no add-on and no scripts."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array, dots, spread
from ...core.base.errors import MusterError
from ...core.base.limits import refuse_too_many_poses
from ...core.base.work import Work
from ...core.motion.attributes import ATTRIBUTES, attributes_on
from ...core.motion.live import Live
from ...core.motion.world_poses import WorldPoses
from ..blender import nodes
from ..read.reading import Reading
from ..write import frozen, instancer, points
from . import cache_object, cached_lines
from .baked_units import CACHE, BakedUnit, Original
from .pending import PendingBake
from .rendering import render_keys
from .stored_frames import TYPES, Stored

# A position and a rotation.
BYTES_PER_POSE = 28
_OF_POSES = tuple(TYPES)[:5]


class _Recorder:
    """Keeps one frame of an attribute, and all frames only once it has changed."""

    def __init__(self, player: Live, frames: Array, more: Sequence[str]) -> None:
        self._frames, self._count = len(frames), player.count
        self._player, self._times, self._more = player, frames.tolist(), more
        self.values: dict[str, Array] = {}
        self._lines = cached_lines.LineRecorder(player)

    def __call__(self, at: int, now: WorldPoses) -> None:
        arrays = (now.instance_positions, now.rotations, now.scales, now.colors, now.models)
        more = attributes_on(self._player, self._times[at], self._more)
        more |= self._lines(self._times[at], now)
        if now.lives is not None:
            more |= {"life": now.lives, **attributes_on(self._player, self._times[at], ["id"])}
        for name, rows in (*zip(_OF_POSES, arrays, strict=True), *more.items()):
            rows = spread(
                rows.astype(np.int32 if TYPES[name][0] == "INT" else np.float32), self._count
            )
            kept = self.values.setdefault(name, rows[None].copy())
            if len(kept) == 1 < self._frames and (name == "position" or (kept[0] != rows).any()):
                kept = self.values[name] = np.repeat(kept, self._frames, axis=0)
            if len(kept) > 1:
                flipped = name == "rotation" and (dots(rows, kept[at - 1]) < 0)[:, None]
                kept[at] = np.where(flipped, -rows, rows)


def build(pending: PendingBake, reading: Reading, frames: Array) -> Work[Any]:
    """The cache object. `frames` are evenly spaced. The last bake's object goes on."""
    player, obj, carried = reading.live, reading.obj, reading.carried
    if reading.members:
        raise MusterError("A cache cannot move your own objects. Bake to keyframes")
    refuse_too_many_poses(len(frames), player.count)
    recorder = _Recorder(
        player, frames, [e for e in reading.attributes if e in TYPES and e != "id"]
    )
    yield from player.play(frames, recorder, "Computing poses")
    name, models = (
        f"{obj.name} Cache",
        frozen.posed_models(reading, reading.player.acting),
    )
    mesh = _owned(pending, bpy.data.meshes.new(name), name)
    mesh[cache_object.CARRIES] = " ".join(reading.attributes)
    mesh.vertices.add(len(frames) * player.count)
    places = _store(mesh, recorder.values if player.count else {}, len(frames))
    trees = [_owned(pending, nodes.new_tree(name), name)]
    build = nodes.Builder(trees[0])
    played = _played(build, frames, player.count, places, "id" in reading.attributes)
    lines, helpers = cached_lines.made_for(mesh, frames, places, player)
    pending.data += helpers
    trees[0][cache_object.HELPERS] = {str(at): each for at, each in enumerate(helpers)}
    if carried.before or carried.after:
        # The user's modifiers get what they get on the formation: points, and then instances.
        build.finish(_as_vertices(build, played))
        trees.append(_owned(pending, nodes.new_tree(name), f"{name} Units"))
        build = nodes.Builder(trees[1])
        build.finish(instancer.on_points(build, models, lines))
    else:
        units = instancer.instances(build, played.cloud, models, *played[1:])
        build.finish(instancer.with_lines(build, units, lines))
    nodes.tie(mesh, trees[-1])
    unit = pending.earlier.get(CACHE)
    is_new = not (unit and unit.is_whole)
    if unit is None or is_new:
        unit = BakedUnit(CACHE, [bpy.data.objects.new(name, mesh)], Original())
        pending.names.append((unit.parts[0], name))
    fit = partial(
        cache_object.fit, pending, unit, reading, mesh, trees, render_keys(carried, frames)
    )
    (pending.made if is_new else pending.kept).append(unit)
    if is_new:
        fit()
    else:
        pending.updates.append(fit)
    return unit.parts[0]


def _owned(pending: PendingBake, block: Any, name: str) -> Any:
    block["muster_baked"] = True
    pending.data.append(block)
    pending.names.append((block, name))
    return block


class _Played(NamedTuple):
    """The sockets, or plain values, that give a frame's points and what stands on them."""

    cloud: Any
    model: Any
    rotation: Any
    scale: Any
    shown: Any


def _as_vertices(build: nodes.Builder, played: _Played) -> Any:
    """The socket with the points as a formation's own mesh has them."""
    cloud = played.cloud
    for name in ("model", "rotation", "scale"):
        value, data_type = getattr(played, name), TYPES[name][0]
        cloud = build.out(
            "GeometryNodeStoreNamedAttribute", cloud, True, name, value, data_type=data_type
        )
    return build.out("GeometryNodePointsToVertices", cloud)


def _store(mesh: Any, values: dict[str, Array], frames: int) -> dict[str, Any]:
    """Returns each attribute's domain, or its value where all units always have the same."""
    places: dict[str, Any] = dict.fromkeys((*_OF_POSES, *values), "POINT")
    for name in list(values):
        rows = values.pop(name)
        if len(rows) == 1 and name not in ("position", "rotation") and (rows == rows[0, 0]).all():
            places[name] = rows[0, 0].tolist()
            continue
        if len(rows) < frames:
            # A mesh has one size for each domain, so edges hold what each unit needs only once.
            places[name] = "EDGE"
            if not mesh.edges:
                mesh.edges.add(rows.shape[1])
                mesh.edges.foreach_set("vertices", np.arange(2 * rows.shape[1], dtype=np.int32))
        points.write_packed(mesh, name, rows.ravel(), places[name])
    return places


def _played(
    build: nodes.Builder, frames: Array, count: int, places: dict[str, Any], numbered: bool
) -> _Played:
    stored, unit = (
        Stored(build, build.geometry, frames, count, places),
        build.out("GeometryNodeInputIndex"),
    )
    played = stored.of(unit)
    cloud = build.out("GeometryNodePoints", count, played("position"))
    for name in ("color", *(name for name in places if name in ATTRIBUTES.keys() - {"id"})):
        value, data_type = played(name), TYPES[name][0]
        cloud = build.out(
            "GeometryNodeStoreNamedAttribute", cloud, True, name, value, data_type=data_type
        )
    scale, model, shown = played("scale"), played("model"), True
    if isinstance(model, int):
        # Left unlinked, the instancer's socket would take each point's own index.
        model = build.out("FunctionNodeInputInt", integer=model)
    if has_sizes := isinstance(places["scale"], str):
        shown = instancer.has_size(build, scale)
    if has_sizes or numbered or "id" in places:
        # Motion blur follows units by their number while spares come and go.
        cloud = build.out(
            "GeometryNodeSetID", cloud, True, played("id") if "id" in places else unit
        )
    return _Played(cloud, model, played("rotation"), scale, shown)

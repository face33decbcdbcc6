"""Trails and links, as hidden curves objects that the formation's own nodes take in."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array, spread
from ...core.model.snapshot import Snapshot
from ...core.motion.links import Links
from ...core.motion.live import Live
from ...core.motion.trails import Trails
from ...core.motion.world_poses import WorldPoses
from ..blender import compat, marker, nodes, scratch
from ..blender.scenes import scene_of

NAME = ".Muster Lines"
# Cycles takes the name "color" for that of smoke.
COLOR = "line_color"
_KINDS = ("trails", "links")


def material() -> Any:
    """Light in each line's color, which is as clear as that color."""
    if found := bpy.data.materials.get(("Muster Lines", None)):
        return found
    made: Any = bpy.data.materials.new("Muster Lines")
    if hasattr(made, "cycles"):
        made.cycles.emission_sampling = "NONE"
    (tree := compat.shader_tree(made)).nodes.clear()
    build = nodes.Writer(tree)
    color = build.node("ShaderNodeAttribute", attribute_name=COLOR).outputs
    clear, light = build.out("ShaderNodeBsdfTransparent"), build.out("ShaderNodeEmission", color[0])
    mixed = build.out("ShaderNodeMixShader", color["Alpha"], clear, light)
    build.lay_out(build.node("ShaderNodeOutputMaterial", {0: mixed}))
    return made


def let_them_show(scene: Any) -> None:
    """EEVEE draws curves as hairlines unless they are strips, and links are clear."""
    if scene.is_editable and scene.render.hair_type != "STRIP":
        scene.render.hair_type = "STRIP"
    marker.let_light_through(scene)


def new_holder() -> Any:
    holder: Any = bpy.data.objects.new(NAME, bpy.data.hair_curves.new(NAME))
    holder.data.materials.append(material())
    # Appending puts it in the scene, also where no Muster is there to take it out.
    holder.hide_render = True
    if hasattr(holder, "cycles"):
        # A link is another one on the next frame.
        holder.cycles.use_deform_motion = False
    return holder


def holders_of(obj: Any, snapshot: Snapshot) -> dict[str, Any]:
    """The objects for the lines that a formation has. A duplicate gets its own."""
    formation, holders = obj.muster, dict[str, Any]()
    for kind, is_used in zip(
        _KINDS, (snapshot.settings.trail_frames, snapshot.has_links), strict=True
    ):
        holder = getattr(formation, f"{kind}_holder")
        if is_used and not (holder and holder.get("muster_of") == obj.name):
            holder = new_holder()
            holder["muster_of"] = obj.name
            let_them_show(scene_of(obj))
        if getattr(formation, f"{kind}_holder") != (holder := holder if is_used else None):
            setattr(formation, f"{kind}_holder", holder)
        holders |= {kind: holder} if holder else {}
    return holders


def remove_unused() -> None:
    if unused := [e for e in bpy.data.hair_curves if e.name.startswith(NAME)]:
        holders = (each for each in bpy.data.objects if each.data in unused and not each.users)
        scratch.remove(list(holders))
        scratch.remove(each for each in unused if not each.users)


def _resize(curves: Any, count: int, points: int) -> bool:
    if len(curves.points) != points * len(curves.curves):
        curves.remove_curves()
    if (more := count - len(curves.curves)) > 0:
        curves.add_curves([points] * more)
    elif more:
        curves.remove_curves(indices=list(range(count, count - more)))
    return bool(more)


class LineWriter:
    """Writes the lines of one player."""

    def __init__(self, player: Live, holders: Mapping[str, Any]) -> None:
        self.player, self._holders = player, holders
        self._drawers = {kind: (Trails if kind == "trails" else Links)(player) for kind in holders}
        self._written: dict[tuple[str, str], Array] = {}

    def write(self, frame: float, now: WorldPoses) -> None:
        for kind, drawer in self._drawers.items() if self.player.count else ():
            (points, radii, colors), curves = drawer.at(frame, now), self._holders[kind].data
            is_new, own = _resize(curves, *points.shape[:2]), curves.attributes
            for name, rows, data_type, prop in (
                ("position", points, "FLOAT_VECTOR", "vector"),
                ("radius", radii, "FLOAT", "value"),
                (COLOR, colors, "FLOAT_COLOR", "color"),
            ):
                if len(points) and (is_new or self._written.get((kind, name)) is not rows):
                    self._written[kind, name] = rows
                    domain = "CURVE" if name == COLOR and rows.ndim == 2 else "POINT"
                    values = np.ascontiguousarray(spread(rows, len(points)), np.float32).ravel()
                    attribute = own.get(name) or own.new(name, data_type, domain)
                    attribute.data.foreach_set(prop, values)
            curves.update_tag()


def clear(holders: Iterable[Any]) -> None:
    for curves in (each.data for each in holders if len(each.data.curves)):
        curves.remove_curves()

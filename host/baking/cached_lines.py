"""Trails and links in a cache: what it stores of them, and the nodes that draw them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array, places_in_runs
from ...core.motion.links import Links
from ...core.motion.live import Live
from ...core.motion.trails import length_of
from ...core.motion.world_poses import WorldPoses
from ..blender import nodes
from ..write import lines
from .stored_frames import Stored


class LineRecorder:
    """Gives the attributes of one frame after the other."""

    def __init__(self, player: Live) -> None:
        self._player, self._links = player, Links(player)
        self._since: Array = np.full(1, -np.inf)
        self._lives: Array | None = None

    def __call__(self, frame: float, now: WorldPoses) -> dict[str, Array]:
        player, snapshot = self._player, self._player.snapshot
        if not snapshot.has_lines:
            return {}
        found = {"line_size": (sizes := player.appearance.sizes(now.scales))}
        if length := length_of(snapshot):
            if now.lives is not None:
                self._since = np.where(now.lives == self._lives, self._since, np.inf)
                self._lives = now.lives
            self._since = np.where(sizes > 0, np.minimum(self._since, frame), np.inf)
            found["line_age"] = (frame - self._since).clip(0, length)
        if snapshot.has_links:
            first, second, _ = self._links.pairs(frame, now)
            others = np.full((snapshot.settings.link_count, player.count), -1)
            unit, rank = places_in_runs(np.bincount(first, minlength=player.count))
            others[rank, unit] = second[np.argsort(first, kind="stable")]
            found |= {f"line_to_{at}": row for at, row in enumerate(others)}
            found["line_reach"] = np.array([snapshot.settings.link_distance(frame)])
        return found


def _curves(build: nodes.Builder, points: Any, each: int, color: Any, unused: Any = False) -> Any:
    index = build.out("GeometryNodeInputIndex")
    points = build.out(
        "GeometryNodeStoreNamedAttribute", points, True, lines.COLOR, color, data_type="FLOAT_COLOR"
    )
    points = build.out("GeometryNodeDeleteGeometry", points, unused)
    curves = build.out("GeometryNodePointsToCurves", points, build.whole("DIVIDE", index, each))
    return build.out("GeometryNodeSetMaterial", curves, True, lines.material())


def _trails(stored: Stored, length: int, width: float) -> Any:
    build, index = stored.build, stored.build.out("GeometryNodeInputIndex")
    unit, back = (build.whole(way, index, length + 1) for way in ("DIVIDE", "MODULO"))
    now = stored.of(unit)
    place = stored.of(unit, build.math("MINIMUM", back, now("line_age")))("position")
    taper = build.math("MULTIPLY_ADD", back, -width / 2 / length, width / 2)
    radius = build.math("MULTIPLY", now("line_size"), taper)
    points = build.out("GeometryNodePoints", stored.units * (length + 1), place, radius)
    return _curves(build, points, length + 1, now("color"))


def _links(stored: Stored, count: int, width: float) -> Any:
    build, index = stored.build, stored.build.out("GeometryNodeInputIndex")
    link, is_far = (build.whole(way, index, 2) for way in ("DIVIDE", "MODULO"))
    unit, rank = (build.whole(way, link, stored.units) for way in ("MODULO", "DIVIDE"))
    near, other = stored.of(unit), -1
    for at in range(count):
        is_later = build.whole("SUBTRACT", rank, at - 1)
        other = build.out(
            "GeometryNodeSwitch", is_later, other, near(f"line_to_{at}"), input_type="INT"
        )
    far = stored.of(other)
    end = stored.of(build.out("GeometryNodeSwitch", is_far, unit, other, input_type="INT"))
    ends = {0: near("position"), 1: far("position")}
    length = build.node("ShaderNodeVectorMath", ends, operation="DISTANCE").outputs["Value"]
    strength = build.math("SUBTRACT", 1, build.math("DIVIDE", length, near("line_reach")))
    strength = build.math("MAXIMUM", strength, 0)
    size = build.math(
        "MULTIPLY", build.math("MINIMUM", near("line_size"), far("line_size")), width / 2
    )
    radius = build.math("MULTIPLY", size, build.math("SQRT", strength))
    *tint, alpha = build.node("FunctionNodeSeparateColor", {0: end("color")}).outputs
    color = build.out("FunctionNodeCombineColor", *tint, build.math("MULTIPLY", alpha, strength))
    points = build.out("GeometryNodePoints", 2 * count * stored.units, end("position"), radius)
    return _curves(build, points, 2, color, build.math("LESS_THAN", other, 0))


def made_for(
    mesh: Any, frames: Array, places: dict[str, Any], player: Live
) -> tuple[list[Any], list[Any]]:
    """The curves objects that draw a cache's lines, and all data that was made for them."""
    own, drawers = player.snapshot.settings, list[Callable[[Stored], Any]]()
    if length := length_of(player.snapshot):
        drawers.append(partial(_trails, length=length, width=own.trail_width))
    if player.snapshot.has_links:
        drawers.append(partial(_links, count=own.link_count, width=own.link_width))
    if not (drawers and player.count):
        return [], []
    # They cannot read the cache's own object, which takes them in.
    source: Any = bpy.data.objects.new(lines.NAME, mesh)
    source.hide_render, holders, made = True, [], [source]
    for draw in drawers:
        holder, build = lines.new_holder(), nodes.Builder(nodes.new_tree(lines.NAME))
        geometry = build.node("GeometryNodeObjectInfo", {0: source}).outputs["Geometry"]
        build.finish(draw(Stored(build, geometry, frames, player.count, places)))
        holder.modifiers.new("Lines", "NODES").node_group = build.tree
        holders.append(holder)
        made += (holder, holder.data, build.tree)
    return holders, made

"""Move all that Blender itself times in frames, for another frame rate."""

import json
import math
import re
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import compat, shapes
from .music import strips_in
from .parts import drivers_of, strips_of
from .scenes import markers_of, stretch_of

_POINTS = ("handle_left", "co", "handle_right")
_TELEVISION = 1.001


class Rescale(NamedTuple):
    """The frame that stays, and how many new frames each old one is."""

    origin: float
    factor: float

    def __call__(self, frames: Any) -> Any:
        return self.origin + (frames - self.origin) * self.factor


def as_settings(fps: float) -> tuple[int, float]:
    """Blender's whole rate and its base, as for 29.97."""
    whole = math.ceil(fps - 1e-6)
    return whole, _TELEVISION if abs(
        whole / _TELEVISION - fps
    ) < 0.005 < whole - fps else whole / fps


def used_by(scene: Any) -> list[Any]:
    """All data that a scene uses, however indirectly, but not through another scene."""
    uses: dict[Any, list[Any]] = {}
    data: Any = bpy.data
    for block, users in data.user_map().items():
        for user in users if not isinstance(block, bpy.types.Scene) else ():
            uses.setdefault(user, []).append(block)
    found = {scene: None}
    for block in (queue := [scene]):
        own = [*uses.get(block, ()), *filter(None, [getattr(block, "node_tree", None)])]
        queue += (new := [each for each in dict.fromkeys(own) if each not in found])
        found |= dict.fromkeys(new)
    return list(found)


def _move_pair(holder: Any, start: str, end: str, moved: Rescale) -> None:
    """Two frames, of which Blender keeps the first before the second."""
    ends = moved(getattr(holder, start)), moved(getattr(holder, end))
    for name, frame in (*zip((start, end), ends, strict=True), (start, ends[0])):
        setattr(holder, name, frame)


def _move_curve(curve: Any, moved: Rescale) -> None:
    keys = curve.keyframe_points
    for name, rows in [(name, shapes.rows(keys, name, 2).astype(float)) for name in _POINTS]:
        rows[:, 0] = moved(rows[:, 0])
        keys.foreach_set(name, rows.astype(np.float32).ravel())
    for each in curve.modifiers:
        _move_pair(each, "frame_start", "frame_end", moved)
        if each.type == "NOISE":
            each.scale, each.phase = each.scale * moved.factor, each.phase * moved.factor
            each.offset = moved(each.offset)
        elif each.type == "GENERATOR" and each.mode == "POLYNOMIAL":
            back = np.polynomial.Polynomial([-moved(0), 1]) / moved.factor
            terms = np.polynomial.Polynomial(each.coefficients[:])(back).coef
            each.coefficients[: len(terms)] = terms.tolist()
    curve.update()


def _move_action(action: Any, moved: Rescale) -> None:
    for _, curves in compat.slots_of(action):
        for curve in curves:
            _move_curve(curve, moved)
    if action.use_frame_range:
        _move_pair(action, "frame_start", "frame_end", moved)
    action.update_tag()


def _move_strips(strips: list[Any], moved: Rescale) -> None:
    """NLA strips. Each setting makes Blender work out others, so all are noted first."""
    noted = [(s, moved(s.frame_start), moved(s.frame_end), s.blend_in, s.blend_out) for s in strips]
    scales = [strip.scale for strip in strips]
    for strip, scale in zip(strips, scales, strict=True):
        if strip.action and strip.action.is_editable:
            _move_pair(strip, "action_frame_start", "action_frame_end", moved)
        elif strip.action:
            strip.scale = scale * moved.factor
        for curve in strip.fcurves:
            _move_curve(curve, moved)
    for strip, start, end, blend_in, blend_out in noted:
        strip.frame_start_raw, strip.frame_end_raw = start, end
        if not strip.use_auto_blend:
            strip.blend_in, strip.blend_out = blend_in * moved.factor, blend_out * moved.factor


def _move_markers(scene: Any, moved: Rescale) -> None:
    exact = {(name, math.floor(frame + 0.5)): frame for name, frame in markers_of(scene)}
    rounded = []
    for marker in scene.timeline_markers:
        frame = moved(exact.get((marker.name, marker.frame), marker.frame))
        marker.frame = math.floor(frame + 0.5)
        rounded += [(marker.name, marker.frame, frame)] * (abs(frame - marker.frame) > 1e-6)
    scene.muster.exact_markers = json.dumps(rounded) if rounded else ""


def _move_range(scene: Any, factor: float) -> None:
    moved = Rescale(scene.frame_start, factor)
    preview = [round(moved(each)) for each in (scene.frame_preview_start, scene.frame_preview_end)]
    scene.frame_end = math.ceil(moved(scene.frame_end) - 1e-6)
    if scene.use_preview_range:
        scene.frame_preview_end, scene.frame_preview_start = preview[::-1]
        scene.frame_preview_end = preview[1]
    scene.frame_current = round(moved(scene.frame_current))


def _left_behind(block: Any) -> str:
    if isinstance(block, bpy.types.Action) and not block.is_editable:
        return f"The action {block.name} is linked from another file, and keeps its frames"
    if any(re.search(r"\bframe\b", each.driver.expression) for each in drivers_of(block)):
        return f"A driver of {block.name} reads the frame, and now runs at another speed"
    if any(
        hasattr(each, "point_cache") or each.type == "PARTICLE_SYSTEM"
        for each in getattr(block, "modifiers", ())
    ):
        return f"The physics of {block.name} keep their frames"
    return ""


def change(scene: Any, fps: float, factor: float) -> list[str]:
    """Set the rate, and move keys, markers, sounds and the range. Returns what could not move."""
    moved, blocks = Rescale(scene.frame_start * stretch_of(scene), factor), used_by(scene)
    for block in (each for each in blocks if each.is_editable):
        if isinstance(block, bpy.types.Action):
            _move_action(block, moved)
        elif strips := strips_of(block):
            _move_strips(strips, moved)
    _move_markers(scene, moved)
    sounds = [(each, each.frame_final_start) for each in strips_in(scene) if each.type == "SOUND"]
    scene.render.fps, scene.render.fps_base = as_settings(fps)
    for sound, start in sorted(sounds, key=lambda each: each[1], reverse=factor > 1):
        sound.frame_start += (
            round(Rescale(scene.frame_start, factor)(start)) - sound.frame_final_start
        )
    _move_range(scene, factor)
    return list(filter(None, map(_left_behind, blocks)))

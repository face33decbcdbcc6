"""Flat drawing in a region's pixels."""

from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

Color = Sequence[float]


def ui_scale() -> float:
    return float(bpy.context.preferences.system.ui_scale or 1)


def _flat(kind: Any, points: Any, color: Color) -> None:
    shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", color)
    batch_for_shader(shader, kind, {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def rectangle(left: float, bottom: float, right: float, top: float, color: Color) -> None:
    _flat("TRI_STRIP", [(left, bottom), (right, bottom), (left, top), (right, top)], color)


def uprights(places: Sequence[float], height: float, color: Color) -> None:
    if places:
        _flat("LINES", [(x, y) for x in places for y in (0, height)], color)


def loop(points: Sequence[tuple[float, float]], color: Color) -> None:
    _flat("LINE_STRIP", [*points, points[0]], color)


def text(words: str, x: float, y: float, width: float, color: Color = (1, 1, 1, 1)) -> None:
    """Cut short where it is wider than so many pixels."""
    blf.size(0, 11 * ui_scale())
    if (needed := blf.dimensions(0, words)[0]) > width:
        kept = int(len(words) * width / needed) - 1
        words = f"{words[:kept]}\u2026" if kept > 1 else ""
    blf.color(0, *color)
    blf.position(0, x, y, 0)
    blf.draw(0, words)

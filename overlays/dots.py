"""Dots over the units: their colors, which Solid shading lacks, and those that are picked."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.base.arrays import Array, spread
from ..host.blender import compat
from ..host.stored.active import active_formation
from . import highlights, sketch
from .drawing import shown_previews
from .pens import ui_scale

_MOST = 20_000
# In pixels.
_SMALLEST, _LARGEST = 2.0, 14.0


def _pixels(context: Any, place: Array, length: float) -> float:
    """How long something at a (3,) place looks."""
    view = context.region_data
    depth = float(np.array(view.perspective_matrix)[3] @ np.r_[place, 1])
    return float(length * view.window_matrix[0][0] * context.region.width / 2 / max(depth, 1e-6))


def _draw(places: Array, colors: Any, size: float) -> None:
    shader = compat.point_shader()
    content: Any = {
        "pos": np.ascontiguousarray(places, np.float32),
        "color": np.ascontiguousarray(np.broadcast_to(colors, (len(places), 4)), np.float32),
    }
    gpu.state.point_size_set(size)
    batch_for_shader(shader, "POINTS", content).draw(shader)
    gpu.state.point_size_set(1)


def draw() -> None:
    context: Any = bpy.context
    for preview in shown_previews(context):
        formation, poses = preview.obj.muster, preview.poses
        if poses is None or not (count := len(poses.positions)):
            continue
        is_solid = context.space_data.shading.type == "SOLID" and not preview.members
        has_colors = is_solid and formation.show_colors and (poses.colors != 1).any()
        is_active = formation == active_formation(context) and highlights.is_picking(context)
        picked = highlights.picked(preview.obj, count * is_active)
        if not (has_colors or len(picked)):
            continue
        seen = np.flatnonzero(spread(poses.presence, count) > 0.5)
        seen = seen[sketch.sampled(len(seen), _MOST)]
        across = 2 * sketch.unit_size(formation, poses.positions[seen])
        scale = ui_scale()
        size = _pixels(context, poses.positions.mean(0), across) / scale
        size = min(max(size, _SMALLEST), _LARGEST) * scale
        if has_colors:
            colors = spread(poses.colors, count)[seen].clip(0, 1) ** (1 / 2.2)
            _draw(poses.positions[seen], colors, size)
        for color, more in (((0, 0, 0, 1), 5), (sketch.PICKED, 3)) if len(picked) else ():
            _draw(poses.positions[picked], color, size + more * scale)

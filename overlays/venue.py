"""The scene's venue in the viewport."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np

from ..core.base.arrays import Array
from ..host.blender.scenes import metres_of
from ..host.stored.venues import venue_of
from . import sketch
from .drawing import batch_of, on_screen

_COLOR = (0.75, 0.9, 0.75, 0.45)


def draw_lines() -> None:
    """Draw the lines of the scene's venue, in world space."""
    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and (venue := venue_of(context.scene))):
        return
    lines = np.pad(venue.markings() / metres_of(context.scene), ((0, 0), (0, 0), (0, 1)))
    shader: Any = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 1.3 * context.preferences.system.ui_scale)
    batch_of(shader, sketch.Lines(lines, _COLOR, 1)).draw(shader)
    gpu.state.blend_set("NONE")


def draw_names() -> None:
    """Name the venue's lines along its front and its left, where there is room."""
    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and (venue := venue_of(context.scene))):
        return
    (left, front, _, _), scale = venue.bounds, context.preferences.system.ui_scale
    named = {(way * at, front - venue.step): e for e, at in venue.side_lines for way in (-1, 1)}
    named |= {(left, at): name for name, at in venue.depth_lines}
    points = np.pad(np.array(list(named)) / metres_of(context.scene), ((0, 0), (0, 1)))
    seen, pixels = on_screen(context, points)
    blf.size(0, 10 * scale)
    blf.color(0, *_COLOR[:3], 0.9)
    taken: list[Array] = []
    for at, pixel in zip(seen.tolist(), pixels, strict=True):
        width, height = blf.dimensions(0, name := list(named.values())[at])
        if all((np.abs(pixel - other) > (1.2 * width, 1.5 * height)).any() for other in taken):
            taken.append(pixel)
            blf.position(0, pixel[0] - width / 2, pixel[1] - height, 0)
            blf.draw(0, name)

"""Put the overlays on the screen."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.base.arrays import Array, spread
from ..core.base.errors import MusterError
from ..core.base.limits import MAX_UNITS
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored.active import pinned
from . import highlights, picked_ways, sketch

_MOST_NUMBERS = 400

# For each formation: what its batches were made from, and the batches with their line widths.
_batches: dict[int, tuple[Any, list[tuple[Any, float]]]] = {}


def forget() -> None:
    """Drop all cached batches and highlights."""
    _batches.clear()
    _short_names.cache_clear()
    highlights.clear()


def shown_previews(context: Any) -> Iterator[Preview]:
    """The up-to-date previews of the visible formations, if overlays are on."""
    if not context.space_data.overlay.show_overlays or bpy.app.is_job_running("RENDER"):
        return
    for preview in runtime.previews():
        in_sight = preview.obj.visible_get(viewport=context.space_data)
        if in_sight and preview.is_current(context.scene) and preview.player and not preview.error:
            yield preview


def _selected(context: Any) -> Iterator[Preview]:
    return (
        each for each in shown_previews(context) if each.obj.select_get() or each.obj == pinned()
    )


def batch_of(shader: Any, lines: sketch.Lines) -> Any:
    # Doubles would be read as floats, and drawn in the wrong place without an error.
    colors = np.broadcast_to(lines.colors, (len(lines.segments), 2, 4))
    content: Any = {
        "pos": np.ascontiguousarray(lines.segments.reshape(-1, 3), np.float32),
        "color": np.ascontiguousarray(colors.reshape(-1, 4), np.float32),
    }
    return batch_for_shader(shader, "LINES", content)


def _lines(preview: Preview) -> Iterator[sketch.Lines]:
    formation, player, frame = preview.obj.muster, preview.shown or preview.player, preview.frame
    if player is None or frame is None:
        return
    yield from sketch.sketch(formation, player, frame, preview.poses)
    if highlights.is_picking(bpy.context):
        yield from picked_ways.lines(formation, player, frame)
    if highlights.aim:
        yield sketch.arrow(np.array(highlights.aim[0]), np.array(highlights.aim[1]), sketch.MARKED)
    now = preview.instant() if formation.show_violations else None
    marked = [unit for unit in highlights.of(preview.obj) if unit < player.count]
    for units, color, size in (
        (now.breaking if now else [], sketch.BROKEN, 1),
        (marked, sketch.MARKED, 1.4),
    ):
        if len(units):
            # A baked formation has no preview, but Check has worked its frames out.
            positions = (preview.poses or player.frame_at(frame)).positions
            yield sketch.marks(positions[units], size * formation.unit_radius, color)


def _batches_of(preview: Preview, shader: Any) -> list[tuple[Any, float]]:
    """A formation's GPU batches with their line widths, rebuilt only after a change."""
    formation, uid = preview.obj.muster, preview.obj.session_uid
    selection = (
        formation.active_cue,
        formation.active_behavior,
        formation.active_order,
        list(highlights.aim),
        [c.active_behavior for c in formation.cue_list],
    )
    source = (
        preview.serial,
        preview.edited_at,
        preview.frame,
        selection,
        highlights.of(preview.obj),
        highlights.is_picking(bpy.context) and highlights.picked(preview.obj, MAX_UNITS).tobytes(),
    )
    if uid not in _batches or _batches[uid][0] != source:
        try:
            drawn = list(_lines(preview))
        except MusterError:
            # A frame that needs probing, which drawing must not do.
            drawn = []
        _batches[uid] = (source, [(batch_of(shader, d), d.width) for d in drawn if len(d.segments)])
    return _batches[uid][1]


def draw_lines() -> None:
    """Draw the line overlays of the selected formations, in world space."""
    context: Any = bpy.context
    previews = list(_selected(context))
    for uid in _batches.keys() - {preview.obj.session_uid for preview in previews}:
        del _batches[uid]
    if not previews:
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    gpu.state.blend_set("ALPHA")
    for preview in previews:
        for batch, width in _batches_of(preview, shader):
            shader.uniform_float("viewportSize", (context.region.width, context.region.height))
            shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
            batch.draw(shader)
    gpu.state.blend_set("NONE")


def on_screen(context: Any, positions: Array) -> tuple[Array, Array]:
    """(m,) indices of the (n, 3) world positions in view, and their (m, 2) region pixels."""
    matrix = np.array(context.region_data.perspective_matrix)
    x, y, w = matrix[[0, 1, 3], :3] @ positions.T + matrix[[0, 1, 3], 3:]
    seen = np.flatnonzero((np.abs(x) < w) & (np.abs(y) < w))
    size = np.array([context.region.width, context.region.height])
    return seen, (np.stack((x[seen], y[seen]), axis=1) / w[seen, None] + 1) / 2 * size


@lru_cache(maxsize=4)
def _short_names(player: Any, prefix: str) -> list[str]:
    return [each.removeprefix(f"{prefix} ") for each in player.unit_names(prefix)]


def draw_numbers() -> None:
    """Draw unit and slot numbers beside the units of the selected formations."""
    context: Any = bpy.context
    scale = context.preferences.system.ui_scale
    for preview in _selected(context):
        formation = preview.obj.muster
        wanted = (formation.show_names, formation.show_units, formation.show_numbers)
        if not (any(wanted) and preview.shown and preview.poses and preview.frame is not None):
            continue
        units, pixels = on_screen(context, preview.poses.positions)
        present = spread(preview.poses.presence, preview.shown.count)[units] > 0.5
        units, pixels = units[present], pixels[present]
        # One label to a patch of screen keeps them readable, and few.
        names = _short_names(preview.shown, preview.obj.name) if wanted[0] else []
        letters = len(str(preview.shown.count)) * sum(wanted) ** 1.5
        patch = np.array([8 * max(letters, max(map(len, names[:50]), default=0) * 0.7), 14]) * scale
        patch *= 3 if len(units) > _MOST_NUMBERS else 1
        cells = (pixels // patch).astype(int) @ (1, 10_000)
        slots = preview.shown.view.slot_numbers(preview.frame)
        blf.size(0, 11 * scale)
        blf.color(0, 1, 1, 1, 1)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 3, 0, 0, 0, 0.9)
        for at in np.unique(cells, return_index=True)[1][:_MOST_NUMBERS]:
            own = (names and names[units[at]], units[at], slots[units[at]])
            numbers = itertools.compress(own, wanted)
            blf.position(0, pixels[at, 0] + 6 * scale, pixels[at, 1] + 6 * scale, 0)
            blf.draw(0, " \u2192 ".join(map(str, numbers)))
        blf.disable(0, blf.SHADOW)

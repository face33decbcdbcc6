"""Drag bars in the timeline, and the commands that retime a show."""

import math
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty

from ..api import editor, orders
from ..core.model.lists import LISTS
from ..host.blender.scenes import play_at_least_to, playback_of, scene_of, stretch_of
from ..host.edits import timing
from ..host.stored import store, tempos
from ..host.stored.active import active_formation, active_object
from ..overlays import bars, lanes
from ..overlays.pens import ui_scale
from .base import Drag, FormationAction, redraw, show_frame
from .items import selected_cue

# In pixels: how far the mouse goes before a click is a drag, and how near a marker or beat pulls.
_CLICK, _PULL = 3, 8
# In pixels: a timeline with room for the keys, four lanes and the markers.
_ROOMY = 210


def _snapped(context: Any, edges: list[float], shift: float) -> float:
    """A shift near the given one that puts an edge on a marker or a beat, or else on a frame."""
    scene, per_frame = context.scene, lanes.x_of(context.region, 1) - lanes.x_of(context.region, 0)
    tempo, reach = tempos.tempo_of(scene), _PULL * ui_scale() / per_frame
    beat = 60 * tempo.fps / tempo.tempo_at(edges[0] + shift) * bool(tempos.text_of(scene))
    markers = [marker.frame - edge for marker in scene.timeline_markers for edge in edges]
    beats = [tempo.frame_of(round(tempo.beat_at(e + shift))) - e for e in edges if beat]
    for shifts, most in ((markers, reach), (beats, min(reach, beat / 4))):
        if near := [each for each in shifts if abs(each - shift) <= most]:
            return float(min(near, key=lambda each: abs(each - shift)))
    return round(edges[0] + shift) - edges[0]


class MUSTER_OT_drag_bar(Drag, FormationAction):
    """Click a bar to select it. Drag it or its edge, and hold Ctrl to move what follows too"""

    bl_idname = "muster.drag_bar"
    bl_label = "Drag Bar"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        formation = bars.formation_shown(context)
        found = formation and lanes.hit(
            context, formation, event.mouse_region_x, event.mouse_region_y
        )
        if not found:
            return {"PASS_THROUGH"}
        (self._bar, self._part), self._from, self._is_drag = found, event.mouse_x, False
        kind, at = self._bar.kind, self._bar.at
        if kind in ("error", "warning"):
            show_frame(context.scene, self._bar.start)
        elif at and at[0] >= 0:
            formation.active_cue = at[0]
        if kind in LISTS and kind != "cue":
            setattr(self._owner(formation), f"active_{kind}", at[1])
        redraw(context)
        is_fixed = kind in ("error", "warning") or (kind, at) == ("cue", (0,))
        return {"CANCELLED"} if is_fixed else self.begin(context)

    def _owner(self, formation: Any) -> Any:
        return formation if self._bar.at[0] < 0 else formation.cue_list[self._bar.at[0]]

    def modal(self, context: Any, event: Any) -> Any:
        self._is_drag |= abs(event.mouse_x - self._from) > _CLICK * ui_scale()
        if self._is_drag or event.type in ("LEFTMOUSE", "ESC"):
            return Drag.modal(self, context, event)
        return {"RUNNING_MODAL"}

    def _ends(self, context: Any, event: Any) -> tuple[float, float]:
        bar, view = self._bar, context.region.view2d
        shift = view.region_to_view(event.mouse_x - self._from, 0)[0] - view.region_to_view(0, 0)[0]
        edges = {"start": [bar.start], "end": [bar.end]}.get(self._part, [bar.start, bar.end])
        shift = shift if event.shift else _snapped(context, edges, shift)
        if self._part == "start":
            return min(bar.start + shift, bar.end - 1), bar.end
        if self._part == "end":
            return bar.start, max(bar.end + shift, bar.start + 1)
        return bar.start + shift, bar.end + shift

    def dropped(self, obj: Any) -> None:
        if self._bar.kind == "order":
            orders.play_to_the_end(obj)
        elif self._bar.kind == "cue":
            play_at_least_to(scene_of(obj), editor.end_of_morphs(obj))

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        (start, end), bar = self._ends(context, event), self._bar
        old = (bar.start, bar.end)
        if bar.kind == "cue":
            timing.move_cue(edit, timing.Span(bar.at[0], *old), start, end, event.ctrl)
        elif bar.kind == "order":
            timing.move_order(edit, bar.at[1], old, start, end)
        elif bar.kind == "route":
            timing.move_route(edit, old, start, end)
        else:
            item = getattr(self._owner(edit.obj.muster), f"{bar.kind}_list")[bar.at[1]]
            timing.move_item(edit, item, old, start, end)
        return (
            f"{bar.label}: {start:.6g} to {end:.6g}. Ctrl moves later cues too, Shift does not snap"
        )


class MUSTER_OT_go_to_cue(FormationAction):
    """Go to where a cue is complete, and select it"""

    bl_idname = "muster.go_to_cue"
    bl_label = "Go to Cue"
    bl_options = {"UNDO_GROUPED"}

    by: IntProperty(
        name="Step",
        description="1 for the next cue, -1 for the one before, 0 for the selected",
        min=-1,
        max=1,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"Go to the {('selected', 'next', 'previous')[properties.by]} cue"

    def run(self, context: Any) -> None:
        formation, scene = active_formation(context), context.scene
        spans = [each for each in timing.read_spans(formation.id_data) if each.start < math.inf]
        first = min([playback_of(scene).first, *(each.start for each in spans[1:])])
        ends = {
            each.at: math.ceil(max(each.end, first) / stretch_of(scene) - 1e-3) for each in spans
        }
        now = scene.frame_current
        if self.by:
            wanted = [at for at, end in ends.items() if (end - now) * self.by > 0]
        else:
            wanted = list(ends.keys() & {formation.active_cue})
        if wanted:
            formation.active_cue = min(wanted, key=lambda at: abs(ends[at] - now))
            show_frame(scene, ends[formation.active_cue] * stretch_of(scene))


class MUSTER_OT_duplicate_cue(FormationAction):
    """Add a copy of the selected cue, with its keys, after the last morph"""

    bl_idname = "muster.duplicate_cue"
    bl_label = "Duplicate Cue"

    def run(self, context: Any) -> None:
        copy = selected_cue(context).duplicate()
        play_at_least_to(context.scene, copy.start + copy.duration)


class MUSTER_OT_scale_timing(FormationAction):
    """Stretch all cues, keys, ranges and route times about the time origin"""

    bl_idname = "muster.scale_timing"
    bl_label = "Scale Timing"

    factor: FloatProperty(
        name="Factor", description=timing.FACTOR.tip, default=1, min=0.001, max=1000
    )

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        active_formation(context).scale_timing(self.factor)
        play_at_least_to(context.scene, editor.end_of_morphs(active_object(context)))


class MUSTER_OT_shift_timing(FormationAction):
    """Move all cues, keys, ranges and route times that come after the playhead"""

    bl_idname = "muster.shift_timing"
    bl_label = "Shift Timing"

    frames: FloatProperty(name="Frames", description="How much later", default=24, step=100)

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        active_formation(context).shift_timing(self.frames, context.scene.frame_current_final)
        play_at_least_to(context.scene, editor.end_of_morphs(active_object(context)))


class MUSTER_OT_open_timeline(FormationAction):
    """Make room under the viewport for the bars of the cues"""

    bl_idname = "muster.open_timeline"
    bl_label = "Show Cues in the Timeline"
    bl_options = {"REGISTER"}

    def run(self, context: Any) -> None:
        active_formation(context).show_bars, screen = True, context.screen
        areas, wanted = list(screen.areas) if screen else [], _ROOMY * ui_scale()
        editors = [area for area in areas if area.type == "DOPESHEET_EDITOR"]
        views = [area for area in areas if area.type == "VIEW_3D" and area.height > 2 * wanted]
        if any(area.height > 0.9 * wanted for area in editors) or not views:
            return
        view = max(views, key=lambda area: area.width * area.height)
        under = [
            each
            for each in editors
            if (each.x, each.width) == (view.x, view.width) and each.y < view.y
        ]
        lacking = wanted - sum(each.height for each in under[:1])
        # Python cannot move the edge between two areas, so a new one takes the old one in.
        with context.temp_override(area=view):
            bpy.ops.screen.area_split(direction="HORIZONTAL", factor=lacking / view.height)
        made = next(area for area in screen.areas if area not in areas)
        made.ui_type = under[0].ui_type if under else "TIMELINE"
        made.spaces.active.show_region_ui = False
        for old in under[:1]:
            with context.temp_override(area=old):
                bpy.ops.screen.area_close()


class MUSTER_MT_timing(bpy.types.Menu):
    """Insert, copy and retime cues"""

    bl_label = "Cues"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator_menu_enum(
            "muster.add_cue", "kind", text="Insert at Playhead"
        ).at_playhead = True
        layout.operator("muster.duplicate_cue")
        layout.separator()
        for text, by in (("Previous Cue", -1), ("Next Cue", 1)):
            layout.operator("muster.go_to_cue", text=text).by = by
        layout.separator()
        for name in ("shift_timing", "scale_timing", "set_frame_rate", "add_beat_markers"):
            layout.operator(f"muster.{name}")
        layout.operator("muster.open_timeline")


def _header_entry(header: Any, context: Any) -> None:
    if bars.formation_shown(context):
        row = header.layout.row(align=True)
        row.menu("MUSTER_MT_timing")
        if context.area.height < 0.7 * _ROOMY * ui_scale():
            row.operator("muster.open_timeline", text="", icon="TRIA_UP_BAR")


def register() -> None:
    bpy.types.DOPESHEET_HT_header.append(_header_entry)


def unregister() -> None:
    bpy.types.DOPESHEET_HT_header.remove(_header_entry)


CLASSES = (
    MUSTER_OT_drag_bar,
    MUSTER_OT_go_to_cue,
    MUSTER_OT_duplicate_cue,
    MUSTER_OT_scale_timing,
    MUSTER_OT_shift_timing,
    MUSTER_OT_open_timeline,
    MUSTER_MT_timing,
)

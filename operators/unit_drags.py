"""Drags in the Units tool: nudge the picked units, or lead their way through a via."""

from typing import Any

import numpy as np
from bpy.props import FloatVectorProperty
from bpy_extras import view3d_utils
from mathutils import Euler, Matrix, Vector, geometry

from ..api import drill, touch_ups, vias
from ..core.base.arrays import lengths
from ..core.model.vias import Via
from ..core.motion.view import CueView
from ..host.blender import probe
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.active import active_object
from ..host.stored.venues import venue_of
from ..overlays import picked_ways
from .base import Drag, main_region, snapped_shift, viewport_mouse
from .items import selected_cue
from .units import OnPicked, cue_on_screen, grabbed_way, picked_units

# A drag moves a via that is within this share of the morph's time, and else makes one.
_NEAR_VIA = 0.12


def _time_of(cue: CueView, via: Via) -> float:
    """The share of the morph's time at which a via is passed."""
    if via.at is not None:
        return via.at
    middles = cue.ways_of(np.intersect1d(via.units, cue.units), picked_ways.TIMES).mean(1)
    return float(picked_ways.TIMES[lengths(middles - via.point).argmin()])


class UnitsDrag(Drag, OnPicked):
    """Drags within the plane of the cue on screen"""

    def _under(self, context: Any, mouse: Any) -> Any:
        region = main_region(context)
        origin = view3d_utils.region_2d_to_origin_3d(region, region.data, mouse)
        ray = view3d_utils.region_2d_to_vector_3d(region, region.data, mouse)
        return geometry.intersect_line_plane(origin, origin + ray, *self._plane) or self._plane[0]

    def grab(self, context: Any, event: Any, anchor: Any, point: Any) -> Any:
        """Begin at a point of the world. `anchor` places the space that offsets are in."""
        axes = Matrix(anchor.matrix.tolist()).to_3x3()
        with probe.session():
            turn = Euler(cue_on_screen(context).rotation).to_matrix()
        normal = (axes @ turn).col[2].normalized()
        facing = main_region(context).data.view_rotation @ Vector((0, 0, 1))
        # Within the layout's own plane, unless that is seen from its edge.
        self._plane = (Vector(point), normal if abs(normal.dot(facing)) > 0.2 else facing)
        is_grabbed = self.properties.is_property_set("grabbed_at")
        mouse = self.properties.grabbed_at if is_grabbed else viewport_mouse(context, event)
        self._from, self._to_own = self._under(context, mouse), axes.inverted_safe()
        return self.begin(context)

    def moved(self, context: Any, event: Any) -> Any:
        shift = self._under(context, viewport_mouse(context, event)) - self._from
        if abs(self._plane[1].z) > 0.99:
            shift = snapped_shift(context, event, self._plane[0], shift)
        return self._to_own @ shift


class MUSTER_OT_nudge(UnitsDrag):
    """Move the picked units in the cue on screen. Its layout stays editable"""

    bl_idname = "muster.nudge"
    bl_label = "Nudge"

    offset: FloatVectorProperty(
        name="Offset",
        description="In the formation's own space",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    grabbed_at: FloatVectorProperty(
        name="Grabbed At", description="The pixel", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        cue_on_screen(context).nudge(picked_units(context), self.offset)

    def invoke(self, context: Any, event: Any) -> Any:
        preview = runtime.peek(active_object(context), context.scene)
        if not (
            preview and preview.poses and preview.player and len(units := picked_units(context))
        ):
            return {"CANCELLED"}
        now, middle = context.scene.frame_current_final, preview.poses.positions[units].mean(0)
        if venue_of(context.scene):
            # The first one's dot is what snaps.
            middle = drill.dot_of(selected_cue(context), int(units[0]))
        return self.grab(context, event, preview.player.view.cue_on(now).anchor(now), middle)

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        self.offset = self.moved(context, event)
        touch_ups.touch_up(edit, selected_cue(context), picked_units(context), offset=self.offset)
        return f"Nudge: {np.round(self.offset, 3)}"


class MUSTER_OT_via(UnitsDrag):
    """Lead the picked units through a point, in the morph on screen"""

    bl_idname = "muster.via"
    bl_label = "Via"
    bl_options = {"UNDO", "INTERNAL"}

    grabbed_at: FloatVectorProperty(
        name="Grabbed At", description="The pixel", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if not (grabbed := grabbed_way(context, self.grabbed_at)):
            return {"CANCELLED"}
        (cue, units, places), step, column = grabbed
        now, time = context.scene.frame_current_final, float(picked_ways.TIMES[step])
        with probe.session():
            self._vias = cue_on_screen(context).vias
        own = (at for at, via in enumerate(self._vias) if units[column] in via.units)
        near = (at for at in own if abs(_time_of(cue, self._vias[at]) - time) < _NEAR_VIA)
        self._index = next(near, len(self._vias))
        if self._index == len(self._vias):
            led = np.intersect1d(picked_units(context), cue.units)
            middle = cue.ways_of(led, np.array([time]))[0].mean(0)
            self._vias.append(Via(led.tolist(), tuple(middle), time))
        return self.grab(context, event, cue.anchor(now), places[step, column])

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        own, via = list(self._vias), self._vias[self._index]
        own[self._index] = via._replace(point=tuple(Vector(via.point) + self.moved(context, event)))
        vias.put(edit, selected_cue(context), own)
        return f"Via: {np.round(own[self._index].point, 3)}"


CLASSES = (MUSTER_OT_nudge, MUSTER_OT_via)

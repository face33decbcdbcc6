"""Handles in the viewport that move, turn and size the selected cue."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.props import EnumProperty, IntProperty
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Matrix, Vector

from ..core.base.errors import MusterError
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.active import active_formation, selected_item, selected_shape
from .base import Drag, FormationAction, snapped_shift

_AXIS_COLORS = ((1, 0.21, 0.33), (0.54, 0.86, 0), (0.17, 0.56, 1))
_HANDLES = [
    ("move", "Move", "Move the cue along an axis"),
    ("turn", "Turn", "Turn the cue about an axis"),
    ("scale", "Scale", "Scale the cue"),
    ("size", "Size", "Drag the layout's spacing, or the size that it has in place of one"),
]


class Grip(NamedTuple):
    """Where the selected cue's handles are."""

    # The formation's own axes, at the cue's origin.
    frame: Any
    # In the world: the handles of its size, and of its scale.
    edge: Any
    corner: Any


def _size_setting(cue: Any) -> tuple[Any, str] | None:
    """The group and the name of the setting that makes a cue's layout larger."""
    if (kind := store.kind_of(cue)) is None or getattr(cue, "reuse", "none") != "none":
        return None
    group = getattr(cue, kind.name)
    given = (name for name, param in kind.params.items() if param.sizes and getattr(group, name))
    name = next(given, "spacing" if "spacing" in kind.params else "size")
    return (group, name) if name in kind.params else None


def _grip(context: Any) -> Grip | None:
    formation = active_formation(context)
    preview = formation and runtime.peek(formation.id_data, context.scene)
    if not (preview and preview.player and selected_item(formation, "cue")) or preview.baked:
        return None
    view, now = preview.player.view, context.scene.frame_current_final
    try:
        cue = view.listed[formation.active_cue]
        anchor = cue.anchor(now)
        shape, number = selected_shape(formation)
        slots = cue.slots_at_rest if cue.reuses else cue.part(number)
        turn = Euler(
            shape.rotation if number else cue.settings.rotation(cue.rest_frame)
        ).to_matrix()
    except (MusterError, IndexError):
        return None
    frame = Matrix(anchor.matrix.tolist()) @ Matrix.Translation(slots.pivot.tolist())
    frame @= Matrix.Rotation(math.pi * cue.is_reversed, 4, "Z")
    reach = np.abs((slots.positions - slots.pivot) @ np.array(turn)).max(0, initial=0)
    wide, other = np.argsort(-reach[:2] * (1, 0.5)).tolist()
    edge = turn.col[wide] * float(max(reach[wide], 0.1)) * 1.08
    return Grip(
        frame,
        frame @ edge,
        frame @ (edge - turn.col[other] * max(float(reach[other]) * 1.08, 0.3 * edge.length)),
    )


class MUSTER_OT_drag_cue(Drag, FormationAction):
    """Drag to change the selected cue. Hold Ctrl to turn in steps"""

    # The gizmos run an operator because, bound to a property, they would push no undo step in 4.3.
    bl_idname = "muster.drag_cue"
    bl_label = "Drag Cue"
    bl_options = {"UNDO", "INTERNAL"}

    handle: EnumProperty(name="Handle", description="What the drag changes", items=_HANDLES)
    axis: IntProperty(name="Axis", description="0, 1 or 2 for X, Y or Z", min=0, max=2)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(tip for name, _, tip in _HANDLES if name == properties.handle)

    def invoke(self, context: Any, event: Any) -> Any:
        if (grip := _grip(context)) is None:
            return {"CANCELLED"}
        origin = self._place = grip.frame.translation.copy()
        along = {"size": grip.edge - origin, "scale": grip.corner - origin}
        self._along = along.get(self.handle, grip.frame.col[self.axis].xyz)
        view, step = (context.region, context.region_data), 1e-3 * context.region_data.view_distance
        self._origin = location_3d_to_region_2d(*view, origin)
        ahead = location_3d_to_region_2d(*view, origin + self._along.normalized() * step)
        if self._origin is None or ahead is None:
            return {"CANCELLED"}
        # The pixels that one step along the handle covers.
        self._pixels = (ahead - self._origin) * self._along.length / step
        self._from = self._last = Vector((event.mouse_region_x, event.mouse_region_y))
        self._angle = 0.0
        return self.begin(context)

    def _turned(self, context: Any, mouse: Any, rotation: Any, in_steps: bool) -> Any:
        swept = (mouse - self._origin).angle_signed(self._last - self._origin, 0)
        facing = context.region_data.view_rotation @ Vector((0, 0, 1))
        self._angle, self._last = (
            self._angle + math.copysign(1, facing.dot(self._along)) * swept,
            mouse,
        )
        angle = (
            round(self._angle / math.radians(15)) * math.radians(15) if in_steps else self._angle
        )
        turn = Matrix.Rotation(angle, 3, "XYZ"[self.axis]) @ Euler(rotation).to_matrix()
        return turn.to_euler("XYZ", Euler(rotation))[:]

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        cue = selected_shape(edit.obj.muster)[0]
        mouse = Vector((event.mouse_region_x, event.mouse_region_y))
        steps = (mouse - self._from).dot(self._pixels) / max(self._pixels.length_squared, 1e-9)
        holder, name = cue, {"move": "offset", "turn": "rotation"}.get(self.handle, "scale")
        if self.handle == "size":
            holder, name = _size_setting(cue) or (holder, name)
        value: Any = store.read(holder, holder.PARAMS[name])
        if self.handle == "move":
            if (length := self._along.length) and abs(self._along.z) < 1e-3 * length:
                shift = snapped_shift(context, event, self._place, self._along * steps)
                steps = shift.dot(self._along) / length**2
            value = tuple((value + steps * np.eye(3)[self.axis]).tolist())
        elif self.handle == "turn":
            value = self._turned(context, mouse, value, event.ctrl)
        else:
            value *= (factor := max(1 + steps, 0.01))
            # Or it would hold the layout at its size.
            edit.put(cue, "min_spacing", cue.min_spacing * factor)
        edit.put(holder, name, value)
        self._changed = holder.path_from_id(name)
        shown = np.degrees(value) if self.handle == "turn" else value
        return f"{holder.PARAMS[name].label}: {np.round(shown, 3)}"

    def modal(self, context: Any, event: Any) -> Any:
        result = Drag.modal(self, context, event)
        if result == {"FINISHED"} and context.tool_settings.use_keyframe_insert_auto:
            active_formation(context).id_data.keyframe_insert(self._changed, group="Muster")
        return result


class MUSTER_GGT_cue(bpy.types.GizmoGroup):
    """Handles for the selected cue"""

    bl_label = "Muster Cue"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        formation = active_formation(context)
        is_wanted = (
            formation and formation.show_handles and not store.why_read_only(formation.id_data)
        )
        # Blender's own handles for the object would be on the same spot.
        tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
        is_free = (
            tool is None
            or tool.idname.startswith("builtin.select")
            or tool.idname == "builtin.cursor"
        )
        return bool(
            is_wanted and is_free and context.mode == "OBJECT" and formation.id_data.select_get()
        )

    def _add(self, kind: str, handle: str, axis: int, color: Any, size: float) -> Any:
        gizmo: Any = self.gizmos.new(f"GIZMO_GT_{kind}_3d")
        gizmo.color, gizmo.alpha, gizmo.scale_basis, gizmo.line_width = color, 0.8, size, 2
        gizmo.color_highlight, gizmo.alpha_highlight = (1, 1, 1), 1
        button = gizmo.target_set_operator("muster.drag_cue")
        button.handle, button.axis = handle, axis
        return gizmo

    def setup(self, context: Any) -> None:
        for axis, color in enumerate(_AXIS_COLORS):
            self._add("arrow", "move", axis, color, 1.0)
        for axis, color in enumerate(_AXIS_COLORS):
            self._add("dial", "turn", axis, color, 0.6).draw_options = {"CLIP"}
        for handle, color in (("size", (1, 0.85, 0.2)), ("scale", (0.9, 0.9, 0.9))):
            self._add("move", handle, 0, color, 0.1).draw_options = {"FILL", "ALIGN_VIEW"}

    def draw_prepare(self, context: Any) -> None:
        grip, gizmos = _grip(context), list(self.gizmos)
        for gizmo in gizmos:
            gizmo.hide = grip is None
        if grip is None:
            return
        facing = context.region_data.view_rotation @ Vector((0, 0, 1))
        for axis in range(3):
            along = grip.frame.col[axis].xyz.normalized()
            placed = Matrix.LocRotScale(grip.frame.translation, along.to_track_quat("Z", "Y"), None)
            gizmos[axis].matrix_basis = gizmos[3 + axis].matrix_basis = placed
            # An arrow that points at the eye, or a ring seen from its edge, cannot be dragged.
            gizmos[axis].hide, gizmos[3 + axis].hide = (
                abs(along.dot(facing)) > 0.98,
                abs(along.dot(facing)) < 0.1,
            )
        gizmos[6].matrix_basis, gizmos[7].matrix_basis = map(
            Matrix.Translation, (grip.edge, grip.corner)
        )
        gizmos[6].hide = _size_setting(selected_shape(active_formation(context))[0]) is None


CLASSES = (MUSTER_OT_drag_cue, MUSTER_GGT_cue)

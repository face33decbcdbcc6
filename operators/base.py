"""What every operator shares: polling, error reports, and long work with progress and Esc."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..core.base.errors import MusterError
from ..core.base.work import Redraws, Work, advance, finish
from ..host.blender import probe
from ..host.blender.scenes import go_to, metres_of
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.active import active_formation, active_object
from ..host.stored.venues import venue_of
from ..host.write.creation import LOCKED
from ..overlays import outlines


class Action(bpy.types.Operator):
    """An operator that can be undone, and reports a MusterError as a message"""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        was_locked = (scene := context.scene).render.use_lock_interface
        try:
            with probe.session():
                self.run(context)
        except MusterError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        # Blender's own operators update the scene, which previews do not hear of in a session.
        runtime.catch_up(scene)
        if scene.render.use_lock_interface and not was_locked:
            self.report({"INFO"}, LOCKED)
        return {"FINISHED"}


class FormationAction(Action):
    """An operator on the active formation"""

    @classmethod
    def refusal(cls, formation: Any) -> str:
        """Why the operator cannot run on this formation, or nothing."""
        reason = store.why_read_only(formation.id_data)
        return reason and f"The formation {reason}"

    @classmethod
    def poll(cls, context: Any) -> bool:
        formation = active_formation(context)
        reason = cls.refusal(formation) if formation else "Select a formation"
        if reason:
            cls.poll_message_set(reason)
        return not reason


class LongAction(FormationAction):
    """From a button it runs in slices, behind a progress bar. From a script it runs at once."""

    # What is running, for the panel's progress bar: the operator, a label and the share done.
    running: tuple[str, str, float] | None = None

    def work(self, context: Any) -> Work[Any]:
        raise NotImplementedError

    def done(self, context: Any, result: Any) -> None:
        """Called with the work's result."""

    def run(self, context: Any) -> None:
        self.done(context, finish(self.work(context)))

    def invoke(self, context: Any, event: Any) -> Any:
        self._work, self._redraws = self.work(context), Redraws()
        self._redraws.begin()
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, "Cancelled. Nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            # Other input is held back, or it could edit the data under the work.
            return {"RUNNING_MODAL"}
        self._redraws.resumed()
        try:
            with probe.session():
                progress = advance(self._work, 0.1)
        except StopIteration as stop:
            self.cancel(context)
            self.done(context, stop.value)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, MusterError):
                raise
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        LongAction.running = (type(self).__name__, *progress)
        if self._redraws.is_due():
            context.workspace.status_text_set(f"{progress.label}: {progress.done:.0%}. Esc cancels")
            redraw(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self._work.close()
        LongAction.running = None
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw(context)


def show_frame(scene: Any, frame: float) -> None:
    """Go to a frame from within an operator, whose session would keep previews from following."""
    with probe.paused(), runtime.without_waiting():
        go_to(scene, frame)
    # That has used up the update by which Blender tells of a new selection.
    outlines.follow_selection()


def redraw(context: Any) -> None:
    if context.screen:
        for area in context.screen.areas:
            area.tag_redraw()


def main_region(context: Any) -> Any:
    """A tool that was started from the sidebar has that as its region."""
    return next(each for each in context.area.regions if each.type == "WINDOW")


def viewport_mouse(context: Any, event: Any) -> tuple[int, int]:
    region = main_region(context)
    return event.mouse_x - region.x, event.mouse_y - region.y


class ViewportTool:
    """Waits for clicks in the viewport, while the view can still be moved."""

    # Whether leaving with Esc keeps what was done so far, as one undo step.
    changed = False

    def start(self, context: Any) -> None:
        raise NotImplementedError

    def clicked(self, context: Any, event: Any, mouse: tuple[int, int]) -> Any:
        raise NotImplementedError

    def undo(self, context: Any) -> None:
        """Take back the last click."""

    def stop(self, context: Any) -> None:
        """Called when the tool ends, in any way."""

    def prompt(self, context: Any, text: str) -> None:
        context.workspace.status_text_set(f"{text}. Esc ends")
        redraw(context)

    def invoke(self: Any, context: Any, event: Any) -> Any:
        if context.area is None or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, "Use this in the 3D viewport")
            return {"CANCELLED"}
        try:
            self.start(context)
        except MusterError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE", "RET"):
            result = {"FINISHED"} if self.changed else {"CANCELLED"}
        elif event.type == "Z" and event.value == "PRESS" and (event.ctrl or event.oskey):
            self.undo(context)
            result = {"RUNNING_MODAL"}
        elif event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt:
            with context.temp_override(region=main_region(context)):
                result = self.clicked(context, event, viewport_mouse(context, event))
        else:
            moves_view = event.type.startswith(
                ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")
            )
            return {"PASS_THROUGH"} if moves_view or event.alt else {"RUNNING_MODAL"}
        if result != {"RUNNING_MODAL"}:
            self.stop(context)
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)
        redraw(context)
        return result


def snapped_shift(context: Any, event: Any, point: Any, shift: Any) -> Any:
    """A shift in the world that takes a point onto the venue's steps. Shift makes those finer."""
    if not (venue := venue_of(context.scene)):
        return Vector(shift)
    metres, goal = metres_of(context.scene), Vector(point) + Vector(shift)
    flat = venue.snapped(np.array(goal.xy) * metres, venue.rounding if event.shift else 1) / metres
    return Vector((*flat, goal.z)) - Vector(point)


class Drag:
    """Follows the mouse with one edit, made anew each time. Esc takes it back."""

    _edit: store.Edit | None = None

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        """Make the edit for where the mouse now is. Returns a few words for the status bar."""
        raise NotImplementedError

    def dropped(self, obj: Any) -> None:
        """Called once the edit stands."""

    def begin(self, context: Any) -> Any:
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _take_back(self, obj: Any) -> None:
        if self._edit:
            with store.editing(obj):
                self._edit.take_back()
        self._edit = None

    def modal(self, context: Any, event: Any) -> Any:
        obj, result = active_object(context), "RUNNING_MODAL"
        if event.type in ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL", "LEFT_SHIFT", "RIGHT_SHIFT"):
            self._take_back(obj)
            try:
                with probe.session(), store.editing(obj) as edit:
                    words = self.follow(context, event, edit)
                self._edit = edit
            except MusterError as error:
                words = str(error)
            context.workspace.status_text_set(f"{words}. Esc cancels")
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self._take_back(obj)
            result = "CANCELLED"
        elif (event.type, event.value) in (("LEFTMOUSE", "RELEASE"), ("RET", "PRESS")):
            result = "FINISHED" if self._edit else "CANCELLED"
        if result == "FINISHED":
            with probe.session(), suppress(MusterError):
                self.dropped(obj)
        if result != "RUNNING_MODAL":
            context.workspace.status_text_set(None)
        redraw(context)
        return {result}

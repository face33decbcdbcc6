"""Edit, import and tap the tempo map, and change the frame rate."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from ..api import music
from ..core.base.errors import MusterError
from ..core.base.tempo import TempoChange
from ..core.schema.music import BAR, BEAT, METER, TEMPO
from ..host.blender.scenes import fps_of
from ..host.edits.beat_markers import EVERY
from ..host.live import runtime
from ..host.stored import tempos
from .base import Action, redraw
from .dialogs import Dialog, tell
from .exchange import FileDialog, glob


def _tempo_field() -> Any:
    return FloatProperty(
        name="Tempo", description=TEMPO.tip, default=120, min=1, max=1000, step=100
    )


class MUSTER_OT_change_tempo(Dialog):
    """Set the tempo from a beat on"""

    bl_idname = "muster.change_tempo"
    bl_label = "Change Tempo"

    # Of the change that it replaces, if any.
    index: IntProperty(default=-1, options={"HIDDEN", "SKIP_SAVE"})
    beat: FloatProperty(name="Beat", description=BEAT.tip, default=1, min=1, max=1e6, step=100)
    tempo: _tempo_field()
    gradual: BoolProperty(name="Gradual", description="Reach it evenly from the change before")

    def suggest(self, scene: Any) -> None:
        now, frame = tempos.tempo_of(scene), scene.frame_current_final
        here = (max(round(now.beat_at(frame)), 1), now.tempo_at(frame), False)
        self.beat, self.tempo, self.gradual = here if self.index < 0 else now.changes[self.index]

    def run(self, context: Any) -> None:
        replaced = tempos.tempo_of(context.scene).changes[self.index :][: self.index >= 0]
        new = TempoChange(round(self.beat, 4), round(self.tempo, 4), self.gradual)
        music.change_tempo(context.scene, replaced[0].beat if replaced else None, new)


class MUSTER_OT_remove_tempo(Action):
    """Remove this change of tempo"""

    bl_idname = "muster.remove_tempo"
    bl_label = "Remove Tempo"

    index: IntProperty(min=0, options={"HIDDEN"})

    def run(self, context: Any) -> None:
        for change in tempos.tempo_of(context.scene).changes[self.index :][:1]:
            music.change_tempo(context.scene, change.beat, None)
        redraw(context)


class MUSTER_OT_move_first_beat(Dialog):
    """Move beat 1 to another frame, with all that is on beats"""

    bl_idname = "muster.move_first_beat"
    bl_label = "First Beat"

    first: FloatProperty(name="Frame", description=music.FIRST.tip, step=100, min=-1e6, max=1e6)

    def suggest(self, scene: Any) -> None:
        self.first = tempos.tempo_of(scene).first

    def run(self, context: Any) -> None:
        tempos.put(context.scene, replace(tempos.tempo_of(context.scene), first=self.first))


class MUSTER_OT_change_bar(Dialog):
    """Set the meter from a bar on, and give that bar a rehearsal mark"""

    bl_idname = "muster.change_bar"
    bl_label = "Meter and Mark"

    bar: IntProperty(name="Bar", description=BAR.tip, default=1, min=0, max=1_000_000)
    meter: IntProperty(name="Meter", description=METER.tip, default=4, min=1, max=1000)
    mark: StringProperty(name="Mark", description="Its rehearsal mark, such as A")

    def suggest(self, scene: Any) -> None:
        now = tempos.tempo_of(scene)
        self.bar = bar = now.bar_of(max(now.beat_at(scene.frame_current_final + 0.5), 1))[0]
        self.meter = now.beat_of_bar(bar + 1) - now.beat_of_bar(bar)
        self.mark = dict(now.marks).get(bar, "")

    def run(self, context: Any) -> None:
        music.change_bar(context.scene, self.bar, self.meter, self.mark.strip())


class MUSTER_OT_import_tempo(FileDialog, Action):
    """Take the tempos, bars and rehearsal marks from a MIDI or MusicXML file"""

    bl_idname = "muster.import_tempo"
    bl_label = "Import Tempo"

    filter_glob: glob("*.mid;*.midi;*.musicxml;*.mxl;*.xml")

    def run(self, context: Any) -> None:
        scene = context.scene
        tell(self, scene.muster.import_tempo(self.filepath, tempos.tempo_of(scene).first))


class MUSTER_OT_tap_tempo(bpy.types.Operator):
    """Play the scene, and press T on each beat. Enter keeps the tempo, from the first tap on"""

    bl_idname = "muster.tap_tempo"
    bl_label = "Tap Tempo"
    bl_options = {"UNDO"}

    def invoke(self, context: Any, _event: Any) -> Any:
        self._taps, self._was_playing = list[float](), context.screen.is_animation_playing
        if not self._was_playing:
            bpy.ops.screen.animation_play()
        self._show(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _show(self, context: Any) -> None:
        found = ""
        with suppress(MusterError):
            found = f"Tempo {music.tap(context.scene, self._taps).changes[-1].tempo:g}. "
        context.workspace.status_text_set(
            f"{found}Press T on each beat. Enter keeps it, Esc cancels"
        )

    def modal(self, context: Any, event: Any) -> Any:
        if event.value != "PRESS" or event.type not in ("T", "RET", "NUMPAD_ENTER", "ESC"):
            return {"PASS_THROUGH"}
        if event.type == "T":
            frame = context.scene.frame_current_final
            # Once playback has come round, tapping begins anew.
            earlier = self._taps if self._taps[-1:] <= [frame] else []
            self._taps = earlier + [frame] * (not event.is_repeat and frame not in earlier)
            self._show(context)
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if event.type == "ESC":
            return {"CANCELLED"}
        try:
            tempos.put(context.scene, music.tap(context.scene, self._taps))
        except MusterError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        runtime.catch_up(context.scene)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        context.workspace.status_text_set(None)
        if context.screen.is_animation_playing and not self._was_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        redraw(context)


class MUSTER_OT_add_beat_markers(Dialog):
    """Put timeline markers on the beats of a tempo, from a frame on. Earlier beats stay"""

    bl_idname = "muster.add_beat_markers"
    bl_label = "Add Beat Markers"

    tempo: _tempo_field()
    first: FloatProperty(name="First Beat", description="Its frame", default=1, step=100)
    every: IntProperty(name="Every", description=EVERY.tip, default=1, min=1, max=1000)

    def suggest(self, scene: Any) -> None:
        self.first = scene.frame_current_final

    def run(self, context: Any) -> None:
        context.scene.muster.add_beat_markers(self.tempo, self.first, self.every)


class MUSTER_OT_set_frame_rate(Dialog):
    """Change the frame rate, so that formations, keys and markers play as before in seconds"""

    bl_idname = "muster.set_frame_rate"
    bl_label = "Change Frame Rate"

    fps: FloatProperty(name="Rate", description="Frames per second", min=1, max=1000, step=100)

    def suggest(self, scene: Any) -> None:
        self.fps = fps_of(scene)

    def run(self, context: Any) -> None:
        tell(self, context.scene.muster.set_frame_rate(self.fps))


CLASSES = (
    MUSTER_OT_change_tempo,
    MUSTER_OT_remove_tempo,
    MUSTER_OT_move_first_beat,
    MUSTER_OT_change_bar,
    MUSTER_OT_import_tempo,
    MUSTER_OT_tap_tempo,
    MUSTER_OT_add_beat_markers,
    MUSTER_OT_set_frame_rate,
)

"""The scene's tempo map."""

import bisect
from typing import Any

import bpy

from ..host.live.preview import Preview
from ..host.stored.tempos import tempo_of
from . import widgets

# A MIDI file can have thousands, so only those near the playhead show.
_MOST_ROWS = 6


def _button(layout: Any, label: str, operator: str, text: str) -> None:
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    split.operator(operator, text=text, translate=False)


class MUSTER_PT_music(widgets.AddedPanel):
    feature = "music"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        scene = bpy.context.scene
        tempo = tempo_of(scene)
        beat = max(tempo.beat_at(scene.frame_current_final + 0.5), 1)
        bar = tempo.bar_of(beat)[0]
        widgets.figure(layout, "Playhead", f"Beat {int(beat)}, bar {bar}")
        _button(layout, "First Beat", "muster.move_first_beat", f"Frame {tempo.first:.6g}")
        beats = tempo.beat_of_bar(bar + 1) - tempo.beat_of_bar(bar)
        mark = "".join(f", {name}" for at, name in tempo.marks if at == bar)
        _button(layout, "This Bar", "muster.change_bar", f"{beats} beats{mark}")
        column, near = layout.column(align=True), bisect.bisect(tempo.changes, (beat,))
        first = max(min(near - _MOST_ROWS // 2, len(tempo.changes) - _MOST_ROWS), 0)
        for at, change in enumerate(tempo.changes[first : first + _MOST_ROWS], first):
            row, slowly = column.row(align=True), ", gradual" * change.is_gradual
            text = f"Beat {change.beat:.5g}: {change.tempo:.4g}{slowly}"
            row.operator("muster.change_tempo", text=text, translate=False).index = at
            if at:
                row.operator("muster.remove_tempo", text="", icon="X").index = at
        column.operator("muster.change_tempo", text="Add Tempo Here", icon="ADD")
        row = layout.row(align=True)
        row.operator("muster.tap_tempo", text="Tap", icon="REC")
        row.operator("muster.import_tempo", text="Import", icon="IMPORT")


CLASSES = (MUSTER_PT_music,)

"""Presets, copying settings, and the generator."""

import math
from pathlib import Path
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..api import generator, presets
from ..core.errors import MusterError
from ..core.presets import TYPES
from ..host.context import active_formation
from ..host.references import is_formation
from .base import FormationAction
from .items import selected_cue


def _say_omitted(operator: Any, omitted: list[str]) -> None:
    if omitted:
        operator.report({"WARNING"}, f"Not carried over. {'. '.join(omitted)}")


class OfPresets(FormationAction):
    type: EnumProperty(
        name="Type",
        description="What the preset holds",
        items=[(each, each.title(), f"A preset of {each}") for each in TYPES],
        options={"HIDDEN"},
    )
    name: StringProperty(name="Name", description="The preset's name", default="My Preset")


class MUSTER_OT_save_preset(OfPresets):
    """Keep these settings as a preset, for use in any file"""

    bl_idname = "muster.save_preset"
    bl_label = "Save Preset"
    bl_options = {"INTERNAL"}

    replace: BoolProperty(
        name="Replace", description="Replace a preset of the same name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        path = presets.user_path(self.type, self.name)
        if path.exists() and not self.replace:
            raise MusterError(
                f"There is a preset named {path.stem!r}. Choose another name, or Replace"
            )
        cue = selected_cue(context).index if self.type == "cue" else None
        _say_omitted(self, presets.save(context.object, path, self.type, cue))


class MUSTER_OT_apply_preset(OfPresets):
    """Replace these settings with the preset's"""

    bl_idname = "muster.apply_preset"
    bl_label = "Apply Preset"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Any) -> None:
        _say_omitted(self, presets.apply(context.object, presets.load(_saved(self))))


class MUSTER_OT_delete_preset(OfPresets):
    """Delete this preset's file"""

    bl_idname = "muster.delete_preset"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        _saved(self).unlink()


def _saved(operator: Any) -> Path:
    for path in presets.user_presets(operator.type):
        if path.stem == operator.name:
            return path
    raise MusterError(f"There is no preset named {operator.name!r}")


class MUSTER_OT_copy_to_selected(FormationAction):
    """Give the other selected formations the active one's settings"""

    bl_idname = "muster.copy_to_selected"
    bl_label = "Copy to Selected"

    def run(self, context: Any) -> None:
        others = [
            obj for obj in context.selected_objects if is_formation(obj) and obj != context.object
        ]
        if not others:
            raise MusterError("Select other formations too")
        _say_omitted(self, active_formation(context).copy_to(others))


class MUSTER_OT_generate(FormationAction):
    """Append cues from the seeded sequence. Again, and it goes on from there"""

    bl_idname = "muster.generate"
    bl_label = "Generate Sequence"

    count: IntProperty(name="Cues", description=generator.COUNT.tip, default=4, min=1, max=1000)

    def invoke(self, context: Any, event: Any) -> Any:
        self.count = active_formation(context).generator_settings.batch
        return self.execute(context)

    def run(self, context: Any) -> None:
        last = active_formation(context).generate(self.count)[-1]
        context.scene.frame_end = max(
            context.scene.frame_end, math.ceil(last.start + last.duration)
        )


CLASSES = (
    MUSTER_OT_save_preset,
    MUSTER_OT_apply_preset,
    MUSTER_OT_delete_preset,
    MUSTER_OT_copy_to_selected,
    MUSTER_OT_generate,
)

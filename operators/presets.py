"""Presets, copying settings, and the generator."""

from pathlib import Path
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..api import generator, presets
from ..core.base.errors import MusterError
from ..core.formats.presets import TYPES
from ..core.schema.params import title
from ..host.blender.paths import shipped_presets, user_path, user_presets
from ..host.blender.scenes import play_at_least_to
from ..host.stored.active import active_formation, active_object
from ..host.stored.references import is_formation
from .base import FormationAction
from .exchange import FileDialog, glob
from .items import selected_cue


def _say_omitted(operator: Any, omitted: list[str]) -> None:
    if omitted:
        operator.report({"WARNING"}, f"Not carried over. {'. '.join(omitted)}")


# What each menu acts on, and the type of its presets.
TARGETS = {**{each: each for each in TYPES}, "cue_behaviors": "behaviors"}


class OfPresets(FormationAction):
    """An operator on the presets of one group of settings"""

    target: EnumProperty(
        name="Target",
        description="The settings that the preset is of",
        items=[(each, title(each), f"The {title(each).lower()}") for each in TARGETS],
        options={"HIDDEN"},
    )

    def cue(self, context: Any) -> int | None:
        return selected_cue(context).index if self.target.startswith("cue") else None

    def apply(self, context: Any, path: Any) -> None:
        preset = presets.load(path)
        if preset["type"] != TARGETS[self.target]:
            raise MusterError(f"That is a {preset['type']} preset. Use that panel's menu")
        _say_omitted(self, presets.apply([active_object(context)], preset, self.cue(context)))


class OfNamedPreset(OfPresets):
    """An operator on one preset, chosen by name"""

    name: StringProperty(
        name="Name", description="The preset's name", default="My Preset", maxlen=120
    )

    def saved(self, or_shipped: bool = False) -> Path:
        type = TARGETS[self.target]
        for path in user_presets(type) + shipped_presets(type) * or_shipped:
            if path.stem == self.name:
                return path
        raise MusterError(f"There is no preset named {self.name!r}")


class MUSTER_OT_save_preset(OfNamedPreset):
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
        path = user_path(TARGETS[self.target], self.name)
        if path.exists() and not self.replace:
            raise MusterError(
                f"There is a preset named {path.stem!r}. Choose another name, or Replace"
            )
        _say_omitted(
            self,
            presets.save(active_object(context), path, TARGETS[self.target], self.cue(context)),
        )


class MUSTER_OT_apply_preset(OfNamedPreset):
    """Replace these settings with the preset's"""

    bl_idname = "muster.apply_preset"
    bl_label = "Apply Preset"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Any) -> None:
        self.apply(context, self.saved(or_shipped=True))


class MUSTER_OT_open_preset(FileDialog, OfPresets):
    """Replace these settings with those of a preset file"""

    bl_idname = "muster.open_preset"
    bl_label = "Apply from File"
    bl_options = {"UNDO", "INTERNAL"}

    filter_glob: glob("*.json")

    def run(self, context: Any) -> None:
        self.apply(context, self.filepath)


class MUSTER_OT_delete_preset(OfNamedPreset):
    """Delete this preset's file"""

    bl_idname = "muster.delete_preset"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        self.saved().unlink()


class MUSTER_OT_copy_to_selected(FormationAction):
    """Give the other selected formations the active one's settings"""

    bl_idname = "muster.copy_to_selected"
    bl_label = "Copy to Selected"

    def run(self, context: Any) -> None:
        others = [
            obj
            for obj in context.selected_objects
            if is_formation(obj) and obj != active_object(context)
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
        play_at_least_to(context.scene, last.start + last.duration)


CLASSES = (
    MUSTER_OT_save_preset,
    MUSTER_OT_apply_preset,
    MUSTER_OT_open_preset,
    MUSTER_OT_delete_preset,
    MUSTER_OT_copy_to_selected,
    MUSTER_OT_generate,
)

"""A stack of behaviors, of the formation or of one cue."""

from typing import Any

import bpy

from ..core.schema.settings import FalloffSettings
from ..host.blender.music import strips_in
from ..host.blender.video import is_video
from ..host.live.preview import Preview
from ..host.stored import store
from ..host.stored.active import selected_item
from . import widgets


class MUSTER_UL_behaviors(widgets.ItemRows):
    """The list of behaviors, each with Solo and Mute"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        row = layout.row(align=True)
        widgets.item_name(row, item, "FORCE_HARMONIC")
        row.prop(item, "solo", text="", emboss=False, icon="SOLO_ON" if item.solo else "SOLO_OFF")
        row.prop(item, "mute", text="", emboss=False, icon="HIDE_ON" if item.mute else "HIDE_OFF")


def behavior_stack(layout: Any, owner: Any, target: str) -> None:
    on_cue = target == "cue_behavior"
    add = widgets.item_list(layout, owner, "behavior", target) if owner.behavior_list else layout
    text = "" if owner.behavior_list else "Add Behavior to Cue" if on_cue else "Add Behavior"
    add.operator_menu_enum("muster.add_behavior", "kind", text=text, icon="ADD").on_cue = on_cue
    behavior = selected_item(owner, "behavior")
    if behavior is None:
        return
    is_outshone = not behavior.solo and any(each.solo for each in owner.behavior_list)
    layout.active = not (behavior.mute or is_outshone)
    layout.prop(behavior, "kind")
    layout.prop(behavior, "weight")
    widgets.rows(layout, behavior, ["part"] * bool(behavior.part or (on_cue and owner.part_list)))
    widgets.kind_rows(layout, behavior)
    widgets.rows(layout, behavior, ("loop", "frame_rate") * _has_video(behavior))
    has_rate = (kind := store.kind_of(behavior)) and any(e.period for e in kind.params.values())
    widgets.rows(layout, behavior, (*["per_beat"] * bool(has_rate), "during", "during_fade"))
    if body := widgets.section(layout, "Frame Range", behavior, "use_range"):
        for name in ("start", "end"):
            widgets.moment(body, behavior, behavior.PARAMS[name])
        for name in ("fade_in", "fade_out"):
            body.prop(behavior, name)
    if body := widgets.section(layout, "Falloff"):
        _falloff(body, behavior, on_cue, -1)
        for at, each in enumerate(behavior.falloff_list):
            row = (box := body.box()).row(align=True)
            row.prop(each, "blend")
            remove = row.operator("muster.remove_falloff", text="", icon="X")
            remove.on_cue, remove.index = on_cue, at
            _falloff(box, each, on_cue, at)
        if behavior.falloff != "none":
            body.operator("muster.add_falloff", icon="ADD").on_cue = on_cue


def _falloff(layout: Any, item: Any, on_cue: bool, index: int) -> None:
    unused = {"falloff_along": item.falloff_bands < 2}
    unused["falloff_strip"] = not (item.falloff_strip or strips_in(bpy.context.scene))
    widgets.rows(layout, item, [name for name in FalloffSettings.PARAMS if not unused.get(name)])
    if item.falloff in ("none", "sphere", "box", "linear", "image"):
        button = layout.operator("muster.add_falloff_object", icon="ADD")
        button.on_cue, button.index = on_cue, index


def _has_video(behavior: Any) -> bool:
    falloffs = (each for each in (behavior, *behavior.falloff_list) if each.falloff == "image")
    images = [each.falloff_image for each in falloffs]
    return any(map(is_video, images + [behavior.project.image] * (behavior.kind == "project")))


class MUSTER_PT_behaviors(widgets.FormationPanel):
    """Layers of motion on top of the cues"""

    bl_label = "Behaviors"
    presets = "behaviors"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        behavior_stack(layout, formation, "behavior")
        in_use = formation.behavior_list or any(cue.behavior_list for cue in formation.cue_list)
        if in_use and (body := widgets.section(layout, "Loop")):
            widgets.rows(body, formation, ("loop",))


CLASSES = (MUSTER_UL_behaviors, MUSTER_PT_behaviors)

"""A stack of behaviors, of the formation or of one cue."""

from typing import Any

from ..core.schema.settings import BehaviorSettings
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
    has_rate = (kind := store.kind_of(behavior)) and any(e.period for e in kind.params.values())
    widgets.rows(layout, behavior, (*["per_beat"] * bool(has_rate), "during", "during_fade"))
    if body := widgets.section(layout, "Frame Range", behavior, "use_range"):
        for name in ("start", "end"):
            widgets.moment(body, behavior, behavior.PARAMS[name])
        for name in ("fade_in", "fade_out"):
            body.prop(behavior, name)
    if body := widgets.section(layout, "Falloff"):
        widgets.rows(
            body, behavior, [name for name in BehaviorSettings.PARAMS if name.startswith("falloff")]
        )
        body.operator("muster.add_falloff_object", icon="ADD").on_cue = on_cue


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

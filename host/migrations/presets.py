"""The part of a preset's migration that needs a formation to work on."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...core.base.errors import MusterError
from ...core.model.saved import NOTHING_SAVED
from ..blender.scenes import scene_of
from ..stored import store
from . import art, format_1_rules, format_3
from .fleets import pads_as_flown


def upgrade_applied(edit: store.Edit, preset: Mapping[str, Any]) -> None:
    """Have what an older preset has just put into a formation play as it did."""
    obj, scene = edit.obj, scene_of(edit.obj)
    if preset["type"] == "formation":
        edit.put(obj.muster, "has_new_rules", False)
    if preset.get("version", 3) >= 3:
        return
    art.render_drawings(obj)
    if preset["type"] == "formation":
        edit.set(obj.muster.cue_list[0], pads_as_flown(obj, scene))
    if preset["had_format_1_rules"]:
        format_1_rules.store_settings(obj, scene, NOTHING_SAVED, edit.put)
    if preset["type"] == "formation":
        format_3.keep_apart_all_along(obj, scene, edit.put)
    # The caller reports what is broken.
    with suppress(MusterError):
        format_3.store_slots_and_seatings(obj, scene)

"""What users change on a baked object, and how to repeat that on another."""

from collections.abc import Mapping
from typing import Any

from ..blender import compat, modifiers
from ..blender.parts import drivers_of, tracks_of
from ..read.animation import BAKE_STRIP
from ..read.carried import RENDER_DEFAULTS
from ..read.dependencies import CHANNELS, DELTAS
from ..write import keys

# What a keyframe bake sets on a unit's first object.
POSE_PATHS = ("location", "rotation_quaternion", "scale", "color")
_STRIP_SETTINGS = (
    *("action_frame_start", "action_frame_end", "scale", "repeat", "frame_start_ui"),
    *("blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse", "mute"),
)


def _animation_of(part: Any) -> dict[str, Any]:
    """The F-curves, drivers and tracks that are not a bake's, each under a name."""
    curves = (
        curve
        for curve in keys.curves_played(part)
        if curve.data_path not in (*POSE_PATHS, *RENDER_DEFAULTS)
    )
    # A bake plays a walk by keying its strips' time.
    tracks = (
        track
        for track in tracks_of(part)
        if track.name != BAKE_STRIP and not any(s.use_animated_time for s in track.strips)
    )
    return {
        **{f"curve {each.data_path} {each.array_index}": each for each in curves},
        **{f"driver {each.data_path} {each.array_index}": each for each in drivers_of(part)},
        **{f"track {each.name}": each for each in tracks},
    }


def state_of(part: Any) -> dict[str, Any]:
    """What users change on an object, as plain data."""
    return {
        "name": part.name,
        "data": part.data and not part.data.get("muster_baked") and part.data.name,
        "materials": [
            s.material and s.material.name for s in part.material_slots if s.link == "OBJECT"
        ],
        "modifiers": part.modifiers.keys(),
        "constraints": part.constraints.keys(),
        "properties": [name for name in part.keys() if name not in ("muster", "cycles")],  # noqa: SIM118
        "animation": sorted(_animation_of(part)),
        "has_parent": part.parent is not None,
    }


def is_moved_besides_keys(root: Any, made: Mapping[str, Any]) -> bool:
    """Whether more than its pose moves a unit's first object, which once had the state `made`."""
    added = (name.split() for name in _animation_of(root).keys() - made.get("animation", ()))
    return bool(
        set(root.constraints.keys()).difference(made.get("constraints", ()))
        or (root.parent and not made.get("has_parent"))
        or any(words[0] != "track" and words[1] in (*CHANNELS, *DELTAS) for words in added)
        or any((*root.delta_location, *root.delta_rotation_quaternion[1:]))
        or root.delta_scale[:] != (1, 1, 1)
    )


def repeat_edits(old: Any, made: Mapping[str, Any], new: Any) -> None:
    """Do to `new` what was done to `old` since it had the state `made`."""
    now = state_of(old)
    if made["name"] not in ("", now["name"]):
        old.name = "Replaced"
        new.name = now["name"]
    for name in set(now["properties"]) - set(made["properties"]):
        new[name] = old[name]
    for modifier in old.modifiers:
        if modifier.name not in made["modifiers"]:
            modifiers.copy_onto(new, modifier)
    for constraint in old.constraints:
        if constraint.name not in made["constraints"]:
            new.constraints.copy(constraint)
    if now["materials"] != made["materials"]:
        for old_slot, slot in zip(old.material_slots, new.material_slots, strict=False):
            if old_slot.link == "OBJECT":
                slot.link = "OBJECT"
                slot.material = old_slot.material
    if old.parent and not made["has_parent"]:
        new.parent, new.parent_type, new.parent_bone = old.parent, old.parent_type, old.parent_bone
        new.matrix_parent_inverse = old.matrix_parent_inverse
    for name, each in _animation_of(old).items():
        if name not in made["animation"]:
            _COPIERS[name.split()[0]](each, new)


def copy_curve(curve: Any, obj: Any) -> None:
    animation = obj.animation_data_create()
    if animation.action is None:
        action, curves = compat.new_action(f"{obj.name} Action")
        compat.assign_action(animation, action)
    else:
        if animation.action.users > 1:
            compat.assign_action(animation, animation.action.copy())
        curves = compat.curves_in_use(animation)
    path, index = curve.data_path, curve.array_index
    keys.copy_curve(curve, curves.find(path, index=index) or curves.new(path, index=index))


def _copy_driver(driver: Any, obj: Any) -> None:
    obj.animation_data_create().drivers.from_existing(src_driver=driver)


def _copy_track(track: Any, obj: Any) -> None:
    copy = obj.animation_data_create().nla_tracks.new()
    copy.name, copy.mute = track.name, track.mute
    for strip in (each for each in track.strips if each.action):
        made = copy.strips.new(strip.name, int(strip.frame_start) + 1, strip.action)
        compat.assign_action(made, strip.action)
        for name in _STRIP_SETTINGS:
            setattr(made, name, getattr(strip, name))


_COPIERS = {"curve": copy_curve, "driver": _copy_driver, "track": _copy_track}

"""Write many keys at once."""

from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ..blender import compat
from ..blender.parts import curves_on, strips_of
from ..read.animation import BAKE_STRIP

CONSTANT, LINEAR = 0, 1


class Keys(NamedTuple):
    """The keys of one F-curve."""

    path: str
    component: int
    frames: Array
    values: Array
    interpolation: int = LINEAR


def changing(values: Array) -> Array:
    """A (...) mask of the (frames, ...) values that ever change by more than rounding."""
    return np.ptp(values, axis=0) > 1e-6


def fill_curve(curve: Any, frames: Array, values: Array, interpolation: int = LINEAR) -> None:
    """Replace an F-curve's keys with (n,) values on (n,) frames."""
    keys = curve.keyframe_points
    keys.clear()
    keys.add(len(frames))
    keys.foreach_set("interpolation", np.full(len(frames), interpolation, np.int32))
    move_keys(curve, frames, values)


def move_keys(curve: Any, frames: Array, values: Array) -> None:
    """Put the n keys that an F-curve has at (n,) values on (n,) frames."""
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0], points[:, 1] = frames, values
    curve.keyframe_points.foreach_set("co", points.ravel())
    curve.update()


def copy_curve(curve: Any, onto: Any) -> None:
    """Give an F-curve the keys and the modifiers of another."""
    # First, because setting these merges keys that are still on one frame.
    onto.extrapolation, onto.mute = curve.extrapolation, curve.mute
    onto.keyframe_points.clear()
    onto.keyframe_points.add(len(curve.keyframe_points))
    pairs = [*zip(curve.keyframe_points, onto.keyframe_points, strict=True)]
    pairs += [(each, onto.modifiers.new(each.type)) for each in curve.modifiers]
    for old, new in pairs:
        names = [prop.identifier for prop in old.bl_rna.properties if not prop.is_readonly]
        # Twice, because some settings move or clamp others.
        for name in names * 2:
            setattr(new, name, getattr(old, name))
    onto.update()


def attach(obj: Any, action: Any) -> None:
    """Play an action on an object. If it has one already, both play and that one is not touched."""
    animation = obj.animation_data_create()
    if animation.action is None:
        compat.assign_action(animation, action)
        return
    track = animation.nla_tracks.new()
    track.name = BAKE_STRIP
    strip = track.strips.new(BAKE_STRIP, 0, action)
    compat.assign_action(strip, action)
    strip.frame_start_ui = strip.action_frame_start


def detach(obj: Any, action: Any, paths: set[str]) -> None:
    """Undo `attach`. Keys that the user has since added to the action, on other paths, stay."""
    animation = obj.animation_data
    if not animation:
        return
    for track in list(animation.nla_tracks):
        if [strip.action for strip in track.strips] == [action]:
            animation.nla_tracks.remove(track)
    if animation.action == action:
        curves = compat.curves_in_use(animation)
        for curve in [curve for curve in curves if curve.data_path in paths]:
            curves.remove(curve)
        if not len(curves):
            animation.action = None
    if not (animation.action or animation.drivers or animation.nla_tracks):
        obj.animation_data_clear()


def curves_played(obj: Any) -> list[Any]:
    """The F-curves of an object's action, and of the strip that `attach` gave it."""
    strips = (strip for strip in strips_of(obj) if strip.name == BAKE_STRIP)
    return [*(curve for strip in strips for curve in compat.curves_in_use(strip)), *curves_on(obj)]


def remove(obj: Any, channels: Set[tuple[str, int]]) -> None:
    """Remove those of `curves_played` that have these paths and indices."""
    strips = [strip for strip in strips_of(obj) if strip.name == BAKE_STRIP]
    for curves in map(compat.curves_in_use, (*strips, obj.animation_data)):
        for curve in [each for each in curves if (each.data_path, each.array_index) in channels]:
            curves.remove(curve)


def attached(obj: Any, actions: Set[Any]) -> Any:
    """The animation data or strip by which an object plays one of these actions, or None."""
    users = [obj.animation_data, *strips_of(obj)] if obj.animation_data else []
    return next((user for user in users if user.action in actions), None)


def mute(obj: Any, path: str, is_muted: bool) -> None:
    for curve in curves_played(obj):
        if curve.data_path == path:
            curve.mute = is_muted


def fit_strip(user: Any) -> None:
    """Make a strip as long as its action has become. Animation data needs nothing."""
    if hasattr(user, "action_frame_end"):
        first, last = user.action.frame_range
        user.action_frame_end = max(last, user.action_frame_end)
        user.action_frame_start, user.action_frame_end = first, last
        user.frame_start_ui = first

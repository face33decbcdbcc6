"""Have the rig of a baked unit play its actions, through strips whose time is keyed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import digest
from ...core.motion.pose_table import FIRST_CLIP, WALK
from ..blender import compat, scratch, shapes
from ..blender.parts import tracks_of
from ..read.casting import Act, Share, player_in
from ..read.models import Model
from . import keys

_IN_PLACE = "muster_in_place"


class ActionPlay(NamedTuple):
    """On each frame: how often a unit has played an action, and how far that shows."""

    laps: Array
    influence: Array
    loops: bool = True

    @property
    def phases(self) -> Array:
        return self.laps % 1 if self.loops else self.laps


def _in_place(act: Act, share: Share) -> Share:
    """With a copy of the action that stays on the spot, if the action itself travels."""
    if all(abs(act.drift(curve)) < 1e-4 for curve in share.curves):
        return share
    mark = digest(share.action.name, share.slot, act.keys())
    known = (each for each in bpy.data.actions if each.get(_IN_PLACE) == mark)
    if action := next(known, None):
        return share._replace(action=action)
    still = share._replace(action=share.action.copy())
    still.action.name, still.action.use_fake_user = f"{share.action.name} In Place", False
    still.action[_IN_PLACE] = mark
    for curve in still.curves:
        if drift := act.drift(curve):
            for name in ("co", "handle_left", "handle_right"):
                points = shapes.rows(curve.keyframe_points, name, 2)
                points[:, 1] -= drift * (points[:, 0] - act.first) / act.length
                curve.keyframe_points.foreach_set(name, points.ravel())
            curve.update()
    return still


def on_the_spot(model: Model) -> list[Act | None]:
    """A model's acts, with the travel taken out of its walks and its run."""
    return [
        act._replace(shares=tuple(_in_place(act, share) for share in act.shares))
        if act and WALK <= number < FIRST_CLIP
        else act
        for number, act in enumerate(model.acts)
    ]


def remove_unused() -> None:
    scratch.remove([each for each in bpy.data.actions if each.get(_IN_PLACE) and not each.users])


def _strip(player: Any, share: Share, first: float, last: float) -> Any:
    """A strip over some frames, which plays its action at whatever time it is told."""
    action, track = share.action, player.animation_data_create().nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(np.floor(first)), action)
    compat.assign_action(strip, action, share.slot)
    # It has taken the range of the slot that it began with.
    strip.action_frame_end = max(action.frame_range[1], action.frame_range[0] + 1)
    strip.action_frame_start = action.frame_range[0]
    laps = (last - first + 2) / max(np.ptp(action.frame_range), 1)
    strip.repeat = strip.scale = max(np.sqrt(laps), 1)
    strip.use_animated_time = True
    return strip


def _sawtooth(frames: Array, phases: Array) -> tuple[Array, Array]:
    """Keys for phases from 0 to 1, with a pair of keys at each wrap, just before it is due."""
    laps = np.floor(phases)
    at = np.flatnonzero(np.diff(laps))
    goes_on = laps[at + 1] > laps[at]
    share = (laps[at] + goes_on - phases[at]) / (phases[at + 1] - phases[at])
    wraps = frames[at] + (frames[at + 1] - frames[at]) * share
    wraps = np.clip(wraps, frames[at] + 0.03, frames[at + 1] - 0.015)
    times = np.r_[frames, wraps - 0.015, wraps]
    order = np.argsort(times, kind="stable")
    return times[order], np.r_[phases - laps, goes_on, ~goes_on][order]


def key_acts(
    parts: Sequence[Any], acts: Sequence[Act | None], frames: Array, playing: Sequence[ActionPlay]
) -> None:
    """Key each act over those before it, in place of earlier keys. `parts` are as the model's."""
    for player in filter(None, map(player_in, parts)):
        for track in tracks_of(player):
            if [strip.use_animated_time for strip in track.strips] == [True]:
                player.animation_data.nla_tracks.remove(track)
    for act, (laps, influence, loops) in zip(acts, playing, strict=True):
        if act is None:
            continue
        times, phases = _sawtooth(frames, laps) if loops else (frames, laps)
        for share in act.shares:
            strip = _strip(player_in(parts[share.part]), share, frames[0], frames[-1])
            keys.fill_curve(strip.fcurves.find("strip_time"), times, act.time(phases))
            if (influence < 1).any():
                strip.use_animated_influence = True
                keys.fill_curve(strip.fcurves.find("influence"), frames, influence)

"""The colors that a file shows for a formation's units, and the times at which they change."""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import Array, spread
from ..base.limits import refuse_too_many_poses
from ..base.signals import Signal
from ..base.work import Progress, Work
from ..model.playback import Playback
from ..model.poses import Poses
from ..model.rows import Rows, as_bytes
from ..motion.motion import Motion
from ..motion.player import Player
from ..motion.world_poses import WorldPoses
from ..plan.planned_cue import PlannedCue
from . import light_programs

# The rows of a file follow a fade that takes so many of them to within a level of 255.
_SLOW = 16
# A light is kept to its end if it changes by more levels than this from a frame to the next.
_SUDDEN = 24
_UNITS_AT_A_TIME = 64


class Lights:
    """`own` has the RGBA color of each adopted unit, which counts unless it is plain white."""

    def __init__(self, player: Player, motion: Motion, own: Mapping[int, Signal[Any]]) -> None:
        self._player, self._motion = player, motion
        numbers = motion.unit_numbers.tolist()
        self._own = {
            at: color
            for at, color in enumerate(map(own.get, numbers))
            if color and (not color.static or tuple(color(0)[:3]) != (1, 1, 1))
        }
        # A bake does not key the colors of adopted objects.
        is_unkeyed = motion.is_keyed and player.count
        self._live = [at for at, unit in enumerate(numbers) if is_unkeyed and unit in own]

    def of(self, poses: Poses | WorldPoses, frame: float) -> Array:
        """(n, 3) byte colors, for the poses of a frame."""
        # One that is shrunk to nothing is not seen, which for a real light is to be off.
        seen = poses.presence * poses.scales.any(1)
        colors = spread(poses.colors[:, :3], self._motion.count).copy()
        if self._live:
            live = self._player.frame_at(frame).colors[:, :3]
            colors[self._live] = live.take(self._motion.unit_numbers[self._live], 0, mode="clip")
        colors *= seen[:, None]
        if units := list(self._own):
            # The formation only dims them, as it does a spare.
            own = np.array([color(frame)[:3] for color in self._own.values()])
            colors[units] = own * colors[units].max(1, keepdims=True).clip(0, 1)
        return as_bytes(colors)

    def _watched(self) -> Iterator[tuple[float, float, Callable[[float], Any]]]:
        """Ranges of frames, each with a function that changes wherever a color may."""
        player, always = self._player, (-np.inf, np.inf)
        roles = (role.settings.color for role in player.snapshot.roles)
        yield from ((*always, each) for each in (*roles, *self._own.values()) if not each.static)
        if player.steers or self._motion.is_keyed:
            yield *always, float
        cues, stacks = player.plan.timeline.started(), [(always, player.targets.stack)]
        for cue in cues:
            leaves = (each.end for each in cues[cue.number + 1 :] if not each.roles)
            span, own = (cue.start, next(leaves, np.inf)), cue.settings
            stacks.append((span, player.targets.cue_stacks[cue]))
            yield from ((*span, each) for each in (own.color, own.color_end) if not each.static)
            if _has_changing_layout_colors(cue):
                yield *span, float
        for span, stack in stacks:
            for at, each in enumerate(stack.behaviors):
                if each.kind.paints or each.kind.by_slot or "color" in each.params:
                    yield *span, partial(_while_acting, partial(stack.weight, at))

    def _busy_frames(self, frames: Array, row_step: float) -> Array:
        """A mask of the frames that rows so many frames apart would not do justice to."""
        busy = np.zeros(len(frames), bool)
        for cue in self._player.plan.timeline.started()[1:]:
            if (
                np.min(cue.schedule[1]) < _SLOW * row_step
                or cue.settings.easing != "smooth"
                or cue.settings.dark
            ):
                busy |= (frames >= cue.start) & (frames <= cue.end)
        for first, last, watch in self._watched():
            within = np.flatnonzero((frames >= first) & (frames <= last))
            values = list(map(watch, frames[within].tolist()))
            busy[within[1:]] |= np.array(list(map(operator.ne, values, values[1:])), bool)
        return np.asarray(busy | np.r_[busy[1:], False] | np.r_[False, busy[:-1]])

    def programs(self, rows: Rows, playback: Playback) -> Work[Iterator[bytes]]:
        """Each unit's light program. It has the colors of `rows`, and of frames where it must."""
        player, motion = self._player, self._motion
        frames = np.arange(playback.first, playback.last + 1e-6, playback.step)
        yield from player.plan.timeline.seat(player.plan.timeline.started()[-1])
        at_rows = playback.first + rows.seconds * playback.fps
        busy = self._busy_frames(frames, np.diff(at_rows).max(initial=0))
        calm = np.interp(at_rows, frames, busy) == 0
        refuse_too_many_poses(int(busy.sum()), motion.count)
        colors = np.empty((busy.sum(), motion.count, 3), np.uint8)
        for at, frame in enumerate(frames[busy].tolist()):
            is_final = motion is not player or player.party or player.steers or player.look.is_used
            poses = motion.frame_at(frame) if is_final else player.targets.at(frame).poses
            colors[at] = self.of(poses, frame)
            yield Progress("Computing lights", at / len(colors))
        seconds = np.r_[(frames[busy] - playback.first) / playback.fps, rows.seconds[calm]]
        ticks = np.floor(seconds * light_programs.TICKS_PER_SECOND + 1e-6).astype(np.int64)
        ticks, order = np.unique(ticks, return_index=True)
        return _encoded(
            ticks, np.concatenate((colors, rows.colors[calm]))[order], order < len(colors)
        )


def _while_acting(weight: Callable[[float], float], frame: float) -> float | None:
    return frame if weight(frame) else None


def _has_changing_layout_colors(cue: PlannedCue) -> bool:
    spec = cue.root.spec
    is_colored = cue.root.slots_at_rest.colors is not None and spec.settings.coloring != "color"
    is_still = cue.root.slots.static or (spec.settings.coloring == "layout" and spec.params.static)
    return is_colored and (spec.kind.plays or not is_still)


def _needed(ticks: Array, colors: Array) -> Array:
    """An (n, k) mask of the (n, 3, k) colors that plain fades miss by more than a level."""
    needed = np.ones(colors.shape[::2], bool)
    for size in (4, 16):
        blocks = (len(ticks) - 1) // size
        starts, ends = (slice(at, at + blocks * size, size) for at in (0, size))
        shape = (blocks, size)
        share = (ticks[: blocks * size].reshape(shape) - ticks[starts, None]) / (
            ticks[ends] - ticks[starts]
        )[:, None]
        before, after = colors[..., starts, None], colors[..., ends, None]
        misses = colors[..., : blocks * size].reshape(*colors.shape[:2], *shape) - before
        misses -= (after - before) * share.astype(np.float32)
        units, plain = np.nonzero((np.abs(misses) <= 1).all(1).all(2))
        needed[units[:, None], plain[:, None] * size + np.arange(1, size)] = False
    return needed


def _encoded(ticks: Array, colors: Array, is_frame: Array) -> Iterator[bytes]:
    """A program for each unit, from (k, n, 3) colors on (k,) ticks."""
    may_hold = np.flatnonzero(is_frame[:-1] & is_frame[1:] & (np.diff(ticks) > 1))
    for first in range(0, colors.shape[1], _UNITS_AT_A_TIME):
        some = (
            colors[:, first : first + _UNITS_AT_A_TIME].transpose(1, 2, 0).astype(np.float32, "C")
        )
        for own, needed in zip(some, _needed(ticks, some), strict=True):
            held = may_hold[np.abs(own[:, may_hold + 1] - own[:, may_hold]).max(0) > _SUDDEN]
            needed[held] = needed[held + 1] = True
            times = np.r_[ticks[needed], ticks[held + 1] - 1]
            order = np.argsort(times)
            knots = np.c_[own[:, needed], own[:, held]].T[order].astype(np.uint8)
            yield light_programs.encode(times[order], knots)

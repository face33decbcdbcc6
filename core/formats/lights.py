"""The colors that a file shows for a formation's units, and the times at which they change."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Set
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import Array, spread
from ..base.signals import Signal
from ..base.work import Progress, Work
from ..model.curves import BLOCK_BYTES
from ..model.playback import Playback
from ..model.poses import Poses
from ..model.rows import Rows, as_bytes
from ..motion.motion import Motion
from ..motion.player import Player
from ..motion.world_poses import WorldPoses
from ..plan.cues.planned_cue import PlannedCue
from . import light_programs

# Where colors are calm, they are looked at so many ticks apart. That follows a fade which takes so
# many such looks to within a level of 255.
_CALM_TICKS, _SLOW = 12, 16
# In levels of 255.
_FLASH = 64


class Lights:
    """`own` has the RGBA color of each adopted unit, which counts unless it is plain white."""

    def __init__(
        self,
        player: Player,
        motion: Motion,
        own: Mapping[int, Signal[Any]],
        unedited: Set[int] = frozenset(),
    ) -> None:
        """The `unedited` units of a bake have their live colors, also between frames."""
        self._player, self._motion = player, motion
        numbers = motion.unit_numbers.tolist()
        self._own = {
            at: color
            for at, color in enumerate(map(own.get, numbers))
            if color and (not color.static or tuple(color(0)[:3]) != (1, 1, 1))
        }
        # A bake does not key the colors of adopted objects.
        is_unkeyed = motion.is_keyed and player.count
        self._live = [
            at
            for at, unit in enumerate(numbers)
            if is_unkeyed and (unit in own or unit in unedited)
        ]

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
            leaves = (each.end for each in cues[cue.number + 1 :] if not each.is_for_some)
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
                np.min(cue.morph.schedule[1]) < _SLOW * row_step
                or cue.settings.easing != "smooth"
                or cue.settings.dark
            ):
                busy |= (frames >= cue.start) & (frames <= cue.end)
        for first, last, watch in self._watched():
            within = np.flatnonzero((frames >= first) & (frames <= last))
            values = list(map(watch, frames[within].tolist()))
            busy[within[1:]] |= np.array(list(map(operator.ne, values, values[1:])), bool)
        return np.asarray(busy | np.r_[busy[1:], False] | np.r_[False, busy[:-1]])

    def _on_ticks(
        self, playback: Playback, watch: Callable[[int, Array], bool], calm: bool
    ) -> Work[None]:
        """Hand the ticks and their (n, 3) byte colors to `watch`, until that returns True.

        Where nothing changes quickly only a few ticks are taken, and none without `calm`.
        """
        player, motion, rate = self._player, self._motion, light_programs.TICKS_PER_SECOND
        ticks = np.arange(
            math.ceil((playback.last - playback.first) / playback.fps * rate - 1e-6) + 1
        )
        # Just after the tick, so that a flash that begins on it is seen whatever the rounding.
        frames = playback.first + (ticks / rate + 1e-5) * playback.fps
        yield from player.plan.timeline.seat(player.plan.timeline.started()[-1])
        wanted = self._busy_frames(frames, _CALM_TICKS / rate * playback.fps)
        wanted |= calm & ((ticks % _CALM_TICKS == 0) | (ticks == ticks[-1]))
        is_final = motion is not player or player.apart or player.steers or player.look.is_used
        for tick, frame in zip(ticks[wanted].tolist(), frames[wanted].tolist(), strict=True):
            yield from motion.prepare(frame)
            poses = motion.frame_at(frame) if is_final else player.targets.at(frame).poses
            if watch(tick, self.of(poses, frame)):
                return
            yield Progress("Computing lights", tick / len(ticks))

    def programs(self, playback: Playback, levels: float) -> Work[list[bytes]]:
        """Each unit's light program, within some levels of 255. All end if one is far too long."""
        fades: list[light_programs.Fades] = []

        def add(tick: int, colors: Array) -> bool:
            if fades:
                fades[0].add(tick, colors)
            else:
                fades.append(light_programs.Fades(tick, colors, levels))
            return not tick % 500 and bool(fades[0].sizes.max() > 2 * BLOCK_BYTES)

        yield from self._on_ticks(playback, add, True)
        return fades[0].programs()

    def lost_flash(self, rows: Rows, playback: Playback) -> Work[tuple[int, float] | None]:
        """A unit whose light goes to and fro between two rows, and the seconds at which it does."""
        found, since = [], dict[str, Any](row=-1)

        def compare(tick: int, colors: Array) -> bool:
            seconds = tick / light_programs.TICKS_PER_SECOND
            row = max(int(np.searchsorted(rows.seconds, seconds + 1e-6)) - 1, 0)
            start, end = rows.colors.take([row, row + 1], axis=0, mode="clip").astype(int)
            before, changed = (
                (since["color"], since["changed"]) if row == since["row"] else (start, 0)
            )
            since.update(
                row=row, color=colors.astype(int), changed=changed + np.abs(colors - before)
            )
            detour = (since["changed"] + np.abs(end - colors) - np.abs(end - start)).max(1)
            if detour.max(initial=0) > 2 * _FLASH:
                found.append((int(detour.argmax()), seconds))
            return bool(found)

        yield from self._on_ticks(playback, compare, False)
        return found[0] if found else None


def _while_acting(weight: Callable[[float], float], frame: float) -> float | None:
    return frame if weight(frame) else None


def _has_changing_layout_colors(cue: PlannedCue) -> bool:
    spec = cue.root.spec
    is_colored = cue.root.slots_at_rest.colors is not None and spec.settings.coloring != "color"
    is_still = cue.root.slots.static or (
        spec.settings.coloring == "layout" and spec.params.static and not spec.parts
    )
    return is_colored and (spec.kind.plays or not is_still)

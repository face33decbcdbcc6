"""The last stage: colors, on the units' final places. Nothing before it knows of them."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ..base.arrays import Array, clamped, lerp, take
from ..frame.behavior_stack import BehaviorStack
from ..frame.canvas import Canvas
from ..frame.ties import SWITCH, in_flight
from ..model.poses import Poses
from .ways import PlannedWays

_OFF = np.array([[0.0, 0.0, 0.0, 1.0]])


class Look:
    """Each cue's color behaviors, then the formation's, then the cues that fly dark."""

    def __init__(self, ways: PlannedWays, velocities: Callable[[float], Array]) -> None:
        self._ways, self._plan, self._velocities = ways, ways.plan, velocities
        self._targets, snapshot = ways.targets, ways.plan.snapshot
        has_paint = any(each.kind.paints for each in snapshot.all_behaviors)
        has_dark = any(cue.settings.dark for cue in snapshot.cues[1:])
        self.is_used = bool(self._plan.count and (has_paint or has_dark))

    def is_changing(self, frame: float) -> bool:
        """Whether a color behavior acts on a frame."""
        cues = self._plan.timeline.in_play(frame) if self.is_used else ()
        stacks = (self._targets.stack, *(self._targets.cue_stacks[cue] for cue, _ in cues))
        return self.is_used and any(stack.acts(stack.painting, frame) for stack in stacks)

    def colors(self, poses: Poses, frame: float) -> Array:
        """The (n or 1, 4) colors of units in their final poses."""
        if not self.is_used:
            return poses.colors
        velocities, seats = cache(lambda: self._velocities(frame)), self._ways.seats(frame)
        canvas, colors = Canvas(self._plan, frame, poses, None, velocities, seats), poses.colors
        stacks = [self._targets.cue_stacks[cue] for cue, _ in canvas.playing]
        whole = self._targets.stack
        if whole.coat or any(stack.coat for stack in stacks):
            colors = self._coated(canvas, stacks)
        for stack in (*(() if whole.coat else stacks), whole):
            colors = stack.painted(colors, canvas, stack.effects)
        if dark := [each for each in canvas.playing if each.cue.settings.dark]:
            colors = lerp(
                colors, _OFF, in_flight(dark, frame, SWITCH * self._plan.snapshot.own_clock.fps)
            )
        return colors

    def _own_colors(self, canvas: Canvas) -> list[Array]:
        """The units' colors as each cue in play has them, before the morph has mixed those."""
        if len(canvas.playing) == 1:
            return [canvas.poses.colors]
        own = [self._targets.seated(cue, canvas.frame).colors for cue, _ in canvas.playing]
        own = own if canvas.seats is None else [take(each, canvas.seats) for each in own]
        # Effectors may have colored them since.
        more = canvas.poses.colors - _mixed(own, canvas)
        return [each + more for each in own]

    def _coated(self, canvas: Canvas, stacks: Sequence[BehaviorStack]) -> Array:
        whole, coats = self._targets.stack, []
        for colors, stack, (cue, _) in zip(
            self._own_colors(canvas), stacks, canvas.playing, strict=True
        ):
            colors = stack.painted(colors, canvas, stack.coat, cue)
            for each in stacks if whole.coat else ():
                colors = each.painted(colors, canvas, each.effects)
            coats.append(whole.painted(colors, canvas, whole.coat, cue))
        return _mixed(coats, canvas)


def _mixed(colors: Sequence[Array], canvas: Canvas) -> Array:
    """One array for each cue in play, as far as the morphs have come."""
    mixed = colors[0]
    for own, (_, share) in zip(colors[1:], canvas.playing[1:], strict=True):
        mixed = lerp(mixed, own, clamped(share))
    return mixed

"""Run a list of behaviors: their timing, weights, falloffs and order."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import Array, smoothstep
from ..base.cache import memoized
from ..geometry import quaternions
from ..model.poses import ONE, Poses
from ..model.slots import Slots
from ..model.snapshot import BehaviorSpec
from ..plan.course import Course
from ..plan.plan import Plan
from ..plan.planned_cue import PlannedCue, Playing
from .behavior_context import BehaviorContext, Rate
from .falloffs import falloff


def _layouts(playing: Sequence[Playing], frame: float) -> tuple[tuple[float, Slots], ...]:
    """The slots of each cue in play, oldest first, with its share of the whole."""
    layouts, left = [], 1.0
    for cue, share in playing[:0:-1]:
        part = left * float(share.mean() if isinstance(share, np.ndarray) else share)
        layouts.append((part, cue.slots.at(frame)))
        left -= part
    return ((left, playing[0].cue.slots.at(frame)), *layouts[::-1])


def turned_places(plan: Plan, cue: PlannedCue, places: Slots, frame: float) -> Slots:
    """A cue's places, with its slots where those of its behaviors that turn them all have them."""
    stack = BehaviorStack(cue.spec.behaviors, plan)
    turning = [
        index
        for index, each in enumerate(stack.behaviors)
        if each.kind.turns and each.settings.falloff == "none"
    ]
    if not (turning and (count := len(cue.slots.at(frame)))):
        return places
    poses = stack.apply(Poses(places.positions[:count]), frame, [Playing(cue, 1.0)], turning)
    return _with_positions(places, poses.positions)


@memoized()
def _with_positions(places: Slots, positions: Array) -> Slots:
    return replace(
        places, positions=np.concatenate((positions, places.positions[len(positions) :]))
    )


class BehaviorStack:
    """The behaviors of a formation, or of one cue, in the order that they act."""

    def __init__(
        self, behaviors: Sequence[BehaviorSpec], plan: Plan, without: BehaviorSpec | None = None
    ) -> None:
        self.behaviors, self._plan, self._without = behaviors, plan, without
        weights = [behavior.settings.weight for behavior in behaviors]
        # The part of each weight that never changes.
        self._steady = [weight(0) if weight.static else 1.0 for weight in weights]
        self._rates = [
            [(name, b.params[name], p.period) for name, p in b.kind.params.items() if p.period]
            for b in behaviors
        ]
        self._fixed_weights: list[float] | None = None
        if all(
            behavior.settings.values.static and not behavior.settings.use_range
            for behavior in behaviors
        ):
            self._fixed_weights = [self.weight(index, 0) for index in range(len(behaviors))]
        self._settled: dict[tuple[int, int], float] = {}

    def weight(self, index: int, frame: float) -> float:
        """A behavior's weight after mute, solo and its frame range."""
        if self._fixed_weights:
            return self._fixed_weights[index]
        settings = self.behaviors[index].settings
        soloed = [other.settings.solo(frame) for other in self.behaviors]
        if settings.mute(frame) or (any(soloed) and not soloed[index]):
            return 0.0
        weight: float = settings.weight(frame)
        if settings.use_range:
            for inside, fade in (
                (frame - settings.start, settings.fade_in),
                (settings.end - frame, settings.fade_out),
            ):
                weight *= float(smoothstep(inside / fade)) if fade else inside >= 0
        return weight

    def _settled_frame(self, index: int, frame: float) -> float:
        """The latest frame, up to this one, on which a weight was nothing or its steady value."""
        start, ends = self._plan.snapshot.clock.origin, (0.0, self._steady[index])
        asked = at = math.floor(frame)
        while (
            (index, at) not in self._settled and at > start and self.weight(index, at) not in ends
        ):
            at -= 1
        return self._settled.setdefault((index, asked), self._settled.get((index, at), at))

    def strength(
        self, index: int, poses: Poses, frame: float, course: Course | None = None
    ) -> Array | None:
        """A behavior's (n,) falloff on units in these local poses, or None for all alike."""
        settings, plan = self.behaviors[index].settings, self._plan
        if settings.falloff == "none":
            return None
        return falloff(
            settings, plan, frame, lambda: (course or plan.course).place(poses, frame).positions
        )

    def apply(
        self,
        poses: Poses,
        frame: float,
        playing: Sequence[Playing],
        only: Iterable[int] | None = None,
    ) -> Poses:
        """The local poses after the behaviors. With `only` some indices, they are in slot order."""
        layouts, course = _layouts(playing, frame), self._plan.course_of(playing[0].cue)
        for index in range(len(self.behaviors)) if only is None else only:
            behavior, weight = self.behaviors[index], self.weight(index, frame)
            if not weight or behavior is self._without:
                continue
            context = BehaviorContext(
                frame=frame,
                clock=self._plan.snapshot.clock,
                course=course,
                layouts=layouts,
                weight=weight,
                old_motion=self._plan.snapshot.settings.old_motion,
                steady_weight=self._steady[index],
                settled_frame=partial(self._settled_frame, index, frame),
            )
            run, arguments = behavior.kind.function, self._arguments(index, frame)
            if behavior.kind.by_slot and only is None:
                result = self._by_slot(partial(run, **arguments), poses, context, playing)
            else:
                result = run(poses, context, **arguments)
            strength = self.strength(index, poses, frame, course)
            if poses.activity is not ONE:
                strength = poses.activity if strength is None else strength * poses.activity
            poses = result if strength is None else self._mixed(index, poses, result, strength)
        return poses

    def _mixed(self, index: int, poses: Poses, result: Poses, strength: Array) -> Poses:
        goes_round = self.behaviors[index].kind.by_slot or self.behaviors[index].kind.turns
        if not goes_round or result.rotations is poses.rotations:
            return poses.blended(result, strength)
        rotations = quaternions.blend_directions(poses.rotations, result.rotations, strength)
        blend = poses.blended(result._replace(rotations=poses.rotations), strength)
        return blend._replace(rotations=rotations)

    def _arguments(self, index: int, frame: float) -> dict[str, Any]:
        snapshot = self._plan.snapshot
        arguments = dict(self.behaviors[index].params.at(frame))
        for name, signal, period in self._rates[index]:
            arguments[name] = Rate(signal, period, snapshot.clock, snapshot.settings.loop, frame)
        return arguments

    def _by_slot(
        self, run: Any, poses: Poses, context: BehaviorContext, playing: Sequence[Playing]
    ) -> Poses:
        """The poses after a run for each cue in play, in slot order, blended as the cues are."""
        result = poses
        for cue, share in playing:
            slots, units = cue.slots.at(context.frame), cue.seating.holders
            done = poses
            if len(units) == len(slots) > 0:
                before = poses.picked(units)
                after = run(before, context._replace(layouts=((1.0, slots),)))
                done = poses.with_rows(units, before, after)
            result = done if np.ndim(share) == 0 and share == 1 else result.blended(done, share)
        return result

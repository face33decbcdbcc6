"""Run a list of behaviors: their timing, weights, falloffs and order."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import TAU, Array, smoothstep
from ..base.cache import SHAPES
from ..geometry import quaternions
from ..model.poses import ONE, Poses
from ..model.snapshot import ItemSpec
from ..plan.timeline import Timeline
from .behavior_context import BehaviorContext, Rate
from .falloffs import falloff


class BehaviorStack:
    def __init__(self, behaviors: Sequence[ItemSpec], timeline: Timeline) -> None:
        self.behaviors, self.timeline = behaviors, timeline
        weights = [behavior.shared.signal("weight") for behavior in behaviors]
        # The part of each weight that never changes.
        self._steady = [weight(0) if weight.static else 1.0 for weight in weights]
        self._rates = [
            [
                (name, b.params.signal(name), p.period)
                for name, p in b.kind.params.items()
                if p.period
            ]
            for b in behaviors
        ]
        self._fixed_weights: list[float] | None = None
        if all(
            behavior.shared.static and not behavior.shared["use_range"] for behavior in behaviors
        ):
            self._fixed_weights = [self.weight(index, 0) for index in range(len(behaviors))]
        self._settled: dict[tuple[int, int], float] = {}

    def weight(self, index: int, frame: float) -> float:
        """A behavior's weight after mute, solo and its frame range."""
        if self._fixed_weights:
            return self._fixed_weights[index]
        shared = self.behaviors[index].shared
        soloed = [other.shared.value("solo", frame) for other in self.behaviors]
        if shared.value("mute", frame) or (any(soloed) and not soloed[index]):
            return 0.0
        weight: float = shared.value("weight", frame)
        if shared["use_range"]:
            for inside, fade in (
                (frame - shared["start"], shared["fade_in"]),
                (shared["end"] - frame, shared["fade_out"]),
            ):
                weight *= float(smoothstep(inside / fade)) if fade else inside >= 0
        return weight

    def _settled_frame(self, index: int, frame: float) -> float:
        start, ends = self.timeline.snapshot.clock.start, (0.0, self._steady[index])
        asked = at = math.floor(frame)
        while (
            (index, at) not in self._settled and at > start and self.weight(index, at) not in ends
        ):
            at -= 1
        return self._settled.setdefault((index, asked), self._settled.get((index, at), at))

    def strength(self, index: int, poses: Poses, context: BehaviorContext) -> Array | None:
        """A behavior's falloff on each unit, or None for all alike."""
        if self.behaviors[index].shared["falloff"] == "none":
            return None
        settings = self.behaviors[index].shared.at(context.frame)
        return falloff(
            settings, self.timeline, lambda: context.course.place(poses, context.frame).positions
        )

    def apply(
        self,
        poses: Poses,
        context: BehaviorContext,
        cues: Sequence[tuple[int, Any]],
        upto: int | None = None,
    ) -> Poses:
        """`cues` has the number of each cue in play, and each unit's share in it."""
        for index, behavior in enumerate(self.behaviors[:upto]):
            weight = self.weight(index, context.frame)
            if not weight:
                continue
            settled = partial(self._settled_frame, index, context.frame)
            weighted = BehaviorContext(*context[:4], weight, self._steady[index], settled)
            run, arguments = behavior.kind.function, self._arguments(index, context.frame)
            if behavior.kind.by_slot:
                result = self._by_slot(partial(run, **arguments), poses, weighted, cues)
            else:
                result = run(poses, weighted, **arguments)
            strength = self.strength(index, poses, context)
            if poses.activity is not ONE:
                strength = poses.activity if strength is None else strength * poses.activity
            poses = result if strength is None else self._mixed(index, poses, result, strength)
        return poses

    def _mixed(self, index: int, poses: Poses, result: Poses, strength: Array) -> Poses:
        goes_round = self.behaviors[index].kind.by_slot or any(
            period == TAU for _, _, period in self._rates[index]
        )
        if not goes_round or result.rotations is poses.rotations:
            return poses.blended(result, strength)
        rotations = quaternions.blend_directions(poses.rotations, result.rotations, strength)
        blend = poses.blended(result._replace(rotations=poses.rotations), strength)
        return blend._replace(rotations=rotations)

    def _arguments(self, index: int, frame: float) -> dict[str, Any]:
        snapshot = self.timeline.snapshot
        arguments = dict(self.behaviors[index].params.at(frame))
        for name, signal, period in self._rates[index]:
            arguments[name] = Rate(signal, period, snapshot.clock, snapshot.settings["loop"], frame)
        return arguments

    def _by_slot(
        self, run: Any, poses: Poses, context: BehaviorContext, cues: Sequence[tuple[int, Any]]
    ) -> Poses:
        """Run once for each cue in play, on its units in slot order, and blend as the cues do."""
        result = poses
        for number, share in cues:
            slots = self.timeline.cue_slots[number].slots(context.frame)
            units = self._slot_holders(number, len(slots))
            done = poses
            if len(units) == len(slots) > 0:
                before = poses.picked(units)
                after = run(before, context._replace(layouts=((1.0, slots),)))
                done = poses.with_rows(units, before, after)
            result = done if np.ndim(share) == 0 and share == 1 else result.blended(done, share)
        return result

    def _slot_holders(self, number: int, slot_count: int) -> Array:
        def find() -> Array:
            seating = self.timeline.seating(number)
            units = np.flatnonzero(seating.moves & seating.present & (seating.slot < slot_count))
            return units[np.argsort(seating.slot[units])]

        return SHAPES.get(("holders", self.timeline.seating_key(number)), find)

"""Run a list of behaviors: their timing, weights, falloffs and order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .arrays import Array, smoothstep
from .cache import SHAPES
from .falloffs import falloff
from .lineup import Lineup
from .moment import Moment, Rate
from .poses import ONE, Poses
from .snapshot import Item


class Stack:
    def __init__(self, behaviors: Sequence[Item], lineup: Lineup) -> None:
        self.behaviors, self.lineup = behaviors, lineup
        self._settled: dict[tuple[int, int], float] = {}

    def weight(self, index: int, frame: float) -> float:
        """A behavior's weight after mute, solo and its frame range."""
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

    def _steady_weight(self, index: int) -> float:
        weight = self.behaviors[index].shared.signal("weight")
        return weight(0) if weight.static else 1.0

    def _settled_frame(self, index: int, frame: float) -> float:
        start, ends = self.lineup.snapshot.clock.start, (0.0, self._steady_weight(index))
        asked = at = math.floor(frame)
        while (
            (index, at) not in self._settled and at > start and self.weight(index, at) not in ends
        ):
            at -= 1
        return self._settled.setdefault((index, asked), self._settled.get((index, at), at))

    def strength(self, index: int, poses: Poses, moment: Moment) -> Array | None:
        """A behavior's falloff on each unit, or None for all alike."""
        settings = self.behaviors[index].shared.at(moment.frame)
        return falloff(
            settings, self.lineup, lambda: moment.course.place(poses, moment.frame).positions
        )

    def apply(
        self, poses: Poses, moment: Moment, cues: Sequence[tuple[int, Any]], upto: int | None = None
    ) -> Poses:
        """`cues` has the number of each cue in play, and each unit's share in it."""
        for index, behavior in enumerate(self.behaviors[:upto]):
            weight = self.weight(index, moment.frame)
            if not weight:
                continue
            weighted = replace(
                moment,
                weight=weight,
                steady_weight=self._steady_weight(index),
                settled_frame=partial(self._settled_frame, index, moment.frame),
            )
            run = partial(behavior.kind.function, **self._arguments(behavior, moment.frame))
            if behavior.kind.by_slot:
                result = self._by_slot(run, poses, weighted, cues)
            else:
                result = run(poses, weighted)
            strength = self.strength(index, poses, moment)
            if poses.activity is not ONE:
                strength = poses.activity if strength is None else strength * poses.activity
            poses = result if strength is None else poses.blended(result, strength)
        return poses

    def _arguments(self, behavior: Item, frame: float) -> dict[str, Any]:
        snapshot = self.lineup.snapshot
        arguments = dict(behavior.params.at(frame))
        for name, param in behavior.kind.params.items():
            if param.period:
                signal, loop = behavior.params.signal(name), snapshot.settings["loop"]
                arguments[name] = Rate(signal, param.period, snapshot.clock, loop, frame)
        return arguments

    def _by_slot(
        self, run: Any, poses: Poses, moment: Moment, cues: Sequence[tuple[int, Any]]
    ) -> Poses:
        """Run once for each cue in play, on its units in slot order, and blend as the cues do."""
        result = poses
        for number, share in cues:
            slots = self.lineup.stages[number].slots(moment.frame)
            units = self._slot_holders(number, len(slots))
            done = poses
            if len(units) == len(slots) > 0:
                before = poses.picked(units)
                after = run(before, replace(moment, layouts=((1.0, slots),)))
                done = poses.with_rows(units, before, after)
            result = done if np.ndim(share) == 0 and share == 1 else result.blended(done, share)
        return result

    def _slot_holders(self, number: int, slot_count: int) -> Array:
        def find() -> Array:
            seating = self.lineup.seating(number)
            units = np.flatnonzero(seating.moves & seating.present & (seating.slot < slot_count))
            return units[np.argsort(seating.slot[units])]

        return SHAPES.get(("holders", self.lineup.seating_key(number)), find)

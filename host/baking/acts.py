"""What each baked character plays, and where that takes its objects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.base.arrays import Array, spread
from ...core.geometry import quaternions
from ...core.motion.live import Live
from ...core.motion.pose_table import clip_phase
from ...core.motion.world_poses import Sample
from ..read.models import Model
from ..write.keys import Keys, changing
from ..write.object_moves import PATHS, ObjectMoves
from ..write.rigs import ActionPlay


class Performance:
    """The acts of a formation's units, on the frames of a sample."""

    def __init__(self, player: Live, models: Sequence[Model], sample: Sample) -> None:
        self._player, self._models, self._sample = player, models, sample
        self._model_of = spread(player.appearance.models, player.count).tolist()
        self._moves = [ObjectMoves(model) for model in models]

    @cached_property
    def _timed(self) -> Array:
        """(f, n, 1 + 2 clips), as `Live.timed`."""
        assert self._sample.walking is not None
        return np.array(
            list(map(self._player.timed, self._sample.frames.tolist(), self._sample.walking))
        )

    def playing(self, unit: int) -> list[ActionPlay]:
        """One for each of its model's acts."""
        sample, gait = self._sample, self._models[self._model_of[unit]].gait
        assert gait and not (sample.phases is None or sample.walking is None)
        assert not (sample.running is None or sample.sides is None)
        idles, rest = self._timed[:, unit, 0], self._timed[:, unit, 1:].T
        times = zip(rest[::2], rest[1::2], strict=True)
        phases, always = sample.phases[:, unit], np.ones(len(idles))
        walking = sample.walking[:, unit] if gait.idle_poses else always
        clips = zip(self._player.snapshot.clips, gait.clip_frames, times, strict=True)
        return [
            # Or it would go on moving what the walk has no keys for.
            ActionPlay(idles, np.minimum(10 * (1 - walking), 1) if gait.walk_poses else always),
            ActionPlay(
                phases, walking * (1 - sample.sides[:, unit].sum(1) * (1 - walking)).clip(0)
            ),
            ActionPlay(phases + gait.run_offset, sample.running[:, unit] * walking),
            *(ActionPlay(phases, share * walking) for share in sample.sides[:, unit].T),
            *(
                ActionPlay(clip_phase(clip, length or 1, own), weights, clip.loop)
                for clip, length, (own, weights) in clips
            ),
        ]

    def _rows(self, unit: int, part: int) -> Array:
        layers = [(at, each.phases, each.influence) for at, each in enumerate(self.playing(unit))]
        rows = np.array(
            spread(self._moves[self._model_of[unit]].rows(part, layers), len(layers[0][1]))
        )
        rows[:, 3:7] = quaternions.continuous(rows[:, 3:7])
        return rows

    def with_roots_moved(self) -> Sample:
        """The sample, with the keys that clips have on the objects that stand for the units."""
        sample, moves = self._sample, self._moves
        units = [u for u, at in enumerate(self._model_of) if moves[at].root in moves[at].rests]
        if not units:
            return sample
        places, turns, scales = (
            e.copy() for e in (sample.positions, sample.rotations, sample.scales)
        )
        for unit in units:
            rows = self._rows(unit, 0)
            places[:, unit] += quaternions.rotate(turns[:, unit], rows[:, :3] * scales[:, unit])
            turns[:, unit] = quaternions.multiply(turns[:, unit], rows[:, 3:7])
            scales[:, unit] *= rows[:, 7:]
        return replace(sample, positions=places, rotations=turns, scales=scales)

    def keys_of_parts(self, unit: int) -> dict[int, list[Keys]]:
        """By the index of each of its other objects that an action moves."""
        moves, frames, found = self._moves[self._model_of[unit]], self._sample.frames, {}
        for part in moves.rests.keys() - {moves.root}:
            rows = self._rows(unit, part)
            found[part] = [
                Keys(
                    path, at, *((frames, values) if changing(values) else (frames[:1], values[:1]))
                )
                for path, columns in PATHS.items()
                for at, values in enumerate(rows[:, columns].T)
            ]
        return found

"""The frozen poses of a character, and which of them is nearest to what each unit is doing."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.arrays import Array
from ..model.snapshot import Gait
from ..schema.settings import ClipSettings

# A character's actions, from the bottom up. Its clips follow.
IDLE, WALK, RUN, LEFT, RIGHT, BACK, FIRST_CLIP = range(7)
SIDES = (LEFT, RIGHT, BACK)
# The steps of a blend, and of that from the walk to the run.
_STEPS, _RUN_STEPS = 4, 3
# The poses of a cycle that a clip blends with, and the most that a clip has of its own.
_COARSE, _MOST_OF_CLIP = 8, 48
# One that leaves the legs to the walk has each of its poses over each of those.
_MOST_OF_PARTIAL = 16


class Layer(NamedTuple):
    """An action by its number, a share of its length, and how far it replaces those below."""

    action: int
    phase: float
    influence: float = 1.0


Pose: TypeAlias = tuple[Layer, ...]


def clip_phase(clip: ClipSettings, length: float, frames: Any) -> Any:
    """How often a clip of `length` frames has played, so many frames after its start."""
    laps = np.maximum(frames, 0) / length
    return laps if clip.loop else np.minimum(laps, 1)


def _lasts(clip: ClipSettings) -> float:
    return clip.end - clip.start if clip.use_end else math.inf


def clip_weight(clip: ClipSettings, frames: Any) -> Any:
    """From 0 to 1, so many frames after its start."""
    if not clip.blend:
        return ((frames >= 0) & (frames <= _lasts(clip))) * 1.0
    return np.clip(np.minimum(frames, _lasts(clip) + clip.blend - frames) / clip.blend, 0, 1)


class _ClipPoses(NamedTuple):
    """Where a clip's poses are in the table."""

    first: int
    steps: int
    # Its blends: in and then out, each by step, each with all of `_bases` and then `under`.
    blends: int
    under: list[int]


class PoseTable:
    """A blend has a few steps, and in those the idle holds still."""

    def __init__(self, gait: Gait, clips: Sequence[ClipSettings]) -> None:
        self._gait, self._clips = gait, clips
        self.poses: list[Pose] = []
        self._still: Pose = (Layer(IDLE, 0),) if gait.idle_poses else ()
        self._firsts, self._counts = np.array(self._paces()).T
        self._bases: list[Pose] = [self._still]
        for runs in range(bool(gait.walk_poses) + bool(gait.run_stride)):
            self._bases += [self._moving(at / _COARSE, 1, runs) for at in range(_COARSE)]
        # The first pose and the number of poses of each step aside or back, half and fully shown.
        self._sides = np.array([self._add_side(*each) for each in enumerate(gait.side_strides)])
        self._of_clip = {at: self._add_clip(at) for at, own in enumerate(gait.clip_frames) if own}

    def _add(self, poses: Sequence[Pose]) -> tuple[int, int]:
        self.poses += poses
        return len(self.poses) - len(poses), len(poses)

    def _moving(self, phase: float, walking: float, running: float) -> Pose:
        run = (Layer(RUN, (phase + self._gait.run_offset) % 1, running),) if running else ()
        return (*self._still[: walking < 1], Layer(WALK, phase, walking), *run)

    def _paces(self) -> list[tuple[int, int]]:
        """The first pose and the number of poses of each step from the idle to the run."""
        gait, walks = self._gait, self._gait.walk_poses

        def cycle(count: int, walking: float, running: float = 0) -> tuple[int, int]:
            return self._add([self._moving(at / count, walking, running) for at in range(count)])

        idles = [(Layer(IDLE, at / gait.idle_poses),) for at in range(gait.idle_poses)]
        if not walks:
            return [self._add(idles or [()])] * (_STEPS + _RUN_STEPS + 1)
        walk = cycle(walks, 1)
        slower = [walk] * _STEPS
        if idles:
            slower = [self._add(idles)]
            slower += [cycle(max(walks // 2, 2), at / _STEPS) for at in range(1, _STEPS)]
        shares = np.linspace(0, 1, _RUN_STEPS + 1)[1:].tolist()
        return [*slower, walk, *(cycle(walks, 1, at) if gait.run_stride else walk for at in shares)]

    def _add_side(self, at: int, stride: float) -> list[tuple[int, int]]:
        def cycle(count: int, share: float) -> tuple[int, int]:
            under = self._still[: share < 1]
            return self._add([(*under, Layer(SIDES[at], n / count, share)) for n in range(count)])

        count = self._gait.walk_poses * bool(stride)
        whole = cycle(count, 1)
        return [cycle(max(count // 2, 2), 0.5) if count and self._still else whole, whole]

    def _layer(self, at: int, frames: float, influence: float = 1) -> Layer:
        phase = float(clip_phase(self._clips[at], self._gait.clip_frames[at], frames))
        return Layer(FIRST_CLIP + at, phase % 1 if self._clips[at].loop else phase, influence)

    def _add_clip(self, at: int) -> _ClipPoses:
        clip, length = self._clips[at], self._gait.clip_frames[at]
        is_partial = at in self._gait.partial_clips
        count = min(math.ceil(length), _MOST_OF_PARTIAL if is_partial else _MOST_OF_CLIP)
        times = np.linspace(0, length, count + 1)[: count + (not clip.loop)].tolist()
        bases = self._bases if is_partial else [self._still]
        first, _ = self._add([(*base, self._layer(at, each)) for base in bases for each in times])
        under = [
            earlier
            for earlier, other in enumerate(self._clips[:at])
            if self._gait.clip_frames[earlier]
            and -_lasts(clip) - _slack(clip) <= clip.start - other.start
            and clip.start - other.start <= _lasts(other) + _slack(other)
        ]
        blends = len(self.poses)
        for is_leaving in (False, True)[: bool(clip.blend) * (1 + clip.use_end)]:
            for share in np.linspace(0, 1, _STEPS + 1)[1:-1].tolist():
                time = _lasts(clip) + (1 - share) * clip.blend if is_leaving else share * clip.blend
                others = [
                    (*self._still, self._layer(each, clip.start + time - self._clips[each].start))
                    for each in under
                ]
                self._add([(*base, self._layer(at, time, share)) for base in self._bases + others])
        return _ClipPoses(first, count, blends, under)

    def nearest(
        self,
        idles: Array,
        phases: Array,
        walking: Array,
        running: Array,
        sides: Array,
        times: dict[int, tuple[Array, Array]],
    ) -> tuple[Array, Array]:
        """The (n,) poses, and the (n,) cycles by which each is ahead of its unit's walk.

        `sides` has the (n, 3) shares of their steps aside and back.
        `times` has the (n,) frames since its start and its weights for each clip that now plays.
        """
        pace = np.rint(walking * _STEPS + (walking > 0.9) * running * _RUN_STEPS).astype(np.intp)
        stands = (pace == 0) & (self._gait.idle_poses > 0) | (not self._gait.walk_poses)
        counts = self._counts[pace]
        exact = np.where(stands, idles, phases) * counts
        steps = np.rint(exact)
        poses = self._firsts[pace] + steps.astype(np.intp) % counts
        ahead = (steps - exact) / counts * walking * ~stands
        if len(self._sides) and len(some := np.flatnonzero((sides.sum(1) > 0.5) & ~stands)):
            first, count = self._sides[sides[some].argmax(1), (walking[some] > 0.7) * 1].T
            some, first, count = (each[count > 0] for each in (some, first, count))
            poses[some], ahead[some] = (
                first + np.rint(phases[some] * count).astype(np.intp) % count,
                0,
            )
        top = np.full(len(poses), -1)
        for at, (frames, weights) in times.items():
            if own := self._of_clip.get(at):
                clip = self._clips[at]
                step = np.rint(weights * _STEPS).astype(np.intp)
                played = clip_phase(clip, self._gait.clip_frames[at], frames) * own.steps
                count, left = own.steps + (not clip.loop), np.zeros(len(poses))
                whole = own.first + np.rint(played).astype(np.intp) % count
                if at in self._gait.partial_clips:
                    base = self._base(phases, walking, running)
                    whole += base * count
                    left = (np.rint(phases * _COARSE) / _COARSE - phases) * (base > 0)
                poses, ahead = np.where(step == _STEPS, whole, poses), np.where(step, left, ahead)
                if len(some := np.flatnonzero(step % _STEPS)):
                    base = self._base(phases[some], walking[some], running[some])
                    for place, earlier in enumerate(own.under):
                        base[top[some] == earlier] = len(self._bases) + place
                    leaves = frames[some] > (_lasts(clip) + clip.blend) / 2
                    row = leaves * (_STEPS - 1) + step[some] - 1
                    poses[some] = own.blends + row * (len(self._bases) + len(own.under)) + base
                top[step * 2 >= _STEPS] = at
        return poses, ahead

    def _base(self, phases: Array, walking: Array, running: Array) -> Array:
        gait = self._gait
        moves = ((walking > 0.5) | (not gait.idle_poses)) & (gait.walk_poses > 0)
        cycle = np.rint(phases * _COARSE).astype(np.intp) % _COARSE
        return np.asarray(moves * (1 + cycle + _COARSE * (running > 0.5)))


def _slack(clip: ClipSettings) -> float:
    return clip.blend + clip.delay

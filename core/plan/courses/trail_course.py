"""A course along a trail: rigid or snaking, and narrowing where it must."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, columns, lerp, smoothstep
from ...geometry import quaternions
from ...geometry.trail import Trail
from ...geometry.transform import Transform
from ...model.poses import Poses
from ...world.narrowing import Narrowing
from ...world.queueing import CueInPlay
from ...world.terrain import ONE_LEVEL, LevelsAlong
from ..cues.planned_cue import Playing
from .course import Course


class WiderCue(NamedTuple):
    """From its start on, over some frames, a formation comes to turn as these (s, 3) slots need."""

    start: float
    frames: float
    slots: Array


class TimedTrail(NamedTuple):
    """A trail and its gaps. Routes advance by effort, which is distance where there are no gaps."""

    trail: Trail
    narrowing: Narrowing | None = None
    levels: LevelsAlong = ONE_LEVEL
    # Gives the same trail with the facing that it has after so many wider cues.
    after_wider: Callable[[int], Trail] | None = None
    # As a `KnownWay`'s.
    strains: dict[Hashable, Any] | None = None

    def effort_to(self, distances: Array) -> Array:
        """(k,) efforts that it takes to get (k,) distances along the trail."""
        return self.narrowing.effort_to(distances) if self.narrowing else distances

    def distance_after(self, effort: float) -> float:
        return (
            float(self.narrowing.distance_after(np.array([effort]))[0])
            if self.narrowing
            else effort
        )

    @property
    def effort(self) -> float:
        """The effort of the whole trail."""
        return (
            float(self.effort_to(np.array([self.trail.length]))[0])
            if self.narrowing
            else self.trail.length
        )


class Wheel(NamedTuple):
    """A turn about Z that the formation starts with, and the efforts between which it wheels out.

    Below an effort of 0 it wheels on the spot.
    """

    angle: float = 0.0
    begins: float = 0.0
    ends: float = 1.0

    def marched(self, effort: Any) -> Any:
        """An effort, or (n,) of them, without what went into wheeling on the spot."""
        if not self.begins:
            return effort
        reach = min(-self.begins, self.ends) / 2
        return np.maximum(effort, 0) + np.maximum(reach - np.abs(effort), 0) ** 2 / (4 * reach)

    def left(self, effort: Any) -> Any:
        """What is left of its angle after an effort, or after (n,) of them."""
        return self.angle * (1 - smoothstep((effort - self.begins) / (self.ends - self.begins)))


NO_WHEEL = Wheel()


def _in_lanes(playing: Playing, turn: Array) -> CueInPlay:
    cue, share = playing

    def standing() -> tuple[Array, Array]:
        positions, there = cue.standing()
        return quaternions.rotate(turn, positions), there & cue.on_route_of(cue)

    return CueInPlay(cue.number, share if cue.seating.moves_all else np.max(share), standing)


class TrailCourse(Course):
    """The formation goes along a trail. `way` and `effort` give that, and how far, on a frame."""

    has_trail = True

    def __init__(
        self,
        way: Callable[[float], TimedTrail],
        effort: Callable[[float], float],
        snake: bool,
        wider: Sequence[WiderCue] = (),
    ) -> None:
        self.way, self._effort, self._snake, self._wider = way, effort, snake, wider
        self.wheel = NO_WHEEL
        # The turn that poses have been given before they get here.
        self.lanes_turn = quaternions.IDENTITY
        # The last frame of the motion that the trail was recorded from, if it was.
        self.recorded_until = -math.inf

    def effort(self, frame: float) -> float:
        return self._effort(frame)

    def trailing(self, frame: float) -> float:
        narrowing = self.way(frame).narrowing
        return narrowing.trailing(self.wheel.marched(self.effort(frame))) if narrowing else 0.0

    def levels(self, frame: float, behind: Array) -> Array:
        way = self.way(frame)
        distances = way.distance_after(self.wheel.marched(self.effort(frame))) - behind
        return way.levels.at(distances % way.trail.length if way.trail.closed else distances)

    def reads_until(self, frame: float) -> float:
        return max(frame, self.recorded_until)

    def snakes(self, frame: float) -> float:
        """How much each rank keeps to the trail, as it must close to obstacles, from 0 to 1."""
        if self._snake or (narrowing := self.way(frame).narrowing) is None:
            return float(self._snake)
        return float(narrowing.snaking(np.array([self.wheel.marched(self.effort(frame))]))[0])

    def _unwheeled(self, effort: float) -> Array:
        left = self.wheel.angle and float(self.wheel.left(effort))
        return quaternions.about(2, left) if left else quaternions.IDENTITY

    def _trails(self, frame: float) -> tuple[Trail, list[tuple[Trail, float]]]:
        """The trail whose facing it has on a frame, and those that are taking over from that."""
        way = self.way(frame)
        trail, coming = way.trail, list[tuple[Trail, float]]()
        for number, (start, frames, _) in enumerate(self._wider, 1):
            if frame >= start + frames and way.after_wider:
                trail = way.after_wider(number)
            elif frame > start and way.after_wider:
                coming.append(
                    (way.after_wider(number), float(smoothstep((frame - start) / frames)))
                )
        return trail, coming

    def anchor(self, frame: float) -> Transform:
        way, effort, (trail, coming) = self.way(frame), self.effort(frame), self._trails(frame)
        position, rotation = trail.pose(distance := way.distance_after(self.wheel.marched(effort)))
        for other, share in coming:
            both = np.array([[rotation], [other.pose(distance)[1]]])
            rotation = quaternions.blend(both[0], both[1], share)[0].tolist()
        if self.wheel.angle:
            rotation = quaternions.multiply(np.array([rotation]), self._unwheeled(effort))[
                0
            ].tolist()
        return Transform.of(position, rotation)

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing] = ()) -> Poses:
        if not (share := self.snakes(frame)) or not len(poses.positions):
            return super().place(poses, frame)
        snaking = self._snaking(poses, frame, playing)
        return snaking if share == 1 else super().place(poses, frame).blended(snaking, share)

    def _snaking(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        narrowing, effort = self.way(frame).narrowing, self.effort(frame)
        if (turn := self._unwheeled(effort)) is not quaternions.IDENTITY:
            poses = poses.turned(turn, np.zeros(3))
        effort = self.wheel.marched(effort)
        across, behind, above = poses.positions.T
        distances = effort - behind
        if narrowing:
            distances, across = narrowing.place(
                effort, across, behind, [_in_lanes(each, self.lanes_turn) for each in playing]
            )
        trail, coming = self._trails(frame)
        positions, rotations = trail.beside(distances, across, above)
        for other, share in coming:
            places, turns = other.beside(distances, across, above)
            positions, rotations = (
                lerp(positions, places, share),
                quaternions.blend(rotations, turns, share),
            )
        return poses._replace(
            positions=positions, rotations=quaternions.multiply(rotations, poses.rotations)
        )

    def heights(self, positions: Array, local: Poses, frame: float) -> Array:
        if self.snakes(frame):
            return local.positions[:, 2]
        return super().heights(positions, local, frame)

    def lagged(self, poses: Poses, knots: Array, frames: Array) -> Poses:
        if not (self._snake or self.way(knots[-1]).narrowing):
            return super().lagged(poses, knots, frames)
        efforts = np.array([self.effort(knot) for knot in knots.tolist()])
        behind = efforts[-1] - np.interp(frames, knots, efforts)
        return poses.moved(poses.positions + columns(0, behind, 0))

    def line(self, frame: float) -> Array | None:
        return self.way(frame).trail.line

    def state(self, frame: float) -> object:
        return self._trails(frame), self.effort(frame)

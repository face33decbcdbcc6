"""Where each of an emitter's bursts goes: with its object, turned and aimed."""

import math
from functools import cached_property

import numpy as np

from ..base.arrays import FORWARD, TAU, Array, lengths, spread
from ..geometry import quaternions
from ..geometry.transform import Transform
from .bursts import Bursts
from .player import Player

# A shape with finer symmetry than this counts as one with none.
_FINEST, _MOST_LOOKED_AT = 360, 5000
_MOST_ROUNDING = 0.25


def _turns_about(axis_angles: Array) -> Array:
    """(k, 4, 4) matrices that turn about Z by some angles."""
    matrices = np.tile(np.eye(4), (len(axis_angles), 1, 1))
    matrices[:, 0, 0] = matrices[:, 1, 1] = np.cos(axis_angles)
    matrices[:, 1, 0] = np.sin(axis_angles)
    matrices[:, 0, 1] = -matrices[:, 1, 0]
    return matrices


class Launches:
    """`burst` plays one, from where the object is on the time origin."""

    def __init__(self, burst: Player, schedule: Bursts) -> None:
        self._burst, self._schedule, snapshot = burst, schedule, burst.snapshot
        assert snapshot.emission is not None
        self._object, self._aim = snapshot.emission.place, snapshot.settings.emit_aim
        self._back = Transform(snapshot.anchor(0)).inverted
        self.are_alike = self._object.static and not (self._aim or snapshot.settings.emit_turn)

    @cached_property
    def _symmetry(self) -> int:
        """How many times in a turn about the object's Z axis a burst looks the same."""
        origin, lifetime, folds = self._schedule.origin, self._schedule.lifetime, 0
        if (count := self._burst.count) > _MOST_LOOKED_AT:
            return 1
        for share in (0.37, 1):
            now = self._burst.frame_at(origin + share * lifetime)
            x, y, z = self._back.apply(now.positions).T
            reach = np.hypot(x, y)
            traits = spread(now.colors @ (0.3, 0.7, 1.3, 0) + lengths(now.scales), count)
            weights = reach * (2 + np.sin(reach + 0.61 * z) + traits)
            waves = np.arange(1, _FINEST + 1)
            sums = np.abs(np.exp(1j * np.outer(waves, np.arctan2(y, x))) @ weights)
            folds = math.gcd(folds, *waves[sums > 1e-4 * weights.sum() + 1e-9].tolist())
        return folds or max(count, 1)

    @cached_property
    def turn(self) -> float:
        """From burst to burst. In a loop that never pauses, one that closes, if that is near."""
        turn, schedule = self._burst.snapshot.settings.emit_turn, self._schedule
        if not (turn and schedule.loop and schedule.is_endless):
            return turn
        least = TAU / (self._symmetry * schedule.in_a_lap)
        closing = round(turn / least) * least
        return closing if abs(closing - turn) <= _MOST_ROUNDING * abs(turn) else turn

    @cached_property
    def _course(self) -> tuple[Array, Array]:
        """Where a burst starts and which way it goes, each (1, 3) in its object's own space."""
        origin, view = self._schedule.origin, self._burst.view
        start, end = (view.anchor(origin + at) for at in (0, self._schedule.lifetime))
        ends = self._back.apply(np.array([start.position, end.position]))
        way = np.diff(ends, axis=0)
        return ends[:1], way if lengths(way)[0] > 1e-6 else FORWARD

    def _aimed(self, place: Array, frame: float) -> Array:
        assert self._aim is not None
        burst, own = self._burst, self._burst.snapshot
        start, way = Transform(place).apply(self._course[0]), self._course[1] @ place[:3, :3].T
        wanted = self._aim(frame)[None, :3, 3] - start
        if (
            burst.view.stands_on_ground
            or not own.settings.pitch
            or (not burst.plan.flies and (own.models.has_characters))
        ):
            way, wanted = way * (1, 1, 0), wanted * (1, 1, 0)
        if min(lengths(way)[0], lengths(wanted)[0]) < 1e-9:
            return place
        turn = quaternions.multiply(
            quaternions.looking(wanted), quaternions.conjugate(quaternions.looking(way))
        )
        about = np.eye(4)
        about[:3, :3] = quaternions.to_matrix(turn)
        about[:3, 3] = start[0] - about[:3, :3] @ start[0]
        return np.asarray(about @ place)

    def frames(self, bursts: Array) -> Array:
        """Those on which some bursts see the scene. Before a loop's start, that is at its end."""
        lap = self._schedule.in_a_lap
        return self._schedule.starts(np.where(bursts < 0, bursts % max(lap, 1), bursts))

    def of(self, bursts: Array) -> Array:
        """The (k, 4, 4) matrices that take the one burst to where some are."""
        frames, lap = self.frames(bursts).tolist(), self._schedule.in_a_lap
        if self._object.static and (self._aim is None or self._aim.static):
            frames = frames[:1]
        places = [self._object(at) for at in frames]
        if self._aim:
            places = list(map(self._aimed, places, frames))
        turns = _turns_about(self.turn * (bursts % lap if lap else bursts))
        return np.asarray(np.array(places) @ turns @ self._back.matrix)

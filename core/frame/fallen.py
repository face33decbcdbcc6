"""Units that have been hit: they stumble to a halt, and stay there."""

from collections.abc import Callable

import numpy as np

from ..base import seeded
from ..base.arrays import FORWARD, Array, lengths, smoothstep, spread
from ..base.streams import Stream
from ..geometry import quaternions
from ..model.poses import Poses
from ..model.snapshot import Snapshot
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from ..world.ground import Ground
from .placed import Placed

# The seconds from a hit until a unit is down.
STUMBLE = 0.5
GRAVITY = 9.81
# The seconds that others have to make way for the length of one who falls.
_MAKING_WAY = 1.2
# In radians: just short of flat, so that a model does not sink into the ground.
_LYING = 1.5
# In frames: the stretch before a hit over which a unit's velocity is taken.
_MOMENT = 0.01
# In m/s: a slower unit falls as its slot faces.
_MOVING = 0.05


def _rows(placed: Placed) -> list[Array]:
    extras = (placed.heights, placed.levels)
    return [*placed.poses, *(each for each in extras if each is not None)]


def who_topples(snapshot: Snapshot, falls: Falls) -> Array:
    """(n,): who tips over, for lack of an action."""
    of_lots = [each.settings.topple and each.clip is None for each in snapshot.casualties]
    topples = np.array([*of_lots, False])[falls.event]
    return topples if falls.topples is None else topples | falls.topples


def _tips(snapshot: Snapshot, falls: Falls, ids: Array) -> Array:
    """(n,): the angle by which each tips forward in the end."""
    sides = np.where(seeded.hashed(0, ids, Stream.TOPPLE) < 0.5, -_LYING, _LYING)
    # In a fight they fall back, and not on their opponents.
    fights = np.array([*(e.settings.during == "engaged" for e in snapshot.casualties), False])
    sides = np.where(fights[falls.event], -_LYING, sides)
    return np.asarray(sides * who_topples(snapshot, falls))


def lying_reach(plan: Plan, falls: Falls, frame: float) -> Array:
    """(2, n): how far the spine of each of the fallen reaches back and ahead, along its heading."""
    snapshot, bodies = plan.snapshot, plan.bodies
    done = smoothstep(np.maximum(frame - falls.hit, 0) / (_MAKING_WAY * snapshot.own_clock.fps))
    head = np.sin(_tips(snapshot, falls, plan.timeline.ids)) * done
    acted = [np.r_[each.settings.lying, 0, 0][:2] for each in snapshot.casualties]
    ends = np.array([*acted, (0, 0)])[falls.event].T * done * ~who_topples(snapshot, falls)
    ends = (ends + np.array([(-head).clip(0), head.clip(0)])) * bodies.height - bodies.radius
    return np.asarray(ends.clip(0) * (bodies.half_spine == 0))


def falling(snapshot: Snapshot, falls: Falls, frame: float) -> Array:
    """(n,): who has been hit, or is about to be among others. They make way for no body."""
    starts = np.array([*(each.settings.start for each in snapshot.casualties), np.inf])
    soon = falls.hit < frame + _MAKING_WAY * snapshot.own_clock.fps
    return np.asarray((falls.hit < frame) | (soon & (starts[falls.event] <= frame)))


def floor_under(plan: Plan, places: Array, frame: float) -> Array:
    """(n,) heights on which flyers at (n, 3) places would lie: the ground's, or else 0."""
    if (mesh := plan.snapshot.settings.ground) is None:
        return np.minimum(places[:, 2], 0)
    return np.asarray(Ground(mesh(frame)).heights(places, 0.0) + plan.bodies.largest_radius)


def toppling_frames(snapshot: Snapshot) -> float:
    own = snapshot.settings
    return max(STUMBLE * own.time_scale, 1.5 * _LYING / own.turn_speed) * snapshot.fps


class Fallen:
    """`standing` gives the units on a frame as if none had fallen."""

    def __init__(self, plan: Plan, falls: Falls, standing: Callable[[float], Placed]) -> None:
        snapshot, self._snapshot, self._frozen = plan.snapshot, plan.snapshot, plan.frozen
        self._falls, self._standing, count = falls, standing, len(falls.hit)
        # How each unit was when it was hit, for as many of the moments as are known.
        self._kept: list[Array] = []
        self._velocities, self._known = np.zeros((count, 3)), 0
        self._angles = _tips(snapshot, falls, plan.timeline.ids)
        # A long body falls on its side.
        self._is_long = plan.bodies.half_spine > 0
        self._toppling = toppling_frames(snapshot)

    def is_changing(self, frame: float) -> bool:
        hit = self._falls.hit
        return bool(
            ((hit <= frame) & (frame <= np.maximum(hit + self._toppling, self._falls.down))).any()
        )

    def _look_up_to(self, frame: float) -> None:
        moments, count = self._falls.moments, len(self._falls.hit)
        for moment in moments[self._known : np.searchsorted(moments, frame)].tolist():
            before, placed = self._standing(moment - _MOMENT), self._standing(moment)
            units, rows = self._falls.hit == moment, [spread(each, count) for each in _rows(placed)]
            self._kept = self._kept or [np.array(each) for each in rows]
            for kept, now in zip(self._kept, rows, strict=True):
                kept[units] = now[units]
            self._velocities[units] = (placed.poses.positions - before.poses.positions)[
                units
            ] / _MOMENT
            self._aim(np.flatnonzero(units), moment)
            self._known += 1

    def _aim(self, units: Array, moment: float) -> None:
        """Those who turn toward something fall that way, whatever a detour has made of it."""
        poses, target = (
            Poses(*self._kept[: len(Poses._fields)]),
            self._snapshot.settings.facing_target,
        )
        travels, watches = poses.aims[units].T > 0.5
        ways = self._velocities[units] * self._snapshot.fps
        ways = (ways.T * (travels & (lengths(ways) > _MOVING))).T
        if target and watches.any():
            ways[watches] = target(moment)[:3, 3] - poses.positions[units[watches]]
        aimed = lengths(ways := ways * (1, 1, 0)) > 0
        poses.rotations[units[aimed]] = quaternions.looking(ways[aimed])
        if self._frozen:
            # They stay as they lay, whichever way they now march.
            units = units[self._frozen.falls["hit"][units] < np.inf]
            x, y, _ = quaternions.rotate(poses.rotations[units], FORWARD).T
            turns = quaternions.about(2, self._frozen.falls["yaws"][units] - np.arctan2(y, x))
            poses.rotations[units] = quaternions.multiply(turns, poses.rotations[units])

    def among(self, placed: Placed, frame: float) -> Placed:
        """A frame's poses, with those who have been hit by then where they fall."""
        if not len(units := np.flatnonzero(self._falls.hit < frame)):
            return placed
        self._look_up_to(frame)
        rows = [np.array(spread(each, len(self._falls.hit)), order="F") for each in _rows(placed)]
        for now, kept in zip(rows, self._kept, strict=True):
            now[units] = kept[units]
        poses, extras = Poses(*rows[: len(Poses._fields)]), iter(rows[len(Poses._fields) :])
        since, lasts = (
            frame - self._falls.hit[units],
            self._falls.down[units] - self._falls.hit[units],
        )
        done = np.minimum(since / np.maximum(lasts, 1e-9), 1)
        poses.positions[units] += (
            self._velocities[units] * (lasts * (done - done * done / 2))[:, None]
        )
        angles = self._angles * smoothstep(np.maximum(frame - self._falls.hit, 0) / self._toppling)
        tips = np.where(
            self._is_long[:, None], quaternions.about(1, angles), quaternions.about(0, angles)
        )
        poses.turns[units] = quaternions.multiply(tips[units], poses.turns[units])
        heights, levels = (
            None if each is None else next(extras) for each in (placed.heights, placed.levels)
        )
        return placed._replace(poses=poses, heights=heights, levels=levels)

"""One step of steering: choose velocities, move, and resolve contacts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base.arrays import Array, dots, lengths, limited, normalized
from ...base.signals import STEPS_PER_SECOND
from ...world.obstacles import Obstacles
from ...world.scenery import Scenery
from . import contacts
from .contacts import Pairs
from .ways_round import WaysRound

STEP = 1 / STEPS_PER_SECOND
# A unit closes this many times its distance from its slot in a second, and at least this many
# metres.
_EAGERNESS, _CREEP = 2.5, 0.12
_MOST_SUBSTEPS = 128
# In diameters: where contact begins, and what is never gone under.
_CUSHION, _LEAST = 1.05, 0.985
# Seconds ahead that a unit sees an obstacle coming.
_FORESIGHT = 0.8
# Of its top speed: what a body has that is off its slot. Its detour may need the rest.
ASTRAY = 0.96
# The share of its room that a unit plans to brake in.
_EARLY = 0.97


@dataclass(frozen=True)
class SpeedLimits:
    """A unit's top speed in m/s, its acceleration in m/s², and its arrival distance in metres."""

    max_speed: float
    acceleration: float
    arrival: float
    # The most m/s by which it outruns its slot to catch up. With one, it brakes for walls too.
    haste: float = math.inf
    # The acceleration with which it gives way, if that is more. Its body then follows.
    agility: float = 0.0


class Crowd:
    """The steered units: (n, axes) world positions in metres, and velocities in m/s."""

    def __init__(
        self, positions: Array, velocities: Array, radii: Array, clearances: Array
    ) -> None:
        """Each unit has one of the (n,) `radii`, and keeps its clearance from walls."""
        self.positions, self.velocities = (
            np.asfortranarray(positions),
            np.asfortranarray(velocities),
        )
        self.resize(radii)
        self.largest, self.clearances, self.steps = float(radii.max()), clearances, 0
        # Which units can be bumped into, or None for all.
        self.solid: Array | None = None
        self.has_momentum = False
        # For long bodies: the (n, axes) ways to the front ends of their spines.
        self.noses: Array | None = None
        self._scenery: Scenery | None = None
        self._walls: Obstacles | None = None
        self._ways_round = WaysRound(self.largest)
        self._pairs: Pairs | None = None
        self._paired_at = self.positions
        self._paired_solid: Array | None = None

    def resize(self, radii: Array) -> None:
        """To (n,) radii that are no larger than its first."""
        # One for all where they are alike, which spares each pair two lookups.
        self.radii = radii if np.ptp(radii) else radii[:1]

    @contextmanager
    def among(self, scenery: Scenery | None) -> Iterator[None]:
        """Lends it the obstacles. Moving ones read the scene, which may soon be gone."""
        self._scenery, self._walls = scenery, scenery.still if scenery else None
        try:
            yield
        finally:
            self._scenery = self._walls = None

    def neighbors(self, ahead: Array) -> Pairs:
        """The pairs of units within four radii at the positions `ahead`.

        An earlier list is reused while no contact can be missing from it.
        """
        moves = ahead - self._paired_at
        moves = moves - moves.mean(0)
        stale = dots(moves, moves).max() > (0.85 * self.largest) ** 2
        if self._pairs is None or stale or self._paired_solid is not self.solid:
            long = 0 if self.noses is None else 2 * float(lengths(self.noses).max())
            self._pairs = Pairs.within(ahead, 4 * self.largest + long, self.solid)
            self._paired_at, self._paired_solid = ahead.copy(order="F"), self.solid
        self._pairs.noses = self.noses
        return self._pairs

    def wanted(
        self, goals: Array, next_goals: Array, limits: SpeedLimits, frame: float = 0.0
    ) -> Array:
        """(n, axes) velocities that keep pace with the slots and close in on them.

        A unit closes in no faster than it can brake.
        """
        behind = goals - self.positions
        distances = lengths(behind)
        closing = np.minimum(
            np.maximum(_EAGERNESS * distances, _CREEP), np.sqrt(limits.acceleration * distances)
        )
        closing = np.minimum(
            np.minimum(closing, limits.haste) / np.maximum(distances, 1e-30), 1 / STEP
        )
        is_astray = self.has_momentum & (distances > self.largest)
        most = limits.max_speed * np.where(is_astray, ASTRAY, 1)
        wanted = limited((next_goals - goals) / STEP + (behind.T * closing).T, most)
        if self._scenery:
            if self.steps % STEPS_PER_SECOND == 0:
                self._ways_round.plan(self.positions, goals, partial(self._scenery.grid_on, frame))
            self._ways_round.steer(
                self.positions,
                goals,
                wanted,
                min(0.75 * limits.max_speed, 2 * limits.haste),
                self.steps % 4 == 2,
            )
        return wanted

    def in_time(
        self, wanted: Array, later: Sequence[tuple[Array, Array]], seconds: float, push: float
    ) -> Array:
        """`wanted`, no faster than lets units brake for their slots.

        `later` has the slots' (n, axes) places and velocities on steps that are some seconds apart.
        """
        ways, speeds = normalized(wanted), lengths(wanted)
        # A slot that only turns is followed round the bend.
        held = np.array([lengths(each) * (dots(each, ways) > 0) for _, each in later])
        # One that brakes in time by itself can be followed exactly.
        is_gentle = (np.diff(held, axis=0) >= -1.001 * push * seconds).all(0)
        rooms = np.array([lengths(places - self.positions) for places, _ in later])
        rooms = np.where(is_gentle, rooms + speeds * STEP, _EARLY * rooms - speeds * STEP)
        most = np.sqrt((held * held + 2 * push * rooms.clip(0))[1:].min(0))
        # The last step into a slot needs no braking.
        most = np.maximum(most, 2 * push * STEP)
        return np.where((most < speeds)[:, None], (ways.T * most).T, wanted)

    def _sidestepped(self, wanted: Array, settling: Array) -> Array:
        """`wanted`, turned right by as much as others block the way. Plain seeking deadlocks."""
        pairs = self.neighbors(self.positions)
        pairs = pairs.only(~(settling[pairs.first] & settling[pairs.second]))
        if not len(pairs):
            return wanted
        gaps = pairs.gaps(self.positions)
        distances = np.maximum(lengths(gaps), 1e-9)
        nearness = np.clip(2 - distances / pairs.diameters(self.radii), 0, 1) / distances
        # Whoever stands still will give way, and going round them all would never end.
        in_the_way = np.minimum(
            0.25 + 2 * lengths(wanted) / max(float(lengths(wanted).max()), 1e-9), 1
        )
        blocking = []
        for own, other, sign in ((pairs.first, pairs.second, 1), (pairs.second, pairs.first, -1)):
            toward = sign * dots(wanted.T.take(own, axis=1).T, gaps)
            fleeing = sign * dots(self.velocities.T.take(other, axis=1).T, gaps)
            blocking.append(
                nearness * in_the_way[other] * np.maximum(toward - np.maximum(fleeing, 0), 0)
            )
        speeds = np.maximum(lengths(wanted), 1e-9)
        turn = np.minimum(pairs.total(*blocking) / speeds, 1) * ~settling
        # A slight sway, different for each unit, breaks ties in symmetric crowds.
        turn = turn * (
            1 + 0.05 * np.sin(np.arange(len(turn), dtype=np.float32) * 2.4 + self.steps * 0.11)
        )
        right = np.zeros_like(wanted)
        right[:, 0], right[:, 1] = wanted[:, 1], -wanted[:, 0]
        if wanted.shape[1] == 3:
            right[:, 0] += wanted[:, 2] * (np.abs(wanted[:, 2]) > 0.9 * speeds)
        # A turn by about `turn` radians, without the cost of a sine.
        return limited(
            ((wanted.T * (1 - turn * turn / 2)) + right.T * (turn * (1 - turn * turn / 6))).T,
            speeds,
        )

    def _braked(self, wanted: Array, limits: SpeedLimits) -> Array:
        """`wanted`, with no more speed toward a wall than can be lost before it."""
        assert self._scenery and self._walls and self._walls.walls
        units, places, distances = self._walls.walls.nearest(self.positions)
        away = normalized(self.positions[units] - places)
        room = np.maximum(distances - self.clearances[units], 0)
        excess = -dots(wanted[units], away) - np.sqrt(limits.acceleration * room)
        wanted[units] += away * np.maximum(excess, 0)[:, None]
        return wanted

    def _dodged(self, wanted: Array, frame: float, limits: SpeedLimits) -> tuple[Array, float]:
        """`wanted`, changed to step aside from moving obstacles, and the fastest one's speed."""
        assert self._scenery is not None
        middles, velocities = self._scenery.moving_velocities(frame)
        fastest = float(lengths(velocities).max())
        reach = self._scenery.clearance + _FORESIGHT * fastest
        obstacles = self._scenery.moving(frame, reach) if fastest else None
        if obstacles and obstacles.walls:
            units, places, _ = obstacles.walls.nearest(self.positions)
            which = lengths(places[:, None] - middles).argmin(1)
            heading, here = normalized(velocities[which]), self.positions[units]
            ahead = dots(here - places, heading)
            aside = here - middles[which] - heading * dots(here - middles[which], heading)[:, None]
            aside[:, :2] += 1e-3 * heading[:, 1::-1] * (1, -1)
            # In its way is whoever the obstacle would touch after coming level with them.
            met = here - heading * np.maximum(dots(here - middles[which], heading), 0)[:, None]
            hit = (ahead > 0) & ~obstacles.are_free(met, 1.15 * self.clearances[units])
            wanted[units[hit]] = normalized(aside[hit]) * min(limits.max_speed, 1.5 * fastest + 0.5)
        return wanted, fastest

    def advance(
        self,
        wanted: Array,
        goals: Array,
        limits: SpeedLimits,
        frames: tuple[float, float] = (0.0, 0.0),
        flocking: Array | None = None,
    ) -> None:
        """Move for one step, toward `goals` at its end, between two `frames` of the scene."""
        settling = lengths(goals - self.positions - wanted * STEP) <= limits.arrival
        wanted = self._sidestepped(
            wanted, settling if flocking is None else settling | (flocking > 0.5)
        )
        if self._walls and (limits.haste < math.inf or self.has_momentum):
            wanted = self._braked(wanted, limits)
        fastest = 0.0
        if self._scenery and self._scenery.has_moving:
            wanted, fastest = self._dodged(wanted, frames[0], limits)
        change = max(limits.acceleration, limits.agility) * STEP
        velocities = self.velocities + limited(wanted - self.velocities, change)
        velocities = limited(velocities, limits.max_speed)
        # Short enough that nobody passes through a wall or a neighbor.
        relative = velocities if self._walls or fastest else velocities - velocities.mean(0)
        stride = (lengths(relative).max() + fastest) * STEP
        substeps = min(max(math.ceil(stride / (0.8 * self.radii.min())), 1), _MOST_SUBSTEPS)
        for done in range(1, substeps + 1):
            moving = (
                self._scenery.moving(frames[0] + (frames[1] - frames[0]) * done / substeps)
                if self._scenery
                else None
            )
            before = self.positions
            self.positions = self._resolved(
                before + velocities * (STEP / substeps),
                goals,
                moving,
                limits.max_speed * STEP / substeps,
            )
            velocities = limited((self.positions - before) * (substeps / STEP), limits.max_speed)
        self.velocities = velocities
        self.steps += 1

    def _resolved(
        self, ahead: Array, goals: Array, moving: Obstacles | None, stride: float
    ) -> Array:
        """The positions `ahead`, corrected for contacts with other units and with obstacles."""
        before, pairs = self.positions, self.neighbors(ahead)
        diameter = pairs.diameters(self.radii)
        gaps = pairs.gaps(ahead)
        squares = dots(gaps, gaps)
        close = pairs.only(np.flatnonzero(squares < (1.45 * diameter) ** 2))
        if not (self._walls or moving or (squares < (_CUSHION * diameter) ** 2).any()):
            return ahead
        # Slots may stand closer than the cushion, and units must still reach them.
        touch = close.diameters(self.radii)
        contact = np.clip(lengths(close.gaps(goals)), touch * (1 - 1e-4), _CUSHION * touch)
        # Those who have far to go shoulder aside those who stand in their slots.
        masses = np.minimum(1 + (lengths(goals - ahead) / self.radii) ** 2, 12)
        pushed = self._push_out(ahead, moving)
        for turn in range(24 if pushed is not None and pushed.any() else 6):
            overlap = contacts.part(ahead, close, contact, masses if turn < 3 else None)
            if overlap and (moving or turn % 2):
                self._push_out(ahead, moving)
            if overlap < 0.02:
                break
        ahead = before + limited(
            ahead - before, np.minimum(stride, 0.95 * self.radii) if self._walls else stride
        )
        shoved = self._push_out(ahead, moving)
        free = None if shoved is None or pushed is None else shoved | pushed
        contacts.hold_back(ahead, before, pairs, _LEAST * diameter, free)
        return ahead

    def keep_out(self, positions: Array, frame: float) -> None:
        """Move (n, axes) positions out of moving obstacles, and off still ones, in place."""
        if self._scenery and (moving := self._scenery.moving(frame)):
            positions[:] = moving.freed(positions, self.clearances)
        if self._walls:
            # Detours take them the rest of the way, with no jolt.
            self._walls.push_from_walls(positions, self.clearances / 2)

    def _push_out(self, positions: Array, moving: Obstacles | None) -> Array | None:
        """An (n,) mask of the units that a moving obstacle pushed, or None if there is none.

        Moves `positions` out of all obstacles, in place.
        """
        pushed = None
        if self._scenery and moving:
            freed = moving.freed(positions, self.clearances)
            pushed = (freed != positions).any(1)
            # Shoved no farther at once than a still wall can stop.
            positions += limited(freed - positions, 0.9 * self.radii if self._walls else 1e30)
        if self._scenery and self._walls:
            self._walls.push_from_walls(positions, self.clearances)
        return pushed

"""Steer a formation in fixed steps, and keep every step."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...base.arrays import Array, lengths, lerp, limited, smoothstep, take
from ...base.cache import TALLY
from ...base.errors import MusterError
from ...base.limits import MAX_UNIT_STEPS
from ...base.work import Progress, Work
from ...model.poses import SOLID, Poses
from ...world.scenery import Scenery
from . import contacts
from .agents import Agents
from .contacts import Pairs
from .crowd import STEP, Crowd
from .flocking import flock_velocities
from .inertia import Inertia
from .looking_ahead import clear_ways
from .trading import Trades

_MOST_STEPS = 24 * 3600 * 3
_SETTLING = 48
_CHECKPOINT_STEPS, _MOST_CHECKPOINTS = 24, 48
# The steps past its own that a step reads at least, and at most in order to brake.
_READS_AHEAD, _MOST_FORESIGHT = 4, 720
# The steps from one look ahead to the next, and the most looks.
_LOOKS, _MOST_LOOKS = 6, 8
# Who has been held up catches up by this share of the route's top speed.
_HASTE = 0.8
# Steps in which a unit that has traded takes on the color of its new slot.
_COLOR_FADE = 12


class Simulation:
    """Where steering has put the units on each step so far. It holds arrays only."""

    def __init__(self, saved: Mapping[str, Array] | None = None) -> None:
        # For each step: where the units are, and which of them are exactly in their slots.
        self.positions: list[Array] = list(saved["positions"]) if saved else []
        self.in_slot: list[Array] = list(saved["in_slot"]) if saved else []
        # Whose slot each unit has, from some step on.
        self.seats: dict[int, Array] = (
            dict(zip(saved["seat_steps"].tolist(), saved["seats"], strict=True)) if saved else {}
        )
        self._run: _Run | None = None
        # Runs to go on from after an edit, by their steps.
        self._checkpoints: dict[int, _Run] = {}
        self._interval = _CHECKPOINT_STEPS
        self.reads_ahead = (
            int(saved["reads_ahead"]) if saved and "reads_ahead" in saved else _READS_AHEAD
        )

    def before(self, step: float) -> "Simulation":
        """A copy with only the steps that have read nothing from a step on."""
        earlier, step = Simulation(), step - self.reads_ahead
        earlier.reads_ahead = self.reads_ahead
        earlier._checkpoints = {at: run for at, run in self._checkpoints.items() if at < step}
        earlier._interval, count = self._interval, min(max(math.ceil(step), 0), len(self.positions))
        earlier.positions, earlier.in_slot = self.positions[:count], self.in_slot[:count]
        earlier.seats = {at: seats for at, seats in self.seats.items() if at < count}
        return earlier

    def _keep(self, run: "_Run") -> None:
        self.reads_ahead = max(self.reads_ahead, run.reads_ahead)
        if run.step % self._interval == 0:
            self._checkpoints[run.step] = copy.deepcopy(run)
        if len(self._checkpoints) > _MOST_CHECKPOINTS:
            self._interval *= 2
            kept = self._checkpoints.items()
            self._checkpoints = {at: each for at, each in kept if at % self._interval == 0}

    @property
    def nbytes(self) -> int:
        # A checkpoint takes about as much as forty steps.
        steps = len(self.positions) + 40 * len(self._checkpoints)
        return steps * (self.positions[0].nbytes + self.in_slot[0].nbytes) if self.positions else 0

    def arrays(self, steps: int) -> dict[str, Array]:
        """The first `steps` steps as named arrays, to store."""
        seats = {step: seat for step, seat in self.seats.items() if step < steps}
        positions, in_slot = np.array(self.positions[:steps]), np.array(self.in_slot[:steps])
        # Nothing reads the place of a unit that stays in its slot, and zeros take no room.
        stays = in_slot[:-2] & in_slot[1:-1] & in_slot[2:]
        positions[3:-3][stays[:-4] & stays[2:-2] & stays[4:]] = 0
        return {
            "positions": positions,
            "in_slot": in_slot,
            "reads_ahead": np.array(self.reads_ahead),
            "seat_steps": np.array(list(seats), int),
            "seats": np.array(list(seats.values()), np.int32),
        }

    def has_reached(self, step: float) -> bool:
        return len(self.positions) > max(math.ceil(step), 0) + 2

    def reach(self, agents: Agents, frame: float) -> Work[None]:
        """Run the steps that a frame needs."""
        steps = math.ceil(max(agents.clock.step_at(frame), 0)) + 3
        if steps * agents.count > MAX_UNIT_STEPS or steps > _MOST_STEPS:
            raise MusterError(
                f"Steering {agents.count:,} units to frame {frame:,.0f} is over the limit of "
                f"{MAX_UNIT_STEPS:,} unit steps or three hours. Use fewer units or frames",
                "over_limit",
            )
        first = len(self.positions)
        while len(self.positions) < steps:
            if self._run is None:
                # A saved run has no velocities. Past its end it starts over, and keeps what it has.
                latest = self._checkpoints.get(max(self._checkpoints, default=0))
                self._run = copy.deepcopy(latest) or _Run(agents)
            run = self._run
            try:
                if run.step < len(self.positions):
                    run.advance(agents)
                    self._keep(run)
            except BaseException:
                self._run = None
                raise
            if run.step == len(self.positions):
                self.positions.append(run.positions.astype(np.float32))
                self.in_slot.append(run.in_slot)
                if run.trades.changed_on == run.step:
                    self.seats[run.step] = run.trades.seat.copy()
            yield Progress("Steering", max(run.step - first, 0) / (steps - first))

    def _after_trades(self, slots: Poses, step: float) -> Poses:
        """Each unit in the slot that it has on a step. It fades into that slot's color."""
        changes = [at for at in self.seats if at <= step]
        if not changes:
            return slots
        done = [at for at in changes if at <= step - _COLOR_FADE]
        colors = take(slots.colors, self.seats[done[-1]]) if done else slots.colors
        for at in changes[len(done) :]:
            share = smoothstep((step - at) / _COLOR_FADE)
            colors = lerp(colors, take(slots.colors, self.seats[at]), share)
        return slots.picked(self.seats[changes[-1]])._replace(colors=colors)

    def steered(self, targets: Poses, step: float) -> tuple[Poses, Array]:
        """The poses on a step that has been reached, and the (n, 3) place of each unit's slot."""
        if step < 0:
            return targets, targets.positions
        targets, near = self._after_trades(targets, step), math.floor(step + 0.5)
        # Corners are rounded, as straight lines from step to step would jolt at a faster rate.
        early, late = (0.5 - (step - near)) ** 2 / 2, (0.5 + (step - near)) ** 2 / 2
        weights = np.array([early, 1 - early - late, late] if near else [0, 1 - step, step])
        steps = (max(near - 1, 0), near, near + 1)
        in_slot = np.array([self.in_slot[max(at, 0)] for at in range(near - 2, near + 3)])
        # It hands over to its slot only where the two go alike.
        in_slot = in_slot[:-2] & in_slot[1:-1] & in_slot[2:]
        astray, positions = np.flatnonzero(~in_slot.all(0)), targets.positions.copy(order="F")
        first, own, last = (self.positions[at][astray].astype(float) for at in steps)
        own += weights[0] * (first - own) + weights[2] * (last - own)
        axes = own.shape[1]
        positions[astray, :axes] = lerp(own, positions[astray, :axes], weights @ in_slot[:, astray])
        return targets.moved(positions), targets.positions


class _Run:
    """The state of a simulation on its latest step, from which it can go on."""

    def __init__(self, agents: Agents) -> None:
        self.step, self._top_pace, self.reads_ahead = 0, 0.0, _READS_AHEAD
        self._goals, self._next = agents.goals(0), agents.goals(1)
        start, ahead = (goals.positions[:, : agents.axes] for goals in (self._goals, self._next))
        velocities = limited((ahead - start) / STEP, agents.limits(0).max_speed)
        self._cue = agents.cue_number(0)
        self._crowd = Crowd(start, velocities, agents.radii(self._cue), agents.clearances)
        self._inertia = (
            Inertia(start, velocities, agents.turn_radius) if agents.has_inertia else None
        )
        # By step: the slots' places and velocities at some looks ahead.
        self._later: dict[int, tuple[Array, Array]] = {}
        self.trades = Trades(agents.count)
        self.in_slot = np.ones(agents.count, bool)
        # The last goals that held still, and places near them that leave room for everyone.
        self._resting: tuple[Array, Array] | None = None

    @property
    def positions(self) -> Array:
        return (self._inertia or self._crowd).positions

    def _in_time(self, wanted: Array, agents: Agents, push: float) -> Array:
        """`wanted`, after a look at the slots as far ahead as units take to brake."""
        steps = min(float(lengths(self._crowd.velocities).max()) / push / STEP, _MOST_FORESIGHT)
        apart = _LOOKS * 2 ** max(math.ceil(math.log2(steps / _LOOKS / _MOST_LOOKS + 1e-9)), 0)
        looks = range(self.step // apart * apart, self.step + math.ceil(steps) + apart + 1, apart)
        self._later = {at: kept for at, kept in self._later.items() if at >= looks[0]}
        for at in looks:
            if at not in self._later:
                places = agents.slots(at)
                self._later[at] = places, (agents.slots(at + 1) - places) / STEP
        self.reads_ahead = max(self.reads_ahead, looks[-1] + 2 - self.step)
        later = [
            (take(a, self.trades.seat), take(b, self.trades.seat))
            for a, b in map(self._later.__getitem__, looks)
        ]
        return self._crowd.in_time(wanted, later, apart * STEP, push)

    def _with_room(self, scenery: Scenery | None, goals: Array) -> Array:
        """Places near (n, axes) goals with room for all. On one spot they would jostle forever."""
        walls = scenery and scenery.still
        push = partial(walls.push_from_walls, clearance=self._crowd.clearances) if walls else None
        if self._resting is None or not np.array_equal(self._resting[0], goals):
            self._settling_from = self._crowd.positions
            self._resting = (
                goals,
                contacts.spread_out(goals, self._crowd.radii, self._crowd.solid, push),
            )
        goals, places = self._resting
        if places is not goals and self.step % _SETTLING == 0:
            # In a heap one place is as good as another: whoever has got there stays where they are.
            crowded = (places != goals).any(1)
            heap = lengths(places - goals).max() + 2 * self._crowd.largest
            here = self._crowd.positions
            near = Pairs.within(here, 1.98 * self._crowd.largest, self._crowd.solid)
            near = near.only(lengths(near.gaps(here)) <= 0.99 * near.diameters(self._crowd.radii))
            touching = near.total(None, None) > 0
            slow = lengths(here - self._settling_from) < 4 * self._crowd.radii
            there = crowded & ~touching & slow & (lengths(here - goals) < heap)
            places[there], self._settling_from = here[there], here
            if touching.any() and (slow | ~crowded).all():
                # Those who are wedged in make do with the room next to them.
                wedged = np.where((crowded & (lengths(here - goals) < heap))[:, None], here, places)
                places[:] = contacts.spread_out(wedged, self._crowd.radii, self._crowd.solid, push)
        return places

    def advance(self, agents: Agents) -> None:
        TALLY["steering step"] += 1
        if (cue := agents.cue_number(self.step)) != self._cue:
            self._cue = cue
            self._crowd.resize(agents.radii(cue))
        with self._crowd.among(scenery := agents.scenery_on(self.step)):
            self._move(agents, scenery)
        self.step += 1
        self._goals, self._next = self._next, agents.goals(self.step + 1)

    def _move(self, agents: Agents, scenery: Scenery | None) -> None:
        crowd, boids, weights = self._crowd, self._goals.boids, self._goals.flocking
        frames = (agents.clock.frame_of_step(self.step), agents.clock.frame_of_step(self.step + 1))
        self.trades.update(agents, self.step + 1, crowd, self._goals)
        now, following = self.trades.seated(self._goals), self.trades.seated(self._next)
        solid = None if now.presence.min() > SOLID else now.presence > SOLID
        if (down := agents.down(self.step)) is not None:
            # They cannot be shoved, so the detours lead the others round them.
            down = down[self.trades.seat]
            solid = ~down if solid is None else solid & ~down
        if boids and agents.leaves_boids_to_detours(self.step):
            solid = np.zeros(agents.count, bool)
        if solid is None or crowd.solid is None or not np.array_equal(solid, crowd.solid):
            crowd.solid = solid
        goals, slots = now.positions[:, : agents.axes], following.positions[:, : agents.axes]
        next_goals = slots
        if np.array_equal(goals, slots):
            goals = next_goals = self._with_room(scenery, slots)
        limits = agents.limits(self.step, boids.speed if boids else 0.0)
        self._top_pace = max(self._top_pace, agents.pace(self.step))
        if self._top_pace:
            limits = replace(limits, haste=max(_HASTE * self._top_pace, 0.5))
        crowd.has_momentum = bool(limits.agility)
        wanted = crowd.wanted(goals, next_goals, limits, frames[0])
        if agents.brakes and not np.array_equal(goals, slots):
            wanted = self._in_time(wanted, agents, limits.acceleration)
        crowd.noses = agents.noses(self.step, crowd.velocities)
        if boids:
            center = now.positions.mean(0) if boids.target is None else boids.target[:3, 3]
            flock = flock_velocities(crowd.positions, crowd.velocities, center, boids, self.step)
            if scenery and (grid := scenery.grid):
                flock = clear_ways(
                    grid, crowd.positions, crowd.velocities, flock, limits.acceleration
                )
            wanted = lerp(wanted, flock, weights)
        if (dropping := agents.dropping(self.step)) is not None:
            wanted[dropping[self.trades.seat]] = 0
        before = crowd.positions
        crowd.advance(wanted, next_goals, limits, frames, weights)
        if down is not None:
            crowd.positions[down], crowd.velocities[down] = before[down], 0
        if self._inertia and not crowd.has_momentum and self._inertia.is_at(before):
            self._inertia.go_to(crowd.positions)
        elif self._inertia:
            keep_out = partial(crowd.keep_out, frame=frames[1])
            limits = replace(limits, acceleration=agents.acceleration)
            self._inertia.follow(before, crowd.positions, limits, down, keep_out)
        self.in_slot = (np.abs(self.positions - slots).max(1) < 1e-7) & (down is None or ~down)

"""Steer a formation in fixed steps, and keep every step."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...base.arrays import Array, lengths, lerp
from ...base.cache import TALLY
from ...base.errors import MusterError
from ...base.limits import MAX_POSES
from ...base.work import Progress, Work
from ...frame.targets import Plan
from ...model.poses import ONE, Poses
from . import contacts
from .contacts import Pairs
from .crowd import STEP, Crowd, SpeedLimits
from .flocking import flock_velocities
from .trading import Trades

_MOST_STEPS = 24 * 3600 * 3
_SETTLING = 48


def steers(plan: Plan) -> bool:
    """Whether a formation needs simulating: it has steering on, or boids that may have a weight."""

    def may_flock(shared: Any) -> bool:
        return not (shared["weight"] == 0 or shared["mute"] is True)

    stacks = (plan.stack, *plan.cue_stacks)
    flocks = any(b.kind.steers and may_flock(b.shared) for stack in stacks for b in stack.behaviors)
    return plan.count > 0 and bool(plan.snapshot.steering["enabled"] or flocks)


class Simulation:
    """Holds arrays only between calls, so that it outlives the snapshot that it was made for."""

    def __init__(self, saved: Mapping[str, Array] | None = None) -> None:
        # For each step: where the units are, and which of them are exactly in their slots.
        self.positions: list[Array] = list(saved["positions"]) if saved else []
        self.in_slot: list[Array] = list(saved["in_slot"]) if saved else []
        # Whose slot each unit has, from some step on.
        self.seats: dict[int, Array] = (
            dict(zip(saved["seat_steps"].tolist(), saved["seats"], strict=True)) if saved else {}
        )
        self._run: _Run | None = None

    @property
    def nbytes(self) -> int:
        return (
            len(self.positions) * (self.positions[0].nbytes + self.in_slot[0].nbytes)
            if self.positions
            else 0
        )

    def arrays(self, steps: int) -> dict[str, Array]:
        seats = {step: seat for step, seat in self.seats.items() if step < steps}
        return {
            "positions": np.array(self.positions[:steps]),
            "in_slot": np.array(self.in_slot[:steps]),
            "seat_steps": np.array(list(seats), int),
            "seats": np.array(list(seats.values()), np.int32),
        }

    def reach(self, plan: Plan, frame: float) -> Work[None]:
        steps = math.ceil(max(plan.snapshot.clock.step_at(frame), 0)) + 1
        if steps * plan.count > MAX_POSES or steps > _MOST_STEPS:
            raise MusterError(
                f"Steering {plan.count:,} units to frame {frame:,.0f} is over the limit of "
                f"{MAX_POSES:,} unit steps or three hours. Use fewer units or frames"
            )
        first = len(self.positions)
        while len(self.positions) < steps:
            # A saved run has no velocities, so going past its end starts over and keeps what it
            # has.
            run = self._run = self._run or _Run(plan)
            try:
                if run.step < len(self.positions):
                    run.advance(plan)
            except BaseException:
                self._run = None
                raise
            if run.step == len(self.positions):
                self.positions.append(run.positions.astype(np.float32))
                self.in_slot.append(run.in_slot)
                if run.trades.changed_on == run.step:
                    self.seats[run.step] = run.trades.seat.copy()
            yield Progress("Steering", max(run.step - first, 0) / (steps - first))

    def steered(self, targets: Poses, plan: Plan, frame: float) -> tuple[Poses, Array]:
        """The poses on a frame that has been reached, and the place of each unit's slot."""
        step = plan.snapshot.clock.step_at(frame)
        if step < 0:
            return targets, targets.positions
        before, after = math.floor(step), math.ceil(step)
        if earlier := [at for at in self.seats if at <= before]:
            targets = targets.picked(self.seats[max(earlier)])
        positions = targets.positions.copy(order="F")
        astray = np.flatnonzero(~(self.in_slot[before] & self.in_slot[after]))
        start, end = (self.positions[at][astray].astype(float) for at in (before, after))
        positions[astray, : start.shape[1]] = lerp(start, end, step - before)
        return targets.moved(positions), targets.positions


class _Run:
    def __init__(self, plan: Plan) -> None:
        self.step = 0
        self._axes = 3 if plan.flies else 2
        self._radius = max(plan.snapshot.settings["unit_radius"], 1e-3)
        self._targets = plan.free_targets(plan.snapshot.clock.start, moving_too=False)
        self._next = self._targets_on(plan, 1)
        start = self._targets.positions[:, : self._axes]
        velocities = contacts.limited(
            (self._next.positions[:, : self._axes] - start) / STEP, self._limits(plan).max_speed
        )
        self._crowd = Crowd(start, velocities, self._radius, plan.scenery)
        self.trades = Trades(plan.count)
        self.in_slot = np.ones(plan.count, bool)
        # The last goals that held still, and places near them that leave room for everyone.
        self._resting: tuple[Array, Array] | None = None

    @property
    def positions(self) -> Array:
        return self._crowd.positions

    def _targets_on(self, plan: Plan, step: int) -> Poses:
        return plan.free_targets(plan.snapshot.clock.frame_of_step(step), moving_too=False)

    def _limits(self, plan: Plan, least_speed: float = 0.0) -> SpeedLimits:
        values = plan.snapshot.steering.at(plan.snapshot.clock.frame_of_step(self.step))
        return SpeedLimits(
            max(values["max_speed"], least_speed),
            max(values["acceleration"], 2 * least_speed),
            values["arrival"],
        )

    def _with_room(self, plan: Plan, goals: Array) -> Array:
        """Units that all want one spot would jostle forever."""
        if self._resting is None or not np.array_equal(self._resting[0], goals):
            scenery = plan.scenery
            walls = scenery and scenery.still
            push = (
                (lambda points: walls.push_from_walls(points, scenery.clearance))
                if scenery and walls
                else None
            )
            self._settling_from = self._crowd.positions
            self._resting = (
                goals,
                contacts.spread_out(goals, 2 * self._radius, self._crowd.solid, push),
            )
        goals, places = self._resting
        if places is not goals and self.step % _SETTLING == 0:
            # In a heap one place is as good as another: whoever has got there stays where they are.
            crowded = (places != goals).any(1)
            heap = lengths(places - goals).max() + 2 * self._radius
            here = self._crowd.positions
            touching = (
                Pairs.within(here, 1.98 * self._radius, self._crowd.solid).total(None, None) > 0
            )
            slow = lengths(here - self._settling_from) < 4 * self._radius
            there = crowded & ~touching & slow & (lengths(here - goals) < heap)
            places[there], self._settling_from = here[there], here
        return places

    def advance(self, plan: Plan) -> None:
        TALLY["steering step"] += 1
        crowd, clock = self._crowd, plan.snapshot.clock
        frames = (clock.frame_of_step(self.step), clock.frame_of_step(self.step + 1))
        boids, weights = plan.flocking(frames[0])
        if boids is None and not plan.has_boids:
            self.trades.update(plan, frames[0], self.step + 1, crowd, self._targets)
        now, following = self.trades.seated(self._targets), self.trades.seated(self._next)
        solid = None if now.presence is ONE or now.presence.min() > 0.99 else now.presence > 0.99
        if solid is None or crowd.solid is None or not np.array_equal(solid, crowd.solid):
            crowd.solid = solid
        goals, slots = now.positions[:, : self._axes], following.positions[:, : self._axes]
        next_goals = slots
        if np.array_equal(goals, slots):
            goals = next_goals = self._with_room(plan, slots)
        limits = self._limits(plan, boids["speed"] if boids else 0.0)
        wanted = crowd.wanted(goals, next_goals, limits, frames[0])
        if boids:
            center = now.positions.mean(0) if boids["target"] is None else boids["target"][:3, 3]
            flock = flock_velocities(crowd.positions, crowd.velocities, center, boids, self.step)
            wanted = lerp(wanted, flock, weights)
        crowd.advance(wanted, next_goals, limits, frames, weights)
        self.in_slot = np.abs(crowd.positions - slots).max(1) < 1e-7
        self.step += 1
        self._targets, self._next = self._next, self._targets_on(plan, self.step + 1)

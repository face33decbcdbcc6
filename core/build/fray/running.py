"""Run a fray step by step, as far as it is asked for."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import seeded
from ...base.arrays import Array, lengths, limited
from ...base.cache import size_of
from ...base.digest import digest
from ...base.errors import MusterError
from ...base.limits import MAX_FRAME
from ...base.streams import Stream
from ...frame.fallen import lying_reach
from ...geometry.neighbors import nearest_within
from ...plan.casualties.falls import Falls
from ...plan.fray import Fray, Step
from ...plan.plan import Plan
from ...plan.runs import KeptRun
from ...schema.params import Affects
from ..casualties import decided, with_engaged, with_lot
from . import moving, pairing
from .crowd import FALLS_IN, FIGHTS, FLEES, IN_RANKS, IS_DOWN, RETURNS, STEP, Fighters
from .fleeing import send_fleeing
from .guiding import Guide
from .side import Side

MOST_UNITS, _MOST_UNIT_STEPS = 20_000, 30_000_000
# The steps before any unit leaves, those from one look at the orders to the next, and those in
# which a unit's own place takes over from its slot.
_LEAD, _TICK, _HANDOVER = 3, 3, 3
# In seconds: how long a unit tries to get on, and how long to get past those who have formed up.
_PATIENCE, _PUSHING_IN = 7.0, 1.5
# In seconds after the last order: when those who are still on their way halt.
_LONGEST = 600
# In metres: how near a detachment must halt to an enemy, and a unit be to its slot to fall in.
_NEAR, _HOME = 20.0, 1.0
# In metres: the usual room between two opponents.
_ARMS = 0.7
# Of the units' acceleration, and of their speed when they catch up with their slots.
_PUSH, _HASTE = 0.85, 1.4


class _Progress:
    """All that a fray has come to. It holds arrays only, and so outlives its plans."""

    crowd: Fighters

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.falls: list[Falls | None] = []
        self.guides: list[Guide] = []
        self.is_over = False

    @property
    def nbytes(self) -> int:
        return len(self.steps) * size_of(self.steps[:1])


class _Runner:
    """Works out the steps of all sides together, as far as they are asked for."""

    def __init__(self, sides: list[Side], start: float) -> None:
        self.sides, self._scale = sides, sides[0].snapshot.settings.time_scale
        self.stride = STEP * sides[0].snapshot.own_clock.fps
        self.start = start - _LEAD * self.stride
        ends = np.cumsum([side.plan.count for side in sides]).tolist()
        for side, end in zip(sides, ends, strict=True):
            side.rows, side.plan = slice(end - side.plan.count, end), decided(side.plan, start)
        if ends[-1] > MOST_UNITS:
            raise MusterError(
                f"{ends[-1]:,} units fight or flee together, over the limit of {MOST_UNITS:,}"
            )
        self._first_break, self._numbers = start, np.arange(ends[-1])
        # Without their foes, so that all sides find the same run.
        plans = [replace(e.plan, unpaced=replace(e.plan.unpaced, foes=())) for e in sides]

        def key(last: float) -> str:
            return digest([(plan.key(Affects.FACING, last), plan.saved.key) for plan in plans])

        self._kept = KeptRun(key, lambda: (_Progress, start), lambda: (_Progress(), start))

    def _frame(self, step: float) -> float:
        return self.start + step * self.stride

    def run_to(self, step: int) -> _Progress:
        run = self._kept.up_to(self._frame(step + 2))
        if len(run.steps) <= step and not run.is_over:
            while len(run.steps) <= step and not run.is_over:
                if len(run.steps) * len(self._numbers) > _MOST_UNIT_STEPS:
                    raise MusterError("A melee or a rout goes on for too long", "over_limit")
                (self._advance if run.steps else self._begin)(run)
            self._kept.note_growth()
        return run

    def steps_to(self, step: int) -> Sequence[Step]:
        return self.run_to(step).steps

    def _begin(self, run: _Progress) -> None:
        before, places = (
            np.concatenate([side.slots(self._frame(at))[0] for side in self.sides])
            for at in (-1, 0)
        )
        radii, luck = [], []
        for plan in (side.plan for side in self.sides):
            radii.append(np.maximum(plan.bodies.radius + plan.bodies.half_spine, 0.05))
            luck.append(seeded.hashed(plan.snapshot.settings.seed, plan.timeline.ids, Stream.FRAY))
        run.crowd = Fighters(places, (places - before) / STEP, *map(np.concatenate, (radii, luck)))
        for side in self.sides:
            push = side.snapshot.settings.unit_acceleration * self._scale**2
            run.crowd.pushes[side.rows] = _PUSH * push
            run.falls.append(side.plan.falls)
            run.guides.append(Guide())
        run.steps.append(run.crowd.as_step(0))

    def _slots(self, run: _Progress, frame: float) -> tuple[Array, Array]:
        """The slots of the sides that have units in them, or on their way back."""
        slots, solid = run.crowd.places.copy(), run.crowd.solid.copy()
        for side, falls in zip(self.sides, run.falls, strict=True):
            if np.isin(run.crowd.doing[side.rows], (IN_RANKS, RETURNS, FALLS_IN)).any():
                side.take(falls)
                slots[side.rows], solid[side.rows] = side.slots(frame)
        return slots, solid

    def _advance(self, run: _Progress) -> None:
        crowd, step = run.crowd, len(run.steps) - 1
        # A curve through the steps shows each before its time, and no edit may change the past.
        frame, has_news = self._frame(step - 0.5), False
        grids = [(side, e) for side in self.sides if (e := side.grids(self._first_break))]
        field = pairing.Field([each for _, each in grids])
        self._strike(run, step)
        if step % _TICK == 1:
            self._obey(run, frame, field)
            has_news = self._pair(crowd, frame, field)
        (now, _), (slots, solid) = (self._slots(run, self._frame(step + at)) for at in (0, 1))
        crowd.solid = np.where(crowd.doing == IN_RANKS, solid, crowd.solid)
        is_homing = self._come_home(crowd, now, slots)
        wanted = moving.headed(crowd)
        for side, (_, grid) in grids:
            guide, rows = run.guides[self.sides.index(side)], side.rows
            if step % _TICK == 1:
                guide.plan(grid, crowd.places[rows], crowd.goals[rows], step % (2 * _TICK) == 1)
            round_it = guide.ways(grid, crowd.places[rows])
            units = np.flatnonzero(round_it.any(1) & (crowd.doing[rows] != FALLS_IN))
            wanted[rows][units] = round_it[units] * lengths(wanted[rows][units])[:, None]
            # A way round leads away from the goal at first.
            units = units[lengths(crowd.velocities[rows][units]) > 0.5] + rows.start
            crowd.stuck[units], crowd.nearest[units] = 0, np.inf
        wanted += (slots - now) / STEP * is_homing[:, None]
        # Only one whose slot moves on has to hurry.
        most = np.maximum(crowd.speeds / _HASTE, _HASTE * lengths(slots - now) / STEP)
        wanted[is_homing] = limited(wanted[is_homing], most[is_homing])
        moving.move(crowd, wanted, slots, [(side.rows, grid) for side, (grid, _) in grids])
        last = max(side.last_change for side in self.sides) + 4 * _TICK * self.stride
        self._give_up(crowd, (frame - last) / self.stride * STEP > _LONGEST)
        run.steps.append(crowd.as_step(step + 1))
        is_out = crowd.doing != IN_RANKS
        is_still = not crowd.velocities[is_out].any() and not (is_homing.any() or has_news)
        is_still &= not (crowd.is_leaving.any() or crowd.shares[~is_out].any())
        is_still &= bool((crowd.stands | ~np.isin(crowd.doing, (FIGHTS, FLEES))).all())
        run.is_over = is_still and step % _TICK == 1 and frame > last

    def _strike(self, run: _Progress, step: int) -> None:
        """Decide who is hit before the next step, and have those fall who have been."""
        crowd, (last, frame, soon) = run.crowd, (self._frame(step + at) for at in (0, 0.5, 1.5))
        for at, side in enumerate(self.sides):
            lots = enumerate(each.settings for each in side.snapshot.casualties)
            for event, own in sorted(lots, key=lambda each: each[1].start):
                places, speed = crowd.places[side.rows], _HASTE * side.speed_on(own.start)
                if (
                    own.during == "engaged"
                    and own.start < soon
                    and frame < own.start + own.duration
                ):
                    engaged = crowd.opponents[side.rows] >= 0
                    moments = (max(frame, own.start), soon)
                    before = run.falls[at] or Falls.none(side.plan.count)
                    after = with_engaged(before, side.targets, event, places, engaged, moments)
                    run.falls[at] = after or run.falls[at]
                elif own.during != "engaged" and max(frame, self._first_break) <= own.start < soon:
                    side.take(run.falls[at])
                    run.falls[at] = with_lot(side.plan, event, places, speed)
            is_up = crowd.doing[side.rows] != IS_DOWN
            if (falls := run.falls[at]) and (is_hit := (falls.hit <= last) & is_up).any():
                units = self._numbers[side.rows][is_hit]
                seconds = (falls.down[is_hit] - falls.hit[is_hit]) / self.stride * STEP
                crowd.part(units)
                crowd.doing[units], crowd.solid[units] = IS_DOWN, True
                crowd.pushes[units] = lengths(crowd.velocities[units]) / (seconds + 1e-9) + 0.1
                crowd.goals[units] = crowd.places[units]
                crowd.reaches[units] = lying_reach(side.plan, falls, MAX_FRAME).T[is_hit]
                moving.make_way(crowd)

    def _obey(self, run: _Progress, frame: float, field: pairing.Field) -> None:
        crowd = run.crowd
        for side, falls in zip(self.sides, run.falls, strict=True):
            units, breaks = self._numbers[side.rows], side.breaks_on(frame)
            if any(frame - 2 * _TICK * self.stride < at <= frame for at in side.cue_starts):
                side.take(falls)
            (told, is_away), doing = side.doing(frame), crowd.doing[side.rows]
            if (asks := np.flatnonzero(is_away & (told == FIGHTS) & (doing != FIGHTS))).size:
                others = np.delete(crowd.places, side.rows, 0)
                is_far = nearest_within(crowd.places[units[asks]], others, _NEAR) < 0
                told[asks[is_far]] = IN_RANKS
            is_in = np.isin(doing, (IN_RANKS, RETURNS, FALLS_IN))
            changes = np.where(told == IN_RANKS, ~is_in, told != doing) & (doing != IS_DOWN)
            changes &= crowd.solid[side.rows]
            # Its own place takes over first, while that is still its slot's.
            crowd.is_leaving[units] = changes & (doing == IN_RANKS)
            changes &= (doing != IN_RANKS) | (crowd.shares[units] > 0.999)
            pace = np.where((told == IN_RANKS), _HASTE, 0.85 + 0.15 * crowd.luck[units])
            crowd.speeds[units] = pace * side.speed_on(frame) * self._scale
            if not changes.any():
                continue
            leave = units[changes & (doing == IN_RANKS)]
            crowd.yaws[leave] = side.yaws(frame)[leave - side.rows.start]
            crowd.is_leaving[leave] = False
            crowd.part(units[changes])
            crowd.halt(units[changes])
            doing[changes] = np.where(told == IN_RANKS, RETURNS, told)[changes]
            crowd.is_new[units[changes]], crowd.failures[units[changes]] = True, 0
            crowd.nearest[units[changes & (told == IN_RANKS)]] = np.inf
            if len(flee := units[changes & (told == FLEES)]):
                own, other = breaks[-1].order.params, breaks[-1].other
                point, away = side.plan.course.flight(breaks[-1].index_in_list)
                threat = crowd.places[other.rows] if other and other.plan.count else point[None, :2]
                send_fleeing(crowd, flee, away[:2], threat, own["distance"], own["spread"], field)

    def _pair(self, crowd: Fighters, frame: float, field: pairing.Field) -> bool:
        """Whether any found an opponent."""
        meetings = [e for side in self.sides for e in side.breaks if e.by is side and e.other]
        meetings = [e for e in meetings if e.frame <= frame and not e.is_rout]
        has_paired = False
        for is_opening, meeting in itertools.product((True, False), meetings):
            is_free = (
                (crowd.doing == FIGHTS) & (crowd.partners < 0) & (crowd.is_new | (not is_opening))
            )
            both = [
                self._numbers[e.rows][is_free[e.rows]] for e in (meeting.by, meeting.other) if e
            ]
            if not all(map(len, both)):
                continue
            touching = sum(float(crowd.radii[units].max()) for units in both)
            mutual = (e for e in meetings if {e.by, e.other} == {meeting.by, meeting.other})
            distance = max(e.order.params["distance"] for e in mutual) or touching + _ARMS
            distance = max(distance, touching + 1.5 * moving.ROOM)
            if is_opening:
                pairing.open_out(crowd, both, distance, field)
                crowd.is_new[np.concatenate(both)] = False
            else:
                has_paired |= pairing.next_opponents(crowd, both, distance, field)
        crowd.is_new[:] = False
        return has_paired

    def _come_home(self, crowd: Fighters, now: Array, slots: Array) -> Array:
        """(n,): who is on the way back. They get their (n, 2) slots of this step as goals."""
        is_homing, left = np.isin(crowd.doing, (RETURNS, FALLS_IN)), lengths(now - crowd.places)
        follows = is_homing | (crowd.doing == IN_RANKS)
        crowd.goals[follows] = now[follows]
        # One whose slot runs away from it is not stuck.
        crowd.nearest += lengths(slots - now) * is_homing * (lengths(crowd.velocities) > 0.5)
        is_stuck = crowd.stuck > np.where(left < 5 * _HOME, _PUSHING_IN, _PATIENCE)
        crowd.doing[is_homing & ((left < _HOME) | is_stuck)] = FALLS_IN
        is_in_step = (left < 0.03) & (lengths((slots - now) / STEP - crowd.velocities) < 0.25)
        crowd.stands |= (crowd.doing == FALLS_IN) & is_in_step
        is_out = ((crowd.doing != IN_RANKS) | crowd.is_leaving) & ~(is_homing & crowd.stands)
        changes = np.where(is_out, 1, -1) * (crowd.doing != IS_DOWN) / _HANDOVER
        crowd.shares = np.clip(crowd.shares + changes, 0, 1).round(9)
        crowd.shares *= crowd.shares > 1e-3
        crowd.doing[is_homing & crowd.stands & (crowd.shares < 1e-3)] = IN_RANKS
        return np.asarray(is_homing)

    def _give_up(self, crowd: Fighters, is_late: bool) -> None:
        is_stuck = (crowd.stuck > _PATIENCE) | (is_late & ~crowd.stands & (crowd.failures < 3))
        units = np.flatnonzero(is_stuck & np.isin(crowd.doing, (FIGHTS, FLEES)))
        crowd.part(units)
        crowd.halt(units)
        crowd.failures[units] += 1 + 3 * is_late


def with_fray(plan: Plan, others: Sequence[Plan]) -> Plan:
    """A plan with its part in what it and its foes do. None of them has its casualties yet."""
    own = Side(plan)
    # In an order that is the same whichever side asks, in any session.
    sides = sorted([own, *map(Side, others)], key=lambda side: side.rank)
    for side in sides:
        side.meet(sides)
    if not (own.breaks and plan.count):
        return decided(plan)
    sides = [side for side in sides if side.plan.count]
    runner = _Runner(sides, min(each.frame for side in sides for each in side.breaks))
    ends = [each.settings.start + each.settings.duration for each in plan.snapshot.casualties]
    if ends := [at for at in ends if runner.start < at < 1e6]:
        run = runner.run_to(math.ceil((max(ends) - runner.start) / runner.stride) + 1)
        own.take(run.falls[sides.index(own)])
    joins = min(each.frame for each in own.breaks)
    speed = max(own.speed_on(each.frame) for each in own.breaks)
    fray = Fray(runner.start, runner.stride, joins, speed, own.rows, runner.steps_to)
    return replace(own.plan, fray=fray)

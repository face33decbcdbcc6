"""What each character is doing: how far it idles, walks or runs, and the clips that it plays."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import (
    FORWARD,
    TAU,
    Array,
    clamped,
    columns,
    dots,
    lengths,
    lerp,
    smoothstep,
    take,
)
from ..base.limits import MAX_FRAME
from ..base.signals import STEPS_PER_SECOND
from ..base.streams import Stream
from ..base.work import finish
from ..frame.discipline import slack_on
from ..frame.picking import drawn, in_sight
from ..geometry import quaternions
from ..model.snapshot import Gait
from ..model.who import Who
from ..plan.cues.ordering import ordering
from ..schema.settings import ClipSettings
from .appearance import Appearance
from .pose_table import PoseTable, clip_weight
from .stepping import StepState
from .ways import PlannedWays

# Speeds, in strides per second, between which a unit goes from its idle to its walk.
_STANDING, _WALKING = 0.01, 0.12
# The most that a unit changes between two gaits in one step.
_CHANGE = 1 / (0.4 * STEPS_PER_SECOND)
# To get back into step: the cycles that an idling unit skips in a step; and as shares of the usual
# cadence, how near a walker's must be, and how much it changes.
_UNSEEN, _SAME_CADENCE, _CATCHING_UP = 0.1, 0.02, 0.06
_NO_GAIT = Gait(0, 0, True, 0, 0, 1)
# In frames since its start: a clip that a unit has no part in.
_NOT_YET = -1e9
# The most seconds from facing an opponent until a unit's clip begins.
_FIRST_BLOW = 0.6
# The sine of the descent from which a flyer glides.
_GLIDING = 0.15


class Stride(NamedTuple):
    """Where each unit is in its walk. Most arrays are (n,)."""

    # Walk cycles since the start.
    phases: Array
    # From 0 for a unit that idles to 1, and from 0 for one that walks to 1 for one that runs.
    walking: Array
    running: Array
    # (n, 3): how far it steps to the left, to the right and back, in place of that.
    sides: Array
    # The index of its frozen pose, among those of all models in order.
    poses: Array
    # How far forward that pose must stand, for its planted foot to be where the true one is.
    leads: Array

    @property
    def paces(self) -> Array:
        """(n, 6): all that its pose follows from."""
        return np.c_[self.phases, self.walking, self.running, self.sides]


class Acting:
    """Only for a formation with characters."""

    def __init__(self, ways: PlannedWays, appearance: Appearance) -> None:
        self._ways, self._targets, plan, self._falls = ways, ways.targets, ways.plan, ways.falls
        self._plan, self._snapshot, self._appearance = plan, plan.snapshot, appearance
        self._gaits = [gait or _NO_GAIT for gait in plan.snapshot.models.gaits]
        self.has_paces = any(gait.stride for gait in self._gaits)
        self._flies = plan.snapshot.aims and any(
            gait.cycle_rate and (gait.climb_effort or gait.run_stride) for gait in self._gaits
        )
        self.has_paces |= self._flies
        self._sidesteps = any(gait.side_strides for gait in self._gaits)
        self._delays: dict[int, Array] = {}
        self._fields: dict[str, Array] = {}

    @cached_property
    def tables(self) -> list[PoseTable]:
        """For each model. One that is no character has a single pose."""
        return [PoseTable(gait, self._snapshot.clips) for gait in self._gaits]

    def _own(self, name: str) -> Array:
        """A field of its model's gait, for each unit or for all."""
        if name not in self._fields:
            values = np.array([getattr(gait, name) for gait in self._gaits])
            self._fields[name] = values[self._appearance.models]
        return self._fields[name]

    @cached_property
    def _luck(self) -> Array:
        return self._appearance.random(Stream.PHASE)

    def _cycles(self, rates: Array, frame: Any) -> Array:
        """The cycles since the start, at rates that are rounded to close a loop."""
        settings, clock = self._snapshot.settings, self._snapshot.clock
        if settings.loop:
            lap = settings.loop / clock.fps
            rates = np.maximum(np.rint(rates * lap), rates > 0) / lap
        return np.asarray(rates * clock.seconds(frame))

    def idle_phases(self, frame: Any) -> Array:
        """(n,) idle cycles since the start, or (f, n) for (f, 1) frames."""
        return self._luck + self._cycles(1 / self._own("idle_seconds"), frame)

    def _growth(self, frame: float) -> Array:
        """A larger unit takes longer steps. Infinite for one that does not go by distance."""
        appearance = self._appearance
        sizes = take(self._snapshot.models.scales, appearance.models)[:, 1]
        growth = np.abs(appearance.fit(frame)[1][:, 1] / sizes)
        return np.where((self._own("stride") > 0) & (growth > 0), growth, np.inf)

    def _stride(self, running: Any) -> Array:
        return np.maximum(lerp(self._own("stride"), self._own("run_stride"), running), 1e-9)

    @cached_property
    def _side_strides(self) -> Array:
        """(n or 1, 3)"""
        strides = np.array([gait.side_strides or (0, 0, 0) for gait in self._gaits], float)
        return np.asarray(strides[self._appearance.models])

    def _sides(self, earlier: Array, moves: Array, forward: Array) -> Array:
        """The (n, 3) shares of the steps aside and back, one step after some (n, 6) paces."""
        ahead, left = (
            dots(moves, forward),
            forward[:, 0] * moves[:, 1] - forward[:, 1] * moves[:, 0],
        )
        wanted = columns(left > np.abs(ahead), -left > np.abs(ahead), -ahead > np.abs(left))
        changes = wanted * (self._side_strides > 0) - earlier[:, 3:]
        # One that sets off begins with the right step, and one that halts ends with it.
        changes = np.where(earlier[:, 1:2] < _CHANGE, changes, changes.clip(-_CHANGE, _CHANGE))
        return np.asarray(earlier[:, 3:] + changes * (lengths(moves) > 1e-6)[:, None])

    def _walking(self, speeds: Array) -> Array:
        return np.clip((speeds / self._stride(0.0) - _STANDING) / (_WALKING - _STANDING), 0, 1)

    def paced(
        self, earlier: StepState | None, state: StepState, moves: Array, frame: float
    ) -> Array:
        """The (n, 6) cycles, walking, running and `sides` of a step, after its (n, 3) moves."""
        growth = self._growth(frame)
        speeds, slow = state.speeds / growth, self._own("walk_speed")
        span = np.maximum(self._own("run_speed") - slow, 0.2 * slow + 1e-9)
        ran = 0.5 if earlier is None or earlier.paces is None else earlier.paces[:, 2]
        # It keeps its gait a little past half way, so that a speed near there does not flicker.
        running = ((speeds - slow) / span > 0.6 - 0.2 * ran) & (self._own("run_stride") > 0)
        # The sine of its climb, which counts for little at a low speed.
        climbs = moves[:, 2] / np.maximum(lengths(moves), 1 / STEPS_PER_SECOND) * self._flies
        if self._flies:
            glides = (-climbs > _GLIDING * (1.5 - ran)) & (self._own("run_stride") > 0)
            running = np.where(growth < np.inf, running, glides)
        paces = columns(0, self._walking(speeds), running, 0, 0, 0)
        if earlier is not None and earlier.paces is not None:
            paces = earlier.paces + np.clip(paces - earlier.paces, -_CHANGE, _CHANGE)
            ways = lengths(moves)
            forward = quaternions.rotate(state.headings, FORWARD)
            rates = np.where(dots(moves, forward) < -0.3 * ways, -1, 1) / self._stride(paces[:, 2])
            if self._sidesteps:
                paces[:, 3:] = sides = self._sides(earlier.paces, moves, forward)
                own = (sides / np.maximum(self._side_strides, 1e-9)).sum(1)
                rates = rates * (1 - sides.sum(1)).clip(0) + own
            cycles = ways * rates / growth
            beats = self._own("cycle_rate") * self._own("climb_effort") / STEPS_PER_SECOND
            paces[:, 0] = earlier.paces[:, 0] + cycles + beats * (2 * climbs).clip(-0.5, 1)
            if self._own("in_step").any() and not self._snapshot.settings.loop:
                paces[:, 0] += (
                    self._into_step(paces, cycles) * self._own("in_step") * (growth < np.inf)
                )
        return paces

    def _into_step(self, paces: Array, cycles: Array) -> Array:
        """(n,) cycles that bring units back onto one foot, after they have walked unlike ways."""
        phases, stands = paces[:, 0], (paces[:, 1] == 0) & (self._own("idle_poses") > 0)
        # Nobody sees the walk of a unit that idles.
        unseen = (np.rint(phases) - phases).clip(-_UNSEEN, _UNSEEN) * stands
        if not (walks := cycles > 1e-6).any():
            return np.asarray(unseen)
        # Only those can keep step who have the usual cadence.
        usual = np.median(cycles[walks])
        keeps = np.abs(cycles - usual) < _SAME_CADENCE * usual
        if not keeps.any():
            return np.asarray(unseen)
        beat = np.angle(np.exp(1j * TAU * phases[keeps]).sum()) / TAU
        late = (beat - phases + 0.5) % 1 - 0.5
        most = _CATCHING_UP * usual
        return np.asarray(unseen + late.clip(-most, most) * (keeps & (np.abs(late) > 1e-3)))

    def players_of(self, clip: ClipSettings) -> Array:
        """(n,): who plays a clip."""
        plan, who = self._plan, Who.of(clip)
        if clip.start >= MAX_FRAME:
            return np.zeros(plan.count, bool)
        if not who.needs_frame:
            return plan.timeline.named(who)
        fitting = in_sight(who, self._targets, clip.start)
        fitting &= falls.hit >= clip.start if (falls := self._falls(clip.start)) else True
        return np.isin(
            np.arange(plan.count), drawn(who, fitting, plan.timeline.ids, clip.seed, Stream.CLIP)
        )

    def clip_times(self, at: int, frame: Any) -> Array:
        """(n,) frames since each unit began a clip, or (f, n) for (f, 1) frames."""
        plan, clip = self._plan, self._snapshot.clips[at]
        lots = [each.clip for each in self._snapshot.casualties]
        if at not in self._delays and at in lots and (falls := self._falls(clip.start)):
            self._delays[at] = np.where(
                falls.event == lots.index(at), falls.hit - clip.start, -_NOT_YET
            )
        if at not in self._delays:
            plays, turns = self.players_of(clip), np.zeros(plan.count)
            if clip.delay and plays.any():
                finish(plan.timeline.seat(cue := plan.timeline.begun(clip.start)[-1]))
                seed = self._snapshot.settings.seed + at
                turns[plays] = ordering(cue.standing()[0][plays], clip.order, seed)
            turns = 1 - turns if clip.reverse else turns
            self._delays[at] = np.where(plays, clip.delay * turns, -_NOT_YET)
        return np.asarray(frame - clip.start - self._delays[at])

    def clip_play(self, at: int, frame: float, walking: Array) -> tuple[Array, Array]:
        """(n,) frames since each unit began a clip, and how far that shows."""
        clip, times = self._snapshot.clips[at], self.clip_times(at, frame)
        weights, blend = clip_weight(clip, times), max(clip.blend, 1e-9)
        if clip.during == "engaged":
            if (since := self._ways.engaged_for(frame)) is None:
                return times, 0 * weights
            # Two opponents do not strike at once.
            late = self._luck * _FIRST_BLOW * self._snapshot.own_clock.fps
            found, lost = np.minimum(since[0], -_NOT_YET) - late, since[1]
            times, leaves = np.minimum(times, found), since[0] >= lost
            weights = np.minimum(weights, clamped(found / blend))
            weights = np.where(leaves, weights * clamped(1 - lost / blend), weights)
            weights = np.where(leaves & (found < lost), 0, weights)
        if clip.stands:
            glides = [g.stride > 0 and at not in g.partial_clips for g in self._gaits]
            weights = weights * (1 - walking * np.array(glides)[self._appearance.models])
        return times, weights if clip.blend else weights.round()

    def stride(
        self, frame: float, state: StepState | None, lap: StepState | None, sits: Array | None
    ) -> Stride:
        """`lap` is the state at the end of the formation's loop, and (n,) `sits` who perches."""
        count, growth = self._plan.count, self._growth(frame)
        slack = min(2 * slack_on(self._snapshot, frame), 1)
        phases = self._luck * np.where(self._own("in_step"), slack, 1) + self._cycles(
            self._own("cycle_rate"), frame
        )
        walking, running, sides = np.ones(count), np.zeros(count), np.zeros((count, 3))
        if state is not None and state.paces is not None:
            (cycles, pace, running), sides = state.paces.T[:3], state.paces[:, 3:]
            if lap is not None and lap.paces is not None:
                whole = lap.paces[:, 0]
                cycles = cycles * np.rint(whole) / np.where(whole == 0, 1, whole)
            phases, walking = phases + cycles, np.where(growth < np.inf, smoothstep(pace), 1.0)
        if sits is not None:
            walking = np.where(growth < np.inf, walking, 1 - sits)
        return self.posed(frame, phases, walking, running, sides)

    def posed(
        self, frame: float, phases: Array, walking: Array, running: Array, sides: Array
    ) -> Stride:
        """The stride that has these paces."""
        growth, (poses, ahead) = (
            self._growth(frame),
            self._frozen(frame, phases, walking, running, sides),
        )
        leads = ahead * self._stride(running) * np.where(growth < np.inf, growth, 0)
        return Stride(phases, walking, running, sides, poses, leads)

    def _frozen(self, frame: float, *paces: Array) -> tuple[Array, Array]:
        # Frozen falls may come before their casualties now do.
        lots = [each.clip for each in self._snapshot.casualties if self._snapshot.frozen]
        times = {
            at: self.clip_play(at, frame, paces[1])
            for at, clip in enumerate(self._snapshot.clips)
            if (clip.start <= frame or at in lots)
            and not (clip.use_end and frame > clip.end + clip.blend + clip.delay)
        }
        rows, models = (self.idle_phases(frame), *paces), self._appearance.models
        poses, ahead, first = np.zeros(len(rows[0]), np.intp), np.zeros(len(rows[0])), 0
        for model, table in enumerate(self.tables):
            units: Any = slice(None) if len(models) == 1 else np.flatnonzero(models == model)
            if model in models:
                idles, phases, walking, running, sides = (each[units] for each in rows)
                own = {at: (since[units], shown[units]) for at, (since, shown) in times.items()}
                found, ahead[units] = table.nearest(idles, phases, walking, running, sides, own)
                poses[units] = first + found
            first += len(table.poses)
        return poses, ahead

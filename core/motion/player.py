"""A formation's final poses at any frame: the one answer that preview, render and bake share."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from ..base.arrays import UP, Array, columns
from ..base.errors import MusterError
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Work, finish
from ..build.passes import build_plan
from ..frame.footing import leaning, on_ground
from ..geometry import quaternions
from ..geometry.transform import UNSCALED
from ..model.emission import as_one_burst
from ..model.poses import ONE
from ..model.saved import MATCHES, NOTHING_SAVED, Results, SavedResults
from ..model.snapshot import Snapshot
from ..plan.runs import KeptRun, Resumption
from ..schema.params import Affects
from .acting import Acting
from .ahead import FORESIGHT
from .apart.detours import has_any
from .apart.formation import ApartFormation
from .apart.group import Group
from .apart.grouping import ReachOf, group_of
from .appearance import Appearance
from .bearings import Bearings, cut_before
from .bursts import Bursts
from .flyers import LEVELS_OUT, SITS, dropped, perched
from .freezing import FrozenPlay
from .history import History
from .inputs import PlanInputs
from .live import Live
from .look import Look
from .steering.storage import saved_simulation
from .stepping import Habits, Standing, Stepper, StepState
from .view import PlanView
from .ways import FRAMES_AT_HAND, AtHand, PlannedWays
from .world_poses import WorldPoses


class Player(Live):
    """Plays one snapshot. A `draft`, the matches of an earlier player, gives up what takes time."""

    def __init__(
        self,
        snapshot: Snapshot,
        saved: SavedResults = NOTHING_SAVED,
        draft: Sequence[Array] | None = None,
    ) -> None:
        if "target" in snapshot.facings and snapshot.settings.facing_target is None:
            raise MusterError("Target facing needs an object: set facing_target")
        self.plan = plan = build_plan(as_one_burst(snapshot), saved, draft)
        self.snapshot = snapshot = plan.snapshot
        self.is_draft = draft is not None
        # What plays all of its bursts, once that has been asked for.
        self.emitter: Live | None = None
        self.ways = ways = PlannedWays(plan, is_draft=draft is not None)
        self.targets, self.count, self.steers = ways.targets, plan.count, ways.steers
        self.view = PlanView(ways.targets, ways.falls)
        self.appearance = Appearance(snapshot, plan.timeline.members.role_of, plan.timeline.ids)
        self.acting = acting = Acting(ways, self.appearance) if snapshot.models.gaits else None
        self.look = Look(ways, partial(self.velocities, over=snapshot.settings.time_scale))
        are_driven = ways.keeps_apart and snapshot.aims and snapshot.bodies.are_driven.any()
        self._bearings = Bearings(ways) if are_driven else None
        self.apart = ApartFormation(ways, self._bearings) if ways.keeps_apart else None
        self.group = self.apart and Group([self.apart], {})
        is_exact = draft is None and self.count > 0
        self._remembers = is_exact and (snapshot.aims or bool(acting and acting.has_paces))
        self._paced = acting.paced if acting and acting.has_paces else None
        # A unit's pace depends on its model and its size, but on no color or clip.
        sized = self.appearance.size_key() if self._paced else ""
        remembered = Affects.LOOK if sized is None else Affects.FACING
        self._lap: StepState | None = None
        origin, foresight = snapshot.clock.origin, FORESIGHT * snapshot.own_clock.fps
        self._history = KeptRun(
            lambda last: (
                plan.key(remembered, last + foresight) + self._group_key(self._seen_from(last))
            ),
            lambda: (("history", saved.key, sized), origin),
            lambda: (History(), origin),
            Resumption((History, sized), partial(self._inputs, remembered), self._history_before),
        )
        self._looks = Habits.of(plan, None).steps_ahead * self._remembers
        self._stood = AtHand[Standing]((FRAMES_AT_HAND + 2 * self._looks) * self._remembers)
        self.frozen = FrozenPlay(self, plan.frozen, self._live_at) if plan.frozen else None

    def _seen_from(self, frame: float) -> float:
        return frame + self._looks * self.snapshot.clock.fps / STEPS_PER_SECOND

    def _group_key(self, last: float) -> str:
        return self.company_key(last) + (self.group.run_key(last) if self.group else "")

    def _inputs(self, affects: Affects) -> PlanInputs:
        return PlanInputs([(self.targets, affects), *(self.group.inputs() if self.group else ())])

    def _history_before(self, history: History, frame: float) -> History:
        frame = self.group.unchanged_before(frame) if self.group else frame
        return cut_before(self.plan, history, frame)

    def keep_apart_from(
        self, everyone: Mapping["Player", str], reach_of: ReachOf | None = None
    ) -> None:
        """Have it avoid other formations. `everyone` has each one's library, and this one too.

        It must be called before anything is played.
        """
        if self.apart:
            ranks = {
                each.apart: (library, int(each.plan.bodies.priority.max()))
                for each, library in everyone.items()
                if each.apart and each._deck_uid == self._deck_uid
            }
            self.group = group_of(self.apart, ranks, reach_of or (lambda each: each.reach))

    @property
    def _deck_uid(self) -> int | None:
        return self.snapshot.deck.uid if self.snapshot.deck else None

    def as_draft(self, matches: Sequence[Array]) -> "Player":
        """A player of the same that solves nothing, and stands in with earlier matches."""
        return Player(self.snapshot, self.plan.saved, matches)

    @property
    def has_stale_results(self) -> bool:
        """Whether the file has steering or detours that no longer fit."""
        saved = self.plan.saved
        has_detours = any(map(has_any, saved.detours().values()))
        return bool(
            (self.steers and saved.simulations() and not saved_simulation(self.plan))
            or (self.group and has_detours and not self.group.saved())
        )

    def has_solved(self, frame: float) -> bool:
        """Whether it has detours, and those of a frame are known."""
        return bool(self.group and not self.is_frozen(frame) and self.group.has_solved(frame))

    def is_frozen(self, frame: float) -> bool:
        return bool(self.frozen and frame <= self.frozen.until)

    def company_key(self, last: float) -> str:
        """A "+" and a digest of all that its detours depend on up to a frame, if it has any."""
        return f"+{self.group.key_for(self.apart, last)}" if self.group and self.apart else ""

    def detours(self, frame: float) -> Array | None:
        """The units' (n, 3) offsets from their planned ways, or None if there are none."""
        return None if self.is_frozen(frame) else self._offsets(frame)

    def _offsets(self, frame: float) -> Array | None:
        if self.group and self.apart:
            return self.group.of(self.apart, frame)
        return self.ways.thaw.offsets(frame) if self.ways.thaw and self._ends_elsewhere else None

    @cached_property
    def _ends_elsewhere(self) -> bool:
        """Whether the frozen poses do not lead into those of the settings."""
        thaw = self.ways.thaw
        return bool(thaw and (thaw.differs(thaw.until) or thaw.differs(thaw.until - 1)))

    def has_departed(self, frame: float) -> bool:
        """Whether the settings would put some unit elsewhere on a frozen frame."""
        thaw = self.ways.thaw
        if self.group and self.apart:
            return self.group.has_departed(self.apart, frame)
        return bool(thaw and thaw.differs(frame))

    def down_frames(self, frame: float) -> Array:
        """(n,): the frame from which each unit is down, as far as a frame tells."""
        falls = None if self.is_frozen(frame) else self.ways.falls(frame)
        down = falls.down if falls else np.full(self.count, np.inf)
        if frozen := self.plan.frozen:
            return np.where(frozen.falls["fallen"] < np.inf, frozen.falls["fallen"], down)
        return down

    def is_ready(self, frame: float) -> bool:
        has_history = self._remembers or self.steers or self.apart or self.targets.has_exposures
        if self.is_frozen(frame):
            return self.plan.timeline.begun(frame)[-1].is_seated
        return not has_history and self.plan.timeline.begun(frame)[-1].is_seated

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `frame_at`, in steps."""
        if self.is_frozen(frame):
            # Overlays and attributes still go by the cues.
            yield from self.plan.timeline.seat(self.plan.timeline.begun(frame)[-1])
        else:
            yield from self.prepare_live(frame)

    def prepare_live(self, frame: float) -> Work[None]:
        ahead = (
            frame + FRAMES_AT_HAND * self._remembers * self.snapshot.clock.fps / STEPS_PER_SECOND
        )
        # Steering looks two steps further by itself.
        yield from self.ways.prepare(self._seen_from((frame + ahead) / 2))
        if self.group:
            yield from self.group.prepare(self._seen_from(ahead))
        if self._remembers:
            yield from self._step_state(frame)
            self._history.note_growth(frame)

    def _step_state(self, frame: float) -> Work[StepState]:
        # Headings in a loop begin as they end.
        last = max(frame, self.snapshot.clock.origin + self.snapshot.settings.loop)
        habits = Habits.of(self.plan, self.ways.falls(frame))
        stepper = Stepper(
            self.snapshot, habits, self.standing, self.ways.later, self._bearings, self._paced
        )
        if self._paced and self._lap is None and (loop := self.snapshot.settings.loop):
            ends = self.snapshot.clock.origin + loop
            self._lap = yield from self._history.up_to(last).at(ends, stepper)
        return (yield from self._history.up_to(last).at(frame, stepper))

    def standing(self, frame: float) -> Standing:
        """The poses after steering, detours and ground, and the (n, 3) place of each one's slot."""
        if frame in self._stood:
            return self._stood[frame]
        placed, poses, slots = self.ways.steered(frame)
        if (detours := self._offsets(frame)) is not None:
            poses = poses.moved(poses.positions + detours)
        if self.ways.headroom:
            poses = self.ways.headroom.above(poses, frame)
        elif self.count and self.plan.surroundings.follows_ground:
            standing = on_ground(self.targets, poses.positions, placed, frame)
            slots = standing if slots is poses.positions else np.c_[slots[:, :2], standing[:, 2]]
            poses = poses.moved(standing)
        poses = (
            dropped(self.plan, poses, self.ways.falls(frame), frame) if self.plan.falls else poses
        )
        now = Standing(poses, slots, placed.levels, detours)
        now = now._replace(levelled=perched(self.plan, now, frame, LEVELS_OUT))
        return self._stood.keep(frame, now)

    def velocities(self, frame: float, over: float = 1) -> Array:
        """The units' (n, 3) velocities in the world, per second, `over` the frames around one."""
        before, after = (self._places(frame + side * over) for side in (-0.5, 0.5))
        return np.asarray((after - before) * self.snapshot.fps / over)

    def _places(self, frame: float) -> Array:
        if self.plan.frozen and frame <= self.plan.frozen.until:
            return self.plan.frozen.at("positions", frame)
        return self.standing(frame).poses.positions

    def results(self, last: float, only_known: bool = False) -> Work[Results]:
        """All that is slow to solve or could round another way, to play up to `last` elsewhere.

        With `only_known`, steering and detours go no further than they have been asked to.
        """
        timeline, clock = self.plan.timeline, self.snapshot.clock
        if self.snapshot.emission:
            last = clock.origin + Bursts(self.snapshot).lifetime
        yield from timeline.seat(timeline.started()[-1])
        results: Results = {MATCHES: {**self.plan.earlier_matches, **dict(timeline.matches())}}
        results |= timeline.stored_seatings()
        for cue in timeline.cues:
            results |= cue.slots.results()
        results |= yield from self.ways.results(last := self._seen_from(last), only_known)
        if self.group:
            ahead = clock.frame_of_step(clock.step_at(last) + 6)
            results |= yield from self.group.results(ahead, only_known)
        return results

    def unit_names(self, prefix: str) -> list[str]:
        """Each unit's name: its object's, its own or its first slot's, or else a numbered one."""
        first, ids = self.plan.timeline.cues[0], self.plan.timeline.ids.tolist()
        given = first.slots_at_rest.names
        names = [f"{prefix} {unit}" for unit in ids]
        if given is not None:
            finish(self.plan.timeline.seat(first))
            seating = first.seating
            for unit in np.flatnonzero(seating.present & (seating.slot < len(given))):
                names[unit] = str(given[seating.slot[unit]]) or names[unit]
        names = list(map(self.snapshot.names.get, ids, names))
        own = self.snapshot.models.own_names[: self.count]
        return [*own, *names[len(own) :]]

    def frame_at(self, frame: float) -> WorldPoses:
        """The units' final poses on a frame."""
        poses, deck = (
            self.frozen.at(frame) if self.frozen else self._live_at(frame),
            self.snapshot.deck,
        )
        return poses.transformed(deck.on(frame)) if deck else poses

    def _live_at(self, frame: float) -> WorldPoses:
        state = finish(self._step_state(frame)) if self._remembers else None
        poses, slots, levels, *_ = now = self.standing(frame)
        headings = state.headings if state and frame > self.plan.aims_from else poses.rotations
        if self.count and self.plan.surroundings.follows_ground:
            headings = leaning(self.plan, headings, poses.positions, levels, self.ways.falls, frame)
        fit_rotations, fit_scales = self.appearance.fit(frame)
        rotations = quaternions.multiply(quaternions.multiply(headings, poses.turns), fit_rotations)
        scales = fit_scales if poses.scales is UNSCALED else poses.scales * fit_scales
        if poses.presence is not ONE:
            scales = (scales.T * poses.presence).T
        if self.plan.surroundings.follows_ground and (
            (lifts := self.appearance.lifts(frame)) is not None
        ):
            upright = quaternions.rotate(quaternions.multiply(headings, poses.turns), UP)[:, 2]
            poses = poses.moved(poses.positions + UP * (lifts * np.abs(upright))[:, None])
        sits = perched(self.plan, now, frame, SITS) if self.acting else None
        stride = self.acting.stride(frame, state, self._lap, sits) if self.acting else None
        models = self.appearance.as_instances(stride.poses if stride else self.appearance.models)
        return WorldPoses(
            poses.positions,
            rotations,
            scales,
            self.look.colors(poses, frame),
            poses.presence,
            headings,
            slots,
            models,
            stride,
        )

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if their poses are, and far cheaper."""
        if self.frozen and (self.is_frozen(frame) or frame <= self.frozen.ends):
            return frame
        if self.snapshot.deck:
            return frame
        if self._remembers or self.snapshot.models.gaits or self.detours(frame) is not None:
            return frame
        return frame if self.look.is_changing(frame) else self.ways.state(frame)

    def fates(self, frames: Array) -> tuple[Array, Array]:
        engaged = np.zeros((len(frames), self.count), bool)
        for at, frame in enumerate(frames.tolist() if self.plan.fray else ()):
            if times := self.ways.engaged_for(frame):
                engaged[at] = times[0] < times[1]
        return frames[:, None] >= self.down_frames(float(frames.max(initial=-np.inf))), engaged

    def timed(self, frame: float, walking: Array) -> Array:
        assert self.acting is not None
        clips = (
            self.acting.clip_play(at, frame, walking) for at in range(len(self.snapshot.clips))
        )
        return columns(self.acting.idle_phases(frame), *(each for both in clips for each in both))

"""A formation's final poses at any frame: the one answer that preview, render and bake share."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ..base.arrays import UP, Array, lerp, normalized
from ..base.errors import MusterError
from ..base.limits import refuse_too_many_poses
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work, finish
from ..frame.targets import Placed, Targets
from ..geometry import quaternions
from ..geometry.transform import UNSCALED
from ..model.poses import ONE, Poses
from ..model.saved import MATCHES, NOTHING_SAVED, Results, SavedResults
from ..model.snapshot import Snapshot
from ..plan.plan import Plan
from ..schema.params import Affects
from ..world.ground import Ground
from .appearance import Appearance
from .history import History
from .runs import KeptRun
from .steering import storage
from .steering.agents import Agents, steers
from .steering.simulation import Simulation
from .stepping import Stepper, StepState
from .world_poses import Sample, WorldPoses

T = TypeVar("T")

# History looks one step each way, and steering one more ahead.
_FRAMES_AT_HAND = 4


def _begin_simulation(plan: Plan) -> tuple[Simulation, float]:
    simulation = Simulation(storage.saved_simulation(plan))
    return simulation, plan.snapshot.clock.frame_of_step(len(simulation.positions))


class Player:
    """Plays one snapshot. A `draft`, the matches of an earlier player, gives up what takes time."""

    def __init__(
        self,
        snapshot: Snapshot,
        saved: SavedResults = NOTHING_SAVED,
        draft: Sequence[Array] | None = None,
    ) -> None:
        if "target" in snapshot.facings and snapshot.settings.facing_target is None:
            raise MusterError("Target facing needs an object: set facing_target")
        self.snapshot = snapshot
        self.plan = plan = Plan(snapshot, saved, draft)
        self.targets, self.count = Targets(plan), plan.count
        self.appearance = Appearance(snapshot, plan.timeline.members.role_of)
        is_exact = draft is None and self.count > 0
        self.steers = is_exact and steers(snapshot)
        self._remembers = is_exact and (snapshot.aims or self.appearance.walks_by_distance)
        self._history = KeptRun(plan, Affects.FACING, lambda: (History(), snapshot.clock.origin))
        self._simulation = KeptRun(plan, Affects.PLACES, partial(_begin_simulation, plan))
        # Steps and the frame itself share these, so that no frame passes a stage twice.
        self._free_slots: dict[float, Placed] = {}
        self._stood: dict[float, tuple[Poses, Array]] = {}

    def is_ready(self, frame: float) -> bool:
        """Whether `prepare` is known to have nothing to do."""
        has_history = self._remembers or self.steers
        return not has_history and self.plan.timeline.begun(frame)[-1].is_seated

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `frame_at`, in steps."""
        timeline, step = self.plan.timeline, self.snapshot.clock.fps / STEPS_PER_SECOND
        ahead = _FRAMES_AT_HAND * step * (self._remembers or self.steers)
        yield from timeline.seat(timeline.begun(frame + ahead)[-1])
        if self.steers:
            yield from self._simulate(frame + 2 * step * self._remembers)
        if self._remembers:
            yield from self._step_state(frame)
            self._history.note_growth()

    def _simulate(self, frame: float) -> Work[Simulation]:
        simulation = self._simulation.up_to(frame)
        if not simulation.has_reached(self.snapshot.clock.step_at(frame)):
            try:
                yield from simulation.reach(Agents(self.targets, self._slots), frame)
            finally:
                self._simulation.note_growth()
        return simulation

    def _step_state(self, frame: float) -> Work[StepState]:
        # Headings in a loop begin as they end.
        last = max(frame, self.snapshot.clock.origin + self.snapshot.settings.loop)
        stepper = Stepper(self.snapshot, lambda at: self._standing(at)[0])
        return self._history.up_to(last).at(frame, stepper)

    def _at_hand(self, known: dict[float, T], frame: float, value: T) -> T:
        if self._remembers or self.steers:
            known[frame] = value
            if len(known) > _FRAMES_AT_HAND:
                del known[next(iter(known))]
        return value

    def _slots(self, frame: float) -> Placed:
        """The frame stage's poses, with each slot moved out of the obstacles."""
        if frame in self._free_slots:
            return self._free_slots[frame]
        placed = self.targets.at(frame)
        if self.count and (scenery := self.plan.scenery):
            # Steering itself gets units out of the way of what moves.
            freed = scenery.freed(placed.poses.positions, None if self.steers else frame)
            placed = placed._replace(poses=placed.poses.moved(freed))
        return self._at_hand(self._free_slots, frame, placed)

    def _standing(self, frame: float) -> tuple[Poses, Array]:
        """The poses after steering and ground, and the (n, 3) place of each unit's slot."""
        if frame in self._stood:
            return self._stood[frame]
        placed = self._slots(frame)
        poses, slots = placed.poses, placed.poses.positions
        if self.steers:
            step = self.snapshot.clock.step_at(frame)
            poses, slots = finish(self._simulate(frame)).steered(poses, step)
        if self.count and (mesh := self.snapshot.settings.ground):
            above = self.plan.course.heights(poses.positions, placed.local, frame)
            standing = poses.positions.copy(order="F")
            standing[:, 2] = above + Ground(mesh(frame)).heights(standing, standing[:, 2] - above)
            poses, slots = poses.moved(standing), np.c_[slots[:, :2], standing[:, 2]]
        return self._at_hand(self._stood, frame, (poses, slots))

    def results(self, last: float) -> Work[Results]:
        """All that is slow to solve or could round another way, to play up to `last` elsewhere."""
        timeline, clock = self.plan.timeline, self.snapshot.clock
        yield from timeline.seat(timeline.started()[-1])
        results: Results = {MATCHES: dict(timeline.matches())}
        for cue in timeline.cues:
            results |= cue.slots.results()
        if self.steers:
            # Past the end by what history and motion blur look ahead.
            steps = len(clock.step_frames(last)) + 4
            simulation = yield from self._simulate(clock.frame_of_step(steps - 1))
            results |= storage.as_result(self.plan, simulation.arrays(steps))
        return results

    @cached_property
    def unit_numbers(self) -> Array:
        """(n,): 0, 1, 2 and so on. The same array on every frame."""
        return np.arange(self.count)

    def unit_names(self, prefix: str) -> list[str]:
        """Each unit's name: its object's or first slot's, or else the prefix and its number."""
        first = self.plan.timeline.cues[0]
        given = first.slots_at_rest.names
        names = [f"{prefix} {unit}" for unit in range(self.count)]
        if given is not None:
            finish(self.plan.timeline.seat(first))
            seating = first.seating
            for unit in np.flatnonzero(seating.present & (seating.slot < len(given))):
                names[unit] = str(given[seating.slot[unit]]) or names[unit]
        own = self.snapshot.models.own_names[: self.count]
        return [*own, *names[len(own) :]]

    def frame_at(self, frame: float) -> WorldPoses:
        """The units' final poses on a frame."""
        state = finish(self._step_state(frame)) if self._remembers else None
        poses, slots = self._standing(frame)
        headings = state.headings if state and self.snapshot.aims else poses.rotations
        settings = self.snapshot.settings
        if settings.ground and self.count and (tilt := settings.tilt(frame)):
            reach = max(settings.unit_radius, 0.05)
            slopes = Ground(settings.ground(frame)).normals(poses.positions, reach)
            headings = quaternions.multiply(
                quaternions.between(UP, normalized(lerp(UP, slopes, tilt))), headings
            )
        fit_rotations, fit_scales = self.appearance.fit(frame)
        rotations = quaternions.multiply(quaternions.multiply(headings, poses.turns), fit_rotations)
        scales = fit_scales if poses.scales is UNSCALED else poses.scales * fit_scales
        if poses.presence is not ONE:
            scales = (scales.T * poses.presence).T
        stride = self.appearance.stride(frame, state)
        models = stride.poses if stride else self.appearance.models
        return WorldPoses(
            poses.positions,
            rotations,
            scales,
            poses.colors,
            poses.presence,
            headings,
            slots,
            models,
            stride,
        )

    def play(
        self, frames: Array, watch: Callable[[int, WorldPoses], None], label: str
    ) -> Work[None]:
        """Hand each frame and its index to `watch`. In time order, so that history runs once."""
        for done, at in enumerate(np.argsort(frames, kind="stable").tolist()):
            yield from self.prepare(float(frames[at]))
            watch(at, self.frame_at(float(frames[at])))
            yield Progress(label, done / len(frames))

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if their poses are, and far cheaper."""
        return frame if self._is_restless else self.targets.state(frame)

    @cached_property
    def _is_restless(self) -> bool:
        snapshot = self.snapshot
        moving = any(not obstacle.static for obstacle in snapshot.obstacles)
        return bool(
            self._remembers
            or self.steers
            or moving
            or snapshot.models.gaits
            or not snapshot.settings.values.static
        )

    def sample(self, frames: Sequence[float] | Array, dtype: Any = np.float64) -> Work[Sample]:
        """The poses on some frames, in any order."""
        frames = np.asarray(frames, float)
        shape = (len(frames), self.count)
        refuse_too_many_poses(*shape)
        positions, rotations, scales, colors = (
            np.empty((*shape, width), dtype) for width in (3, 4, 3, 4)
        )
        visible = np.empty(shape, bool)
        strides = np.empty((2, *shape)) if self.snapshot.models.gaits else None

        def keep(at: int, now: WorldPoses) -> None:
            positions[at], rotations[at], scales[at] = now.positions, now.rotations, now.scales
            colors[at], visible[at] = now.colors, now.scales.any(1)
            if strides is not None and now.stride:
                strides[:, at] = now.stride.phases, now.stride.walking

        yield from self.play(frames, keep, "Computing poses")
        return Sample(
            frames,
            positions,
            quaternions.continuous(rotations),
            scales,
            colors,
            visible,
            *(() if strides is None else strides),
        )

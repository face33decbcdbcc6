"""A formation's final poses at any frame: the one answer that preview, render and bake share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..assignment.matcher import Matcher
from ..base.arrays import UP, Array, lerp, normalized
from ..base.cache import SOLUTIONS, saved_under
from ..base.errors import MusterError
from ..base.limits import refuse_too_many_poses
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work, finish
from ..frame.targets import Plan
from ..geometry import quaternions
from ..geometry.transform import UNSCALED
from ..model.poses import ONE, Poses
from ..model.snapshot import Snapshot
from ..world.ground import Ground
from .appearance import Appearance, Stride
from .history import History
from .steering.simulation import Simulation, steers


class WorldPoses(NamedTuple):
    """World-space poses. Every array but `positions` may have one row for all units."""

    positions: Array
    rotations: Array
    scales: Array
    colors: Array
    # 1 for a unit that is there, 0 for one that has shrunk away.
    presence: Array
    # Which way the unit faces, before its model's own turn.
    headings: Array
    # Where its slot is, which is elsewhere while it steers or stands on a ground.
    targets: Array
    # The index of its model, where each frozen pose of a walker counts as one.
    models: Array
    stride: Stride | None


@dataclass(frozen=True)
class Sample:
    """World-space poses of N units on F frames."""

    frames: Array
    positions: Array  # (F, N, 3)
    rotations: Array  # (F, N, 4), wxyz, continuous from one frame to the next
    scales: Array  # (F, N, 3)
    colors: Array  # (F, N, 4), linear RGBA
    visible: Array  # (F, N)
    # For rigged characters, each (F, N): walk cycles since the start, and 0 idle to 1 walking.
    phases: Array | None = None
    walking: Array | None = None


class Player:
    def __init__(self, snapshot: Snapshot, matcher: Matcher | None = None) -> None:
        self.snapshot = snapshot
        self.plan = Plan(snapshot, matcher or Matcher())
        self.count = self.plan.count
        timeline = self.plan.timeline
        self.appearance = Appearance(snapshot, timeline.role_of)
        if "target" in snapshot.facings and snapshot.settings["facing_target"] is None:
            raise MusterError("Target facing needs an object: set facing_target")
        # A draft gives up what takes time, to keep a drag fluid.
        self._remembers = (
            (snapshot.aims or self.appearance.walks_by_distance)
            and timeline.matcher.exact
            and self.count > 0
        )
        self.steers = timeline.matcher.exact and steers(self.plan)

    @cached_property
    def _history(self) -> tuple[object, History]:
        key = ("history", self.snapshot.key, self.plan.timeline.matcher.key)
        return key, SOLUTIONS.get(key, History)

    @cached_property
    def simulation_key(self) -> str:
        return f"steering-{self.snapshot.key}"

    @cached_property
    def _simulation(self) -> Simulation:
        arrays = saved_under(self.plan.timeline.matcher.saved, f"{self.simulation_key}-")
        return Simulation(arrays) if arrays else SOLUTIONS.get(self.simulation_key, Simulation)

    def _simulate(self, frame: float) -> Work[None]:
        try:
            yield from self._simulation.reach(self.plan, frame)
        finally:
            SOLUTIONS.put(self.simulation_key, self._simulation)

    def is_ready(self, frame: float) -> bool:
        """Whether `prepare` is known to have nothing to do."""
        timeline = self.plan.timeline
        return not (self._remembers or self.steers) and timeline.is_seated(
            timeline.begun(frame) - 1
        )

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `frame_at`, in steps."""
        timeline = self.plan.timeline
        # History and steering look up to three steps ahead.
        step = self.snapshot.clock.fps / STEPS_PER_SECOND
        yield from timeline.cast(
            timeline.begun(frame + 4 * step * (self._remembers or self.steers))
        )
        if self.steers:
            yield from self._simulate(frame + 2 * step * self._remembers)
        if self._remembers:
            key, history = self._history
            yield from history.at(frame, self.snapshot, self._poses)
            SOLUTIONS.put(key, history)

    def _placed(self, frame: float) -> tuple[Poses, Array]:
        """The poses after steering and ground, and the place of each unit's slot."""
        poses = self.plan.free_targets(frame, moving_too=not self.steers)
        slots = poses.positions
        if self.steers:
            finish(self._simulation.reach(self.plan, frame))
            poses, slots = self._simulation.steered(poses, self.plan, frame)
        mesh = self.snapshot.settings.value("ground", frame)
        if mesh is None or not self.count:
            return poses, slots
        ground, above = Ground(mesh), self.plan.heights(poses.positions, frame)
        standing = poses.positions.copy(order="F")
        standing[:, 2] = above + ground.heights(standing, standing[:, 2] - above)
        return poses.moved(standing), np.c_[slots[:, :2], standing[:, 2]]

    def _poses(self, frame: float) -> Poses:
        return self._placed(frame)[0]

    def solutions(self) -> Work[dict[str, Array]]:
        """Everything that is slow to solve or could round differently elsewhere, by digest."""
        timeline = self.plan.timeline
        yield from timeline.cast(timeline.begun(np.inf))
        solved = dict(timeline.matches())
        for stage in timeline.cue_slots:
            solved |= stage.solutions()
        if self.steers:
            clock = self.snapshot.clock
            # Past the end by what history and motion blur look ahead.
            steps = len(clock.step_frames()) + 4
            yield from self._simulate(clock.frame_of_step(steps))
            solved |= {
                f"{self.simulation_key}-{name}": rows
                for name, rows in self._simulation.arrays(steps).items()
            }
        return solved

    @cached_property
    def unit_numbers(self) -> Array:
        return np.arange(self.count)

    def unit_names(self, prefix: str) -> list[str]:
        """The first cue's names for its slots, or else the prefix and the unit's number."""
        timeline = self.plan.timeline
        given = timeline.cue_slots[0].slots(timeline.rest_frame(0)).names
        names = [f"{prefix} {unit}" for unit in range(self.count)]
        if given is not None:
            seating = timeline.seating(0)
            for unit in np.flatnonzero(seating.present & (seating.slot < len(given))):
                names[unit] = str(given[seating.slot[unit]]) or names[unit]
        own = self.snapshot.models.own_names[: self.count]
        return [*own, *names[len(own) :]]

    def frame_at(self, frame: float) -> WorldPoses:
        poses, slots = self._placed(frame)
        headings, state = poses.rotations, None
        if self._remembers:
            state = finish(self._history[1].at(frame, self.snapshot, self._poses))
            headings = state.headings if self.snapshot.aims else headings
        settings = self.snapshot.settings
        if (
            settings["ground"] is not None
            and self.count
            and (tilt := settings.value("tilt", frame))
        ):
            slopes = Ground(settings.value("ground", frame)).normals(
                poses.positions, max(settings["unit_radius"], 0.05)
            )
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
        """Equal on two frames only if their poses are. Far cheaper than the poses."""
        return frame if self._is_restless else self.plan.state(frame)

    @cached_property
    def _is_restless(self) -> bool:
        snapshot = self.snapshot
        moving = any(not obstacle.static for obstacle in snapshot.obstacles)
        return bool(
            self._remembers
            or self.steers
            or moving
            or snapshot.models.gaits
            or not snapshot.settings.static
        )

    def sample(self, frames: Sequence[float] | Array, dtype: Any = np.float64) -> Work[Sample]:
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

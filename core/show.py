"""A formation's final poses at any frame: the one answer that preview, render and bake share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import morph
from .arrays import Array
from .cache import SOLUTIONS
from .errors import MusterError
from .geometry import quaternions
from .history import History
from .limits import MAX_POSES
from .matching import Matcher
from .plan import Plan
from .poses import AIMS, ONE, Poses
from .snapshot import Snapshot
from .variety import Variety
from .work import Progress, Work, finish


class Frame(NamedTuple):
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


@dataclass(frozen=True)
class Sample:
    """World-space poses of N units on F frames."""

    frames: Array
    positions: Array  # (F, N, 3)
    rotations: Array  # (F, N, 4), wxyz, continuous from one frame to the next
    scales: Array  # (F, N, 3)
    colors: Array  # (F, N, 4), linear RGBA
    visible: Array  # (F, N)


class Show:
    def __init__(self, snapshot: Snapshot, matcher: Matcher | None = None) -> None:
        self.snapshot = snapshot
        self.plan = Plan(snapshot, matcher or Matcher())
        self.count = self.plan.count
        lineup = self.plan.lineup
        self.variety = Variety(snapshot, lineup.role_of)
        facings = {morph.facing_of(lineup, number) for number in range(len(lineup.cues))}
        if "target" in facings and snapshot.settings["facing_target"] is None:
            raise MusterError("Target facing needs an object: set facing_target")
        # A draft gives up what takes time, to keep a drag fluid.
        self._remembers = bool(facings & AIMS.keys()) and lineup.matcher.exact and self.count > 0

    @cached_property
    def _history(self) -> tuple[object, History]:
        key = ("history", self.snapshot.key, self.plan.lineup.matcher.key)
        return key, SOLUTIONS.get(key, History)

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `frame_at`, in steps."""
        lineup = self.plan.lineup
        yield from lineup.cast(lineup.begun(frame + self.snapshot.clock.fps / 8))
        if self._remembers:
            key, history = self._history
            yield from history.at(frame, self.snapshot, self.plan.targets)
            SOLUTIONS.put(key, history)

    def solutions(self) -> Work[dict[str, Array]]:
        """Everything that is slow to solve or could round differently elsewhere, by digest."""
        lineup = self.plan.lineup
        yield from lineup.cast(lineup.begun(np.inf))
        return dict(lineup.matches())

    @cached_property
    def unit_numbers(self) -> Array:
        return np.arange(self.count)

    def unit_names(self, prefix: str) -> list[str]:
        """The first cue's names for its slots, or else the prefix and the unit's number."""
        lineup = self.plan.lineup
        given = lineup.stages[0].slots(lineup.rest_frame(0)).names
        names = [f"{prefix} {unit}" for unit in range(self.count)]
        if given is not None:
            seating = lineup.seating(0)
            for unit in np.flatnonzero(seating.present & (seating.slot < len(given))):
                names[unit] = str(given[seating.slot[unit]]) or names[unit]
        return names

    def frame_at(self, frame: float) -> Frame:
        poses: Poses = self.plan.targets(frame)
        headings = poses.rotations
        if self._remembers:
            headings = finish(self._history[1].at(frame, self.snapshot, self.plan.targets)).headings
        fit_rotations, fit_scales = self.variety.fit(frame)
        rotations = quaternions.multiply(quaternions.multiply(headings, poses.turns), fit_rotations)
        scales = poses.scales * fit_scales
        if poses.presence is not ONE:
            scales = (scales.T * poses.presence).T
        return Frame(
            poses.positions,
            rotations,
            scales,
            poses.colors,
            poses.presence,
            headings,
            poses.positions,
        )

    def state(self, frame: float) -> object:
        """Equal on two frames only if their poses are. Far cheaper than the poses."""
        if self._remembers or not self.snapshot.settings.static:
            return frame
        return self.plan.state(frame)

    def sample(self, frames: Sequence[float] | Array, dtype: Any = np.float64) -> Work[Sample]:
        frames = np.asarray(frames, float)
        shape = (len(frames), self.count)
        if shape[0] * shape[1] > MAX_POSES:
            raise MusterError(
                f"{shape[0]:,} frames of {shape[1]:,} units are over the limit of "
                f"{MAX_POSES:,} poses. Ask for fewer frames at a time"
            )
        positions, rotations, scales, colors = (
            np.empty((*shape, width), dtype) for width in (3, 4, 3, 4)
        )
        visible = np.empty(shape, bool)
        # In time order, so that history runs forward once.
        for done, at in enumerate(np.argsort(frames, kind="stable")):
            yield from self.prepare(float(frames[at]))
            now = self.frame_at(float(frames[at]))
            positions[at], rotations[at], scales[at] = now.positions, now.rotations, now.scales
            colors[at], visible[at] = now.colors, now.presence > 0
            yield Progress("Computing poses", done / len(frames))
        return Sample(frames, positions, quaternions.continuous(rotations), scales, colors, visible)

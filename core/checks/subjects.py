"""A formation under check, and its samples."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import FORWARD, Array, spread
from ..base.errors import MusterError
from ..base.work import Work
from ..frame.fallen import falling
from ..geometry import quaternions
from ..model.limits import Limits, floor_of
from ..model.playback import Playback
from ..model.poses import SOLID
from ..motion.bearings import spine_reach
from ..motion.motion import Motion
from ..motion.player import Player
from ..motion.reach import Reach, reach_between
from ..motion.world_poses import WorldPoses
from ..world.ground import Ground
from .measures import MEASURES
from .report import Report, Series
from .violations import Breach, PairViolations, UnitViolations, Violations


class SampledFrames(NamedTuple):
    """Samples of one formation. The first two are the last of the stretch before."""

    positions: Array  # (samples, 3, n)
    presence: Array  # (samples, n)
    headings: Array | None  # (samples, n or 1, 4), or None if they hold still
    heights: Array  # (samples, n): those of aircraft are over their ground
    # For bodies with a front: (samples, 3, n) directions, and the (samples, 2, n) reach of spines.
    forward: Array | None = None
    reach: Array | None = None
    # For an emitter: (samples, n) numbers that change with each birth and each death.
    lives: Array | None = None

    @property
    def goes_on(self) -> Array:
        """(samples - 1, n): who is the same unit at both ends of each interval."""
        if self.lives is None:
            return np.ones(self.presence[1:].shape, bool)
        return np.asarray(self.lives[1:] == self.lives[:-1])

    def between(self, at: int) -> "SampledFrames":
        """The two samples of one interval."""
        ends = slice(at, at + 2)
        lives = None if self.lives is None else self.lives[ends]
        own = self.positions[ends], self.presence[ends], None, self.heights[ends]
        return SampledFrames(*own, lives=lives)

    def repeats(self, at: int) -> bool:
        """Whether all is still in an interval and in the one before."""
        return all(
            (rows[at - 1 : at + 2] == rows[at]).all() for rows in (self.positions, self.presence)
        )


class Subject:
    """A formation under check. Without a `report` it is only something to keep clear of."""

    def __init__(
        self,
        name: str,
        player: Player,
        limits: Limits,
        report: Report | None,
        playback: Playback,
        motion: Motion | None = None,
    ) -> None:
        """All that it measures is in real metres and seconds.

        `motion` is what is judged, if that is not the player's own.
        """
        self.playback, self.metres, self.fps = playback, playback.metres, playback.fps
        self.name, self.player, self.limits, self.report = name, player, limits, report
        self.motion = motion = motion or player
        self.count = motion.count
        # Whether units go straight from sample to sample, and whether those are rounded keys.
        self.is_straight = self.is_rounded = motion.is_keyed
        # Whether the scene shows it, and the name of the collection instance that it is, if any.
        self.is_shown, self.instance = True, ""
        # False for a formation that only its instances show.
        self.is_in_its_place = True
        # Breaches of one rule that are at most so many frames apart are one, whoever has a part.
        self.pause = 0.0
        self.floor, self.fence = floor_of(limits), limits.fence(player.snapshot.clock.origin)
        # Steering alone lets units press a little closer than they touch.
        self.is_pressed = player.steers and not player.apart
        radii = (
            self.of_units(player.plan.bodies.touching_radius)
            * self.metres
            * (0.95 if self.is_pressed else 1)
        )
        self.radii: Array = radii * motion.scale
        self.violations: dict[object, Violations] = {}
        # The places that aircraft start from, once they have been needed.
        self.pads: Array | None = None
        # (n,) seconds in the air so far.
        self.air_times = np.zeros(self.count)
        # By rule: (n, 3) places, and the (n,) room that the units had there at least.
        self.known_rooms: dict[str, tuple[Array, Array]] = {}
        # What stopped it from being played to the end.
        self.error: MusterError | None = None
        self._last: tuple[object, WorldPoses] | None = None

    def of_units(self, rows: Array) -> Array:
        """The player's (n or 1, ...) rows, with one for each unit that is judged."""
        units = self.motion.unit_numbers
        units = units % max(self.player.count, 1) if self.motion.is_pooled else units
        return np.asarray(rows.take(units, axis=0, mode="clip"))

    @cached_property
    def _names(self) -> list[str]:
        return self.motion.unit_names(self.name)

    def name_of(self, unit: int) -> str:
        return self._names[unit] + f" in {self.instance}" * bool(self.instance)

    def full_name_of(self, unit: int) -> str:
        """A name that tells a unit from those of other formations."""
        whose = "" if self._names[unit].startswith(f"{self.name} ") else f" of {self.name}"
        return self._names[unit] + whose + f" in {self.instance}" * bool(self.instance)

    def sampled(self, frames: Array) -> Work[SampledFrames]:
        """The formation's poses on some frames."""
        motion = self.motion
        positions, presence, headings = (
            np.empty((len(frames), 3, self.count)),
            np.empty((len(frames), self.count)),
            [],
        )
        lives = np.empty(presence.shape, np.int64) if motion.is_pooled else None
        for at, frame in enumerate(frames.tolist()):
            try:
                yield from motion.prepare(frame)
                state = motion.state(frame)
                if self._last is None or self._last[0] != state:
                    self._last = (state, motion.frame_at(frame))
            except MusterError as error:
                self.error = error
                raise
            now = self._last[1]
            positions[at], presence[at] = now.positions.T, now.presence
            headings.append(now.headings)
            if lives is not None and now.lives is not None:
                lives[at] = now.lives
        if self.limits.aircraft:
            presence[:] = 1
        if self.metres != 1:
            positions *= self.metres
        still = all(each is headings[0] for each in headings)
        turns = None if still else np.array(np.broadcast_arrays(*headings))
        fronts = self._fronts(frames, headings)
        return SampledFrames(positions, presence, turns, self.heights(positions), *fronts, lives)

    def aboard(self, stretch: SampledFrames, frames: Array) -> SampledFrames:
        """Some samples as the plan has them, which is without the motion of a deck."""
        own = self.player.snapshot
        if (
            deck := own.emission.deck if own.emission and self.motion.is_pooled else own.deck
        ) is None:
            return stretch
        back = np.array([deck.on(frame).inverted.matrix[:3] for frame in frames.tolist()])
        return stretch._replace(
            positions=back[..., :3] @ stretch.positions + back[..., 3:] * self.metres,
            forward=None if stretch.forward is None else back[..., :3] @ stretch.forward,
        )

    def falling(self, frame: float) -> Array:
        """(n,): who has been hit by a frame, or is about to be."""
        if self.motion.is_pooled or (falls := self.player.ways.falls(frame)) is None:
            return np.zeros(self.count, bool)
        return self.of_units(falling(self.player.snapshot, falls, frame))

    def _fronts(self, frames: Array, headings: list[Array]) -> tuple[Array | None, Array | None]:
        player, plan = self.player, self.player.plan
        falls = (
            player.ways.falls(frames[-1]) if player.apart and not self.motion.is_pooled else None
        )
        if not (player.acting or plan.bodies.are_driven.any() or falls):
            return None, None
        if self.motion.is_keyed:
            # A bake has the turn of its models in its rotations, and of those who tip over.
            fit, falls = self.of_units(player.appearance.fit(frames[0])[0]), None
            headings = [quaternions.multiply(each, quaternions.conjugate(fit)) for each in headings]
        ways = [spread(quaternions.rotate(each, FORWARD), self.count).T for each in headings]
        reaches = [spine_reach(plan, falls, frame) for frame in frames.tolist()]
        if reaches[-1] is None:
            return np.array(ways), None
        none, scale = np.zeros((2, plan.count)), self.metres * self.motion.scale
        reach = np.array([self.of_units((none if e is None else e).T).T for e in reaches])
        return np.array(ways), reach * scale * (0.95 if self.is_pressed else 1)

    def heights(self, positions: Array) -> Array:
        """(samples, n) heights, from (samples, 3, n) positions."""
        ground = self.player.snapshot.settings.ground
        if not (ground and self.limits.aircraft):
            return positions[:, 2]
        points = positions.swapaxes(1, 2).reshape(-1, 3) / self.metres
        terrain = Ground(ground(self.player.snapshot.clock.origin)).heights(points, 0.0)
        return np.asarray(positions[:, 2] - terrain.reshape(len(positions), -1) * self.metres)

    def _is_up(self, stretch: SampledFrames) -> Array:
        return np.asarray(stretch.heights >= self.floor - 1e-6)

    def counted(self, stretch: SampledFrames) -> Array:
        """(samples - 1, n): which whole units take part in the distance check, in each interval."""
        there = (stretch.presence > SOLID) & self._is_up(stretch)
        return (
            there[:-1] | there[1:]
            if self.limits.aircraft
            else there[:-1] & there[1:] & stretch.goes_on
        )

    def sizes(self, stretch: SampledFrames) -> Array:
        """(samples, n): the share of its room that each unit needs, within one interval."""
        is_up = self._is_up(stretch) & stretch.goes_on.all(0)
        return stretch.presence * (is_up.any(0) if self.limits.aircraft else is_up.all(0))

    @cached_property
    def row_stride(self) -> float:
        """For an imported show, the frames over which its acceleration is told from rounding."""
        for cue in self.player.snapshot.cues:
            if cue.kind.plays and "stride" in (content := cue.params["path"]):
                return float(content["stride"][0] / cue.params["pace"] * self.player.snapshot.fps)
        return 0.0

    def may_meet(self, other: "Subject") -> bool:
        """Whether two can come near. That solves no motion."""
        return self._reach.meets(other._reach)

    @cached_property
    def _reach(self) -> Reach:
        shown = (
            None if self.motion is self.player else lambda at: self.motion.frame_at(at).positions
        )
        return reach_between(self.player.plan, self.playback.first, self.playback.last, shown)

    def begin_report(self, start: float, end: float) -> None:
        assert self.report is not None
        limits = {name: self.limits.on(name) for name in MEASURES}
        self.report.limits = {name: limit for name, limit in limits.items() if limit}
        self.report.series = {name: Series(start, end, name == "min_distance") for name in MEASURES}

    def tracker(self, rule: str, code: str, describe: Callable[[Breach], str]) -> UnitViolations:
        """The violations of a rule for single units, begun if they were not."""
        tracker = self.violations.setdefault(rule, UnitViolations(code, self.pause, describe))
        assert isinstance(tracker, UnitViolations)
        return tracker

    def pair_tracker(
        self, rule: object, code: str, describe: Callable[[Breach], str]
    ) -> PairViolations:
        """The same for a rule on distance. That between subjects is known by those two."""
        new = PairViolations(code, self.pause, describe, self.limits.drill)
        tracker = self.violations.setdefault(rule, new)
        assert isinstance(tracker, PairViolations)
        return tracker

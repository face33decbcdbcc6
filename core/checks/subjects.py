"""A formation under check, and its samples."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, spread
from ..base.work import Work
from ..model.limits import Limits, floor_of
from ..model.playback import Playback
from ..model.poses import SOLID
from ..motion.player import Player
from ..motion.world_poses import WorldPoses
from .advice import advise
from .measures import MEASURES
from .report import Report, Series
from .violations import Violations

_LOOKS = 100


class Stretch(NamedTuple):
    """Samples of one formation. The first two are the last of the stretch before."""

    positions: Array  # (samples, 3, n)
    presence: Array  # (samples, n)
    headings: Array | None  # (samples, n or 1, 4), or None if they hold still


class Subject:
    """A formation under check. Without a `report` it is only something to keep clear of."""

    def __init__(
        self,
        name: str,
        player: Player,
        limits: Limits,
        report: Report | None,
        playback: Playback,
        meets_others: bool = True,
    ) -> None:
        """All that it measures is in real metres and seconds."""
        self.playback, self.metres, self.fps = playback, playback.metres, playback.fps
        self.meets_others = meets_others
        self.name, self.player, self.limits, self.report = name, player, limits, report
        self.floor, self.fence = floor_of(limits), limits.fence(player.snapshot.clock.origin)
        # Steering alone lets units press a little closer than they touch.
        self.is_pressed = player.steers and not player.party
        self.radii = (
            spread(player.plan.radii, player.count) * self.metres * (0.95 if self.is_pressed else 1)
        )
        self.violations: dict[object, Violations] = {}
        # For violations between two formations, the other one.
        self.met: dict[object, Subject] = {}
        # The places that aircraft start from, once they have been needed.
        self.pads: Array | None = None
        self._last: tuple[object, WorldPoses] | None = None

    def sampled(self, frames: Array) -> Work[Stretch]:
        """The formation's poses on some frames."""
        player = self.player
        positions, presence, headings = (
            np.empty((len(frames), 3, player.count)),
            np.empty((len(frames), player.count)),
            [],
        )
        for at, frame in enumerate(frames.tolist()):
            yield from player.prepare(frame)
            state = player.state(frame)
            if self._last is None or self._last[0] != state:
                self._last = (state, player.frame_at(frame))
            now = self._last[1]
            positions[at], presence[at] = now.positions.T, now.presence
            headings.append(now.headings)
        if self.limits.aircraft:
            presence[:] = 1
        if self.metres != 1:
            positions *= self.metres
        still = all(each is headings[0] for each in headings)
        return Stretch(
            positions, presence, None if still else np.array(np.broadcast_arrays(*headings))
        )

    def counted(self, stretch: Stretch) -> Array:
        """(samples - 1, n): which units take part in the distance check, in each interval."""
        there = (stretch.presence > SOLID) & (stretch.positions[:, 2] >= self.floor - 1e-6)
        return there[:-1] | there[1:] if self.limits.aircraft else there[:-1] & there[1:]

    @cached_property
    def row_stride(self) -> float:
        """For an imported show, the frames over which its acceleration is told from rounding."""
        for cue in self.player.snapshot.cues:
            if cue.kind.plays and "stride" in (content := cue.params["path"]):
                return float(content["stride"][0] / cue.params["pace"] * self.player.snapshot.fps)
        return 0.0

    def may_meet(self, other: "Subject") -> bool:
        """Whether two can come near, going by a few poses of their slots. That solves no motion."""
        (low, high), (other_low, other_high) = self._boxes, other._boxes
        return bool(((low <= other_high) & (other_low <= high)).all(1).any())

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        """The (looks - 1, 3) corners of roomy boxes around the slots, from one look to the next."""
        frames = np.linspace(self.playback.first, self.playback.last, _LOOKS).tolist()
        places = (self.player.targets.at(frame).poses.positions for frame in frames)
        corners = np.array(
            [(each.min(0, initial=1e9), each.max(0, initial=-1e9)) for each in places]
        )
        both = np.array([corners[:-1], corners[1:]])
        low, high = both[:, :, 0].min(0), both[:, :, 1].max(0)
        distance = max(self.limits.min_distance, 2 * self.radii.max(initial=0)) / self.metres
        slack = (1.0 if self.player.steers else 0.1) * (high - low).max(1, keepdims=True)
        return low - slack - 4 * distance, high + slack + 4 * distance

    def begin_report(self, start: float, end: float) -> None:
        assert self.report is not None
        limits = {name: self.limits.on(name) for name in MEASURES}
        self.report.limits = {name: limit for name, limit in limits.items() if limit}
        self.report.series = {name: Series(start, end, name == "min_distance") for name in MEASURES}

    def end_report(self) -> None:
        assert self.report is not None
        found = []
        for key, violations in self.violations.items():
            other = self.met.get(key, self)
            for finding in violations.findings():
                advise(finding, self.player, other.player, self.limits)
                finding.path = other.name if other is not self else ""
                if isinstance(key, str) and key in MEASURES:
                    finding.measure, finding.limit = key, self.limits.on(key)
                found.append(finding)
        self.report.findings += sorted(found, key=lambda finding: finding.frame or 0)

    def tracker(
        self,
        key: object,
        code: str,
        lowest: bool,
        describe: Callable[[tuple[int, ...], float], str],
    ) -> Violations:
        """The violations that are gathered under `key`, begun if they were not."""
        if key not in self.violations:
            self.violations[key] = Violations(code, lowest, self.fps, describe)
        return self.violations[key]

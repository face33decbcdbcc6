"""A formation under check, and its samples."""

from collections.abc import Callable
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


class Stretch(NamedTuple):
    """Samples of one formation. The first two are the last of the stretch before."""

    positions: Array  # (samples, 3, n)
    presence: Array  # (samples, n)
    headings: Array | None  # (samples, n or 1, 4), or None if they hold still

    def counted(self, floor: float) -> Array:
        """(samples - 1, n): which units take part in the distance check, in each interval."""
        there = (self.presence > SOLID) & (self.positions[:, 2] >= floor - 1e-6)
        return there[:-1] & there[1:]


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
        self.metres, self.fps = playback.metres, playback.fps
        self.meets_others = meets_others
        self.name, self.player, self.limits, self.report = name, player, limits, report
        self.floor = floor_of(limits)
        # Steering alone lets units press a little closer than they touch.
        self.is_pressed = player.steers and not player.party
        self.radii = (
            spread(player.plan.radii, player.count) * self.metres * (0.95 if self.is_pressed else 1)
        )
        self.violations: dict[object, Violations] = {}
        # For violations between two formations, the other one.
        self.met: dict[object, Subject] = {}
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
        if self.metres != 1:
            positions *= self.metres
        still = all(each is headings[0] for each in headings)
        return Stretch(
            positions, presence, None if still else np.array(np.broadcast_arrays(*headings))
        )

    def begin_report(self, start: float, end: float) -> None:
        assert self.report is not None
        limits = {name: getattr(self.limits, name) for name in MEASURES}
        self.report.limits = {name: limit for name, limit in limits.items() if limit}
        self.report.series = {name: Series(start, end, name == "min_distance") for name in MEASURES}

    def end_report(self) -> None:
        assert self.report is not None
        found = []
        for key, violations in self.violations.items():
            other = self.met.get(key, self)
            for finding in violations.findings():
                advise(finding, self.player, other.player)
                finding.path = other.name if other is not self else ""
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

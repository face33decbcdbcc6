"""Check motion over a range of frames, a stretch at a time, so memory does not grow with it."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work, finish
from ..model.limits import Limits, floor_of
from ..model.playback import Playback
from ..model.poses import SOLID
from ..motion.player import Player
from ..motion.world_poses import WorldPoses
from ..plan.planned_cue import stagger_of
from .approach import Approaches, closest_approaches
from .measures import MEASURES, SLACK, motion_values, shown
from .report import Report, Series
from .violations import Violations

_POSES_AT_A_TIME = 32_000
_REFINEMENT = 8
# A closest approach is looked at again if it may be off by more than this share.
_DOUBT = 5e-4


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
        # Steering lets units press a little closer than they touch.
        self.radius = (
            player.snapshot.settings.unit_radius * self.metres * (0.95 if player.steers else 1)
        )
        self.violations: dict[object, Violations] = {}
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
        found = [finding for each in self.violations.values() for finding in each.findings()]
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


def sample_step(players: Sequence[Player]) -> float:
    """Frames between samples: a frame, or less for very short morphs, or steering's own step."""
    fps = players[0].snapshot.clock.fps
    if any(player.steers for player in players):
        return fps / STEPS_PER_SECOND
    timings = (cue.settings for player in players for cue in player.snapshot.cues[1:])
    durations = [t.duration - stagger_of(t) for t in timings]
    return 1 / min(math.ceil(4 / min(durations, default=4)), 16)


def check_motion(subjects: Sequence[Subject], start: float, end: float) -> Work[None]:
    """Measure the subjects between two frames, and fill in their reports."""
    checked = [subject for subject in subjects if subject.report]
    step = sample_step([subject.player for subject in checked])
    intervals = max(math.ceil((end - start) / step - 1e-9), 1)
    step = (end - start) / intervals
    for subject in checked:
        subject.begin_report(start, end)
    size = min(max(_POSES_AT_A_TIME // max(sum(s.player.count for s in subjects), 1), 16), 256)
    for first in range(0, intervals, size):
        samples = np.arange(first - 1, min(first + size, intervals) + 1)
        frames, stretches = start + step * np.maximum(samples, 0), {}
        for subject in subjects:
            if subject.player.count:
                stretches[subject] = yield from subject.sampled(frames)
        _measure(stretches, frames, step, first == 0)
        yield Progress("Checking", first / intervals)
    for subject in checked:
        subject.end_report()


def _measure(
    stretches: Mapping[Subject, Stretch], frames: Array, step: float, is_first: bool
) -> None:
    for subject, stretch in stretches.items():
        if subject.report:
            _limits(subject, stretch, frames, step, is_first)
            _distances([subject], [stretch], frames)
            _obstacles(subject, stretch, frames)
    meeting = [subject for subject in stretches if subject.meets_others]
    for pair in itertools.combinations(meeting, 2):
        if any(subject.report for subject in pair):
            _distances(pair, [stretches[subject] for subject in pair], frames)


def _limits(subject: Subject, stretch: Stretch, frames: Array, step: float, is_first: bool) -> None:
    report, seconds = subject.report, (step or 1) / subject.fps
    assert report is not None
    seen = stretch.presence[2:] > 0
    measured = motion_values(stretch.positions, stretch.headings, seconds)
    if is_first:
        # Nothing is known of the speed before the range.
        measured["max_acceleration"][0] = 0
        measured["max_altitude"] = np.r_[
            np.maximum(*stretch.positions[1:3, 2])[None], measured["max_altitude"][1:]
        ]
    for name, values in measured.items():
        values = values if seen.all() else np.where(seen, values, -np.inf)
        units = values.argmax(1)
        worst = values[np.arange(len(units)), units]
        when = frames[2:] - step * {"max_altitude": 0, "max_acceleration": 1}.get(name, 0.5)
        setattr(report, name, max(getattr(report, name), float(worst.max())))
        report.series[name].add(when, worst)
        limit, (code, noun, unit) = getattr(subject.limits, name), MEASURES[name]
        if limit and (broken := worst > limit * (1 + SLACK)).any():

            def describe(
                units: tuple[int, ...], value: float, words: tuple[Any, ...] = (noun, unit, limit)
            ) -> str:
                noun, unit, limit = words
                return (
                    f"The {noun} of unit {units[0]} reaches {shown(value)} {unit}, over "
                    f"the limit of {limit:.4g} {unit}"
                )

            subject.tracker(name, code, False, describe).add(
                when[broken], worst[broken], units[broken, None]
            )


def _approaches(
    subjects: Sequence[Subject], stretches: Sequence[Stretch], limit: float
) -> Approaches:
    positions = np.concatenate([stretch.positions for stretch in stretches], axis=2)
    counted = np.concatenate(
        [stretch.counted(s.floor) for s, stretch in zip(subjects, stretches, strict=True)], axis=1
    )
    if len(subjects) == 2:
        (low, high), (other_low, other_high) = (
            (s.positions.min((0, 2)), s.positions.max((0, 2))) for s in stretches
        )
        if (low > other_high + limit).any() or (other_low > high + limit).any():
            return Approaches.none(len(counted))
        return closest_approaches(
            positions, counted, limit, np.arange(positions.shape[2]) >= subjects[0].player.count
        )
    if (positions == positions[0]).all() and (counted == counted[0]).all():
        once = closest_approaches(positions[:3], counted[:2])
        return Approaches(*(np.repeat(rows[:1], len(counted), axis=0) for rows in once))
    return closest_approaches(positions, counted, limit)


def _distances(subjects: Sequence[Subject], stretches: Sequence[Stretch], frames: Array) -> None:
    """Note the closest approaches within one formation, or between two."""
    first, last = subjects[0], subjects[-1]
    required = max(subject.limits.min_distance for subject in subjects)
    limit = required or first.radius + last.radius
    if not limit and len(subjects) == 2:
        return
    found = _approaches(subjects, stretches, limit)
    own = first.report if len(subjects) == 1 else None
    trackers = [
        (
            subject,
            subject.tracker(
                other.name if subject is not other else "min_distance",
                "distance" if required else "overlap",
                True,
                _wording(subject, other, limit, bool(required)),
            ),
        )
        for subject, other in dict.fromkeys(((first, last), (last, first)))
        if subject.report
    ]
    # The lowest is looked at first, which mostly settles the rest.
    best, open_worst = own.min_distance if own else 0.0, trackers[0][1].worst_now(frames[1])
    could_be = found.distance[1:] - found.doubt[1:]
    for at in (np.argsort(could_be, kind="stable") + 1).tolist():
        if could_be[at - 1] < max(best, limit * (1 - SLACK) if open_worst is None else open_worst):
            if found.doubt[at] > _DOUBT * found.distance[at] + 1e-9:
                _refine(subjects, frames[at : at + 2], limit, found, at)
            best = min(best, found.distance[at])
            if found.distance[at] < limit * (1 - SLACK):
                open_worst = min(found.distance[at], np.inf if open_worst is None else open_worst)
    distance, pair = found.distance[1:], np.sort(found.pair[1:], axis=1)
    when = frames[1:-1] + found.when[1:] * np.diff(frames[1:])
    if own:
        own.min_distance = min(own.min_distance, float(distance.min()))
        own.series["min_distance"].add(when, distance)
    broken = distance < limit * (1 - SLACK)
    for subject, tracker in trackers:
        units = (
            pair if own else pair[:, :1] if subject is first else pair[:, 1:] - first.player.count
        )
        tracker.add(when[broken], distance[broken], units[broken])


def _refine(
    subjects: Sequence[Subject], ends: Array, limit: float, found: Approaches, at: int
) -> None:
    frames = np.linspace(ends[0], ends[1], _REFINEMENT + 1)
    finer = _approaches(subjects, [finish(subject.sampled(frames)) for subject in subjects], limit)
    best = finer.distance.argmin()
    found.distance[at], found.pair[at] = finer.distance[best], finer.pair[best]
    found.when[at] = (best + finer.when[best]) / _REFINEMENT


def _wording(
    subject: Subject, other: Subject, limit: float, is_limit: bool
) -> Callable[[tuple[int, ...], float], str]:
    def describe(units: tuple[int, ...], value: float) -> str:
        who = (
            f"Units {units[0]} and {units[1]}"
            if subject is other
            else f"Unit {units[0]} and a unit of {other.name}"
        )
        why = (
            f"under the limit of {limit:.4g} m"
            if is_limit
            else f"and overlap: their radii need {limit:.4g} m"
        )
        return f"{who} come within {shown(value)} m, {why}"

    return describe


def _obstacles(subject: Subject, stretch: Stretch, frames: Array) -> None:
    scenery = subject.player.plan.scenery if subject.player.snapshot.obstacles else None
    if scenery is None:
        return
    tracker = subject.tracker(
        "obstacle",
        "obstacle",
        False,
        lambda units, _: f"Unit {units[0]} touches or passes through an obstacle",
    )
    places = stretch.positions[:, : scenery.body.axes].transpose(0, 2, 1) / subject.metres
    for at in range(2, len(frames)):
        hit = np.zeros(subject.player.count, bool)
        for obstacles in filter(None, (scenery.still, scenery.moving(frames[at]))):
            hit |= ~obstacles.are_free(places[at], subject.radius / subject.metres)
        leaping = np.flatnonzero(lengths(places[at] - places[at - 1]) > scenery.body.radius)
        if len(leaping) and (grid := scenery.grid):
            hit[leaping] |= ~grid.in_sight(
                places[at - 1, leaping], places[at, leaping], 0.6 * grid.least
            )
        hit &= stretch.presence[at] > SOLID
        if hit.any():
            tracker.add(frames[at : at + 1], np.array([hit.sum()]), np.flatnonzero(hit)[None, :20])

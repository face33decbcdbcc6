"""Check motion over a range of frames, a stretch at a time, so memory does not grow with it."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work
from ..motion.player import Player
from ..plan.planned_cue import stagger_of
from .distances import check_distances
from .flight import check_flight, is_start_of_flight
from .measures import MEASURES, SLACK, Measure, motion_values, shown
from .subjects import Stretch, Subject
from .ways import check_jumps, check_obstacles

_POSES_AT_A_TIME = 32_000

# Notes the violations in one stretch of each subject, on some frames.
Rules: TypeAlias = Callable[[Mapping[Subject, Stretch], Array], None]


def sample_step(players: Sequence[Player]) -> float:
    """Frames between samples: a frame, or less for very short morphs, or steering's own step."""
    fps = players[0].snapshot.clock.fps
    if any(player.steers for player in players):
        return fps / STEPS_PER_SECOND
    timings = (cue.settings for player in players for cue in player.snapshot.cues[1:])
    durations = [t.duration - stagger_of(t) for t in timings]
    return 1 / min(math.ceil(4 / min(durations, default=4)), 16)


def frames_between(start: float, end: float, step: float) -> Array:
    return np.linspace(start, end, max(math.ceil((end - start) / step - 1e-9), 1) + 1)


def check_motion(
    subjects: Sequence[Subject], start: float, end: float, rules: Rules | None = None
) -> Work[None]:
    """Measure the subjects between two frames, and fill in their reports."""
    step = sample_step([subject.player for subject in subjects if subject.report])
    yield from check_frames(subjects, frames_between(start, end, step), rules or check_all)


def check_frames(subjects: Sequence[Subject], frames: Array, rules: Rules) -> Work[None]:
    """As `check_motion`, on two or more rising frames."""
    checked = [subject for subject in subjects if subject.report]
    for subject in checked:
        subject.begin_report(frames[0], frames[-1])
    yield from _scan(subjects, frames, rules)
    for subject in checked:
        if stride := subject.row_stride:
            origin = subject.player.snapshot.clock.origin
            first, last = (frames[[0, -1]] - origin) / stride
            if len(rows := np.arange(math.ceil(first - 1e-6), last + 1e-6)) > 2:
                yield from _scan([subject], origin + stride * rows, _check_rows)
        subject.end_report()


def _scan(subjects: Sequence[Subject], frames: Array, rules: Rules) -> Work[None]:
    size = min(max(_POSES_AT_A_TIME // max(sum(s.player.count for s in subjects), 1), 16), 256)
    for first in range(0, len(frames) - 1, size):
        some, stretches = np.r_[frames[max(first - 1, 0)], frames[first : first + size + 1]], {}
        for subject in subjects:
            if subject.player.count:
                stretches[subject] = yield from subject.sampled(some)
        rules(stretches, some)
        yield Progress("Checking", first / len(frames))


def check_each_alone(stretches: Mapping[Subject, Stretch], frames: Array) -> None:
    """The rules that a unit keeps or breaks by itself, wherever the others are."""
    for subject, stretch in stretches.items():
        if subject.report:
            measured = _measured(subject, stretch, frames)
            check_flight(subject, stretch, frames, measured)
            if subject.row_stride:
                del measured["max_acceleration"]
            _check_limits(subject, stretch, frames, measured)


def check_straight_ways(stretches: Mapping[Subject, Stretch], frames: Array) -> None:
    """The rules that mean the same at any rate of samples."""
    check_each_alone(stretches, frames)
    for subject, stretch in stretches.items():
        if subject.report:
            check_distances([subject], [stretch], frames)
            check_obstacles(subject, stretch, frames)
    meeting = [subject for subject in stretches if subject.meets_others]
    for pair in _near_pairs(meeting, stretches):
        if any(subject.report for subject in pair):
            check_distances(pair, [stretches[subject] for subject in pair], frames)


def _near_pairs(
    subjects: Sequence[Subject], stretches: Mapping[Subject, Stretch]
) -> list[tuple[Subject, Subject]]:
    """The pairs whose boxes are near enough to break a limit, or to be a report's closest."""
    if len(subjects) < 3:
        return list(itertools.combinations(subjects, 2))
    low, high = (
        np.array([end(stretches[s].positions, (0, 2)) for s in subjects])
        for end in (np.min, np.max)
    )
    reach = [
        max(s.limits.min_distance, 2 * s.radii.max(), s.report.min_distance if s.report else 0)
        for s in subjects
    ]
    gaps = (low[:, None] - high).max(2)
    near = np.triu(np.maximum(gaps, gaps.T) <= np.maximum.outer(reach, reach), 1)
    return [(subjects[first], subjects[second]) for first, second in np.argwhere(near).tolist()]


def check_all(stretches: Mapping[Subject, Stretch], frames: Array) -> None:
    check_straight_ways(stretches, frames)
    for subject, stretch in stretches.items():
        if subject.report:
            check_jumps(subject, stretch, frames)


def _check_rows(stretches: Mapping[Subject, Stretch], frames: Array) -> None:
    for subject, stretch in stretches.items():
        name = "max_acceleration"
        _check_limits(subject, stretch, frames, {name: _measured(subject, stretch, frames)[name]})


def _measured(subject: Subject, stretch: Stretch, frames: Array) -> dict[str, Array]:
    steps = np.diff(frames)
    seconds = np.where(steps > 0, steps, steps[1] or 1) / subject.fps
    measured = motion_values(stretch.positions, stretch.headings, seconds)
    if not steps[0]:
        # Nothing is known of the speed before the range, but that aircraft start from rest.
        measured["max_acceleration"][0] *= is_start_of_flight(subject, frames)
        measured["max_altitude"] = np.r_[
            np.maximum(*stretch.positions[1:3, 2])[None], measured["max_altitude"][1:]
        ]
    return measured


def _check_limits(
    subject: Subject, stretch: Stretch, frames: Array, measured: Mapping[str, Array]
) -> None:
    report, seen = subject.report, stretch.presence[2:] > 0
    assert report is not None
    for name, values in measured.items():
        values = values if seen.all() else np.where(seen, values, -np.inf)
        units = values.argmax(1)
        worst = values[np.arange(len(units)), units]
        back = {"max_altitude": 0, "max_acceleration": 1}.get(name, 0.5)
        when = frames[2:] - np.diff(frames[1:]) * back
        setattr(report, name, max(getattr(report, name), float(worst.max())))
        report.series[name].add(when, worst if name == "max_altitude" else worst.clip(0))
        limit, measure = subject.limits.on(name), MEASURES[name]
        if limit and (broken := worst > limit * (1 + SLACK)).any():
            tracker = subject.tracker(name, measure.code, False, partial(_over, measure, limit))
            tracker.add(when[broken], worst[broken], units[broken, None])


def _over(measure: Measure, limit: float, units: tuple[int, ...], value: float) -> str:
    return (
        f"The {measure.noun} of unit {units[0]} reaches {shown(value)} {measure.unit}, over "
        f"the limit of {limit:.4g} {measure.unit}"
    )

"""Check motion over a range of frames, a stretch at a time, so memory does not grow with it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work
from ..motion.player import Player
from ..plan.planned_cue import stagger_of
from .distances import check_distances
from .measures import MEASURES, SLACK, motion_values, shown
from .subjects import Stretch, Subject
from .ways import check_jumps, check_obstacles

_POSES_AT_A_TIME = 32_000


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
            check_distances([subject], [stretch], frames)
            check_obstacles(subject, stretch, frames)
            check_jumps(subject, stretch, frames)
    meeting = [subject for subject in stretches if subject.meets_others]
    for pair in itertools.combinations(meeting, 2):
        if any(subject.report for subject in pair):
            check_distances(pair, [stretches[subject] for subject in pair], frames)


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

"""Check motion over a range of frames, a stretch at a time, so memory does not grow with it."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work
from ..motion.bursts import Bursts
from ..motion.player import Player
from ..plan.cues.morph_timing import stagger_of
from .crossings import check_crossings
from .distances import check_distances
from .flight import check_flight, is_start_of_flight
from .listing import findings_of
from .measures import MEASURES, SLACK, Measure, motion_values, shown, without_rounding
from .momentum import check_momentum
from .rooms import check_berth, check_cliffs, check_fence
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others
from .ways import check_jumps, check_obstacles

_POSES_AT_A_TIME = 32_000

# Notes the violations in one stretch of each subject, on some frames.
Rules: TypeAlias = Callable[[Mapping[Subject, SampledFrames], Array], None]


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


def check_motion(subjects: Sequence[Subject], start: float, end: float) -> Work[None]:
    """Measure the subjects between two frames, and fill in their reports."""
    players = [each.player for each in subjects if each.report and not each.is_straight]
    # Between its keys a bake goes straight, so closer samples would see only the corners.
    step = sample_step(players) if players else subjects[0].playback.step
    yield from check_frames(subjects, frames_between(start, end, step), check_all)


def check_frames(subjects: Sequence[Subject], frames: Array, rules: Rules) -> Work[None]:
    """As `check_motion`, on two or more rising frames. One that fails is left with its `error`."""
    checked = [subject for subject in subjects if subject.report]
    for subject in checked:
        subject.begin_report(frames[0], frames[-1])
    yield from _scan(subjects, frames, rules)
    for subject in checked:
        if subject.motion.is_pooled and not subject.instance:
            yield from _check_one_burst(subject)
        if stride := subject.row_stride:
            origin = subject.player.snapshot.clock.origin
            first, last = (frames[[0, -1]] - origin) / stride
            if len(rows := np.arange(math.ceil(first - 1e-6), last + 1e-6)) > 2:
                yield from _scan([subject], origin + stride * rows, _check_rows)
    for report in {id(each.report): each.report for each in checked if each.report}.values():
        if own := [each for each in checked if each.report is report and not each.error]:
            report.findings += findings_of(own)


def _check_one_burst(emitter: Subject) -> Work[None]:
    """What a unit does by itself, all bursts do alike."""

    def rules(stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
        check_each_alone(stretches, frames)
        for subject, stretch in stretches.items():
            check_jumps(subject, stretch, frames)
            check_momentum(subject, stretch, frames)

    player, schedule = emitter.player, Bursts(emitter.player.snapshot)
    burst = Subject(emitter.name, player, emitter.limits, emitter.report, emitter.playback)
    burst.violations, life = (
        emitter.violations,
        (schedule.origin, schedule.origin + schedule.lifetime),
    )
    yield from _scan([burst], frames_between(*life, sample_step([player])), rules)
    emitter.error = emitter.error or burst.error


def _scan(subjects: Sequence[Subject], frames: Array, rules: Rules) -> Work[None]:
    size = min(max(_POSES_AT_A_TIME // max(sum(s.count for s in subjects), 1), 16), 256)
    for first in range(0, len(frames) - 1, size):
        some, stretches = np.r_[frames[max(first - 1, 0)], frames[first : first + size + 1]], {}
        for subject in (each for each in subjects if each.count and not each.error):
            with suppress(MusterError):
                stretches[subject] = yield from subject.sampled(some)
        _apply(rules, stretches, some)
        yield Progress("Checking", first / len(frames))


def _apply(rules: Rules, stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
    """A subject may fail between its samples too, and the others go on without it."""
    try:
        rules(stretches, frames)
    except MusterError:
        sound = {each: stretch for each, stretch in stretches.items() if not each.error}
        if len(sound) == len(stretches):
            raise
        _apply(rules, sound, frames)


def check_each_alone(stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
    """The rules that a unit keeps or breaks by itself, wherever the others are."""
    for subject, stretch in stretches.items():
        if subject.report and subject.is_in_its_place and not subject.motion.is_pooled:
            measured = _measured(subject, stretch, frames)
            check_fence(subject, stretch, frames)
            check_cliffs(subject, stretch, frames)
            check_flight(subject, stretch, frames, measured)
            if subject.row_stride:
                del measured["max_acceleration"]
            _check_limits(subject, stretch, frames, measured)


def check_straight_ways(stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
    """The rules that mean the same at any rate of samples."""
    check_each_alone(stretches, frames)
    for subject, stretch in stretches.items():
        # An instance has the formation's own distances, unless it is scaled against a limit.
        is_scaled = subject.limits.min_distance and abs(subject.motion.scale - 1) > SLACK
        if subject.report and (is_scaled or not subject.instance):
            check_distances([subject], [stretch], frames)
            check_crossings([subject], [stretch], frames)
        if subject.report and not subject.instance:
            keeps_distance = subject.limits.aircraft and subject.limits.min_distance
            (check_berth if keeps_distance else check_obstacles)(
                subject, subject.aboard(stretch, frames), frames
            )
    meeting = [subject for subject in stretches if subject.is_shown]
    for pair in _near_pairs(meeting, stretches):
        if any(subject.report for subject in pair):
            check_distances(pair, [stretches[subject] for subject in pair], frames)
            check_crossings(pair, [stretches[subject] for subject in pair], frames)


def _near_pairs(
    subjects: Sequence[Subject], stretches: Mapping[Subject, SampledFrames]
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


def check_all(stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
    check_straight_ways(stretches, frames)
    for subject, stretch in stretches.items():
        if subject.report and not (subject.instance or subject.motion.is_pooled):
            check_jumps(subject, stretch, frames)
            check_momentum(subject, subject.aboard(stretch, frames), frames)


def _check_rows(stretches: Mapping[Subject, SampledFrames], frames: Array) -> None:
    for subject, stretch in stretches.items():
        name = "max_acceleration"
        _check_limits(subject, stretch, frames, {name: _measured(subject, stretch, frames)[name]})


def _measured(subject: Subject, stretch: SampledFrames, frames: Array) -> dict[str, Array]:
    steps = np.diff(frames)
    seconds = np.where(steps > 0, steps, steps[1] or 1) / subject.fps
    measured = motion_values(stretch.positions, stretch.headings, stretch.heights, seconds)
    if subject.is_rounded:
        measured = without_rounding(measured, stretch.positions, seconds)
        # The turn at a key is that of a whole frame, however close the samples are.
        measured["max_acceleration"] *= min(steps[1] / subject.playback.step, 1)
    if not steps[0]:
        # Nothing is known of the speed before the range, but that aircraft start from rest.
        measured["max_acceleration"][0] *= is_start_of_flight(subject, frames)
        measured["max_altitude"] = np.r_[
            np.maximum(*stretch.heights[1:3])[None], measured["max_altitude"][1:]
        ]
    return measured


def _check_limits(
    subject: Subject, stretch: SampledFrames, frames: Array, measured: Mapping[str, Array]
) -> None:
    report, seen = subject.report, stretch.presence[2:] > 0
    assert report is not None
    for name, values in measured.items():
        values = values if seen.all() else np.where(seen, values, -np.inf)
        worst = values.max(1)
        back = {"max_altitude": 0, "max_acceleration": 1}.get(name, 0.5)
        when = frames[2:] - np.diff(frames[1:]) * back
        setattr(report, name, max(getattr(report, name), float(worst.max())))
        report.series[name].add(when, worst if name == "max_altitude" else worst.clip(0))
        limit, measure = subject.limits.on(name), MEASURES[name]
        if limit and worst.max() > limit * (1 + SLACK):
            tracker = subject.tracker(name, measure.code, partial(_over, subject, measure, limit))
            tracker.add(np.c_[frames[1:-1], frames[2:]], when, values, values > limit * (1 + SLACK))


def _over(subject: Subject, measure: Measure, limit: float, breach: Breach) -> str:
    return (
        f"The {measure.noun} of {subject.name_of(breach.units[0])} reaches {shown(breach.value)} "
        f"{measure.unit}, over the limit of {limit:.4g} {measure.unit}{and_others(breach)}"
    )

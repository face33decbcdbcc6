"""A drone that moves sideways keeps its distance from all in the air, even below the floor."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..base.arrays import Array
from .approach import closest_across
from .flight import DRIFT, off_the_ground
from .measures import SLACK, shown
from .near_pairs import near_pairs
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others


def _describe(first: Subject, last: Subject, breach: Breach) -> str:
    one, other = breach.units[:2]
    names = [first.name_of(one), last.name_of(other)] if first is last else []
    names = names or [first.full_name_of(one), last.full_name_of(other - first.count)]
    return (
        f"{' and '.join(names)} come within {shown(breach.value)} m, under the limit of "
        f"{breach.needed:.4g} m, as one passes the other low over the ground{and_others(breach, 2)}"
    )


def moving_sideways(subject: Subject, stretch: SampledFrames, frames: Array) -> Array:
    """(samples - 1, n): who moves sideways above the floor."""
    moves = np.diff(stretch.positions[:, :2], axis=0)
    allowed = DRIFT * np.diff(frames)[:, None] / subject.fps
    return np.asarray((np.hypot(moves[:, 0], moves[:, 1]) > allowed) & subject.counted(stretch))


def check_crossings(
    subjects: Sequence[Subject], stretches: Sequence[SampledFrames], frames: Array
) -> None:
    """Note the pairs that break that rule, within a formation or between two."""
    required = max(subject.limits.min_distance for subject in subjects)
    ends = np.cumsum([0, *(subject.count for subject in subjects)])
    for low, high in itertools.permutations(range(2)) if subjects[1:] else [(0, 0)]:
        subject, stretch = subjects[low], stretches[low]
        if not (required and subject.limits.aircraft) or stretch.heights.min() >= subject.floor:
            continue
        hovers, passes = np.zeros((2, len(frames) - 1, ends[-1]), bool)
        hovers[:, ends[low] : ends[low + 1]] = off_the_ground(subject, stretch) & ~subject.counted(
            stretch
        )
        passes[:, ends[high] : ends[high + 1]] = moving_sideways(
            subjects[high], stretches[high], frames
        )
        positions = np.concatenate([each.positions for each in stretches], axis=2)
        for at in (np.flatnonzero((hovers.any(1) & passes.any(1))[1:]) + 1).tolist():
            _note(subjects, positions[at : at + 2], frames[at : at + 2], hovers[at], passes[at])


def _note(
    subjects: Sequence[Subject], positions: Array, frames: Array, hovers: Array, passes: Array
) -> None:
    first, last = subjects[0], subjects[-1]
    required = max(subject.limits.min_distance for subject in subjects)
    told = {id(each.report): (each, each.report) for each in (last, first) if each.report}.values()
    within = max(required, *(report.min_distance for _, report in told))
    least = closest_across(positions, (hovers | passes)[None], within, hovers).distance
    for subject, report in told:
        report.min_distance = min(report.min_distance, float(least[0]))
        report.series["min_distance"].add(frames[:1], least)
        if least[0] < required * (1 - SLACK):
            radii = np.tile((hovers | passes) * required / 2, (2, 1))
            tracker = subject.pair_tracker(
                (first, last, "low"), "distance", partial(_describe, first, last)
            )
            tracker.add(frames[0], frames[1], near_pairs(positions, radii, frames, hovers))

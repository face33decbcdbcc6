"""How near units come to each other, within a formation and between two."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.work import finish
from .approach import Approaches, closest_across, closest_approaches
from .measures import SLACK, shown
from .subjects import Stretch, Subject

_REFINEMENT = 8
# A closest approach is looked at again if it may be off by more than this share.
_DOUBT = 5e-4


class _Question(NamedTuple):
    """Which pairs to look at, and the distance that they must keep."""

    limit: float
    # Of all the subjects' units in a row: (n,) masks of two sides, or of one for its own pairs.
    sides: tuple[Array, ...]


def check_distances(
    subjects: Sequence[Subject], stretches: Sequence[Stretch], frames: Array
) -> None:
    """Note the closest approaches within one formation, or between two."""
    first, last = subjects[0], subjects[-1]
    required = max(subject.limits.min_distance for subject in subjects)
    radii = np.concatenate([s.radii * 0 + required / 2 if required else s.radii for s in subjects])
    is_last = np.arange(len(radii)) >= len(radii) - last.player.count
    owners = (np.arange(len(radii)) < first.player.count, is_last)
    for one, other in itertools.product(*(np.unique(radii[each]).tolist() for each in owners)):
        sides = (owners[0] & (radii == one), owners[1] & (radii == other))
        if first is not last or one <= other:
            question = _Question(one + other, sides[: 1 + (first is not last or one < other)])
            _note(subjects, stretches, frames, question, bool(required))


def _approaches(
    subjects: Sequence[Subject], stretches: Sequence[Stretch], asked: _Question
) -> Approaches:
    within = asked.limit
    if len(asked.sides) == 2:
        # Farther pairs count too, as long as they could be a report's closest.
        within = max(within, *(s.report.min_distance for s in subjects if s.report))
    if len(subjects) == 2:
        (low, high), (other_low, other_high) = (
            (s.positions.min((0, 2)), s.positions.max((0, 2))) for s in stretches
        )
        if (low > other_high + within).any() or (other_low > high + within).any():
            return Approaches.none(len(stretches[0].positions) - 1)
    positions = np.concatenate([stretch.positions for stretch in stretches], axis=2)
    counted = np.concatenate(
        [s.counted(stretch) for s, stretch in zip(subjects, stretches, strict=True)], axis=1
    )
    counted &= np.any(asked.sides, axis=0)
    if len(asked.sides) == 2:
        return closest_across(positions, counted, within, asked.sides[1])
    if (positions == positions[0]).all() and (counted == counted[0]).all():
        once = closest_approaches(positions[:3], counted[:2])
        return Approaches(*(np.repeat(rows[:1], len(counted), axis=0) for rows in once))
    return closest_approaches(positions, counted, within)


def _note(
    subjects: Sequence[Subject],
    stretches: Sequence[Stretch],
    frames: Array,
    asked: _Question,
    is_limit: bool,
) -> None:
    first, last, limit = subjects[0], subjects[-1], asked.limit
    found = _approaches(subjects, stretches, asked)
    reports = [subject.report for subject in subjects if subject.report]
    trackers = {
        subject: subject.tracker(
            (other, limit),
            "distance" if is_limit else "overlap",
            True,
            _wording(subject, other, limit, is_limit),
        )
        for subject, other in ((first, last), (last, first))
        if subject.report
    }
    first.met[last, limit], last.met[first, limit] = last, first
    # The lowest is looked at first, which mostly settles the rest.
    best = max(report.min_distance for report in reports)
    open_worst = next(iter(trackers.values())).worst_now(frames[1])
    could_be = found.distance[1:] - found.doubt[1:]
    for at in (np.argsort(could_be, kind="stable") + 1).tolist():
        if could_be[at - 1] < max(best, limit * (1 - SLACK) if open_worst is None else open_worst):
            if found.doubt[at] > _DOUBT * found.distance[at] + 1e-9:
                _refine(subjects, frames[at : at + 2], asked, found, at)
            best = min(best, found.distance[at])
            if found.distance[at] < limit * (1 - SLACK):
                open_worst = min(found.distance[at], np.inf if open_worst is None else open_worst)
    distance, pair = found.distance[1:], np.sort(found.pair[1:], axis=1)
    when = frames[1:-1] + found.when[1:] * np.diff(frames[1:])
    for report in reports:
        report.min_distance = min(report.min_distance, float(distance.min()))
        report.series["min_distance"].add(when, distance)
    broken = distance < limit * (1 - SLACK)
    for subject, tracker in trackers.items():
        units = pair[:, :1] if subject is first else pair[:, 1:] - first.player.count
        tracker.add(when[broken], distance[broken], (pair if first is last else units)[broken])


def _refine(
    subjects: Sequence[Subject], ends: Array, asked: _Question, found: Approaches, at: int
) -> None:
    frames = np.linspace(ends[0], ends[1], _REFINEMENT + 1)
    finer = _approaches(subjects, [finish(subject.sampled(frames)) for subject in subjects], asked)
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

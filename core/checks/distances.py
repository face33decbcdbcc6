"""How near units come to each other, within a formation and between two."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.work import finish
from ..model.poses import SOLID
from .approach import Approaches, closest_across, closest_approaches
from .measures import SLACK, shown
from .near_pairs import telling_pairs
from .spines import overlapping_spines
from .subjects import SampledFrames, Subject
from .violations import Breach, NearPairs, and_others

_REFINEMENT = 8
# A closest approach is looked at again if it may be off by more than this share.
_DOUBT = 5e-4
# The most that a shared pace may change within three frames, as a share of their way.
_EVEN = 0.25


class _Question(NamedTuple):
    """Which pairs to look at, and the distance that they must keep."""

    limit: float
    # Of all the subjects' units in a row: (n,) masks of two sides, or of one for its own pairs.
    sides: tuple[Array, ...]


def check_distances(
    subjects: Sequence[Subject], stretches: Sequence[SampledFrames], frames: Array
) -> None:
    """Note the closest pair and all that are too near, within a formation or between two."""
    first, last = subjects[0], subjects[-1]
    required = max(subject.limits.min_distance for subject in subjects)
    radii = np.concatenate([s.radii * 0 + required / 2 if required else s.radii for s in subjects])
    is_last = np.arange(len(radii)) >= len(radii) - last.count
    owners = (np.arange(len(radii)) < first.count, is_last)
    presence = np.concatenate([stretch.presence for stretch in stretches], axis=1)
    # The closest approach is that of whole units, so it tells nothing of those that shrink or grow.
    is_whole, is_there = presence[1:] > SOLID, presence[1:] > 0
    suspects = (is_there[:-1] | is_there[1:]) & ~(is_whole[:-1] & is_whole[1:])
    suspects = (suspects & np.concatenate([each.goes_on[1:] for each in stretches], axis=1)).any(1)
    for one, other in itertools.product(*(np.unique(radii[each]).tolist() for each in owners)):
        sides = (owners[0] & (radii == one), owners[1] & (radii == other))
        if first is not last or one <= other:
            question = _Question(one + other, sides[: 1 + (first is not last or one < other)])
            suspects |= _note_closest(subjects, stretches, frames, question)
    if (long := dict(overlapping_spines(subjects, stretches, frames, False))) or suspects.any():
        _note_pairs(subjects, stretches, frames, radii, np.flatnonzero(suspects) + 1, long)
    for at, pairs in overlapping_spines(subjects, stretches, frames, True):
        for told in {id(each.report): each for each in (last, first) if each.report}.values():
            tracker = told.pair_tracker(
                (first, last, "fallen"), "fallen", _wording(subjects, told, False)
            )
            tracker.add(frames[at], frames[at + 1], pairs)


def _approaches(
    subjects: Sequence[Subject], stretches: Sequence[SampledFrames], asked: _Question
) -> Approaches:
    # Farther pairs count too, as long as they could be a report's closest.
    within = max(asked.limit, *(s.report.min_distance for s in subjects if s.report))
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
    return closest_approaches(positions, counted)


def _note_closest(
    subjects: Sequence[Subject], stretches: Sequence[SampledFrames], frames: Array, asked: _Question
) -> Array:
    """Returns a mask of the intervals from the second on, in which a pair may be too near."""
    found = _approaches(subjects, stretches, asked)
    reports = [subject.report for subject in subjects if subject.report]
    if all(subject.is_straight for subject in subjects):
        found.doubt[:] = 0
    # The lowest is looked at first, which mostly settles the rest.
    best = max(report.min_distance for report in reports)
    could_be = found.distance[1:] - found.doubt[1:]
    for at in (np.argsort(could_be, kind="stable") + 1).tolist():
        if could_be[at - 1] < best:
            if found.doubt[at] > _DOUBT * found.distance[at] + 1e-9:
                _refine(subjects, frames[at : at + 2], asked, found, at)
            best = min(best, found.distance[at])
    when = frames[1:-1] + found.when[1:] * np.diff(frames[1:])
    for report in reports:
        report.min_distance = min(report.min_distance, float(found.distance[1:].min()))
        report.series["min_distance"].add(when, found.distance[1:])
    return np.asarray(could_be < asked.limit * (1 - SLACK))


def _bend(positions: Array) -> float:
    """How far the ways through (3 or fewer, 3, n) positions bend, as the units see each other.

    An easing that all of them share bends no way.
    """
    if len(positions) < 3:
        return 0.0
    before, after = np.diff(positions - positions.mean(2, keepdims=True), axis=0)
    bends, ways = after - before, after + before
    shared = np.vdot(bends, ways) / max(np.vdot(ways, ways), 1e-300)
    # Past this, the pace changes so much that they may have gone on and come back.
    return float(np.ptp(bends - ways * (shared if abs(shared) < _EVEN else 0), axis=1).max())


def _note_pairs(
    subjects: Sequence[Subject],
    stretches: Sequence[SampledFrames],
    frames: Array,
    radii: Array,
    intervals: Array,
    long: Mapping[int, NearPairs],
) -> None:
    """`long` has the pairs whose spines are too near, by interval."""
    first, last = subjects[0], subjects[-1]
    is_limit = any(subject.limits.min_distance for subject in subjects)
    sides = None if first is last else np.arange(len(radii)) >= first.count
    positions = np.concatenate([stretch.positions for stretch in stretches], axis=2)
    is_straight, pairs, is_heap = all(subject.is_straight for subject in subjects), None, False
    # What two instances of one formation do to each other is one finding.
    told = {id(each.report): each for each in (last, first) if each.report}.values()
    trackers = [
        subject.pair_tracker(
            (first, last),
            "distance" if is_limit else "overlap",
            _wording(subjects, subject, is_limit),
        )
        for subject in told
    ]
    for at in np.union1d(intervals, list(long)).astype(np.intp).tolist():
        if at not in intervals:
            for tracker in trackers:
                tracker.add(frames[at], frames[at + 1], long[at])
            continue
        times, some = frames[at : at + 2], [stretch.between(at) for stretch in stretches]
        near = positions[max(min(at - 1, len(frames) - 3), 0) :][:3]
        is_as_before = all(each.repeats(at) for each in stretches) and at - 1 in intervals
        if pairs is None or not is_as_before:
            if not is_straight and _bend(near) > 8 * _DOUBT * radii.max():
                times = np.linspace(times[0], times[1], _REFINEMENT + 1)
                some = [finish(subject.sampled(times)) for subject in subjects]
            sizes = np.concatenate(
                [s.sizes(e) for s, e in zip(subjects, some, strict=True)], axis=1
            )
            places = np.concatenate([each.positions for each in some], axis=2)
            pairs, is_heap = telling_pairs(places, sizes * radii, times, sides)
        both = (
            NearPairs(*map(np.concatenate, zip(pairs, long[at], strict=True)))
            if at in long
            else pairs
        )
        for tracker in trackers:
            (tracker.add_heap if is_heap else tracker.add)(frames[at], frames[at + 1], both)
        # Spares that are not whole count once they are too near.
        for report in (each.report for each in told if each.report and len(pairs.first)):
            report.min_distance = min(report.min_distance, float(pairs.distance.min()))
            report.series["min_distance"].add(
                frames[at : at + 1], pairs.distance.min(keepdims=True)
            )


def _refine(
    subjects: Sequence[Subject], ends: Array, asked: _Question, found: Approaches, at: int
) -> None:
    frames = np.linspace(ends[0], ends[1], _REFINEMENT + 1)
    finer = _approaches(subjects, [finish(subject.sampled(frames)) for subject in subjects], asked)
    best = finer.distance.argmin()
    found.distance[at], found.pair[at] = finer.distance[best], finer.pair[best]
    found.when[at] = (best + finer.when[best]) / _REFINEMENT


def _wording(subjects: Sequence[Subject], told: Subject, is_limit: bool) -> Callable[[Breach], str]:
    first, last = subjects[0], subjects[-1]

    def describe(breach: Breach) -> str:
        one, other = breach.units[:2]
        names = [first.name_of(one), last.name_of(other)] if first is last else []
        names = names or [first.full_name_of(one), last.full_name_of(other - first.count)]
        who = " and ".join(names if told is first else names[::-1])
        why = (
            f"under the limit of {breach.needed:.4g} m"
            if is_limit
            else f"and overlap: their radii need {breach.needed:.4g} m"
        )
        if not is_limit and any(
            each.player.plan.bodies.longest_half_spine or each.player.plan.falls
            for each in subjects
        ):
            return (
                f"{who} overlap by {shown(breach.needed - breach.value)} m{and_others(breach, 2)}"
            )
        return f"{who} come within {shown(breach.value)} m, {why}{and_others(breach, 2)}"

    return describe

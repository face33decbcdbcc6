"""A motion as the curves of a .skyc file, which stray only as far as the limits leave room."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, lengths
from ..base.work import Progress, Work
from ..geometry.curve_fit import Paces, SegmentEnds, fitted
from ..model.curves import Curves
from .flight import DRIFT
from .measures import SLACK
from .near_pairs import near_pairs
from .subjects import Subject

# In metres: how far curves stray at most, how much of that smoothing may take, and how far they
# stray where a bound leaves no room.
_MOST_ERROR, _MOST_SMOOTHED, _AT_A_BOUND = 0.019, 0.006, 4e-4
# In seconds: from one knot to the next. A segment lasts at most so many, or the server splits it.
_STEP, _MOST_STEPS = 0.04, 1500
_POSES_AT_A_TIME, _STEPS_FOR_NEIGHBORS = 400_000, 25


class _Frames:
    """The places of all subjects' units on the frames around some seconds."""

    def __init__(self, places: Array, first: int, seconds: float) -> None:
        """(f, n, 3) `places` are `seconds` apart, from the frame that is `first` after time 0."""
        self._places, self._first, self._seconds = places, first, seconds

    def _straight(self, times: Array) -> Array:
        whole, share = np.divmod(times / self._seconds - self._first, 1)
        rows = whole.astype(np.intp)
        before = self._places[rows]
        return np.asarray(before + (self._places[rows + 1] - before) * share[:, None, None])

    def _rounded(self, times: Array) -> Array:
        """On the quadratic spline of the frames, whose speeds and accelerations are theirs."""
        at = times / self._seconds - self._first
        rows, share = np.rint(at).astype(np.intp), (at - np.rint(at))[:, None, None]
        here = self._places[rows]
        before, after = here - self._places[rows - 1], self._places[rows + 1] - here
        return np.asarray(
            here + (before + after) * (share / 2) + (after - before) * (share**2 / 2 + 1 / 8)
        )

    def knots(self, times: Array, stride: float) -> tuple[SegmentEnds, float]:
        """Knots on or between some times, and how far they are from the frames.

        A motion that jolts, or that was imported as rows `stride` apart, keeps its corners.
        """
        jolt = float(lengths(np.diff(self._places, 2, axis=0)).max())
        smoothed = jolt * (1 + (_STEP / self._seconds) ** 2) / 8
        if smoothed <= _MOST_SMOOTHED and not stride:
            before, after = (self._rounded(times + side * _STEP) for side in (-0.5, 0.5))
            return SegmentEnds(
                times, (before + after) / 2, (after - before) / _STEP, False
            ), smoothed
        frames = np.round((self._first + np.arange(len(self._places))) * self._seconds, 3)
        inner = frames[(frames > times[0] + 0.0055) & (frames < times[-1] - 0.0055)]
        times, reach = np.unique(np.r_[times[0], inner, times[-1]]), max(stride / 2, self._seconds)
        before, after = (self._straight(times + side * reach) for side in (-1, 1))
        # A corner moves to a whole millisecond.
        strayed = min(0.001 * lengths(np.diff(self._places, axis=0)).max() / self._seconds, 0.015)
        return SegmentEnds(
            times, self._straight(times), (after - before) / (2 * reach), True
        ), strayed


def _frames_around(subjects: Sequence[Subject], start: float, end: float) -> Work[_Frames]:
    playback = subjects[0].playback
    seconds = playback.step / playback.fps
    reach = _STEP + 2 * seconds + subjects[0].row_stride / playback.fps / 2
    wanted = np.arange(
        math.floor((start - reach) / seconds), (end + reach) / seconds + 1, dtype=int
    )
    last = round((playback.last - playback.first) / playback.step)
    # Past its ends the motion is mirrored about them, which keeps those ends in place.
    ends = wanted.clip(0, last)
    mirrored = (2 * ends - wanted).clip(0, last)
    numbers = np.arange(min(ends.min(), mirrored.min()), max(ends.max(), mirrored.max()) + 1)
    parts = []
    for subject in subjects:
        parts.append(
            (yield from subject.sampled(playback.first + numbers * playback.step)).positions
        )
    places = np.concatenate(parts, axis=2).swapaxes(1, 2)
    own, other = places[ends - numbers[0]], places[mirrored - numbers[0]]
    return _Frames(own + (own - other), int(wanted[0]), seconds)


def _left_by_neighbors(subjects: Sequence[Subject], places: Array) -> Array:
    """(k, n): how far each unit may stray, if those near it do so too."""
    required = max(subject.limits.min_distance for subject in subjects)
    radii = np.concatenate([s.radii * 0 + required / 2 if required else s.radii for s in subjects])
    left, own = np.full(places.shape[:2], np.inf), np.empty(0)
    for first in range(0, len(places) - 1, _STEPS_FOR_NEIGHBORS):
        block = slice(first, first + _STEPS_FOR_NEIGHBORS + 1)
        some = places[block]
        is_still = bool((some == some[0]).all())
        if not (
            first and is_still and (places[first - _STEPS_FOR_NEIGHBORS : first] == some[0]).all()
        ):
            ways = (some[:2] if is_still else some).swapaxes(1, 2)
            reaches = np.tile(radii + _MOST_ERROR, (len(ways), 1))
            pairs = near_pairs(ways, reaches, np.arange(len(ways)), None)
            needed = pairs.needed - 2 * _MOST_ERROR
            spare = pairs.distance - needed
            # Those that are well within the distance are on their pads, or past saving.
            each = np.where(spare < -_MOST_SMOOTHED, np.inf, 0.45 * spare.clip(SLACK * needed))
            own = np.full(len(radii), np.inf)
            np.minimum.at(own, np.r_[pairs.first, pairs.second], np.r_[each, each])
        left[block] = np.minimum(left[block], own)
    return left


def _left_by_heights(subject: Subject, knots: SegmentEnds) -> Array:
    """(k, n): how far each unit may stray without passing its pad, the floor or the ceiling."""
    heights = subject.heights(knots.places.swapaxes(1, 2))
    lowest, goes_across = heights.min(0), np.hypot(*knots.velocities[..., :2].T).T > DRIFT / 2
    spares = (
        np.where(lowest < max(subject.floor, 0.1), heights - lowest, np.inf),
        np.where(goes_across, heights - subject.floor, np.inf),
        (subject.limits.max_altitude or np.inf) - heights,
    )
    return np.asarray(
        np.min([np.where(each < -_MOST_SMOOTHED, np.inf, each) for each in spares], axis=0)
    ).clip(_AT_A_BOUND)


def _knot_times(subject: Subject) -> Array:
    playback = subject.playback
    length = max(round((playback.last - playback.first) / playback.fps, 3), _STEP)
    return np.r_[np.arange(0, length - _STEP / 2, _STEP).round(3), length]


def curves_of(subjects: Sequence[Subject], tight: Sequence[int] = ()) -> Work[Curves]:
    """The scene's range for the first subject. The `tight` units stray as little as they can."""
    subject, times, parts = subjects[0], _knot_times(subjects[0]), []
    limits, count = subject.limits, subject.count
    names = ("max_speed_xy", "max_speed_up", "max_speed_down", "max_acceleration")
    paces = Paces(*(limits.on(name) or np.inf for name in names))
    size = int(np.clip(_POSES_AT_A_TIME // sum(each.count for each in subjects), 100, _MOST_STEPS))
    for first, last in itertools.pairwise([*range(0, len(times) - 1, size), len(times) - 1]):
        frames = yield from _frames_around(subjects, times[first], times[last])
        knots, taken = frames.knots(times[first : last + 1], subject.row_stride / subject.fps)
        allowed = np.full((len(knots.times), count), _MOST_ERROR - taken)
        if not limits.are_none:
            allowed = np.minimum(allowed, _left_by_neighbors(subjects, knots.places)[:, :count])
        knots = knots._replace(
            places=knots.places[:, :count], velocities=knots.velocities[:, :count]
        )
        if not limits.are_none:
            allowed = np.minimum(allowed, _left_by_heights(subject, knots))
        allowed[:, list(tight)] = allowed[:, list(tight)].clip(max=_AT_A_BOUND)
        if not first:
            start = knots.places[0]
            parts.append((np.arange(count), np.zeros(count), start, np.stack((start, start), 1)))
        parts.append(fitted(knots, allowed, paces, SLACK / 2))
        yield Progress("Fitting curves", last / len(times))
    return Curves.of_rows(count, parts)

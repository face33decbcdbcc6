"""Tables without kinks: what moves along one has no step in its velocity."""

import numpy as np

from ..base.arrays import Array, places_in_runs, take

# The samples within the reach of a blur, and the most that a table gets.
_SAMPLES, _MOST = 8, 40_000


class Rounded:
    """(k, d) rows at two or more rising knots, joined by straight lines with rounded corners.

    Past its ends it runs straight on.
    """

    def __init__(self, knots: Array, rows: Array) -> None:
        gaps = np.maximum(np.diff(knots), 1e-12)
        self.knots, self._rows = knots, np.asfortranarray(rows)
        self._slopes = np.asfortranarray(np.diff(rows, axis=0) / gaps[:, None])
        reaches = np.minimum(gaps[:-1], gaps[1:]) / 2
        bends = np.diff(self._slopes, axis=0) / (4 * reaches[:, None])
        self._reaches = np.pad(reaches, 1)
        self._bends = np.asfortranarray(np.pad(bends, ((1, 1), (0, 0))))

    def __call__(self, at: Array) -> Array:
        """The (n, d) rows at (n,) places."""
        segment = (np.searchsorted(self.knots, at) - 1).clip(0, len(self.knots) - 2)
        since = at - self.knots[segment]
        nearest = segment + (2 * since > self.knots[segment + 1] - self.knots[segment])
        within = np.maximum(self._reaches[nearest] - np.abs(at - self.knots[nearest]), 0)
        rows = take(self._rows, segment).T + take(self._slopes, segment).T * since
        return np.asarray((rows + take(self._bends, nearest).T * (within * within)).T)


def covering(marks: Array, reach: float, step: float) -> Array:
    """Rising multiples of `step`, or of more if they are too many, within reach of rising marks."""
    if not len(marks):
        return marks
    parted = np.flatnonzero(np.diff(marks) > 2 * reach)
    firsts, lasts = marks[np.r_[0, parted + 1]] - reach, marks[np.r_[parted, -1]] + reach
    step = max(step, float((lasts - firsts).sum()) / _MOST)
    firsts, lasts = np.floor(firsts / step), np.ceil(lasts / step)
    span, place = places_in_runs((lasts - firsts).astype(np.intp) + 1)
    return np.asarray(np.unique(firsts[span] + place) * step)


def between(first: float, places: Array, last: float, gap: float) -> Array:
    """Two ends, and those of some rising places that are between them by more than a gap."""
    return np.r_[first, places[(places > first + gap) & (places < last - gap)], last]


def corners_of(knots: Array, rows: Array) -> Array:
    """The knots at which straight lines between (k, d) rows bend."""
    slopes = np.diff(rows, axis=0) / np.maximum(np.diff(knots), 1e-12)[:, None]
    return np.asarray(knots[1:-1][np.abs(np.diff(slopes, axis=0)).max(1, initial=0) > 1e-7])


def blurred(knots: Array, rows: Array, reach: float) -> tuple[Array, Array]:
    """Knots and rows that average straight lines between others over a reach. The ends stay."""
    first, last = float(knots[0]), float(knots[-1])
    reach = min(reach, last - first)
    step = reach / _SAMPLES
    places = between(first, covering(corners_of(knots, rows), reach + step, step), last, step / 2)
    shifts = np.arange(1 - _SAMPLES, _SAMPLES)
    looks = places[:, None] + shifts * step
    ends, weights = looks.clip(first, last), (_SAMPLES - np.abs(shifts)) / _SAMPLES**2
    # Mirrored about an end, a line goes on as it came.
    found = (
        2 * np.interp(ends, knots, column) - np.interp(2 * ends - looks, knots, column)
        for column in rows.T
    )
    averages = np.array([each @ weights for each in found]).T
    averages[[0, -1]] = rows[[0, -1]]
    return places, averages

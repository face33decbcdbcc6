"""A window's first guess: what the one before it saw ahead, and a smooth end to that."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Array
from .detour_space import DetourSpace, Needs, Stillness
from .piece import Piece
from .window import Window, norms

# In distances and usual intervals: the most speed and acceleration of a way back.
_SPEED, _PUSH = 1.0, 0.3


def _stands(earlier: Piece, still: Stillness) -> Array:
    """(intervals, a): who stands quietly from the last interval that an earlier piece saw."""
    return np.logical_and.accumulate(still.quiet[earlier.ahead - 1 :, earlier.units])


def take_needs(needs: Needs, earlier: Piece, still: Stillness) -> None:
    """Add those of an earlier piece's look ahead."""
    units, ahead = earlier.units, earlier.ahead
    needs.in_morph[:ahead, units] |= earlier.needs[0]
    needs.otherwise[:ahead, units] |= earlier.needs[1]
    needs.leisure[units] = np.maximum(needs.leisure[units], earlier.leisure)
    needs.otherwise[ahead - 1 :, units] |= _stands(earlier, still) & earlier.needs[1, -1]


def shortened(earlier: Piece, window: Window) -> Piece:
    """With next to none of its guess. What was to be over with a morph still is."""
    short, in_morph = earlier.looking_ahead(1), window.morphing[0, window.table.formation] > 0
    needs = short.needs.copy()
    needs[0, 0] |= in_morph[earlier.units] & ~earlier.rows[:, -1].any(0) & ~earlier.needs[1].any(0)
    return replace(short, needs=needs)


def _way_back(rows: Array, paces: Array, distance: float) -> Array:
    """(paces, a) shares of the last of (3, rows, a) offsets that are left, on a brisk way back."""
    before, last = norms(rows[:, -2:]) / distance
    left, speed, shares = last, np.maximum(before - last, 0) / paces[0], []
    for pace in paces.tolist():
        speed = np.minimum(speed + _PUSH * pace, np.sqrt(2 * _PUSH * left).clip(max=_SPEED))
        shares.append(left := np.maximum(left - speed * pace, 0))
    return np.asarray(shares / np.maximum(last, 1e-9))


def going_on(
    window: Window, earlier: Piece, space: DetourSpace, still: Stillness, goes_back: bool
) -> Array:
    """The (3, rows, n) spline that has an earlier piece's look ahead, and then rests or fades.

    One that `goes_back` fades at once, whatever the units need.
    """
    units, known, count = earlier.units, earlier.ahead + 2, len(window.table.formation)
    guess = np.zeros((3, window.basis.shape[1], count))
    # It could not see who must be on their way just past its end.
    pinned = window.absent[:, space.units]
    pinned[: earlier.ahead] = False
    taper = np.ones((known, count))
    taper[2:, space.units] = space.away_from(pinned)[2:known]
    guess[:, :known, units] = rows = earlier.rows[:, -known:] * taper[:, units]
    if known == guess.shape[1]:
        return guess
    fading = np.zeros((guess.shape[1] - known + 1, count))
    fading[:, space.units] = space.fading[known - 1 :]
    fading = fading[:, units]
    fading = np.minimum.accumulate(np.minimum(fading[1:] / np.maximum(fading[0], 1e-3), 1))
    # What began long ago may outlast the needs that are still in sight.
    in_morph, otherwise = (each.any(0) for each in earlier.needs)
    must_end = (in_morph & ~otherwise & (earlier.leisure == 1)) | window.absent[:, units].any(0)
    back = _way_back(rows, window.paces[window.interval_of_row[known:]], window.table.distance)
    fading = np.maximum(np.minimum(fading, back) if goes_back else fading, back * ~must_end)
    coasting = np.cumsum(0.5 ** np.arange(1, len(fading) + 1))[:, None]
    speed = np.diff(rows[:, -2:], axis=1) * ~_stands(earlier, still)[-1]
    guess[:, known:, units] = (rows[:, -1:] + speed * coasting) * fading
    return guess

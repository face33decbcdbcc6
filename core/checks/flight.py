"""The rules of real flight: the fence, the ground, and a start and an end on it."""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array, lengths
from ..base.work import finish
from ..geometry.fence import Fence
from ..geometry.neighbors import nearest_within
from ..world.ground import Ground
from .approach import closest_approaches
from .measures import SLACK, shown
from .near_pairs import near_pairs
from .subjects import Stretch, Subject
from .violations import Breach, and_others

# In metres: what is rounding, and how near to its pad a drone has landed.
_ROUNDING, _LANDED = 1e-3, 0.02
# In metres a second.
_DRIFT = 0.01
_WORDS = {
    "geofence": "{} is {} m outside the geofence",
    "underground": "{} is {} m under the ground",
    "low_flight": "{} moves sideways at {} m/s below the floor",
    "starts_in_air": "{} begins the show {} m up",
    "not_landed": "{} ends the show {} m up",
    "still_moving": "{} ends the show at {} m/s",
}


def is_start_of_flight(subject: Subject, frames: Array) -> bool:
    is_first = frames[0] == frames[1] <= subject.playback.first + 1e-6
    return bool(subject.limits.aircraft and is_first)


def _note(subject: Subject, rule: str, frames: Array, values: Array, allowed: float) -> None:
    """Note the (k, n) values that are over what is allowed.

    They are of the last k of some frames. Each stands for the time since the frame before.
    """

    def describe(breach: Breach) -> str:
        words = _WORDS[rule].format(subject.name_of(breach.units[0]), shown(breach.value))
        return words + and_others(breach)

    if values.max() > allowed:
        spans = np.c_[frames[:-1], frames[1:]][-len(values) :]
        when = spans.mean(1) if rule == "low_flight" else spans[:, 1]
        tracker = subject.tracker(rule, "not_landed" if rule == "still_moving" else rule, describe)
        tracker.add(spans, when, values, values > allowed)


def _heights(subject: Subject, positions: Array, frame: float) -> Array:
    """(samples, n) heights over the ground, from (samples, 3, n) positions."""
    if (ground := subject.player.snapshot.settings.ground) is None:
        return positions[:, 2]
    points = positions.swapaxes(1, 2).reshape(-1, 3) / subject.metres
    terrain = Ground(ground(frame)).heights(points, np.zeros(len(points))) * subject.metres
    return np.asarray(positions[:, 2] - terrain.reshape(len(positions), -1))


def _pads(subject: Subject) -> Array:
    """(p, 3) first places, with heights over the ground, that an uneven field accounts for."""
    if subject.pads is None:
        first = subject.playback.first
        positions = finish(subject.sampled(np.array([first]))).positions
        pads = np.c_[positions[0, :2].T, _heights(subject, positions, first)[0]]
        subject.pads = pads[np.abs(pads[:, 2]) <= subject.floor / 2]
    return subject.pads


def _clearance(subject: Subject, places: Array, heights: Array) -> Array:
    """(1, n) heights of units at (3, n) places, over the ground or the pad that is under them."""
    if len(pads := _pads(subject)):
        under = nearest_within(places[:2].T, pads[:, :2], 5 * _LANDED)
        heights = heights - np.where(under < 0, 0, pads[under, 2])
    return heights[None]


def check_flight(
    subject: Subject, stretch: Stretch, frames: Array, measured: Mapping[str, Array]
) -> None:
    _check_fence(subject, stretch, frames)
    if not subject.limits.aircraft:
        return
    positions = stretch.positions
    heights = _heights(subject, positions, frames[1])
    if heights.min() < max(subject.floor, 0):
        lowest = _pads(subject)[:, 2].min(initial=0)
        _note(subject, "underground", frames, lowest - heights[1:], _ROUNDING)
        is_low = np.minimum(heights[1:-1], heights[2:]) < subject.floor - _ROUNDING
        _note(subject, "low_flight", frames, measured["max_speed_xy"] * is_low, _DRIFT)
        _check_touching(subject, positions[1:], is_low, frames[1:])
    if is_start_of_flight(subject, frames):
        clearance = _clearance(subject, positions[1], heights[1])
        _note(subject, "starts_in_air", frames[:2], clearance, _LANDED)
    if frames[-1] >= subject.playback.last - 1e-3 * subject.fps:
        clearance = _clearance(subject, positions[-1], heights[-1])
        _note(subject, "not_landed", frames, clearance, _LANDED)
        if (braking := subject.limits.max_acceleration) and clearance.max() <= _LANDED:
            stops = braking * (frames[-1] - frames[-2]) / subject.fps
            _note(subject, "still_moving", frames, measured["max_speed_down"][-1:], stops)


def _check_touching(subject: Subject, positions: Array, is_low: Array, frames: Array) -> None:
    """Below the floor, where the limit on distance is off, aircraft must still not touch."""
    needed = min(2 * float(subject.radii.min()), subject.limits.min_distance / 4 or np.inf)
    if (positions == positions[0]).all():
        positions, is_low, frames = positions[:2], is_low[:1], frames[[0, -1]]

    def describe(breach: Breach) -> str:
        who = " and ".join(map(subject.name_of, breach.units[:2]))
        return f"{who} come within {shown(breach.value)} m below the floor{and_others(breach, 2)}"

    found = closest_approaches(positions, is_low, needed)
    for at in np.flatnonzero(found.distance < needed * (1 - SLACK)).tolist():
        ends, radii = slice(at, at + 2), np.tile(is_low[at] * needed / 2, (2, 1))
        pairs = near_pairs(positions[ends], radii, frames[ends], None)
        subject.pair_tracker("touching", "overlap", describe).add(frames[at], frames[at + 1], pairs)


def _check_fence(subject: Subject, stretch: Stretch, frames: Array) -> None:
    if (fence := subject.fence) is None:
        return
    positions = stretch.positions[1:] / subject.metres
    low, high = positions.min((0, 2)), positions.max((0, 2))
    if not fence.may_cross(low, high) and fence.holds(low[None])[0]:
        return
    points = positions.swapaxes(1, 2)
    outside = ~fence.holds(points.reshape(-1, 3)).reshape(points.shape[:2])
    outside &= stretch.presence[1:] > 0
    _note(subject, "geofence", frames, _beyond(fence, points, outside) * subject.metres, _ROUNDING)


def _beyond(fence: Fence, points: Array, outside: Array) -> Array:
    """(samples, n): at least how far the (samples, n, 3) points are outside. The farthest is exact.

    Measuring takes long with a fence of many faces, so a unit is left alone while its last measure
    shows that it is still outside, and cannot be the farthest.
    """
    beyond, known, where = np.zeros(outside.shape), np.zeros(points.shape[1]), points[0].copy()
    for at in np.flatnonzero(outside.any(1)).tolist():
        moved = lengths(points[at] - where)
        is_open = (known - moved <= 100 * _ROUNDING) | (known + moved > known.max() + 1e-9)
        units = outside[at] & is_open & ((moved > 0) | (known == 0))
        known[units], where[units] = -fence.room(points[at, units])[0], points[at, units]
        beyond[at] = (known - moved * ~units) * outside[at]
    return beyond

"""The rules of real flight: the fence, the ground, and a start and an end on it."""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array
from ..base.work import finish
from ..geometry.neighbors import nearest_within
from ..world.ground import Ground
from .approach import closest_approaches
from .measures import SLACK, shown
from .subjects import Stretch, Subject

# In metres: what is rounding, and how near to its pad a drone has landed.
_ROUNDING, _LANDED = 1e-3, 0.02
# In metres a second.
_DRIFT = 0.01
_WORDS = {
    "geofence": "Unit {} is {} m outside the geofence",
    "underground": "Unit {} is {} m under the ground",
    "low_flight": "Unit {} moves sideways at {} m/s below the floor",
    "starts_in_air": "Unit {} begins the show {} m up",
    "not_landed": "Unit {} ends the show {} m up",
    "still_moving": "Unit {} ends the show at {} m/s",
}


def is_start_of_flight(subject: Subject, frames: Array) -> bool:
    is_first = frames[0] == frames[1] <= subject.playback.first + 1e-6
    return bool(subject.limits.aircraft and is_first)


def _note(subject: Subject, rule: str, frames: Array, values: Array, allowed: float) -> None:
    """Note the worst of the (frames, n) values on each frame, where it is over what is allowed."""
    worst = values.max(1)
    if (broken := worst > allowed).any():
        subject.tracker(
            rule,
            "not_landed" if rule == "still_moving" else rule,
            False,
            lambda units, value: _WORDS[rule].format(units[0], shown(value)),
        ).add(frames[broken], worst[broken], values[broken].argmax(1)[:, None])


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
        _note(subject, "underground", frames[1:], lowest - heights[1:], _ROUNDING)
        is_low = np.minimum(heights[1:-1], heights[2:]) < subject.floor - _ROUNDING
        middles = (frames[1:-1] + frames[2:]) / 2
        _note(subject, "low_flight", middles, measured["max_speed_xy"] * is_low, _DRIFT)
        _check_touching(subject, positions[1:], is_low, frames[1:])
    if is_start_of_flight(subject, frames):
        clearance = _clearance(subject, positions[1], heights[1])
        _note(subject, "starts_in_air", frames[1:2], clearance, _LANDED)
    if frames[-1] >= subject.playback.last - 1e-3 * subject.fps:
        clearance = _clearance(subject, positions[-1], heights[-1])
        _note(subject, "not_landed", frames[-1:], clearance, _LANDED)
        if (braking := subject.limits.max_acceleration) and clearance.max() <= _LANDED:
            stops = braking * (frames[-1] - frames[-2]) / subject.fps
            _note(subject, "still_moving", frames[-1:], measured["max_speed_down"][-1:], stops)


def _check_touching(subject: Subject, positions: Array, is_low: Array, frames: Array) -> None:
    """Below the floor, where the limit on distance is off, aircraft must still not touch."""
    needed = min(2 * float(subject.radii.min()), subject.limits.min_distance / 4 or np.inf)
    if (positions == positions[0]).all():
        positions, is_low, frames = positions[:2], is_low[:1], frames[:2]
    found = closest_approaches(positions, is_low, needed)
    if (broken := found.distance < needed * (1 - SLACK)).any():
        subject.tracker(
            "touching",
            "overlap",
            True,
            lambda units, value: (
                f"Units {units[0]} and {units[1]} come within {shown(value)} m below the floor"
            ),
        ).add(frames[1:][broken], found.distance[broken], np.sort(found.pair[broken]))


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
    beyond = np.zeros(outside.shape)
    # A few samples tell how far, which takes long with a fence of many faces.
    rows = np.flatnonzero(outside.any(1))
    for at in rows[:: len(rows) // 4 + 1].tolist() + rows[-1:].tolist():
        beyond[at, outside[at]] = -fence.room(points[at, outside[at]])[0] * subject.metres
    _note(subject, "geofence", frames[1:], beyond, _ROUNDING)

"""The rules of real flight: the ground, a start and an end on it, and the time in the air."""

import math
from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array
from ..base.work import Work, finish
from ..geometry.neighbors import nearest_within
from .approach import closest_approaches
from .measures import SLACK, shown
from .near_pairs import near_pairs
from .report import WARNING, Finding
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others

# In metres: what is rounding, and how near to its pad a drone has landed.
_ROUNDING, _LANDED = 1e-3, 0.02
# In metres a second.
DRIFT = 0.01
# The metres that the firmware climbs by itself, and the seconds that a show leaves for that.
_OWN_CLIMB, LEAD_IN = 2.5, 5
_WORDS = {
    "duration": "{} is in the air for {} s, which is over the limit",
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


def _pads(subject: Subject) -> Array:
    """(p, 3) first places, with heights over the ground, that an uneven field accounts for."""
    if subject.pads is None:
        start = finish(subject.sampled(np.array([subject.playback.first])))
        pads = np.c_[start.positions[0, :2].T, start.heights[0]]
        subject.pads = pads[np.abs(pads[:, 2]) <= subject.floor / 2]
    return subject.pads


def _clearances(subject: Subject, positions: Array, heights: Array) -> Array:
    """(samples, n) heights over the ground, or over the pad that a low unit is above."""
    pads, heights = _pads(subject), heights.copy()
    sample, unit = low = np.nonzero(heights <= pads[:, 2].max(initial=0) + 2 * _LANDED)
    if len(unit) and pads[:, 2].any():
        under = nearest_within(positions[sample, :2, unit], pads[:, :2], 5 * _LANDED)
        heights[low] -= np.where(under < 0, 0, pads[under, 2])
    return heights


def off_the_ground(subject: Subject, stretch: SampledFrames) -> Array:
    """(samples - 1, n): who is in the air at either end of each interval."""
    is_up = _clearances(subject, stretch.positions, stretch.heights) > _LANDED
    return np.asarray(is_up[:-1] | is_up[1:])


def _check_air_time(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    assert subject.report is not None
    seconds = off_the_ground(subject, stretch)[1:] * np.diff(frames[1:])[:, None] / subject.fps
    times = subject.air_times + np.cumsum(seconds, axis=0)
    subject.air_times = times[-1]
    subject.report.max_duration = max(subject.report.max_duration, float(times.max()))
    if limit := subject.limits.max_duration:
        _note(subject, "duration", frames, times * (seconds > 0), limit * (1 + SLACK))


def check_flight(
    subject: Subject, stretch: SampledFrames, frames: Array, measured: Mapping[str, Array]
) -> None:
    if subject.limits.aircraft or subject.limits.max_duration:
        _check_air_time(subject, stretch, frames)
    if not subject.limits.aircraft:
        return
    positions, heights = stretch.positions, stretch.heights
    if heights.min() < max(subject.floor, 0):
        lowest = _pads(subject)[:, 2].min(initial=0)
        _note(subject, "underground", frames, lowest - heights[1:], _ROUNDING)
        is_low = np.minimum(heights[1:-1], heights[2:]) < subject.floor - _ROUNDING
        _note(subject, "low_flight", frames, measured["max_speed_xy"] * is_low, DRIFT)
        _check_touching(subject, positions[1:], is_low, frames[1:])
    if is_start_of_flight(subject, frames):
        clearance = _clearances(subject, positions[1:2], heights[1:2])
        _note(subject, "starts_in_air", frames[:2], clearance, _LANDED)
    if frames[-1] >= subject.playback.last - 1e-3 * subject.fps:
        clearance = _clearances(subject, positions[-1:], heights[-1:])
        _note(subject, "not_landed", frames, clearance, _LANDED)
        if (braking := subject.limits.max_acceleration) and clearance.max() <= _LANDED:
            stops = braking * (frames[-1] - frames[-2]) / subject.fps
            _note(subject, "still_moving", frames, measured["max_speed_down"][-1:], stops)


def early_takeoff(subject: Subject) -> Work[list[Finding]]:
    """A warning if an outdoor drone is past the firmware's own climb too soon after time 0."""
    playback = subject.playback
    if not (subject.limits.aircraft and subject.count) or subject.limits.are_indoors:
        return []
    frames = playback.first + np.linspace(0.0, LEAD_IN, 51).clip(max=LEAD_IN - 0.01) * playback.fps
    heights = (yield from subject.sampled(frames[frames <= playback.last])).heights
    sample, unit = np.nonzero(heights >= _OWN_CLIMB)
    if not len(sample) or not sample[0]:
        return []
    frame, seconds = float(frames[sample[0]]), (frames[sample[0]] - playback.first) / playback.fps
    message = (
        f"{subject.name_of(unit[0])} is {_OWN_CLIMB} m up after {seconds:.3g} s. The firmware "
        f"flies that climb by itself, and is late unless the show leaves it {LEAD_IN} s"
    )
    delay = math.ceil((LEAD_IN - seconds + 0.2) * playback.fps)
    units = (int(subject.motion.unit_numbers[unit[0]]),)
    return [Finding("early_takeoff", WARNING, message, frame, units, delay, fix="start_later")]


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

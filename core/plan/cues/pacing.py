"""How fast units go in a morph, and the durations of cues that are given a speed."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array, lengths, spread
from ...base.easing import cruising_seconds
from ...base.limits import MAX_FRAME
from ...base.work import finish
from ...geometry.quaternions import from_euler, rotate
from ...model.snapshot import CueSpec, Snapshot
from ..flight.widening import MOST_WIDENING
from .inertia import most_acceleration
from .morph_timing import MAX_STAGGER
from .morph_ways import PartWays
from .planned_cue import PlannedCue
from .single_file import SingleFile

_SAMPLES, _VIA_SAMPLES = 1000, 64


def nudges(cue: PlannedCue | None) -> Any:
    """The units' (n, 3) offsets by touch-ups once a cue is complete, or 0."""
    if cue is None:
        return 0.0
    own = sum(
        rotate(from_euler(each.settings.rotation(cue.rest_frame)), each.touch_ups.offsets)
        for each in cue.touched
    )
    return own if cue.seating.moves_all else np.where(cue.moves[:, None], own, nudges(cue.previous))


def morph_ends(cue: PlannedCue) -> tuple[Array, Array, Array]:
    """The units' (n, 3) places in the world before and after a morph, and (n,) which are there.

    The anchor is taken as it is at the morph's end.
    """
    (after, there), arrivals, in_world = (
        cue.standing(),
        cue.arrivals(),
        cue.flight.airspace.in_world,
    )
    ends = (arrivals.positions + nudges(cue.previous), after + nudges(cue))
    before, after = (
        in_world(widening.of(places, 1.0) if widening else places)
        for places, widening in zip(ends, cue.flight.widenings, strict=True)
    )
    return before, after, there & arrivals.present


def _along(cue: PlannedCue, units: Array, shares: Array) -> Array:
    """(shares, units, 3) places in the world of some units that do not go straight."""
    assert cue.way is not None
    rows = np.tile(units, len(shares))
    places = cue.way(
        cue.arrivals().positions[rows], cue.goals()[rows], shares.repeat(len(units)), rows
    )
    return cue.flight.airspace.in_world(places).reshape(len(shares), -1, 3)


def peaks(cue: PlannedCue) -> dict[str, float]:
    """A plain morph's top speeds and acceleration, in the scene's lengths and seconds."""
    own, frame = cue.settings, cue.rest_frame
    before, after, _ = morph_ends(cue)
    ways, seconds = after - before, spread(np.atleast_1d(cue.morph.schedule[1]), len(after))
    ways, seconds = ways[cue.seating.moves], seconds[cue.seating.moves] / cue.snapshot.fps
    extremes = (
        lengths(ways[:, :2]),
        ways[:, 2],
        -ways[:, 2],
        lengths(ways),
        lengths(ways) / seconds,
    )
    some = np.unique([np.argsort(values / seconds)[-20:] for values in extremes])
    if isinstance(cue.way, SingleFile):
        some = np.argsort(np.abs(cue.way.arrives - cue.way.leaves)[cue.seating.moves] / seconds)[
            -20:
        ]
    for mask, way in cue.way.parts if isinstance(cue.way, PartWays) else ():
        far = (
            np.abs(way.arrives - way.leaves)
            if isinstance(way, SingleFile)
            else lengths(after - before)
        )
        some = np.union1d(some, np.argsort((far * mask)[cue.seating.moves])[-20:])
    units = np.flatnonzero(cue.seating.moves)[some]
    ways, rate = ways[some], _SAMPLES / seconds[some, None]
    times = cue.morph.by_counts(np.linspace(0, 1, _SAMPLES + 1))
    share, bow = cue.morph.eased(times)[:, None, None], own.bow(frame)
    up = cue.flight.airspace.anchor[:3, 2]
    arch = bow * np.cross(ways, up) / max(float(np.linalg.norm(up)), 1e-9) + own.lift(frame) * up
    along = ways * share if cue.way is None else _along(cue, units, share[:, 0, 0])
    velocities = np.diff(along + arch * (4 * share * (1 - share)), axis=0) * rate
    found = _peaks_of(velocities, rate)
    if cue.vias and len(cue.vias.units):
        led = cue.vias.ways(np.linspace(0, 1, _VIA_SAMPLES + 1))
        led = cue.flight.airspace.in_world(led.reshape(-1, 3)).reshape(led.shape)
        often = _VIA_SAMPLES * cue.snapshot.fps / own.duration
        more = _peaks_of(np.diff(led, axis=0) * often, often)
        found = {name: max(each, 1.002 * more[name]) for name, each in found.items()}
    return found


def _peaks_of(velocities: Array, rate: Any) -> dict[str, float]:
    values = {
        "speed": lengths(velocities),
        "max_speed_xy": lengths(velocities[..., :2]),
        "max_speed_up": velocities[..., 2],
        "max_speed_down": -velocities[..., 2],
        "max_acceleration": lengths(np.diff(velocities, axis=0) * rate) * 1.002,
    }
    return {name: float(each.max(initial=0)) for name, each in values.items()}


def slowed(cue: PlannedCue, factor: float) -> float:
    """The duration with which each unit takes so many times as long. The stagger stays."""
    own = cue.settings
    if cue.morph.goes_by_layers:
        return own.duration * factor
    moving = float(cue.morph.common_schedule[1]) * factor
    widenings = [each.seconds * cue.snapshot.fps for each in cue.flight.widenings if each]
    duration = min(moving + own.stagger, moving / (1 - MAX_STAGGER)) + sum(widenings)
    return max(duration, max(widenings, default=0) / MOST_WIDENING)


def with_durations(snapshot: Snapshot, durations: Mapping[int, float]) -> Snapshot:
    """The snapshot without speeds. Cues have these durations, by list index, or else their own."""

    def timed(index: int, cue: CueSpec) -> CueSpec:
        if not cue.settings.speed:
            return cue
        duration = durations.get(index, cue.settings.duration)
        return replace(
            cue, settings=cue.settings.replace(speed=0, duration=duration), is_paced=True
        )

    return replace(snapshot, cues=tuple(itertools.starmap(timed, enumerate(snapshot.cues))))


def duration_at(cue: PlannedCue, speed: float) -> float:
    """The duration with which the fastest unit of a plain morph peaks at a speed.

    It is longer where units would have too much acceleration.
    """
    finish(cue.timeline.seat(cue))
    found = peaks(cue)
    if factor := (top := found["speed"]) / speed:
        factor = max(factor, math.sqrt(found["max_acceleration"] / most_acceleration(cue)))
        if cue.settings.easing == "cruise":
            # Its ramps take another share of another duration.
            seconds = float(np.max(cue.morph.schedule[1])) / cue.snapshot.fps
            steepest = np.diff(cue.morph.eased(np.linspace(0, 1, _SAMPLES + 1))).max() * _SAMPLES
            way, most = top * seconds / steepest, cue.snapshot.settings.unit_acceleration
            factor = cruising_seconds(way, speed, most) / seconds
        return min(max(round(slowed(cue, factor), 2), 1.0), MAX_FRAME)
    return cue.settings.duration

"""The room that units leave to the geofence, and that aircraft leave to obstacles."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array, lengths, lerp, places_in_runs
from ..base.signals import Signal
from ..model.sources import MeshShape
from ..world.scenery import cliffs_of, in_the_air
from .crossings import moving_sideways
from .measures import shown
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others

# In metres.
_ROUNDING = 1e-3
_SHORTEST = 1 / 256
_FENCE = "the geofence"
# Gives the (m,) room at (m, 3) points in real metres, at (m,) places among the samples.
RoomAt: TypeAlias = Callable[[Array, Array], Array]


def _least_between(first: Array, last: Array, length: Array, is_straight: Array) -> Array:
    """The least room that ways of some lengths can have, with so much at their ends."""
    nearer, foot = np.minimum(first, last), (first**2 - last**2 + length**2) / (2 * length + 1e-30)
    # No wall is within the balls around the ends, so it is at best where those meet.
    across = np.sqrt(np.maximum(first**2 - foot**2, 0))
    straight = np.where((foot > 0) & (foot < length), across, nearer)
    is_covered = is_straight & (nearer > 0) & (first + last > length)
    return np.where(is_covered, straight, np.minimum((first + last - length) / 2, nearer))


def _rooms(
    ways: Array,
    gone: Array,
    there: Array,
    room_at: RoomAt,
    needed: float,
    least: float,
    since: float,
) -> tuple[Array, Array]:
    """The (samples - 1, n) room on (samples, n, 3) ways, and the (n,) room at their ends.

    `gone` has the (samples, n) lengths so far. Measuring is slow, so a way is halved only while it
    may hide a breach or a new `least`. Elsewhere, and before `since`, the room is infinite.
    """
    steps, found = len(there), np.full(there.shape, np.inf)

    def measured(unit: Array, at: Array) -> Array:
        """(3, m): the places among the samples, the room there and the length so far."""
        # A sample belongs to the interval that ends on it.
        step = np.maximum(np.ceil(at).astype(np.intp) - 1, 0)
        points, length = (lerp(e[step, unit], e[step + 1, unit], at - step) for e in (ways, gone))
        room = room_at(points, at)
        np.minimum.at(
            found, (step, unit), np.where(there[step, unit] & (at >= since), room, np.inf)
        )
        return np.array([at, room, length])

    unit = np.arange(ways.shape[1])
    start, end = (
        measured(unit, np.zeros(len(unit))),
        measured(unit, np.full(len(unit), float(steps))),
    )
    at_ends = end[1]
    while True:
        (span, _, length), worst = end - start, float(found.min())
        lowest = _least_between(start[1], end[1], length, span <= 1)
        nearer, highest = np.minimum(start[1], end[1]), (start[1] + end[1] + length) / 2
        is_broken = np.where(span > 1, highest, nearer) < needed - _ROUNDING
        may_be_worst = lowest < (worst if worst < needed else min(worst, least)) - _ROUNDING
        is_open = may_be_worst | ((lowest < needed - _ROUNDING) & ~is_broken)
        is_there = there[np.minimum(start[0].astype(np.intp), steps - 1), unit]
        is_open &= (span > 1) | ((span > _SHORTEST) & (nearer > 0) & is_there)
        filled = np.flatnonzero(is_broken & ~is_open & (span > 1))
        run, place = places_in_runs(span[filled].astype(np.intp))
        cells = start[0, filled[run]].astype(np.intp) + place, unit[filled[run]]
        np.minimum.at(found, cells, np.where(there[cells], nearer[filled[run]], np.inf))
        if not is_open.any():
            return found, at_ends
        unit, start, end, span = unit[is_open], start[:, is_open], end[:, is_open], span[is_open]
        middle = measured(unit, start[0] + np.where(span > 1, span // 2, span / 2))
        unit, start, end = np.r_[unit, unit], np.c_[start, middle], np.c_[middle, end]


def _along(
    subject: Subject,
    stretch: SampledFrames,
    room_at: RoomAt,
    needed: float,
    least: float,
    kept: str | Array,
) -> Array:
    """The (samples - 2, n) room in a stretch's own intervals, as `_rooms` gives it.

    `kept` is the name of walls that hold still, or else how far they move in each interval.
    """
    ways, there = stretch.positions[1:].swapaxes(1, 2), stretch.presence[1:] > 0
    there, strides = there[:-1] & there[1:], lengths(np.diff(ways, axis=0))
    strides = strides if isinstance(kept, str) else strides + kept[:, None]
    gone = np.cumsum(np.r_[np.zeros((1, subject.count)), strides], axis=0)
    places, known = ways[0], np.full(subject.count, -np.inf)
    if isinstance(kept, str):
        places, known = subject.known_rooms.get(kept, (places, known))
        known = known - lengths(ways[0] - places) - gone[-1]
        subject.known_rooms[kept] = ways[-1], known
    near = there.any(0) & (known < max(needed, least) - _ROUNDING)
    rooms = np.full(there.shape, np.inf)
    # The stretch before has had the start. A first stretch begins with one sample twice.
    since = 0.0 if np.array_equal(stretch.positions[0], stretch.positions[1]) else 1e-9
    if near.any():
        rooms[:, near], known[near] = _rooms(
            ways[:, near], gone[:, near], there[:, near], room_at, needed, least, since
        )
    return rooms


def _note(subject: Subject, what: str, frames: Array, rooms: Array, needed: float) -> None:
    """The value of a finding is the room that is lacking."""
    code, limit = ("geofence", "margin") if what == _FENCE else ("obstacle", "limit")

    def describe(breach: Breach) -> str:
        room, who = needed - breach.value, subject.name_of(breach.units[0])
        if room > 0:
            near = f"comes within {shown(room)} m of {what}, under the {limit} of {needed:.4g} m"
            return f"{who} {near}{and_others(breach)}"
        past = (
            f"is {shown(abs(room))} m outside"
            if code == "geofence"
            else "touches or passes through"
        )
        return f"{who} {past} {what}{and_others(breach)}"

    if (broken := rooms < needed - _ROUNDING).any():
        spans = np.c_[frames[1:-1], frames[2:]]
        subject.tracker(what, code, describe).add(spans, spans[:, 1], needed - rooms, broken)


def check_fence(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    fence, report, metres = subject.fence, subject.report, subject.metres
    if fence is None or report is None:
        return

    def room_at(points: Array, _: Array) -> Array:
        return fence.room(points / metres)[0] * metres

    margin = subject.limits.fence_margin
    rooms = _along(subject, stretch, room_at, margin, report.min_fence_room, "fence")
    report.min_fence_room = min(report.min_fence_room, float(rooms.min()))
    _note(subject, _FENCE, frames, rooms, margin)


def check_cliffs(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    """Aircraft that move sideways keep as far from steep ground as the floor is from flat."""
    snapshot, floor, metres = subject.player.snapshot, subject.floor, subject.metres
    if not (subject.limits.aircraft and snapshot.settings.ground and floor > 0):
        return
    if cliffs := cliffs_of(snapshot.settings.ground(snapshot.clock.origin), floor / metres):

        def room_at(points: Array, _: Array) -> Array:
            return cliffs.room(points / metres)[0] * metres

        rooms = _along(subject, stretch, room_at, floor, floor, "cliffs")
        rooms[~moving_sideways(subject, stretch, frames)[1:]] = np.inf
        _note(subject, "steep ground", frames, rooms, floor)


def _room_from(
    subject: Subject, mesh: Signal[MeshShape], frames: Array, far: float, points: Array, at: Array
) -> Array:
    """The room to a mesh that moves. Where that is over `far`, the room to its box will do."""
    rooms, metres = np.empty(len(points)), subject.metres
    for place in np.unique(at).tolist():
        shape = mesh(float(np.interp(place, np.arange(len(frames)), frames)))
        own = points[at == place] / metres
        low, high = shape.vertices.min(0, initial=1e9), shape.vertices.max(0, initial=-1e9)
        found = lengths(np.maximum(np.maximum(low - own, own - high), 0))
        if (near := found * metres <= far).any():
            solid = in_the_air([shape], subject.limits.min_distance / metres)
            found[near] = solid.room(own[near])[0] if solid else 1e9
        rooms[at == place] = found * metres
    return rooms


def _swings(mesh: Signal[MeshShape], frames: Array) -> Array:
    """How far a mesh's corners move at most, from each frame to the next."""
    shapes = [mesh(frame).vertices for frame in frames.tolist()]
    pairs = itertools.pairwise(shapes)
    return np.array([lengths(b - a).max(initial=0) if a.shape == b.shape else 0 for a, b in pairs])


def check_berth(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    """Note the aircraft that come nearer to an obstacle than their distance."""
    report, metres, needed = subject.report, subject.metres, subject.limits.min_distance
    if report is None or not (meshes := subject.player.snapshot.obstacles):
        return
    rooms, least = np.full((len(frames) - 2, subject.count), np.inf), report.min_obstacle_room
    if still := in_the_air([each(0) for each in meshes if each.static], needed / metres):

        def room_at(points: Array, _: Array) -> Array:
            return still.room(points / metres)[0] * metres

        rooms = _along(subject, stretch, room_at, needed, least, "obstacles")
    for mesh in (each for each in meshes if not each.static):
        room_from = partial(_room_from, subject, mesh, frames[1:], max(needed, least))
        swings = _swings(mesh, frames[1:]) * metres
        rooms = np.minimum(rooms, _along(subject, stretch, room_from, needed, least, swings))
    report.min_obstacle_room = min(least, max(float(rooms.min()), 0))
    _note(subject, "an obstacle", frames, rooms, needed)

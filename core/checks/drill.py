"""What is wrong by the count: steps that are too long, and units outside the venue."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.arrays import Array
from ..base.work import Work
from ..drill.routine import Move, move_into
from ..drill.sets import set_and_count, sets_of
from ..drill.venue import Venue, step_size
from ..motion.player import Player
from .measures import SLACK
from .report import ERROR, WARNING, Finding
from .subjects import Subject

# In metres: a unit this far outside still stands on the line.
_ON_THE_LINE = 0.02


def _worst_first(values: Array, limit: float) -> tuple[int, Array]:
    """The row of the greatest of some (c, n) values, and the units that are over a limit."""
    own = values.max(0)
    units = np.argsort(-own.round(6), kind="stable")[: (own > limit).sum()]
    return int(values[:, units[:1]].round(6).argmax()) if len(units) else 0, units


def _who(subject: Subject, units: Array) -> str:
    others = len(units) - 1
    return subject.name_of(units[0]) + f", with {others:,} more," * bool(others)


def _long_steps(subject: Subject, move: Move) -> Iterator[Finding]:
    limit, strides = (
        subject.limits.max_stride,
        move.strides * (move.is_seen[1:] & move.is_seen[:-1]),
    )
    row, units = _worst_first(strides, limit * (1 + SLACK))
    if len(units):
        value, way = float(strides[row, units[0]]), strides[:, units[0]] @ np.diff(move.counts)
        message = (
            f"{_who(subject, units)} takes steps of {value:.2f} m ({step_size(value)}) on count "
            f"{row + 1} of the move to set {move.into.number}, over the limit of {limit:.2f} m. "
            f"That way needs {math.ceil(way / limit - SLACK)} even counts"
        )
        numbers = tuple(subject.motion.unit_numbers[units].tolist())
        yield Finding("stride", ERROR, message, float(move.frames[row + 1]), numbers, value)


def _in_the_wings(player: Player, frames: Array) -> Array:
    """(c, n): who is a spare that has been sent away, or is on the way there or back."""
    found, away = np.zeros((len(frames), player.count), bool), np.zeros(player.count, bool)
    for cue in player.plan.timeline.started():
        if cue.start >= frames[-1]:
            break
        seating, before = cue.seating, away
        away = np.where(seating.moves, (seating.slot >= cue.count) & bool(cue.sends_away), away)
        own = away | (before & (frames[:, None] < cue.end - 1e-6))
        found = np.where(seating.moves & (frames[:, None] > cue.start), own, found)
    return found


def _outside(subject: Subject, move: Move, venue: Venue, when: str) -> Iterator[Finding]:
    beyond, numbers = venue.beyond(move.places[1:, :, :2]), subject.motion.unit_numbers
    if beyond.max() <= _ON_THE_LINE:
        return
    wings = _in_the_wings(subject.player, move.frames[1:]).take(numbers, 1, mode="clip")
    row, units = _worst_first(beyond * (move.is_seen[1:] & ~wings), _ON_THE_LINE)
    if len(units):
        value, frame = float(beyond[row, units[0]]), float(move.frames[row + 1])
        message = f"{_who(subject, units)} is {value:.2f} m outside the venue {when}"
        yield Finding(
            "outside_venue", WARNING, message, frame, tuple(numbers[units].tolist()), value
        )


def count_findings(
    subject: Subject, venue: Venue | None, frames: Sequence[float]
) -> Work[list[Finding]]:
    """Those of the sets that are marched between two frames."""
    limits, plan, found = subject.limits, subject.player.plan, list[Finding]()
    has_strides, venue = limits.drill and limits.max_stride, None if limits.aircraft else venue
    for each in sets_of(subject.player) if (has_strides or venue) and subject.count else ():
        if each.frame >= frames[0] and (each.since < frames[1] or not each.counts):
            tempo, metres = plan.snapshot.tempo, subject.playback.metres
            move = yield from move_into(subject.motion, each, tempo, metres)
            found += _long_steps(subject, move) if has_strides else ()
            when = f"in {'or before ' * bool(each.counts)}set {each.number}"
            found += _outside(subject, move, venue, when) if venue else ()
    return found


def name_counts(findings: Sequence[Finding], player: Player) -> None:
    """Say in which set and on which count a drill's findings are."""
    sets = sets_of(player) if findings else []
    for finding in findings:
        when = set_and_count(sets, player.snapshot.tempo, finding.frame or 0)
        finding.message = finding.message.replace(". Worst on frame", f", {when}. Worst on frame")

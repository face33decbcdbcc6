"""What a score says about time, and the tempo map that follows from that."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from ..base.errors import MusterError
from ..base.tempo import Tempo, TempoChange, runs

MOST_BEATS = 200_000


class Signature(NamedTuple):
    """A time signature, such as 6 and 8."""

    upper: int = 4
    lower: int = 4

    @property
    def length(self) -> Fraction:
        """Of a bar, in quarter notes."""
        return Fraction(4 * self.upper, self.lower)

    @property
    def beat(self) -> Fraction:
        """A bar of 6/8 has two beats, and one of 3/8 has three."""
        return Fraction(4 * (3 if self.upper % 3 == 0 and self.upper > 3 else 1), self.lower)


@dataclass
class Score:
    """All places and lengths are in quarter notes, in the order that they are played."""

    # The length and the signature of each bar. The last one is whole, and goes on.
    bars: list[tuple[Fraction, Signature]] = field(default_factory=list)
    # The quarter notes per minute from each place on.
    tempos: dict[Fraction, float] = field(default_factory=dict)
    marks: list[tuple[Fraction, str]] = field(default_factory=list)
    # Whether the first bar is an upbeat, which has the number 0.
    has_pickup: bool = False
    # What it asks for and does not spell out.
    notes: list[str] = field(default_factory=list)


def refuse_length(beats: float) -> None:
    if beats > MOST_BEATS:
        raise MusterError(f"it is over the limit of {MOST_BEATS:,} beats")


def _beat_places(score: Score) -> tuple[list[Fraction], list[int]]:
    """Where each beat begins, and the last one ends, and the index of each bar's first.

    What is left of a bar is a short beat, so that every downbeat has a whole number.
    """
    refuse_length(sum(float(length / signature.beat) for length, signature in score.bars))
    places, downbeats = [Fraction(0)], list[int]()
    for number, (length, signature) in enumerate(score.bars):
        whole, rest = divmod(length, signature.beat)
        beats = [signature.beat] * whole + [rest] * bool(rest)
        downbeats.append(len(places) - 1)
        for beat in beats[::-1] if score.has_pickup and not number else beats:
            places.append(places[-1] + beat)
    return places, downbeats


def _changes(places: Sequence[Fraction], tempos: dict[Fraction, float]) -> tuple[TempoChange, ...]:
    found, pace = [], 120.0
    for place in sorted({*places[:-1], *tempos}):
        at = min(bisect.bisect_right(places, place), len(places) - 1) - 1
        length, pace = places[at + 1] - places[at], tempos.get(place, pace)
        found.append((float(at + 1 + (place - places[at]) / length), pace / float(length)))
    return tuple(TempoChange(*each) for each in runs(found))


def marks_off_bars(score: Score) -> list[str]:
    starts = {0, *itertools.accumulate(length for length, _ in score.bars)}
    names = ", ".join(repr(name) for at, name in score.marks if at not in starts)
    return [f"These marks lie within a bar, and now mark its start: {names}"] * bool(names)


def tempo_map(score: Score) -> Tempo:
    if not all(0 < each < math.inf for each in score.tempos.values()):
        raise MusterError("it has a tempo that is not above 0")
    places, downbeats = _beat_places(score)
    sizes = [b - a for a, b in zip(downbeats, [*downbeats[1:], len(places) - 1], strict=True)]
    first_bar, starts = int(not score.has_pickup), [places[at] for at in downbeats]
    marks = {(first_bar + bisect.bisect_right(starts, at) - 1, name) for at, name in score.marks}
    return Tempo(
        _changes(places, score.tempos),
        meters=tuple(runs(list(enumerate(sizes, first_bar)))),
        marks=tuple(sorted(marks)),
    )

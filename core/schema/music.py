"""Check a user's tempos, meters and rehearsal marks."""

import itertools
from collections.abc import Mapping
from typing import Any

from ..base.tempo import TempoChange
from . import params as p
from .validation import checked, is_number, wrong

MOST_CHANGES = 100_000
TEMPO = p.number(120, "Beats per minute", low=1, high=1000).named("tempo")
BEAT = p.number(1, "The beat's number, from 1", low=-1e6, high=1e6).named("beat")
BAR = p.whole(1, "The bar's number", low=0).named("bar")
METER = p.whole(4, "Beats in a bar", low=1, high=1000).named("meter")


def _rows(name: str, value: Any, sizes: tuple[int, ...], allowed: str) -> list[tuple[Any, ...]]:
    try:
        listed = value.items() if isinstance(value, Mapping) else value
        rows = [tuple(row) for row in itertools.islice(listed, MOST_CHANGES + 1)]
    except TypeError:
        raise wrong(name, value, allowed) from None
    if isinstance(value, str) or any(len(row) not in sizes for row in rows):
        raise wrong(name, value, allowed)
    if len(rows) > MOST_CHANGES:
        raise wrong(name, value, f"at most {MOST_CHANGES:,} pairs")
    return rows


def checked_changes(tempos: Any) -> tuple[TempoChange, ...]:
    allowed = 'a tempo, or (beat, tempo) pairs, which may end in "gradual"'
    rows = [(1, tempos)] if is_number(tempos) else _rows("tempos", tempos, (2, 3), allowed)
    if not rows or any(not isinstance(e, str) or e != "gradual" for row in rows for e in row[2:]):
        raise wrong("tempos", tempos, allowed)
    changes = [TempoChange(checked(BEAT, r[0]), checked(TEMPO, r[1]), len(r) == 3) for r in rows]
    if changes[0].beat != 1 or changes[0].is_gradual:
        raise wrong("The first of the tempos", rows[0], "a plain pair for beat 1")
    for before, later in itertools.pairwise(changes):
        if later.beat <= before.beat:
            raise wrong("A beat in tempos", later.beat, f"later than {before.beat:g}")
    return tuple(changes)


def checked_meters(meter: Any) -> tuple[tuple[int, int], ...]:
    allowed = "the beats in a bar, or rising (bar, beats) pairs from bar 1, or 0 for a pickup"
    rows = [(1, meter)] if is_number(meter) else _rows("meter", meter, (2,), allowed)
    meters = tuple((checked(BAR, bar), checked(METER, beats)) for bar, beats in rows)
    if not meters or meters[0][0] > 1 or any(b[0] <= a[0] for a, b in itertools.pairwise(meters)):
        raise wrong("meter", meter, allowed)
    return meters


def checked_marks(marks: Any) -> tuple[tuple[int, str], ...]:
    rows, name = _rows("marks", marks, (2,), "(bar, name) pairs"), p.text("", "").named("A mark")
    return tuple(sorted((checked(BAR, bar), checked(name, text)) for bar, text in rows))

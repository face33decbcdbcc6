"""The tempos, meters and markers of a MIDI file."""

import io
import itertools
from fractions import Fraction
from typing import Any

from ..base.errors import MusterError
from .scores import Score, Signature, refuse_length

# Its library takes a second for about a fifth of this.
MOST_BYTES = 4 << 20


def _parsed(data: bytes, mido: Any) -> Any:
    if len(data) > MOST_BYTES:
        raise MusterError(f"it is over the limit of {MOST_BYTES >> 20} MB for MIDI")
    try:
        file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise MusterError(f"it is damaged: {str(error) or 'it ends too soon'}") from None
    if file.ticks_per_beat <= 0:
        raise MusterError("it counts in time code, and so has no beats")
    if file.type == 2 and len(file.tracks) > 1:
        raise MusterError("it holds several pieces. Save one, as MIDI type 0 or 1")
    return file


def score_of(data: bytes, mido: Any) -> Score:
    """`mido` is the library of that name."""
    file, score, signatures = _parsed(data, mido), Score(), {Fraction(0): Signature()}
    for track in file.tracks:
        ticks = itertools.accumulate(each.time for each in track)
        for tick, event in (each for each in zip(ticks, track, strict=True) if each[1].is_meta):
            place = Fraction(tick, file.ticks_per_beat)
            if event.type == "set_tempo" and event.tempo:
                score.tempos[place] = 6e7 / event.tempo
            elif event.type == "time_signature" and event.numerator:
                signatures[place] = Signature(event.numerator, event.denominator)
            elif event.type == "marker" and (name := event.text.replace("\0", "").strip()):
                score.marks.append((place, name))
    starts = sorted(signatures)
    last = max([starts[-1], *score.tempos, *(place for place, _ in score.marks)])
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        own = signatures[start]
        whole, rest = divmod((last if end is None else end) - start, own.length)
        refuse_length(len(score.bars) + whole)
        score.bars += [(own.length, own)] * (whole + (end is None))
        score.bars += [(rest, own)] * bool(rest and end is not None)
    # Notation programs write an upbeat as one bar of a shorter signature.
    (first, _), *later = score.bars
    score.has_pickup = starts[1:2] == [first] and first < later[0][0]
    return score

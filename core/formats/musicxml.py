"""The tempos, meters and rehearsal marks of a MusicXML file, with its repeats played out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..base.errors import MusterError
from . import archives
from .scores import Score, Signature, refuse_length

_NOTES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_QUARTERS = {name: 16 / 2**at for at, name in enumerate(_NOTES)}
_JUMPS = ("dacapo", "dalsegno", "segno", "tocoda", "coda", "fine")
_GRADUAL = re.compile(r"\b(rit|ritard\w*|riten\w*|rall\w*|accel\w*|allarg\w*)\b", re.I)


@dataclass
class _Measure:
    """One written bar, from all parts. Places in it are in quarter notes."""

    length: Fraction = Fraction(0)
    signature: Signature | None = None
    tempos: dict[Fraction, float] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    # A word that asks for a gradual change of tempo.
    gradual: str = ""
    opens_repeat: bool = False
    # How often the passage that ends with it is played.
    times: int = 1
    # The passes on which it is played, if it is in an ending.
    endings: frozenset[int] = frozenset()
    jumps: dict[str, str] = field(default_factory=dict)


def _number(text: str | None) -> Fraction:
    return Fraction(float(text or 0)).limit_denominator(10_000)


def _signature(time: Element) -> Signature | None:
    pairs = zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    parts = [(sum(map(int, (a.text or "").split("+"))), int(b.text or "")) for a, b in pairs]
    lower = max((each for _, each in parts), default=0)
    upper = sum(count * lower // each for count, each in parts)
    return Signature(upper, lower) if upper > 0 < lower else None


def _printed_tempo(element: Element) -> float:
    """The quarter notes per minute of a metronome mark, or 0."""
    mark = element.find(".//metronome")
    if mark is None or not (found := re.search(r"\d+(\.\d+)?", mark.findtext("per-minute", ""))):
        return 0.0
    dotted = 2 - 0.5 ** len(mark.findall("beat-unit-dot"))
    return float(found[0]) * _QUARTERS.get(mark.findtext("beat-unit", "").strip(), 1) * dotted


def _read_direction(bar: _Measure, element: Element, place: Fraction, divisions: Fraction) -> None:
    sounds = list(element.iter("sound"))
    offsets = (
        *element.findall("offset[@sound='yes']"),
        *(e for s in sounds for e in s.findall("offset")),
    )
    place = max(place + sum(_number(each.text) for each in offsets[-1:]) / divisions, Fraction(0))
    played = (float(each.get("tempo") or 0) for each in sounds)
    if tempo := next(filter(None, played), 0) or _printed_tempo(element):
        bar.tempos[place] = tempo
    for sound in sounds:
        bar.jumps |= {n: own for n in _JUMPS if (own := sound.get(n, "no")) != "no"}
    bar.marks |= {name for e in element.iter("rehearsal") if (name := (e.text or "").strip())}
    if found := _GRADUAL.search(" ".join(each.text or "" for each in element.iter("words"))):
        bar.gradual = found[0]


def _read_barline(bar: _Measure, line: Element, endings: frozenset[int]) -> frozenset[int]:
    """Takes and gives the passes of the ending that is open."""
    for repeat in line.findall("repeat"):
        if repeat.get("direction") == "forward":
            bar.opens_repeat = True
        else:
            bar.times = max(int(repeat.get("times") or 2), 1)
    for ending in line.findall("ending"):
        own = frozenset(map(int, re.findall(r"\d+", ending.get("number", ""))))
        bar.endings = bar.endings or own or endings
        endings = own if ending.get("type") == "start" else frozenset()
    return endings


def _read_part(bars: list[_Measure], written: list[Element]) -> None:
    divisions, endings = Fraction(1), frozenset[int]()
    for at, measure in enumerate(written):
        bars += [_Measure()] * (at == len(bars))
        bar, place = bars[at], Fraction(0)
        bar.endings = bar.endings or endings
        for element in measure:
            if element.tag == "attributes":
                divisions = _number(element.findtext("divisions")) or divisions
                bar.signature = bar.signature or next(map(_signature, element.iter("time")), None)
            elif element.tag in ("note", "forward", "backup") and element.find("chord") is None:
                way = -1 if element.tag == "backup" else 1
                place += way * _number(element.findtext("duration")) / divisions
                bar.length = max(bar.length, place)
            elif element.tag in ("direction", "sound"):
                _read_direction(bar, element, place, divisions)
            elif element.tag == "barline":
                endings = _read_barline(bar, element, endings)


def _measures(root: Element) -> list[_Measure]:
    parts: dict[object, list[Element]] = {}
    for part in root.findall("part"):
        parts[part] = part.findall("measure")
    for measure in root.findall("measure"):
        for part in measure.findall("part"):
            parts.setdefault(part.get("id"), []).append(part)
    bars: list[_Measure] = []
    for written in parts.values():
        _read_part(bars, written)
    if not bars:
        raise MusterError("it has no bars")
    return bars


def _played(bars: list[_Measure]) -> Iterator[int]:
    """The index of each bar as it is played. After a D.C. or D.S., nothing repeats."""
    signs = {
        (n, b.jumps[n]): at for at, b in enumerate(bars) for n in ("segno", "coda") if n in b.jumps
    }
    at, opened, turn, has_jumped = 0, 0, 1, False
    while at < len(bars):
        bar = bars[at]
        follows_ending = at and bars[at - 1].endings and not bar.endings
        if at != opened and (bar.opens_repeat or follows_ending):
            opened, turn = at, 1
        if bar.endings:
            closing = next(
                (b for b in bars[at:][:64] if b.times > 1 or b.endings != bar.endings), bar
            )
            goes_back = closing.times > 1 and closing.endings == bar.endings
            if goes_back if has_jumped else turn not in bar.endings:
                at += 1
                continue
        yield at
        back = 0 if "dacapo" in bar.jumps else signs.get(("segno", bar.jumps.get("dalsegno", "")))
        if not has_jumped and bar.times > 1 and (bar.endings or turn < bar.times):
            at, turn = opened, turn + 1
        elif has_jumped and "fine" in bar.jumps:
            return
        elif has_jumped and signs.get(("coda", bar.jumps.get("tocoda", "")), 0) > at:
            at = signs["coda", bar.jumps["tocoda"]]
        elif back is not None and not has_jumped:
            at, has_jumped = back, True
        else:
            at += 1
            opened, turn = (at, 1) if bar.times > 1 else (opened, turn)


def _root_of(data: bytes) -> Element:
    if data[:2] == b"PK":
        with archives.opened(data, "it") as archive:
            listing = archives.unpacked(archive, archive.getinfo("META-INF/container.xml"))
            paths = (each.get("full-path") for each in ElementTree.fromstring(listing).iter())
            data = archives.unpacked(archive, archive.getinfo(next(filter(None, paths), "")))
    return ElementTree.fromstring(data.lstrip(b" \r\n"))


def _score(bars: list[_Measure]) -> Score:
    score, signature, tempo, unspelled = Score(), Signature(), 0.0, dict[int, str]()
    for at, bar in enumerate(bars):
        # A repeat takes up the tempo that its first bar had.
        bar.signature = signature = bar.signature or signature
        bar.tempos = ({Fraction(0): tempo} if tempo else {}) | dict(sorted(bar.tempos.items()))
        if bar.gradual and sum(len({*e.tempos.values()} - {tempo}) for e in bars[at : at + 2]) < 2:
            unspelled[at] = bar.gradual
        tempo = next(reversed(bar.tempos.values()), tempo)
    place, words = Fraction(0), list[tuple[int, str]]()
    for count, at in enumerate(_played(bars)):
        refuse_length(count)
        bar = bars[at]
        words += [(count, unspelled.pop(at))] if at in unspelled else []
        assert bar.signature is not None
        score.tempos |= {place + within: each for within, each in bar.tempos.items()}
        score.marks += [(place, name) for name in bar.marks]
        score.bars.append((bar.length or bar.signature.length, bar.signature))
        place += score.bars[-1][0]
    score.has_pickup = len(score.bars) > 1 and score.bars[0][0] < score.bars[0][1].length
    score.bars.append((signature.length, signature))
    score.notes += [
        f"Bar {count + (not score.has_pickup)} says {word!r}, but the file does not say by how "
        "much. A MIDI file of the piece may"
        for count, word in words
    ]
    return score


def score_of(data: bytes) -> Score:
    try:
        root = _root_of(data)
        if root.tag not in ("score-partwise", "score-timewise"):
            raise MusterError("it is not a MusicXML score")
        return _score(_measures(root))
    except MusterError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError, ArithmeticError) as error:
        raise MusterError(f"it is neither MIDI nor readable MusicXML: {error}") from None

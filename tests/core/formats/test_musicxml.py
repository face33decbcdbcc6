import io
import zipfile

import numpy as np
import pytest
from music import musicxml, rest, signature

from muster.core.formats.musicxml import score_of
from muster.core.formats.scores import tempo_map

OPEN, CLOSE = (f'<barline><repeat direction="{way}"/></barline>' for way in ("forward", "backward"))


def sound(**values):
    return f"<sound {' '.join(f'{name}={str(value)!r}' for name, value in values.items())}/>"


def ending(number, kind="start"):
    return f'<barline><ending number="{number}" type="{kind}"/></barline>'


def seconds(data, beats):
    tempo = tempo_map(score_of(data))
    return np.diff([tempo.frame_of(beat + 1) for beat in range(beats + 1)]) / tempo.fps


def test_beats_follow_the_meter_and_an_upbeat_is_bar_0():
    mark = "<direction><direction-type><rehearsal>A</rehearsal></direction-type></direction>"
    dotted = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 30</per-minute>"
    data = musicxml(
        signature(3, 4) + sound(tempo=60) + rest(1.5),
        rest(1) + sound(tempo=120) + rest(2),
        signature(6, 8)
        + mark
        + f"<direction><metronome>{dotted}</metronome></direction>"
        + rest(3),
        signature(2, 2) + sound(tempo=240) + rest(4),
    )
    assert seconds(data, 11) == pytest.approx([0.5, 1, 1, 0.5, 0.5, 2, 2, 0.5, 0.5, 0.5, 0.5])
    tempo = tempo_map(score_of(data))
    assert tempo.meters == ((0, 2), (1, 3), (2, 2)) and tempo.marks == ((2, "A"),)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="a/b.xml"/></c>')
        archive.writestr("a/b.xml", data.decode().encode("utf-16"))
    assert tempo_map(score_of(packed.getvalue())) == tempo


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        (["", OPEN, CLOSE, ""], [0, 1, 2, 1, 2, 3]),
        ([CLOSE, "", CLOSE], [0, 0, 1, 2, 1, 2]),
        (
            ["", ending(1), CLOSE + ending(1, "stop"), ending(2) + ending(2, "stop"), ""],
            [0, 1, 2, 0, 3, 4],
        ),
        ([CLOSE, sound(fine="yes"), sound(dacapo="yes")], [0, 0, 1, 2, 0, 1]),
        (
            ["", sound(segno="s"), sound(tocoda="c"), sound(dalsegno="s"), sound(coda="c")],
            [0, 1, 2, 3, 1, 2, 4],
        ),
    ],
)
def test_repeats_are_played_out(signs, order):
    bars = (
        signature(1, 4) + sound(tempo=60 / (at + 1)) + rest(1) + e for at, e in enumerate(signs)
    )
    assert seconds(data := musicxml(*bars), len(order)) == pytest.approx(np.add(order, 1))
    assert len(score_of(data).bars) == len(order) + 1


def test_a_ritardando_that_is_only_a_word_is_noted():
    words = "<direction><direction-type><words>molto rit.</words></direction-type></direction>"
    (note,) = score_of(musicxml(sound(tempo=90) + rest(4), words + rest(4))).notes
    assert "Bar 2" in note and "MIDI" in note


@pytest.mark.parametrize(
    "data",
    [b"", b"PK", b"<svg/>", musicxml(), musicxml(sound(tempo="x")), musicxml(rest(1e12))],
)
def test_what_is_no_score_is_refused(data):
    with pytest.raises(ValueError, match=r"^it "):
        tempo_map(score_of(data))

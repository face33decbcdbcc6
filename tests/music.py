"""Random tempo maps, where their beats fall, and small scores. It shares no code with Muster."""

import itertools
import struct

import numpy as np


def random_tempos(random):
    beats = np.cumsum([1, *random.integers(1, 30, random.integers(0, 7))]).tolist()
    return [
        (beat, random.uniform(40, 220), *["gradual"] * int(beat > 1 and random.random() < 0.5))
        for beat in beats
    ]


def frames_of_beats(tempos, first, fps):
    """A function of the beat, by adding up thousandths of one."""
    beats = 1 + np.arange(400_001) / 1000
    middles = beats[1:] - 0.0005
    paces = np.full(len(middles), float(tempos[0][1]))
    for before, (beat, tempo, *gradual) in itertools.pairwise(tempos):
        if gradual:
            ramp = np.interp(middles, (before[0], beat), (before[1], tempo))
            paces = np.where(middles > before[0], ramp, paces)
        paces[middles > beat] = tempo
    frames = first + np.r_[0, np.cumsum(0.06 * fps / paces)]
    return lambda beat: float(np.interp(beat, beats, frames))


def midi(*events):
    """Each event is its quarter notes from the start, and a tempo, a signature or a marker."""
    track, now = b"", 0
    for place, what in events:
        wait, now = round(place * 96) - now, round(place * 96)
        if isinstance(what, str):
            kind, data = 6, what.encode()
        elif isinstance(what, tuple):
            kind, data = 0x58, bytes([what[0], what[1].bit_length() - 1, 24, 8])
        else:
            kind, data = 0x51, round(6e7 / what).to_bytes(3, "big")
        track += bytes([128 | wait >> 7, wait & 127, 255, kind, len(data)]) + data
    track += b"\0\xff\x2f\0"
    return (
        b"MThd"
        + struct.pack(">IHHH", 6, 0, 1, 96)
        + b"MTrk"
        + struct.pack(">I", len(track))
        + track
    )


def signature(upper, lower):
    time = f"<beats>{upper}</beats><beat-type>{lower}</beat-type>"
    return f"<attributes><time>{time}</time></attributes>"


def rest(quarters):
    return f"<note><rest/><duration>{round(2 * quarters)}</duration></note>"


def musicxml(*bars):
    first = "<attributes><divisions>2</divisions></attributes>"
    measures = (
        f'<measure number="{n + 1}">{first * (not n)}{e}</measure>' for n, e in enumerate(bars)
    )
    return f'<score-partwise><part id="P1">{"".join(measures)}</part></score-partwise>'.encode()

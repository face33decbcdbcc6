"""A sound's analysis: how strong each semitone is over time, and from that the levels of bands."""

import base64
import itertools
import math
import zlib
from collections.abc import Iterable

import numpy as np

from ..base.arrays import Array, smoothstep
from ..base.cache import memoized
from ..base.errors import MusterError
from ..base.signals import Clock
from ..schema.settings import FalloffSettings

_ROWS_A_SECOND = 100
# In seconds.
_WINDOW, LONGEST = 0.0427, 3600
# The middles of the semitones from 20 Hz to 20 kHz.
_TONES = 1000 * 2 ** (np.arange(-68, 53) / 12)
# A peak stands out from what is so many bins away.
_LOBE = 8
# A byte spans so many decibels below full scale.
_RANGE = 90
_AMPLITUDES = np.r_[0, 10 ** (np.linspace(-_RANGE, 0, 255) / 20)].astype(np.float32)
# A band is raised to full strength, but by no more than this against the loudest tone.
_MOST_GAIN = 30
# Levels between these shares fade to nothing, so that noise moves no unit.
_GATE = (0.02, 0.05)


def _rows(windows: Array, rate: int) -> Array:
    """(r, tones) bytes. Only peaks count: a tone's skirt, and its click, are no other tones."""
    size = windows.shape[2]
    # Channels are added by their power, since in opposite phase they would cancel.
    power = (np.abs(np.fft.rfft(windows * np.hanning(size))) ** 2).mean(1)
    levels = np.sqrt(power) * (4 / size) + 1e-12
    below, own, above = levels[:, :-2], levels[:, 1:-1], levels[:, 2:]
    around = np.pad(own, ((0, 0), (_LOBE, _LOBE)), "edge")
    floor = np.maximum(
        1.5 * np.minimum(around[:, : -2 * _LOBE], around[:, 2 * _LOBE :]), _AMPLITUDES[1]
    )
    row, at = np.nonzero((own > below) & (own >= above) & (own > floor))
    a, b, c = (each[row, at] for each in (below, own, above))
    hertz = (at + 1 + np.log(a / c) / (2 * np.log(a * c / b**2))) * rate / size
    tone = np.rint(12 * np.log2(hertz / _TONES[0])).astype(np.intp).clip(0, len(_TONES) - 1)
    cells = len(windows) * len(_TONES)
    power = np.bincount(row * len(_TONES) + tone, (a * a + b * b + c * c) / 1.5, cells)
    steps = 255 + np.rint(10 * np.log10(power + 1e-20) * 254 / _RANGE)
    return np.asarray(steps.clip(0, 255), np.uint8)


def analysed(chunks: Iterable[Array], rate: int) -> str:
    """The text to store for (s, 2) samples from -1 to 1. A row knows only what came before."""
    size = round(_WINDOW * rate / 64) * 64
    waiting, rows, done, dropped = np.zeros((size, 2)), [], 0, 0
    for chunk in chunks:
        waiting = np.r_[waiting, chunk]
        last = (dropped + len(waiting) - size) * _ROWS_A_SECOND // rate
        starts = np.arange(done, last + 2) * rate // _ROWS_A_SECOND - dropped
        if len(starts) > 1:
            windows = np.lib.stride_tricks.sliding_window_view(waiting, size, 0)[starts[:-1]]
            rows.append(_rows(windows, rate).tobytes())
            waiting, done, dropped = waiting[starts[-1] :], last + 1, dropped + starts[-1]
    return base64.b64encode(zlib.compress(b"".join(rows))).decode()


@memoized()
def _unpacked(text: str) -> Array:
    most = (LONGEST + 1) * _ROWS_A_SECOND * len(_TONES)
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), most)
        return np.frombuffer(data, np.uint8).reshape(-1, len(_TONES))
    except (ValueError, zlib.error):
        raise MusterError("The analysis of a sound is damaged. Pick the sound again") from None


@memoized()
def _levels(text: str, bands: int, low: float, high: float, attack: float, release: float) -> Array:
    """(r, bands) from 0 to 1. The last row is silence."""
    stored, edges = _unpacked(text), np.geomspace(low, high, bands + 1)
    is_in = (edges[:-1] <= _TONES[:, None]) & (edges[1:] > _TONES[:, None])
    # A band that is narrower than a semitone takes the nearest.
    middles = np.sqrt(edges[:-1] * edges[1:])
    is_in[np.abs(np.log(_TONES[:, None] / middles)).argmin(0), np.arange(bands)] = True
    rise, fall = (1 - math.exp(-3 / max(s * _ROWS_A_SECOND, 1e-3)) for s in (attack, release))
    levels = np.sqrt((_AMPLITUDES**2)[stored] @ is_in.astype(np.float32))
    levels = np.pad(levels, ((0, math.ceil(2 * release * _ROWS_A_SECOND) + 1), (0, 0)))
    least = _AMPLITUDES[max(stored.max(initial=0), 1)] / _MOST_GAIN
    levels /= np.maximum(levels.max(0), least)
    levels *= smoothstep((levels - _GATE[0]) / (_GATE[1] - _GATE[0]))
    for before, row in itertools.pairwise(levels):
        row[:] = before + (row - before) * np.where(row > before, rise, fall)
    levels[levels < 1e-3] = levels[-1] = 0
    return np.asarray(levels)


def verify(own: FalloffSettings) -> None:
    _unpacked(own.falloff_levels)
    if own.falloff_low >= own.falloff_high:
        raise MusterError(
            f"A sound's low end, {own.falloff_low:g} Hz, must be under its high end, "
            f"{own.falloff_high:g} Hz"
        )


def levels_on(own: FalloffSettings, frame: float, clock: Clock) -> Array:
    """(bands,): how loud each is by the end of a frame."""
    edges, times = (own.falloff_low, own.falloff_high), (own.falloff_attack, own.falloff_release)
    levels = _levels(own.falloff_levels, own.falloff_bands, *edges, *times)
    start, first, last = (*own.falloff_span, clock.origin, -math.inf, math.inf)[:3]
    row = math.floor((min(frame + 1, last) - start) / clock.fps * _ROWS_A_SECOND + 1e-6)
    if row < 0 or frame + 1 <= first:
        return np.asarray(levels[-1])
    # Past the end of a strip that was cut, it falls as it does in silence.
    left = math.exp(-3 * max(frame + 1 - last, 0) / max(own.falloff_release * clock.fps, 1e-3))
    return np.asarray(levels[min(row, len(levels) - 1)] * (left * (left > 1e-3)))

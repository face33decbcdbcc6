"""Skybrush's light programs: bytes that set, fade and hold a color."""

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

TICKS_PER_SECOND = 50
_END, _NOTHING, _WAIT, _WAIT_UNTIL, _SET, _FADE, _LOOP, _LOOP_END = 0, 1, 2, 3, 4, 8, 12, 13
# They fire pyrotechnics, and have one byte of their own.
_PYRO = (20, 21)
# In levels of 255.
_SUDDEN = 24


def _commands(codes: Array, colors: Array, ticks: Array) -> tuple[Array, Array]:
    """The (k, 8) bytes of commands with a color and a duration, and a mask of those in use."""
    is_gray = (colors == colors[:, :1]).all(1)
    # Gray takes one byte, and black and white take none.
    form = (is_gray * (1 + (colors[:, 0] == 0) + 2 * (colors[:, 0] == 255))) * (codes != _WAIT)
    length = np.array([3, 1, 0, 0])[form] * (codes != _WAIT)
    parts = ticks[:, None] >> 7 * np.arange(4)
    has_more = parts > 127
    data = np.c_[codes + form, colors, parts & 127 | has_more << 7].astype(np.uint8)
    return data, np.c_[codes > 0, length[:, None] > np.arange(3), codes > 0, has_more[:, :3]]


def encode(ticks: Array, colors: Array) -> bytes:
    """A program that goes from one of (k, 3) byte colors to the next, on (k,) rising ticks.

    It fades, but for a sudden change within one tick, which is a step on that tick.
    """
    changes = np.abs(np.diff(colors.astype(int), axis=0, prepend=-999)).max(1)
    durations = np.diff(ticks, prepend=0)
    fades = (changes > 0) & ((durations > 1) | (changes <= _SUDDEN))
    fades[0], durations[0] = False, 0
    events = np.flatnonzero(changes)
    holds = np.add.reduceat(np.r_[(durations * ~fades)[1:], 0], events)
    holds[0] += ticks[0]
    fades, colors = fades[events], colors[events]
    own, used = _commands(
        np.where(fades, _FADE, _SET), colors, np.where(fades, durations[events], holds)
    )
    waits, waited = _commands(np.full(len(events), _WAIT), colors, holds)
    waited &= (fades & (holds > 0))[:, None]
    return bytes(np.c_[own, waits][np.c_[used, waited]].tobytes()) + bytes([_END])


class Fades:
    """Of many units' colors on rising ticks, keeps those that fades would miss by some levels."""

    def __init__(self, tick: int, colors: Array, levels: float) -> None:
        count = len(colors)
        self._levels, self._last = levels, (tick, colors)
        self._kept = [(np.arange(count), tick, colors)]
        # How many colors each unit has kept.
        self.sizes = np.ones(count, int)
        # Where each one's fade began, and the least and most slopes that pass all colors since.
        self._ticks, self._colors = np.full((count, 1), tick), colors.astype(float)
        self._least, self._most = np.full((2, count, 3), [[[-np.inf]], [[np.inf]]])

    def add(self, tick: int, colors: Array) -> None:
        """Take the (n, 3) byte colors of the next tick."""
        slopes = (colors - self._colors) / (tick - self._ticks)
        if len(units := np.flatnonzero(((slopes < self._least) | (slopes > self._most)).any(1))):
            before, shown = self._last[0], self._last[1][units]
            self._kept.append((units.astype(np.int32), before, shown))
            self._ticks[units], self._colors[units] = before, shown
            self._least[units], self._most[units] = -np.inf, np.inf
            self.sizes[units] += 1
            slopes[units] = (colors[units] - shown.astype(float)) / (tick - before)
        # A dark drone stays quite dark.
        room = np.where(colors.any(1, keepdims=True), self._levels, 0.4) / (tick - self._ticks)
        np.maximum(self._least, slopes - room, out=self._least)
        np.minimum(self._most, slopes + room, out=self._most)
        self._last = (tick, colors)

    def programs(self) -> list[bytes]:
        kept = [*self._kept, (np.arange(len(self.sizes)), *self._last)]
        units, colors = (np.concatenate([each[at] for each in kept]) for at in (0, 2))
        ticks = np.repeat([each[1] for each in kept], [len(each[0]) for each in kept])
        rows = np.split(np.argsort(units, kind="stable"), np.cumsum(self.sizes + 1)[:-1])
        return [encode(ticks[own], colors[own]) for own in rows]


class _Program:
    """A program as it plays. `knots` has a tick, red, green and blue wherever its fade changes."""

    def __init__(self, program: bytes) -> None:
        self._program, self._at = program, 0
        self.knots = [(0, 0, 0, 0)]
        # Where each open loop begins, and its laps to go. Less than 0 is no end.
        self._loops: list[list[int]] = []

    def _byte(self) -> int:
        if self._at >= len(self._program):
            raise MusterError("its light program ends within a command")
        self._at += 1
        return self._program[self._at - 1]

    def _ticks(self) -> int:
        total = 0
        for shift in range(0, 35, 7):
            total |= ((byte := self._byte()) & 127) << shift
            if byte < 128:
                return total
        raise MusterError("its light program has a duration that is too long")

    def _color(self, form: int) -> tuple[int, int, int]:
        if not form:
            return self._byte(), self._byte(), self._byte()
        gray = self._byte() if form == 1 else 255 * (form == 3)
        return gray, gray, gray

    def step(self) -> bool:
        """Carry out one command. Returns whether there was one."""
        if self._at >= len(self._program) or (code := self._byte()) == _END:
            return False
        now, *color = self.knots[-1]
        if code in (_WAIT, _WAIT_UNTIL):
            end = self._ticks() + now * (code == _WAIT)
            self.knots.append((max(end, now), color[0], color[1], color[2]))
        elif _SET <= code < _LOOP:
            new = self._color(code % 4)
            self.knots += [(now, *new)] * (code < _FADE) + [(now + self._ticks(), *new)]
        elif code == _LOOP:
            laps = self._byte() or -1
            self._loops.append([self._at, laps])
        elif code == _LOOP_END and self._loops:
            self._loops[-1][1] -= 1
            if self._loops[-1][1]:
                self._at = self._loops[-1][0]
            else:
                self._loops.pop()
        elif code in _PYRO:
            self._byte()
        elif code != _NOTHING:
            raise MusterError(f"its light program has the unknown or stray command {code}")
        return True


def decode(program: bytes, seconds: float, most: int) -> tuple[Array, Array]:
    """The (k,) seconds and (k, 3) byte colors that a program fades between, up to a time."""
    run = _Program(program)
    # A loop that takes no time would never end. No real one has four commands to a tick.
    for _ in range(min(most, len(program) + round(4 * TICKS_PER_SECOND * seconds) + 1000)):
        if run.knots[-1][0] > seconds * TICKS_PER_SECOND or not run.step():
            knots = np.array(run.knots)
            return knots[:, 0] / TICKS_PER_SECOND, knots[:, 1:].astype(np.uint8)
    raise MusterError("its light program is too long, or loops without end")

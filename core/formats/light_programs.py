"""Skybrush's light programs: bytes that set, fade and hold a color."""

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

TICKS_PER_SECOND = 50
_END, _NOTHING, _WAIT, _WAIT_UNTIL, _SET, _FADE, _LOOP, _LOOP_END = 0, 1, 2, 3, 4, 8, 12, 13
# They fire pyrotechnics, and have one byte of their own.
_PYRO = (20, 21)


def encode(ticks: Array, colors: Array) -> bytes:
    """A program that fades from one of (k, 3) byte colors to the next, on (k,) rising ticks."""
    changes = np.r_[True, (colors[1:] != colors[:-1]).any(1)]
    kept = changes | np.r_[changes[1:], True]
    durations, changes = np.diff(ticks[kept], prepend=0), changes[kept]
    parts = durations[:, None] >> 7 * np.arange(4)
    has_more = parts > 127
    codes = np.where(changes, _FADE, _WAIT)
    codes[0] = _SET
    commands = np.c_[codes, colors[kept], parts & 127 | has_more << 7].astype(np.uint8)
    used = np.c_[codes > 0, changes, changes, changes, codes > 0, has_more[:, :3]]
    return bytes(commands[used].tobytes()) + bytes([_END])


class _Run:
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
    run = _Run(program)
    # A loop that takes no time would never end. No real one has four commands to a tick.
    for _ in range(min(most, len(program) + round(4 * TICKS_PER_SECOND * seconds) + 1000)):
        if run.knots[-1][0] > seconds * TICKS_PER_SECOND or not run.step():
            knots = np.array(run.knots)
            return knots[:, 0] / TICKS_PER_SECOND, knots[:, 1:].astype(np.uint8)
    raise MusterError("its light program is too long, or loops without end")

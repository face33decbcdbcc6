"""Gather broken limits into findings: one for each long stretch, with its worst value."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Array
from .report import ERROR, Finding

_MOST = 50


class Violations:
    """The breaches of one limit, merged into stretches of frames that each give a finding."""

    def __init__(
        self,
        code: str,
        lowest: bool,
        pause: float,
        describe: Callable[[tuple[int, ...], float], str],
    ) -> None:
        """Breaches less than `pause` frames apart are one. `describe` words the units and value."""
        self._code, self._sign, self._pause, self._describe = (
            code,
            -1 if lowest else 1,
            pause,
            describe,
        )
        # The first and last frame of each stretch, and its worst moment.
        self._runs: list[tuple[float, float, float, tuple[int, ...], float]] = []

    def worst_now(self, frame: float) -> float | None:
        """The worst value of the stretch that a breach on this frame would join, or None."""
        is_open = self._runs and (
            frame - self._runs[-1][1] <= self._pause or len(self._runs) >= _MOST
        )
        return self._runs[-1][4] if is_open else None

    def add(self, frames: Array, values: Array, units: Array) -> None:
        """Record breaches in time order: (k,) frames, (k,) values and a row of units for each."""
        for part in np.split(
            np.arange(len(frames)), np.flatnonzero(np.diff(frames) > self._pause) + 1
        ):
            if len(part):
                at = part[(values[part] * self._sign).argmax()]
                first, worst = (
                    float(frames[part[0]]),
                    (float(frames[at]), tuple(units[at].tolist()), float(values[at])),
                )
                if (before := self.worst_now(first)) is not None:
                    run = self._runs.pop()
                    # Rounding must not move a steady breach's worst moment along.
                    first, worst = (
                        run[0],
                        worst if (worst[2] - before) * self._sign > 1e-9 else run[2:],
                    )
                self._runs.append((first, float(frames[part[-1]]), *worst))

    def findings(self) -> list[Finding]:
        found = []
        for first, last, frame, units, value in self._runs:
            span = f", from frame {first:.0f} to {last:.0f}" if last - first >= 1.5 else ""
            message = f"{self._describe(units, value)}{span}. Worst on frame {round(frame, 2):g}"
            found.append(Finding(self._code, ERROR, message, frame, units, value))
        return found

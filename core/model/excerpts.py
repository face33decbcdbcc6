"""The part of an imported show that a cue plays."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple


class Excerpt(NamedTuple):
    """Seconds of the show, where 0 is no cut. At a cut, its clock speeds up or slows evenly."""

    in_point: float
    out_point: float
    ease: float
    pace: float

    @staticmethod
    def of(params: Mapping[str, Any]) -> "Excerpt":
        return Excerpt(*(params[name] for name in Excerpt._fields))

    @property
    def _ramps(self) -> tuple[float, float]:
        length = ((self.out_point or math.inf) - self.in_point) / self.pace
        ease = min(self.ease, length)
        return ease * bool(self.in_point), ease * bool(self.out_point)

    @property
    def seconds(self) -> float:
        """How long it plays."""
        return ((self.out_point or math.inf) - self.in_point) / self.pace + sum(self._ramps) / 2

    def at(self, seconds: float) -> float:
        """The show's own time, so long after it has begun to play."""
        (rise, fall), left = self._ramps, max(self.seconds - seconds, 0)
        if left <= fall:
            return self.out_point - self.pace * left**2 / (2 * fall or 1)
        if seconds < rise or (self.in_point and seconds < 0):
            return self.in_point + self.pace * max(seconds, 0) ** 2 / (2 * rise or 1)
        return self.in_point + self.pace * (seconds - rise / 2)

    def reaches(self, own: float) -> float:
        """The seconds after which it is at a time of the show."""
        (rise, fall), gone = self._ramps, (own - self.in_point) / self.pace
        left = ((self.out_point or math.inf) - own) / self.pace
        if left < fall / 2:
            return self.seconds - math.sqrt(2 * fall * max(left, 0))
        return math.sqrt(2 * rise * max(gone, 0)) if gone < rise / 2 else gone + rise / 2

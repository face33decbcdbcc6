"""Units that keep their ranks loosely: each is late by its own time, and stands a bit off."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..base import seeded
from ..base.arrays import TAU, Array, clamped, columns, lerp
from ..base.streams import Stream
from ..base.work import finish
from ..geometry.neighbors import typical_spacing
from ..model.snapshot import Snapshot
from ..plan.plan import Plan
from .placed import Placed

# In seconds: how late the last of a mob is, and the time between the moments that units blend.
LATEST, _APART = 2.0, 0.5
# In seconds: how long a change of discipline takes to show in full, and the time between looks.
_SINKING_IN, _LOOKS = 6.0, 0.25
# The further seconds that a mob takes to become a parade. Any faster, and the last would rush.
_CATCHING_UP = 12.0
# The most by which a unit's pace swings, as a share.
_SURGE = 0.08


def slack_on(snapshot: Snapshot, frame: float) -> float:
    """From 0 for a parade to 1 for a mob, as the last seconds have had it."""
    discipline, clock = snapshot.settings.discipline, snapshot.own_clock
    if discipline.static:
        return 1 - discipline(0)
    now = clock.seconds(frame)
    moments = (math.floor(now / _LOOKS) - np.arange((_SINKING_IN + _CATCHING_UP) / _LOOKS)) * _LOOKS
    weights = np.sin(np.pi * np.minimum((now - moments) / _SINKING_IN, 1)) ** 2
    slacks = np.array([1 - discipline(at) for at in (clock.origin + moments * clock.fps).tolist()])
    regained = (moments[0] - moments) / _CATCHING_UP
    slacks = np.maximum.accumulate((slacks - regained)[::-1])[::-1] + regained
    return float(clamped(weights.round(12) @ slacks / weights.round(12).sum()))


def _spanning(values: Array) -> Array:
    return np.asarray((values - values.min()) / max(float(np.ptp(values)), 1e-6))


def _at_least(lates: Array, number: int, steps: int) -> Array:
    """The (n,) weights of the moments that are over `number` steps back, out of so many.

    They have no kink, so a unit's velocity does not jump while its lateness changes.
    """
    past = lates - number
    rounded = clamped(past + 0.5) ** 2 / 2 + (1 - clamped(1.5 - past) ** 2) / 2
    is_end = (past < 0.5) if number == 0 else (past > 0.5) & (number == steps - 1)
    return np.asarray(np.where(is_end, clamped(past), rounded) * (number < steps))


class Discipline:
    """`slots` gives the units of a parade on a frame."""

    def __init__(self, plan: Plan, slots: Callable[[float], Placed]) -> None:
        self._snapshot, first = plan.snapshot, plan.timeline.cues[0]
        self._slots = lru_cache(min(2_000_000 // plan.count, 400))(slots)
        self._backs = np.arange(LATEST / _APART + 1) * _APART * plan.snapshot.own_clock.fps
        finish(plan.timeline.seat(first))
        places, seed = first.goals(), plan.snapshot.settings.seed
        spacing = typical_spacing(first.slots_at_rest.positions)
        index = 6 * plan.timeline.ids[:, None] + np.arange(6)
        own, period, self._phases, angle, reach, _ = (
            seeded.hashed(seed, index.ravel(), Stream.DISCIPLINE).reshape(-1, 6).T
        )
        # Those in one file are about as late, or they would run into each other.
        x, y = places[:, :2].T / spacing
        waves = seeded.uniform(seed, 4, 3, Stream.DISCIPLINE)
        files = sum(
            np.sin((0.4 + 1.6 * a) * x + 0.4 * (b - 0.5) * y + TAU * c) for a, b, c in waves
        )
        self._lates = _spanning(
            0.4 * _spanning(y) + 0.45 * _spanning(files + 0 * x) + 0.15 * own**3
        )
        self._rates = TAU / (5 + 4 * period)
        most = np.clip(0.45 * (spacing - 2 * plan.bodies.radius), 0, 0.3 * spacing) * np.sqrt(reach)
        self._asides = columns(most * np.cos(TAU * angle), most * np.sin(TAU * angle), 0)

    def frames(self, frame: float) -> list[float]:
        """Those whose slots make up a frame."""
        return list((frame - self._backs).tolist())

    def placed(self, frame: float) -> Placed:
        now, seconds = self._slots(frame), self._snapshot.own_clock.seconds(frame)
        if not (slack := slack_on(self._snapshot, frame)):
            return now
        swings = _SURGE / self._rates * (not self._snapshot.settings.loop)
        lates = lerp(swings, LATEST - swings, self._lates) + swings * np.sin(
            self._rates * seconds + TAU * self._phases
        )
        lates, poses, heights, levels = slack * lates / _APART, now.poses, now.heights, now.levels
        steps = len(self._backs) - 1
        for number, earlier in enumerate(self.frames(frame)[1 : math.ceil(lates.max() + 0.5) + 1]):
            further = _at_least(lates, number + 1, steps)
            then = self._slots(earlier)
            shares = (_at_least(lates, number, steps) - further) / np.maximum(1 - further, 1e-12)
            poses = poses.blended(then.poses, shares)
            if heights is not None and then.heights is not None:
                heights = lerp(heights, then.heights, shares)
            if levels is not None and then.levels is not None:
                levels = np.where(shares > 0.5, then.levels, levels)
        poses = poses.moved(poses.positions + slack * self._asides)
        return now._replace(poses=poses, heights=heights, levels=levels)

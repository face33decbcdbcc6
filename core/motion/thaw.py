"""How far units are off their planned ways in a frozen stretch, and how they return after it."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..base.arrays import Array, lengths
from ..model.frozen import Frozen
from ..plan.casualties.falls import Falls
from ..plan.orders.legs import RAMP, Pace
from ..plan.plan import Plan

# In the scene's lengths, and as a share of a place's distance from the origin: only rounding.
_SAME, _SINGLE = 2e-4, 3e-7
# In metres and seconds: the least speed at which units return, and the hardest that they speed up.
_WALK, _PUSH = 1.5, 3.0
# The share of a limit that the return takes. The rest is for the planned motion.
_OF_LIMITS = 0.4


class Thaw:
    """`planned` gives the (n, 3) places that a formation's settings now give on a frame."""

    def __init__(
        self,
        plan: Plan,
        frozen: Frozen,
        planned: Callable[[float], Array],
        falls: Callable[[float], Falls | None],
    ) -> None:
        self._falls = falls
        self._plan, self.frozen, self._planned, self.until = plan, frozen, planned, frozen.until

    def _off(self, frame: float) -> Array:
        """(n, 3). Heights on a ground follow from the rest."""
        off = self.frozen.at("positions", frame) - self._planned(frame)
        is_level = self._plan.surroundings.follows_ground
        there = self.frozen.at("presence", frame)[:, None] > 0
        return np.asarray(off * (1, 1, not is_level) * there)

    def differs(self, frame: float, detours: Array | None = None) -> bool:
        """Whether the settings, with these (n, 3) detours, put some unit elsewhere on a frame."""
        off = self._off(frame) if detours is None else self._off(frame) - detours
        places = self.frozen.at("positions", frame)
        there = self.frozen.at("presence", frame) > 0
        gaps = lengths(off) * there
        return bool((gaps > _SAME + _SINGLE * lengths(places)).any())

    @cached_property
    def _start(self) -> tuple[Array, Array, Array]:
        """The (n, 3) offsets on the last frame, their change in a frame, and (n, 1) who stands."""
        last, before = self._off(self.until), self._off(self.until - 1)
        stands = (self.frozen.falls["fallen"] == np.inf)[:, None]
        was_there = self.frozen.at("presence", self.until - 1)[:, None] > 0
        return last, (last - before) * stands * was_there, stands

    @cached_property
    def is_far(self) -> bool:
        """Whether the way back is longer than a detour."""
        offsets, _, stands = self._start
        return bool(lengths(offsets * stands).max(initial=0) > 2 * self._plan.bodies.distance)

    @cached_property
    def _push(self) -> float:
        return min(_PUSH, _OF_LIMITS * self._plan.snapshot.limits.max_acceleration or math.inf)

    @cached_property
    def _return(self) -> Pace:
        """All come back together, no faster than the formation has gone before."""
        (offsets, _, stands), snapshot = self._start, self._plan.snapshot
        places, limits, fps = self.frozen.poses["positions"], snapshot.limits, snapshot.fps
        moves = lengths(np.diff(places[:, :: len(offsets) // 64 + 1].astype(float), axis=0))
        speed = max(_WALK, float(np.quantile(moves, 0.95)) * fps if moves.size else 0)
        way = lengths(offsets * stands).max(initial=1e-9)
        parts = (lengths(offsets[:, :2]), -offsets[:, 2], offsets[:, 2])
        for name, part in zip(
            ("max_speed_xy", "max_speed_up", "max_speed_down"), parts, strict=True
        ):
            if (most := limits.on(name)) and (far := (part * stands[:, 0]).max()) > 0:
                speed = min(speed, _OF_LIMITS * most * way / far)
        # A pace takes one of its seconds to reach its speed.
        slower = max(speed / self._push / RAMP, 1) if limits.max_acceleration else 1
        return Pace(self.until, float(way), speed * slower, fps * slower)

    @cached_property
    def _braking(self) -> float:
        """The frames in which units take on their planned velocities."""
        fps = self._plan.snapshot.fps
        return fps * max(
            1.0, min(4 * float(lengths(self._start[1]).max(initial=0)) * fps / self._push, 8)
        )

    @property
    def ends(self) -> float:
        """The frame from which the offsets hold still."""
        return max(self._return.end, self.until + self._braking)

    def offsets(self, frame: float) -> Array | None:
        """(n, 3), or None if there are none."""
        if frame <= self.until:
            return self._off(frame)
        offsets, drift, stands = self._start
        # One who falls on her way back stays there.
        if falls := self._falls(frame):
            frames = falls.down.clip(self.until, frame)[:, None]
        else:
            frames = np.full((1, 1), frame)
        since = frames - self.until
        offsets = offsets * (1 - self._return.shares(frames) * stands)
        offsets = offsets + drift * (since * np.maximum(1 - since / self._braking, 0) ** 2)
        return offsets if offsets.any() else None

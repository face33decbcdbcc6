"""What falloffs and color behaviors are told about the units."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import AXES, Array, dots, lengths, lerp
from ..base.signals import Signal
from ..model.poses import ONE, Poses
from ..model.slots import Slots
from ..model.sources import Picture, Video
from ..plan.courses.course import Course
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.plan import Plan
from ..schema.settings import BehaviorSettings
from .behavior_context import Rate, layouts_of
from .ranking import along_slots, spanned


class Paint(NamedTuple):
    """(n or 1, 4) RGBA colors, and how much of each unit they cover: one share or (n,)."""

    colors: Array
    cover: Any = 1.0


class Canvas:
    """The units on a frame. With a `course` their poses are in its space, and else in the world."""

    # The first and last frame of the range, morph or hold of the behavior that runs.
    span: tuple[Any, Any] = (-np.inf, np.inf)
    # That behavior's cue, and the frame on which it begins or its figure is complete.
    cue: PlannedCue | None = None
    since = 0.0
    behavior = BehaviorSettings()
    is_narrowed = False

    def __init__(
        self,
        plan: Plan,
        frame: float,
        poses: Poses,
        course: Course | None = None,
        velocities: Callable[[], Array] = lambda: np.zeros((1, 3)),
        seats: Array | None = None,
    ) -> None:
        """`seats` has the unit whose slot each one has, if some have traded."""
        self.plan, self.frame, self.poses = plan, frame, poses
        self.velocities, self._course, self.seats = velocities, course, seats

    @cached_property
    def playing(self) -> Sequence[Playing]:
        return self.plan.timeline.in_play(self.frame)

    @cached_property
    def world(self) -> Array:
        """Their (n, 3) places in the world."""
        return (
            self._course.place(self.poses, self.frame) if self._course else self.poses
        ).positions

    @cached_property
    def local(self) -> Array:
        """Their (n, 3) places in the formation's own space."""
        return self.poses.positions if self._course else self.to_local(self.poses.positions)

    def narrowed(self, layouts: tuple[tuple[float, Slots], ...], inside: Array) -> "Canvas":
        """The same, with the slots and the (n,) units of one part as the figure."""
        own = Canvas(self.plan, self.frame, self.poses, self._course, self.velocities, self.seats)
        own.span, own.layouts, own.seen = self.span, layouts, self.seen * inside
        own.begin(self.behavior, self.cue)
        own.is_narrowed = True
        return own

    def begin(self, behavior: BehaviorSettings, cue: PlannedCue | None) -> None:
        """Note which behavior runs, and whose it is."""
        arrival = cue.end if cue and cue.number else self.plan.snapshot.clock.origin
        self.behavior, self.cue = behavior, cue
        self.since = behavior.start if behavior.use_range else arrival

    def now(self, shown: Picture | Video) -> Picture:
        """A picture, or the frame that a video of the behavior has come to."""
        if isinstance(shown, Picture):
            return shown
        fps, own = self.plan.snapshot.fps, self.behavior
        played = max(self.frame - self.since, 0) / fps * (own.frame_rate or shown.rate or fps)
        number = math.floor(played + 1e-4)
        return shown.picture(number % shown.length if own.loop else min(number, shown.length - 1))

    def to_local(self, positions: Array) -> Array:
        return self.plan.course.anchor(self.frame).inverted.apply(positions)

    def rate(self, signal: Signal[float], period: float = 1.0) -> Rate:
        snapshot = self.plan.snapshot
        return Rate(signal, period, snapshot.clock, snapshot.settings.loop, self.frame)

    @cached_property
    def seen(self) -> Array:
        """(n or 1,): how much each unit counts as a part of the figure."""
        poses = self.poses
        return poses.presence if poses.light is ONE else poses.presence * poses.light

    @cached_property
    def middle(self) -> Array:
        """(3,): the middle of the figure's bounds, in the formation's own space."""
        places = self.local
        if self.seen is not ONE:
            places = lerp(np.average(places, 0, self.seen + 1e-12)[None], places, self.seen)
        return np.asarray((places.min(0) + places.max(0)) / 2)

    @cached_property
    def layouts(self) -> tuple[tuple[float, Slots], ...]:
        return layouts_of(self.playing, self.frame)

    @cached_property
    def plane(self) -> Array:
        """(2, 3): the directions along and across the figure. A narrow one runs lengthwise."""
        return sum((share * _plane_of(slots) for share, slots in self.layouts), np.zeros((2, 3)))

    @cached_property
    def eye(self) -> Array | None:
        """(3,): where the audience is, in the formation's own space."""
        audience = self.plan.snapshot.settings.audience
        return self.to_local(audience(self.frame)[None, :3, 3])[0] if audience else None

    def around(self, center: Array | None) -> Array:
        """(n, 3) offsets from an object's (4, 4) place, or with None from the middle."""
        at = self.middle if center is None else self.to_local(center[None, :3, 3])
        return np.asarray(self.local - at)

    def along(self, way: str, center: Array | None = None, length: float = 0) -> Array:
        """(n,) values that go from 0 to 1 over the figure, or over a `length` if that is given."""
        if way == "distance":
            values = lengths(self.around(center))
        elif way == "speed":
            values = lengths(self.velocities())
        elif way in AXES or way == "auto":
            values = dots(self.local, self.plane[:1]) if way == "auto" else self.local[:, AXES[way]]
        else:
            values = along_slots(self.playing, way)
            return values if self.seats is None else values[self.seats]
        if way in ("distance", "speed"):
            return spanned(values, self.seen, length, from_zero=True)
        direction = self.plane[0] if way == "auto" else np.eye(3)[AXES[way]]
        at_rest = sum(share * slots.extents @ direction for share, slots in self.layouts)
        return spanned(values, self.seen, length, at_least=at_rest)


def _plane_of(slots: Slots) -> Array:
    x, y, z = slots.extents
    across = 0 if 2 * x >= max(y, z) else 1 if 2 * y >= z else 2
    up = 0 if across == 2 else 2 if 2 * z > (x, y)[1 - across] else 1 - across
    return np.eye(3)[[across, up]]

"""The layouts of a formation's cues, as a route needs them before it has timed those cues."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ...assignment.matcher import Matcher
from ...base.arrays import Array
from ...model.saved import MATCHES, SavedResults
from ...model.snapshot import Snapshot
from ...model.when import When
from ..courses.course import Course
from ..courses.triggers import arrival_of, fires_on
from ..times import NEVER, Edge, Times
from .pacing import duration_at, with_durations
from .planned_cue import PlannedCue
from .timeline import Timeline


class CueLayouts:
    """Triggers need the route, so this goes by the start frames that the cues store."""

    def __init__(
        self,
        snapshot: Snapshot,
        saved: SavedResults,
        matcher: Matcher | None = None,
        measured: Mapping[Edge, float] | None = None,
    ) -> None:
        """`measured` has what an earlier plan of the same has found."""
        self.snapshot, self._saved = snapshot, saved
        self._matcher = matcher or Matcher(saved.find(MATCHES))
        # All that `measure` has given, to compare with the finished plan.
        self.measured = dict(measured or {})

    def with_snapshot(self, snapshot: Snapshot) -> "CueLayouts":
        return CueLayouts(snapshot, self._saved, self._matcher, self.measured)

    @cached_property
    def cues(self) -> list[PlannedCue]:
        snapshot, starts = with_durations(self.snapshot, {}), list[float]()
        times = Times(snapshot, lambda edge: NEVER)
        for index, cue in enumerate(snapshot.cues):
            start = (
                times.cue_start(index)
                if isinstance(cue.settings.start, When)
                else cue.settings.start
            )
            starts.append(start if math.isfinite(start) else max(starts, default=0))
        return self._timeline(snapshot, starts, Course(snapshot.anchor)).cues

    def on(self, course: Course) -> Timeline:
        """The cues as their triggers start them on a course."""
        return self._timeline(self.snapshot, self.times_on(course).cue_starts(), course)

    def _timeline(self, snapshot: Snapshot, starts: Sequence[float], course: Course) -> Timeline:
        return Timeline(snapshot, starts, self._saved, self._matcher, course, keeps_dots=False)

    def measure(self, edge: Edge) -> float:
        """As `Measure`. At first, a morph lasts as it would where the formation stands."""
        if edge not in self.measured:
            self.measured[edge] = self._length(edge.at) if edge[:2] == ("ends", "cue") else NEVER
        return self.measured[edge]

    def _length(self, index: int) -> float:
        cue, speed = self._listed[index], self.snapshot.cues[index].settings.speed
        return duration_at(cue, speed) if speed else cue.end - cue.start

    @cached_property
    def _listed(self) -> list[PlannedCue]:
        return self.cues[0].timeline.listed

    def times_on(self, course: Course) -> Times:
        """The formation's times once its course is laid."""

        def measure(edge: Edge) -> float:
            if edge.noun == "cue" and edge.event == "begins":
                return fires_on(self.snapshot.cues[edge.at], self.snapshot, course)
            is_arrival = edge == ("ends", "route", 0)
            return arrival_of(course, self.snapshot) if is_arrival else self.measure(edge)

        return Times(self.snapshot, measure, course.order_frames)

    @cached_property
    def all_slots(self) -> Array:
        """(s, 3): the slots of all cues at rest."""
        return np.concatenate([cue.slots_at_rest.positions for cue in self.cues])

    @property
    def first_slots(self) -> Array:
        """(s, 3): the first cue's slots at rest."""
        return self.cues[0].slots_at_rest.positions

"""Which level of the ground a course is on."""

import numpy as np

from ...base.arrays import Array, lengths
from ...base.signals import Clock
from ...geometry.trail import arc_lengths
from ...world.terrain import LevelsAlong
from ..cues.cue_layouts import CueLayouts
from .course import Course
from .surroundings import Surroundings

# An anchor that has no trail is watched for so many seconds at most, so often in each.
_WATCHED, _LOOKS = 300, 4


class CourseLevels:
    """For a formation whose ground has decks."""

    def __init__(self, surroundings: Surroundings, cue_layouts: CueLayouts, clock: Clock) -> None:
        self._surroundings, self._cue_layouts, self._clock = surroundings, cue_layouts, clock
        self._traced: dict[Course, tuple[Array, Array, LevelsAlong]] = {}

    def of(self, course: Course, frame: float, behind: Array) -> Array:
        """The (n or 1,) levels of units that are (n,) distances behind a course's anchor."""
        if (levels := course.levels(frame, behind)) is not None:
            return levels
        if course not in self._traced:
            self._traced[course] = self._trace(course)
        frames, distances, along = self._traced[course]
        return along.at(np.interp([frame], frames, distances))

    def _trace(self, course: Course) -> tuple[Array, Array, LevelsAlong]:
        clock, terrain = self._clock, self._surroundings.terrain
        assert terrain is not None
        seconds = min(max(clock.seconds(course.rests_from), 0), _WATCHED)
        frames = clock.origin + np.arange(int(seconds * _LOOKS) + 2) * (clock.fps / _LOOKS)
        line = np.array([course.anchor(frame).position for frame in frames.tolist()])
        reach = float(lengths(self._cue_layouts.first_slots).max(initial=0))
        return frames, arc_lengths(line), terrain.levels_along(line, reach)

"""Which level of the ground a course is on."""

import numpy as np

from ...base.arrays import Array, lengths
from ...base.signals import Clock
from ...geometry.trail import arc_lengths
from ...world.terrain import Levels
from ..cues.cue_layouts import Lineup
from .course import Course
from .surroundings import Surroundings

# An anchor that has no trail is watched for so many seconds at most, so often in each.
_WATCHED, _LOOKS = 300, 4


class Floors:
    """For a formation whose ground has decks."""

    def __init__(self, surroundings: Surroundings, lineup: Lineup, clock: Clock) -> None:
        self._surroundings, self._lineup, self._clock = surroundings, lineup, clock
        self._traced: dict[Course, tuple[Array, Array, Levels]] = {}

    def of(self, course: Course, frame: float, behind: Array) -> Array:
        """The (n or 1,) floors of units that are (n,) distances behind a course's anchor."""
        if (floors := course.floors(frame, behind)) is not None:
            return floors
        if course not in self._traced:
            self._traced[course] = self._trace(course)
        frames, distances, levels = self._traced[course]
        return levels.at(np.interp([frame], frames, distances))

    def _trace(self, course: Course) -> tuple[Array, Array, Levels]:
        clock, terrain = self._clock, self._surroundings.terrain
        assert terrain is not None
        seconds = min(max(clock.seconds(course.rests_from), 0), _WATCHED)
        frames = clock.origin + np.arange(int(seconds * _LOOKS) + 2) * (clock.fps / _LOOKS)
        line = np.array([course.anchor(frame).position for frame in frames.tolist()])
        reach = float(lengths(self._lineup.slots).max(initial=0))
        return frames, arc_lengths(line), terrain.levels(line, reach)

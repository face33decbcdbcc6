"""The layouts of a formation's cues, as a route needs them before it has timed those cues."""

from functools import cached_property

import numpy as np

from ...assignment.matcher import Matcher
from ...base.arrays import Array
from ...model.saved import SavedResults
from ...model.snapshot import Snapshot
from ..courses.course import Course
from ..courses.triggers import cue_starts
from .planned_cue import PlannedCue
from .timeline import Timeline


class CueLayouts:
    """Triggers need the route, so this goes by the start frames that the cues store."""

    def __init__(self, snapshot: Snapshot, saved: SavedResults) -> None:
        self.snapshot, self._saved = snapshot, saved

    @cached_property
    def cues(self) -> list[PlannedCue]:
        starts = [cue.settings.start for cue in self.snapshot.cues]
        course = Course(self.snapshot.anchor)
        return Timeline(self.snapshot, starts, self._saved, Matcher({}), course).cues

    def on(self, course: Course) -> Timeline:
        """The cues as their triggers start them on a course."""
        starts = cue_starts(self.snapshot, course)
        return Timeline(self.snapshot, starts, self._saved, Matcher({}), course)

    @cached_property
    def all_slots(self) -> Array:
        """(s, 3): the slots of all cues at rest."""
        return np.concatenate([cue.slots_at_rest.positions for cue in self.cues])

    @cached_property
    def slots(self) -> Array:
        """As `all_slots`, without those of detachments."""
        own = [cue.slots_at_rest.positions for cue in self.cues if not cue.detached_by]
        return self.all_slots if len(own) == len(self.cues) else np.concatenate(own)

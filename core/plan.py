"""The part of a formation that has no history: where every unit's slot is, at any frame."""

from typing import Any

import numpy as np

from . import morph
from .arrays import Array
from .course import Course
from .lineup import Lineup
from .matching import Matcher
from .moment import Moment
from .params import REFERENCES
from .poses import Poses
from .roles import role_indices
from .snapshot import Snapshot
from .stack import Stack
from .triggers import start_frame
from .trip import Trip


class Plan:
    def __init__(self, snapshot: Snapshot, matcher: Matcher) -> None:
        self.snapshot = snapshot
        self.course = self._course()
        # In list order. The first cue has no start.
        self.starts = [-np.inf, *(start_frame(c, snapshot, self.course) for c in snapshot.cues[1:])]
        self.lineup = Lineup(snapshot, self.starts, matcher)
        self.count = self.lineup.count
        self.stack = Stack(snapshot.behaviors, self.lineup)
        self.cue_stacks = [Stack(cue.behaviors, self.lineup) for cue in self.lineup.cues]

    def _course(self) -> Course:
        route = self.snapshot.route
        if route is None:
            return Course(self.snapshot.anchor)
        arguments = {
            name: route.params.signal(name)
            if param.keyable or param.type in REFERENCES
            else route.params[name]
            for name, param in route.kind.params.items()
        }
        course: Course = route.kind.function(
            Trip(self.snapshot, route.shared, self._all_slots), **arguments
        )
        return course

    def _all_slots(self) -> Array:
        """Triggers depend on the route, so the route goes by the cues in list order."""
        starts = [cue.shared["start"] for cue in self.snapshot.cues]
        lineup = Lineup(self.snapshot, starts, Matcher())
        return np.concatenate(
            [stage.slots(lineup.rest_frame(n)).positions for n, stage in enumerate(lineup.stages)]
        )

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        self.course.anchor(self.snapshot.clock.start)
        for number in range(len(self.lineup.cues)):
            self.lineup.slot_count(number)
        for stack in (self.stack, *self.cue_stacks):
            for behavior in stack.behaviors:
                if behavior.shared["falloff"] == "role":
                    role_indices(self.snapshot.roles, behavior.shared["falloff_role"])

    def moment(self, frame: float, cues: list[tuple[int, Any]]) -> Moment:
        layouts, left = [], 1.0
        for number, share in cues[:0:-1]:
            part = left * float(np.mean(share) if np.ndim(share) else share)
            layouts.append((part, self.lineup.stages[number].slots(frame)))
            left -= part
        layouts.append((left, self.lineup.stages[cues[0][0]].slots(frame)))
        return Moment(frame, self.snapshot.clock, self.course, tuple(layouts[::-1]))

    def _cue_poses(self, number: int, frame: float) -> Poses:
        poses, stack = morph.seated(self.lineup, number, frame), self.cue_stacks[number]
        if not stack.behaviors or not self.count:
            return poses
        alone = [(number, 1.0)]
        return stack.apply(poses, self.moment(frame, alone), alone)

    def morphed(self, frame: float, cues: list[tuple[int, Any]]) -> Poses:
        """The poses before the formation's own behaviors."""
        poses = self._cue_poses(cues[0][0], frame)
        for number, share in cues[1:]:
            new = self._cue_poses(number, frame)
            poses = morph.morphed(self.lineup, number, frame, poses, new, share)
        return poses

    def local(self, frame: float) -> Poses:
        """The poses in the formation's own space."""
        cues = morph.in_play(self.lineup, frame)
        poses = self.morphed(frame, cues)
        if self.stack.behaviors and self.count:
            poses = self.stack.apply(poses, self.moment(frame, cues), cues)
        return poses

    def targets(self, frame: float) -> Poses:
        """The poses in the world, before steering, ground and facing."""
        return self.course.place(self.local(frame), frame)

    def state(self, frame: float) -> object:
        """Equal on two frames only if `targets` is. Far cheaper than `targets`."""
        lineup = self.lineup
        begun = lineup.begun(frame)
        if any(frame < end for end in lineup.ends[:begun]):
            return frame
        numbers = [number for number, _ in morph.in_play(lineup, frame)]
        for stack in (self.stack, *(self.cue_stacks[number] for number in numbers)):
            if any(stack.weight(index, frame) for index in range(len(stack.behaviors))):
                return frame
        return (
            begun,
            [lineup.stages[number].key(frame) for number in numbers],
            [role.settings.value("color", frame) for role in self.snapshot.roles],
            self.course.state(frame),
        )

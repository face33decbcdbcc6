"""Where every unit's slot is, at any frame. It has no history."""

from functools import partial
from typing import NamedTuple

from ..model.poses import Poses
from ..model.snapshot import BehaviorSpec
from ..plan.plan import Plan
from ..plan.planned_cue import PlannedCue, Playing
from .behavior_stack import BehaviorStack, turned_places
from .morph import Morph, seated

# The cues whose seated poses are kept at hand, to spare most frames a look in the cache.
_CUES_AT_HAND = 4


class Placed(NamedTuple):
    """One frame's poses after each step, so that no later stage has to work one out again."""

    playing: list[Playing]
    # In the formation's own space: before the formation's behaviors, and after them.
    morphed: Poses
    local: Poses
    # In the world.
    poses: Poses


class Targets:
    """The frame stage of one plan: each cue's behaviors, the morph, the formation's, the route."""

    def __init__(self, plan: Plan, without: BehaviorSpec | None = None) -> None:
        self.plan = plan
        cues = plan.timeline.cues
        self.stack = BehaviorStack(plan.snapshot.behaviors, plan, without)
        self.cue_stacks = {cue: BehaviorStack(cue.spec.behaviors, plan, without) for cue in cues}
        self._morphs = {cue: Morph(plan.snapshot, cue) for cue in cues}
        self._has_still_colors = all(role.settings.color.static for role in plan.snapshot.roles)
        self._still_poses: dict[PlannedCue, Poses] = {}
        plan.timeline.turned = partial(turned_places, plan)

    def at(
        self, frame: float, playing: list[Playing] | None = None, held: float | None = None
    ) -> Placed:
        """The slots' poses on a frame, before obstacles, steering, ground and facing.

        `playing` stands in for the cues that are then in play. Morphs are as on the frame `held`.
        """
        plan = self.plan
        held = frame if held is None else held
        playing = playing or plan.timeline.in_play(held)
        morphed = self._cue_poses(playing[0].cue, frame)
        for cue, share in playing[1:]:
            morphed = self._morphs[cue](morphed, self._cue_poses(cue, frame), share, held)
        local = morphed
        if self.stack.behaviors and plan.count:
            local = self.stack.apply(morphed, frame, playing)
        return Placed(playing, morphed, local, plan.course.place(local, frame, playing))

    def _cue_poses(self, cue: PlannedCue, frame: float) -> Poses:
        poses, stack = self._still_poses.get(cue), self.cue_stacks[cue]
        if poses is None:
            poses = seated(self.plan.snapshot, cue, frame)
            if cue.slots.static and self._has_still_colors:
                kept = [*self._still_poses.items(), (cue, poses)]
                self._still_poses = dict(kept[-_CUES_AT_HAND:])
        if not stack.behaviors or not self.plan.count:
            return poses
        return stack.apply(poses, frame, [Playing(cue, 1.0)])

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if `at` is. Far cheaper than `at`."""
        plan = self.plan
        begun = plan.timeline.begun(frame)
        if any(frame < cue.end for cue in reversed(begun)):
            return frame
        cues = [playing.cue for playing in plan.timeline.in_play(frame)]
        for stack in (self.stack, *(self.cue_stacks[cue] for cue in cues)):
            if any(stack.weight(index, frame) for index in range(len(stack.behaviors))):
                return frame
        return (
            len(begun),
            [cue.slots.at(frame).serial for cue in cues],
            [role.settings.color(frame) for role in plan.snapshot.roles],
            plan.course.state(frame),
        )

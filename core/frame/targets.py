"""Where every unit's slot is, at any frame. It depends on no order of asking."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.work import Work
from ..model.poses import Poses
from ..model.snapshot import BehaviorSpec
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.plan import Plan
from .behavior_stack import BehaviorStack, Unshaped
from .canvas import Canvas
from .discipline import Discipline, slack_on
from .fallen import Fallen
from .morph import Morph, seated
from .out_of_ranks import out_of_ranks
from .placed import Placed
from .split import by_course, joined, setting_off
from .springs import SWINGING, Spring

# The cues whose seated poses are kept at hand, to spare most frames a look in the cache.
_CUES_AT_HAND = 4


class Targets:
    """The frame stage of one plan: each cue's behaviors, the morph, the formation's, the route."""

    def __init__(self, plan: Plan, without: BehaviorSpec | None = None) -> None:
        self.plan = plan
        cues = plan.timeline.cues
        self.stack = BehaviorStack(plan, None, without)
        self.cue_stacks = {cue: BehaviorStack(plan, cue, without) for cue in cues}
        self._springs = [
            (stack, index, self._springs_of(stack.behaviors[index]))
            for stack in (self.stack, *self.cue_stacks.values())
            for index in stack.springs * bool(plan.count)
        ]
        self._morphs = {cue: Morph(plan.snapshot, cue) for cue in cues}
        self._has_still_colors = all(role.settings.color.static for role in plan.snapshot.roles)
        self._still_poses: dict[PlannedCue, Poses] = {}
        self._is_split = plan.snapshot.has_detachments or plan.snapshot.has_world_cues
        is_loose = plan.snapshot.is_loose and plan.count
        self._discipline = Discipline(plan, self._sprung) if is_loose else None
        self._fallen = plan.falls and Fallen(plan, plan.falls, self._standing)
        if plan.count and not plan.is_draft:
            self.stack.follow_falloffs(self._unshaped, without is None)
            for cue, stack in self.cue_stacks.items():
                stack.follow_falloffs(partial(self._unshaped_in, cue), without is None)
        self.has_exposures = any(s.exposures for s in (self.stack, *self.cue_stacks.values()))

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `at`, in steps. The cues that are in play must be seated."""
        cues = self.plan.timeline.in_play(frame) if self.has_exposures else ()
        loop, origin = self.plan.snapshot.settings.loop, self.plan.snapshot.clock.origin
        for stack in (*(self.cue_stacks[cue] for cue, _ in cues), self.stack):
            for index, exposure in stack.exposures.items():
                if stack.weight(index, frame):
                    yield from exposure.prepare(origin + loop if loop else frame)

    def _unshaped(self, frame: float) -> Unshaped:
        playing = self.plan.timeline.in_play(frame)
        parts: Any = (
            by_course(playing, self.plan.count) if self._is_split_in(playing) else [(playing, 1.0)]
        )
        return [(self._morphed(own, frame, frame), own, share) for own, share in parts]

    def _unshaped_in(self, cue: PlannedCue, frame: float) -> Unshaped:
        return [(self.seated(cue, frame), [Playing(cue, 1.0)], 1.0)]

    def at(
        self, frame: float, playing: list[Playing] | None = None, held: float | None = None
    ) -> Placed:
        """The slots' poses on a frame, before obstacles, steering, ground and facing.

        `playing` stands in for the cues that are then in play. Morphs are as on the frame `held`.
        """
        placed = self._standing(frame, playing, held)
        return self._fallen.among(placed, frame) if self._fallen else placed

    def _standing(
        self, frame: float, playing: list[Playing] | None = None, held: float | None = None
    ) -> Placed:
        """As `at`, with those who fall marching on."""
        if playing or held is not None:
            return self._sprung(frame, playing, held)
        placed = self._discipline.placed(frame) if self._discipline else self._sprung(frame)
        return out_of_ranks(placed, self.plan.fray.at(frame)) if self.plan.fray else placed

    def _sprung(
        self, frame: float, playing: list[Playing] | None = None, held: float | None = None
    ) -> Placed:
        """As `_standing`, with all units in their ranks."""
        placed = self._slots(frame, playing, held)
        if not self._springs or playing or held is not None:
            return placed
        slots, units = placed.poses, Canvas(self.plan, frame, placed.poses)
        swung = slots
        for stack, index, springs in self._springs:
            strength = stack.strength(index, units)
            strength = stack.weight(index, frame) * (1 if strength is None else strength)
            for spring in springs if np.any(strength) else ():
                if (offsets := spring.offsets(frame, slots)) is not None:
                    swung = spring.swung(swung, (offsets.T * (strength * slots.activity)).T)
        return placed._replace(poses=swung)

    def _springs_of(self, behavior: BehaviorSpec) -> list[Spring]:
        snapshot, own = self.plan.snapshot, behavior.params
        # They all run over the same steps.
        kept = min(2_000_000 // self.plan.count, 200) * bool(own["size"] or own["turn"])
        slots = lru_cache(kept)(lambda frame: self._slots(frame).poses)
        swings = (own["frequency"], own["damping"], bool(snapshot.settings.loop))
        return [
            Spring(slots, self._slots_state, snapshot.clock, *swings, swinging)
            for name, swinging in SWINGING.items()
            if own.get(name, True)
        ]

    def _slots(
        self, frame: float, playing: list[Playing] | None = None, held: float | None = None
    ) -> Placed:
        """As `_sprung`, without springs."""
        held = frame if held is None else held
        playing = playing or self.plan.timeline.in_play(held)
        if not self._is_split_in(playing):
            return self._on_course(playing, frame, held)
        parts = [
            (self._on_course(own, frame, held, is_part=True), weight)
            for own, weight in by_course(playing, self.plan.count)
        ]
        return joined(parts, playing, frame, setting_off(self.plan, playing, frame))

    def _is_split_in(self, playing: list[Playing]) -> bool:
        return self._is_split and any(cue.detached_by for cue, _ in playing)

    def _morphed(self, playing: list[Playing], frame: float, held: float) -> Poses:
        morphed = self._cue_poses(playing[0].cue, frame)
        for cue, share in playing[1:]:
            morphed = self._morphs[cue](morphed, self._cue_poses(cue, frame), share, held)
        for cue, _ in playing:
            if (stack := self.cue_stacks[cue]).after_morph and self.plan.count:
                morphed = stack.apply(morphed, frame, [Playing(cue, 1.0)], stack.after_morph)
        return morphed

    def _on_course(
        self, playing: list[Playing], frame: float, held: float, is_part: bool = False
    ) -> Placed:
        plan, course = self.plan, self.plan.course_of(playing[0].cue)
        local = morphed = self._morphed(playing, frame, held)
        if self.stack.shaping and plan.count:
            local = self.stack.apply(morphed, frame, playing)
        poses = course.place(local, frame, playing)
        if not plan.snapshot.settings.ground:
            return Placed(playing, morphed, local, poses)
        is_part = is_part or plan.snapshot.is_loose or frame >= plan.breaks_from - 1
        heights = (
            course.heights(poses.positions, local, frame)
            if is_part or (plan.falls and frame > plan.falls.first - 1)
            else None
        )
        levels = (
            plan.courses.levels.of(course, frame, local.positions[:, 1])
            if plan.surroundings.has_decks
            else None
        )
        return Placed(playing, morphed, local, poses, heights, levels)

    def heights(self, positions: Array, placed: Placed, frame: float) -> Array:
        """(n,) heights above their own ground, of units at (n, 3) places near their slots."""
        if placed.heights is None:
            return self.plan.course.heights(positions, placed.local, frame)
        return np.asarray(placed.heights + positions[:, 2] - placed.poses.positions[:, 2])

    def seated(self, cue: PlannedCue, frame: float) -> Poses:
        poses = self._still_poses.get(cue)
        if poses is None:
            poses = seated(self.plan.snapshot, cue, frame)
            if cue.slots.static and self._has_still_colors and cue.settings.unit_scale.static:
                kept = [*self._still_poses.items(), (cue, poses)]
                self._still_poses = dict(kept[-_CUES_AT_HAND:])
        return poses

    def _cue_poses(self, cue: PlannedCue, frame: float) -> Poses:
        poses, stack = self.seated(cue, frame), self.cue_stacks[cue]
        if stack.shaping and self.plan.count:
            poses = stack.apply(poses, frame, [Playing(cue, 1.0)])
        return (
            poses.moved(cue.ranks.closing.moved(poses.positions, frame))
            if cue.ranks.closing
            else poses
        )

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if `at` is. Far cheaper than `at`."""
        swings = any(stack.weight(index, frame) for stack, index, _ in self._springs)
        state = frame if swings else self._slots_state(frame)
        if self._discipline and not swings:
            # Units that are late still move unless all of those frames are alike.
            states = [self._slots_state(each) for each in self._discipline.frames(frame)]
            is_still = all(each == state for each in states)
            state = (state, slack_on(self.plan.snapshot, frame)) if is_still else frame
        return (state, self.plan.fray.state(frame)) if self.plan.fray else state

    def _slots_state(self, frame: float) -> object:
        plan = self.plan
        begun = plan.timeline.begun(frame)
        if any(frame < cue.end for cue in reversed(begun)):
            return frame
        cues = [playing.cue for playing in plan.timeline.in_play(frame)]
        if self._fallen and (
            self._fallen.is_changing(frame)
            or any(
                cue.ranks.closing
                and cue.ranks.closing.start.min(initial=np.inf) < frame < cue.ranks.closing.end
                for cue in cues
            )
        ):
            return frame
        for stack in (self.stack, *(self.cue_stacks[cue] for cue in cues)):
            if stack.acts((*stack.shaping, *stack.after_morph), frame):
                return frame
        return (
            len(begun),
            [cue.slots.at(frame).serial for cue in cues],
            [(cue.settings.unit_scale(frame), cue.settings.progress(frame)) for cue in cues],
            [role.settings.color(frame) for role in plan.snapshot.roles],
            [plan.course_of(cue).state(frame) for cue in cues]
            if self._is_split
            else plan.course.state(frame),
            plan.falls
            and (
                int((plan.falls.hit < frame).sum()),
                [bool(c.ranks.closing and c.ranks.closing.end <= frame) for c in cues],
            ),
        )

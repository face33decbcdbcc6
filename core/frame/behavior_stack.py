"""Run a list of behaviors: their timing, weights, falloffs and order."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import Array, smoothstep
from ..base.cache import memoized
from ..base.digest import digest
from ..base.errors import MusterError
from ..geometry import quaternions
from ..model.poses import ONE, Poses
from ..model.slots import Slots
from ..model.snapshot import BehaviorSpec
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.cues.sections import in_part, part_number
from ..plan.plan import Plan
from ..plan.runs import KeptRun
from ..schema.params import Affects
from .behavior_context import BehaviorContext, Rate, layouts_of
from .blending import blended
from .canvas import Canvas
from .exposure import Exposure, Sums
from .falloffs import BY_UNIT, falloff, plays
from .ties import SWITCH, span_of, tie

# For each course: the poses that a stack has yet to act on, its cues, and the units' share in it.
Unshaped: TypeAlias = list[tuple[Poses, Sequence[Playing], Any]]


def turned_places(plan: Plan, cue: PlannedCue, places: Slots, frame: float) -> Slots:
    """A cue's places, with its slots where those of its behaviors that turn them all have them."""
    stack = BehaviorStack(plan, cue)
    turning = [
        index
        for index, each in enumerate(stack.behaviors)
        if each.kind.turns and not (each.falloffs or _is_tied_as_one(each))
    ]
    if not (turning and (count := len(cue.slots.at(frame)))):
        return places
    positions, parts = places.positions[:count].copy(order="F"), cue.slots.at(frame).parts
    for index in turning:
        number = stack.part_of(index)
        own = slice(None) if number is None or parts is None else parts == number
        if len(points := np.asfortranarray(positions[own])):
            positions[own] = stack.apply(
                Poses(points), frame, [Playing(cue, 1.0)], [index], True
            ).positions
    return _with_positions(places, positions)


@memoized()
def _with_positions(places: Slots, positions: Array) -> Slots:
    return replace(
        places, positions=np.concatenate((positions, places.positions[len(positions) :]))
    )


def _of_units(values: Callable[[float], Array], units: Array, frame: float) -> Array:
    return np.asarray(values(frame)[units])


def _product(strength: Any, more: Any) -> Any:
    return more if strength is None else strength * more


def _is_tied_as_one(behavior: BehaviorSpec) -> bool:
    """Whether its tie fades its weight, because what goes round can fade only as a whole."""
    return behavior.settings.during != "always" and (behavior.kind.turns or behavior.kind.by_slot)


class BehaviorStack:
    """The behaviors of a formation, or of one cue, in the order that they act."""

    def __init__(
        self, plan: Plan, cue: PlannedCue | None = None, without: BehaviorSpec | None = None
    ) -> None:
        self.behaviors = behaviors = cue.spec.behaviors if cue else plan.snapshot.behaviors
        self._plan, self._cue = plan, cue
        stages = [None if each is without else self._stage(each) for each in behaviors]
        # The indices of those that act in each stage.
        self.shaping, self.after_morph, self.springs, self.painting = (
            [index for index, own in enumerate(stages) if own == stage]
            for stage in ("shaping", "after_morph", "springs", "painting")
        )
        # Colors up to the first that is tied to a morph are a cue's look, which morphs blend as a
        # whole. The formation's are so as far as they are tied to holds.
        self.coat = list(takewhile(lambda at: self._during(at) != "morph", self.painting))
        while self.coat and not cue and self._during(self.coat[-1]) == "always":
            self.coat.pop()
        self.effects = self.painting[len(self.coat) :]
        weights = [behavior.settings.weight for behavior in behaviors]
        # The part of each weight that never changes.
        self._steady = [weight(0) if weight.static else 1.0 for weight in weights]
        self._rates = [
            [(name, b.params[name], p.period) for name, p in b.kind.params.items() if p.period]
            for b in behaviors
        ]
        self._fixed_weights: list[float] | None = None
        if all(
            each.settings.values.static and not (each.settings.use_range or _is_tied_as_one(each))
            for each in behaviors
        ):
            self._fixed_weights = [self.weight(index, 0) for index in range(len(behaviors))]
        self._settled: dict[tuple[int, int], float] = {}
        self.exposures: dict[int, Exposure] = {}

    def follow_falloffs(self, before: Callable[[float], Unshaped], is_kept: bool) -> None:
        """Have units turn only while they are inside, where a falloff changes.

        `before` gives what the stack acts on, on a frame. What `is_kept` outlives the plan.
        """
        plan, snapshot = self._plan, self._plan.snapshot
        for place, index in enumerate(self.shaping):
            kind, own = self.behaviors[index].kind, self.behaviors[index].settings
            is_graded = kind.turns and kind.graded and self.behaviors[index].falloffs
            if not is_graded or self._is_steady(index):
                continue
            starts = [snapshot.clock.origin]
            if not snapshot.settings.loop:
                starts += [own.start] * own.use_range
                starts += [self._cue.departure] if self._cue else []
            sort = (
                Sums,
                self._cue and self._cue.index,
                place,
                plan.falls and digest(plan.falls.hit),
            )
            _, signal, period = self._rates[index][0]
            self.exposures[index] = Exposure(
                Rate(signal, period, snapshot.clock, 0, 0),
                partial(self._strength_on, before, place),
                max(starts),
                KeptRun.of(plan, Affects.PLACES, lambda: (Sums(), snapshot.clock.origin), sort)
                if is_kept
                else None,
            )

    def _strength_on(self, before: Callable[[float], Unshaped], place: int, frame: float) -> Array:
        own, strength = self.behaviors[self.shaping[place]], np.zeros(self._plan.count)
        for poses, playing, share in before(frame):
            poses = self.apply(poses, frame, playing, self.shaping[:place])
            units = Canvas(self._plan, frame, poses, self._plan.course_of(playing[0].cue))
            inside = falloff(own, units, self._cue)
            strength += share * _product(self._in_part(self.shaping[place]), inside)
        return strength

    def _during(self, index: int) -> str:
        return self.behaviors[index].settings.during

    def _stage(self, behavior: BehaviorSpec) -> str:
        kind = behavior.kind
        if kind.paints:
            return "painting"
        if kind.springs:
            return "springs"
        # A morph would blend a tumble the short way round.
        is_late = (
            self._cue and kind.graded and not kind.turns and behavior.settings.during != "always"
        )
        return "after_morph" if is_late else "shaping"

    def part_of(self, index: int) -> int | None:
        """The number of the part of its cue that a behavior is for, unless it is for all."""
        name = self.behaviors[index].settings.part
        return part_number(name, self._cue) if name and self._cue else None

    def _in_part(self, index: int, seats: Array | None = None) -> Any:
        """(n,) 1 for the units of a behavior's part, or None if it is for all."""
        if not (self._cue and (name := self.behaviors[index].settings.part)):
            return None
        return in_part(name, self._cue) if seats is None else in_part(name, self._cue)[seats]

    def _own_layouts(self, index: int, frame: float) -> tuple[tuple[float, Slots], ...]:
        """The slots of a behavior's part, or nothing if it is for all."""
        if not self._cue or (number := self.part_of(index)) is None:
            return ()
        return ((1.0, self._cue.slots.of_part(max(number, 0), frame)),)

    def acts(self, indices: Iterable[int], frame: float) -> bool:
        return any(self.weight(index, frame) for index in indices)

    def weight(self, index: int, frame: float) -> float:
        """A behavior's weight after mute, solo and its frame range."""
        if self._fixed_weights:
            return self._fixed_weights[index]
        settings = self.behaviors[index].settings
        soloed = [other.settings.solo(frame) for other in self.behaviors]
        if settings.mute(frame) or (any(soloed) and not soloed[index]):
            return 0.0
        weight: float = settings.weight(frame)
        if settings.use_range:
            for inside, fade in (
                (frame - settings.start, settings.fade_in),
                (settings.end - frame, settings.fade_out),
            ):
                weight *= float(smoothstep(inside / fade)) if fade else inside >= 0
        if _is_tied_as_one(self.behaviors[index]):
            weight *= float(np.max(self._tie(index, frame)))
        return weight

    def _tie(self, index: int, frame: float, held: PlannedCue | None = None) -> Any:
        """In the coat of a cue that is `held`, a color does not fade as the units leave."""
        behavior, plan = self.behaviors[index], self._plan
        usual = SWITCH * plan.snapshot.own_clock.fps if behavior.kind.paints else np.inf
        fade, playing = behavior.settings.during_fade or usual, plan.timeline.in_play(frame)
        if held:
            playing = [each for each in playing if each.cue is held]
        return tie(playing, held or self._cue, behavior.settings.during, frame, fade)

    def _settled_frame(self, index: int, frame: float) -> float:
        """The latest frame, up to this one, on which a weight was nothing or its steady value."""
        settings, ends = self._plan.snapshot.settings, (0.0, self._steady[index])
        origin, scale, known = settings.time_origin, settings.time_scale, self._settled

        # It looks at the frames that were whole before the timing was scaled.
        def scaled(whole: int) -> float:
            return float(whole + (whole - origin) * (scale - 1))

        asked = at = math.floor(frame + (frame - origin) * (1 / scale - 1))
        while (
            (index, at) not in known and at > origin and self.weight(index, scaled(at)) not in ends
        ):
            at -= 1
        return known.setdefault((index, asked), known.get((index, at), scaled(at)))

    def strength(self, index: int, units: Canvas, held: PlannedCue | None = None) -> Any:
        """A behavior's share of its effect: (n,), or one for all, or None for the whole."""
        behavior, strength = self.behaviors[index], None
        # The morph itself fades those that shape a cue.
        is_faded = self._cue is None or index in self.shaping or index in self.coat
        if not (_is_tied_as_one(behavior) or (is_faded and behavior.settings.during == "always")):
            strength = self._tie(index, units.frame, held)
        if (own := self._in_part(index, units.seats)) is not None:
            strength = _product(strength, own)
        if not behavior.falloffs or (strength is not None and not np.any(strength)):
            return strength
        return _product(strength, falloff(behavior, units, self._cue))

    def apply(
        self,
        poses: Poses,
        frame: float,
        playing: Sequence[Playing],
        only: Iterable[int] | None = None,
        in_slot_order: bool = False,
    ) -> Poses:
        """The local poses after the behaviors that shape them, or after `only` some."""
        layouts, course = layouts_of(playing, frame), self._plan.course_of(playing[0].cue)
        for index in self.shaping if only is None else only:
            if not (weight := self.weight(index, frame)):
                continue
            kind, units = self.behaviors[index].kind, Canvas(self._plan, frame, poses, course)
            context = BehaviorContext(
                frame=frame,
                clock=self._plan.snapshot.clock,
                course=course,
                layouts=self._own_layouts(index, frame) or layouts,
                weight=weight,
                steady_weight=self._steady[index],
                settled_frame=partial(self._settled_frame, index, frame),
                playing=playing,
            )
            strength = None if in_slot_order else self.strength(index, units)
            if strength is not None and kind.graded:
                inside = self.exposures[index].cycles_at if index in self.exposures else None
                context = context._replace(strength=strength, made_inside=inside)
                strength = None
            run = partial(kind.function, **self._arguments(index, units))
            try:
                is_by_slot = kind.by_slot and not in_slot_order
                result = (
                    self._by_slot(run, poses, context, index) if is_by_slot else run(poses, context)
                )
            except MusterError as error:
                raise error.about(self.behaviors[index].label) from None
            if poses.activity is not ONE:
                strength = _product(strength, poses.activity)
            poses = result if strength is None else self._mixed(index, poses, result, strength)
        return poses

    def _is_steady(self, index: int) -> bool:
        """Whether a behavior's falloff is known to give each unit the same on every frame."""
        own, plan = self.behaviors[index].settings, self._plan
        is_alone = len(plan.timeline.cues) == 1 and plan.timeline.cues[0].slots.static
        is_first = plan.snapshot.moving_behaviors[0] is self.behaviors[index]
        holds_still = is_alone and is_first and plan.course.rests_from == -np.inf
        return own.values.static and all(
            each.values.static and (each.falloff in BY_UNIT or (holds_still and not plays(each)))
            for each in self.behaviors[index].falloffs
        )

    def painted(
        self, colors: Array, canvas: Canvas, only: Iterable[int], held: PlannedCue | None = None
    ) -> Array:
        """The (n or 1, 4) colors after some color behaviors, which may be a cue's coat."""
        for index in only:
            if not (weight := self.weight(index, canvas.frame)):
                continue
            strength = _product(self.strength(index, canvas, held), weight)
            if not np.any(strength):
                continue
            own, arguments = self.behaviors[index].settings, self._arguments(index, canvas)
            canvas.span = (own.start, own.end) if own.use_range else Canvas.span
            if own.during != "always":
                canvas.span = span_of(canvas.playing, held or self._cue, own.during, canvas.frame)
            canvas.begin(own, self._cue)
            part = self._own_layouts(index, canvas.frame)
            seen = canvas.narrowed(part, self._in_part(index, canvas.seats)) if part else canvas
            paint = self.behaviors[index].kind.function(seen, **arguments)
            if canvas.poses.light is not ONE:
                strength = strength * canvas.poses.light
            colors = blended(colors, paint.colors, arguments["blend"], paint.cover * strength)
        return colors

    def _mixed(self, index: int, poses: Poses, result: Poses, strength: Array) -> Poses:
        goes_round = self.behaviors[index].kind.by_slot or self.behaviors[index].kind.turns
        if not goes_round or result.rotations is poses.rotations:
            return poses.blended(result, strength)
        rotations = quaternions.blend_directions(poses.rotations, result.rotations, strength)
        blend = poses.blended(result._replace(rotations=poses.rotations), strength)
        return blend._replace(rotations=rotations)

    def _arguments(self, index: int, units: Canvas) -> dict[str, Any]:
        arguments = dict(self.behaviors[index].params.at(units.frame))
        for name, signal, period in self._rates[index]:
            arguments[name] = units.rate(signal, period)
        return arguments

    def _by_slot(self, run: Any, poses: Poses, context: BehaviorContext, index: int) -> Poses:
        """The poses after a run for each cue in play, in slot order, blended as the cues are."""
        result = poses
        for cue, share in context.playing:
            slots, units = cue.slots.at(context.frame), cue.seating.holders
            if (mask := self._in_part(index)) is not None:
                slots, units = context.slots, units[mask[units] > 0]
            done = poses
            if len(units) == len(slots) > 0:
                before = poses.picked(units)
                own = context.strength[units] if np.ndim(context.strength) else context.strength
                inside = context.made_inside and partial(_of_units, context.made_inside, units)
                picked = context._replace(layouts=((1.0, slots),), strength=own, made_inside=inside)
                after = run(before, picked)
                done = poses.with_rows(units, before, after)
            result = done if np.ndim(share) == 0 and share == 1 else result.blended(done, share)
        return result

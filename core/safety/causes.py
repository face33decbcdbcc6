"""What makes a unit break a limit, found by playing the moment again without each suspect."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..checks.report import Finding
from ..frame.targets import Targets
from ..model.snapshot import BehaviorSpec
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue
from ..schema.params import Affects

RATES = ("speed_xy", "speed_z", "acceleration", "jump")
GAPS = ("distance", "overlap")
BOUNDS = ("altitude", "geofence", "underground", "low_flight", "starts_in_air", "not_landed")


class Cause(NamedTuple):
    """One thing that moves a unit, or puts it where it is."""

    # "morph", "detours", "behavior", "slots", "anchor", "figure", "arch", "ground" or "other".
    kind: str
    words: str
    # The cue that the unit is in, or on its way into.
    cue: PlannedCue
    behavior: BehaviorSpec | None = None
    # Its part of the speed or the acceleration. All parts add up to 1.
    share: float = 1.0


class _Moment:
    """The units of a finding, on its frame."""

    def __init__(self, player: Player, finding: Finding) -> None:
        assert finding.frame is not None
        self.player, self.frame = player, finding.frame
        self.units = list(finding.units[: 1 + (finding.code in GAPS)])
        # An acceleration is worst on the very frame on which a morph begins or ends.
        around = (player.plan.timeline.in_play(self.frame + step) for step in (0.5, -0.5))
        self.playing = player.plan.timeline.in_play(self.frame)
        moving = {cue for each in around for cue, _ in each if cue.seating.moves[self.units].any()}
        self.cues = sorted(moving, key=lambda cue: cue.number)
        self.morphs = [cue for cue in self.cues if cue.number and self.frame <= cue.end + 0.5]
        self.cue = self.cues[-1]

    def cause(self, kind: str, words: str) -> Cause:
        return Cause(kind, words, self.cue)

    def behaviors(self) -> Iterator[tuple[Cause, Targets]]:
        """Each that acts, with the frame stage as it would be without it."""
        targets = self.player.targets
        stacks = [(self.cue, targets.stack), *((c, targets.cue_stacks[c]) for c in self.cues)]
        for cue, stack in stacks:
            for index, each in enumerate(stack.behaviors):
                acts = any(stack.weight(index, self.frame + step) for step in (-1, 0, 1))
                if acts and each.kind.affects == Affects.PLACES:
                    whose = f" of {cue.label}" * (stack is not targets.stack)
                    cause = Cause("behavior", f"the {each.kind.name} behavior{whose}", cue, each)
                    yield cause, Targets(self.player.plan, without=each)

    def slots(self, targets: Targets, frame: float, held: float | None = None) -> Array:
        return np.asarray(targets.at(frame, held=held).poses.positions[self.units])

    def detours(self, frame: float) -> Array:
        offsets = self.player.detours(frame)
        return np.zeros((len(self.units), 3)) if offsets is None else offsets[self.units]


def _steering(player: Player) -> str:
    return "the boids behavior" if player.snapshot.has_boids else "steering"


def _movers(moment: _Moment, code: str) -> list[Cause]:
    player, frame, playing = moment.player, moment.frame, moment.playing
    stencil = {-1.0: 1, 0.0: -2, 1.0: 1} if code == "acceleration" else {-0.5: -1, 0.5: 1}
    if code == "jump":
        stencil = {-1.0: -1, 0.0: 1}
    axes = {"speed_xy": (1, 1, 0), "low_flight": (1, 1, 0), "speed_z": (0, 0, 1)}.get(code, 1)

    def rate(places: Callable[[float], Array]) -> Array:
        return np.asarray(sum(places(frame + at)[0] * by for at, by in stencil.items()) * axes)

    def held(targets: Targets) -> Array:
        return rate(lambda at: moment.slots(targets, at, frame))

    total = rate(lambda at: player.standing(at).poses.positions[moment.units])
    planned, local = (
        rate(lambda at: moment.slots(player.targets, at)),
        player.targets.at(frame).local,
    )
    anchor = rate(
        lambda at: (
            player.plan.course_of(moment.cue).place(local, at, playing).positions[moment.units]
        )
    )
    still, detours = held(player.targets), rate(moment.detours)
    behaviors = [(cause, still - held(without)) for cause, without in moment.behaviors()]
    animated = next((cue for cue in moment.cues[::-1] if not cue.slots.static), moment.cue)
    source = "imported" if animated.spec.kind.plays else "animated"
    morph, besides = (
        (moment.morphs or moment.cues)[-1],
        _steering(player) if player.steers else "the ground",
    )
    parts = [
        (Cause("morph", f"the morph into {morph.label}", morph), planned - still),
        (Cause("detours", "the detours that keep units apart", morph), detours),
        *behaviors,
        (
            Cause("slots", f"the {source} slots of {animated.label}", animated),
            still - anchor - sum(part for _, part in behaviors),
        ),
        (moment.cause("anchor", "the motion of the formation's object, or its route"), anchor),
        (moment.cause("other", besides), total - planned - detours),
    ]
    along = total / max(float(total @ total), 1e-30)
    causes = [cause._replace(share=float(part @ along)) for cause, part in parts]
    return sorted(causes, key=lambda cause: -cause.share)


def _of_gap(moment: _Moment) -> Cause:
    player, frame, cue = moment.player, moment.frame, moment.cue
    if cue.spec.kind.plays:
        return moment.cause("other", f"the imported slots of {cue.label}")
    if player.steers:
        return moment.cause("other", _steering(player))

    def gap(places: Array) -> float:
        return float(lengths(places[0] - places[1]))

    for each in moment.cues[::-1]:
        slots = each.flight.airspace.in_world(
            each.places(frame).positions[each.seating.slot[moment.units]]
        )
        if (
            each.seating.moves[moment.units].all()
            and gap(slots) < 0.9999 * cue.flight.airspace.distance
        ):
            are_pads = each.root.flight.is_grounded and not each.root.number
            what = "the pads, which are flown without layers in" if are_pads else "the spacing of"
            return Cause("figure", f"{what} {each.label}", each)
    if moment.morphs:
        return Cause(
            "detours",
            f"the morph into {moment.morphs[-1].label}, which has too little room",
            moment.morphs[-1],
        )
    planned = gap(moment.slots(player.targets, frame))
    gains = [(gap(moment.slots(t, frame)) - planned, cause) for cause, t in moment.behaviors()]
    gain, cause = max(gains, key=lambda each: each[0], default=(0, None))
    if cause and gain > 1e-4:
        return cause
    if planned >= 0.9999 * cue.flight.airspace.distance:
        return moment.cause("detours", "the detours that keep other units apart")
    return moment.cause(
        "figure", " and ".join(each.label for each in moment.cues) + ", which overlap"
    )


def _of_bound(moment: _Moment) -> Cause:
    player, frame, cue = moment.player, moment.frame, moment.cue
    unit = moment.units[0]
    if cue.spec.kind.plays:
        return moment.cause("other", f"the imported slots of {cue.label}")
    for each in moment.cues[::-1]:
        slot = each.seating.slot[unit]
        place = each.flight.airspace.in_world(each.places(frame).positions[slot : slot + 1])
        airspace = (
            each.flight.airspace._replace(floor=0)
            if each.flight.is_grounded
            else each.flight.airspace
        )
        if not airspace.has_room(place, -1e-3)[0]:
            is_spare = slot >= len(each.slots_at_rest)
            what = "the spares, which have no room beside" if is_spare else "the place and size of"
            return Cause("figure", f"{what} {each.label}", each)
    here = moment.slots(player.targets, frame)
    if (
        moment.morphs
        and (space := cue.flight.airspace).ground
        and cue.settings.phase in ("show", "return")
    ):
        low = space._replace(fence=None, obstacles=None, ceiling=np.inf)
        if not low.has_room(here + moment.detours(frame), 0.02 * space.distance)[0]:
            return moment.cause("ground", f"the ground under the way into {cue.label}")
    pushes = [(lengths(here - moment.slots(t, frame))[0], cause) for cause, t in moment.behaviors()]
    for morph in moment.morphs:
        own = morph.settings
        if own.lift(frame) or own.bow(frame) or own.easing == "overshoot":
            pushes.append(
                (np.inf, Cause("arch", f"the lift, bow or overshoot of {morph.label}", morph))
            )
    pushes.append(
        (
            lengths(moment.detours(frame))[0],
            moment.cause("detours", "the detours that keep units apart"),
        )
    )
    push, cause = max(pushes, key=lambda each: each[0])
    if push > 1e-4:
        return cause
    return moment.cause("other", f"the {'way into' if moment.morphs else 'place of'} {cue.label}")


def causes_of(player: Player, finding: Finding) -> list[Cause]:
    """What a finding about the motion comes from, the chief cause first."""
    moment = _Moment(player, finding)
    if finding.path:
        return [moment.cause("other", f"the other formation, {finding.path}")]
    if finding.code in RATES:
        return _movers(moment, finding.code)
    if finding.code in GAPS:
        return [_of_gap(moment)]
    if finding.code == "low_flight" and any(cue.flight.is_grounded for cue in moment.cues):
        is_leg = moment.cue.settings.phase in ("takeoff", "landing")
        if is_leg and np.abs(moment.cue.flight.airspace.anchor[:2, 2]).max() > 1e-4:
            return [moment.cause("other", "the tilt of the formation's object")]
        return [_movers(moment, finding.code)[0]]
    if finding.code in BOUNDS:
        return [_of_bound(moment)]
    if finding.code == "obstacle" and player.snapshot.berth:
        if (cause := _of_bound(moment)).kind in ("figure", "ground") or moment.cue.spec.kind.plays:
            return [cause]
        if moment.morphs and moment.cue.settings.phase not in ("takeoff", "landing"):
            return [moment.cause("detours", f"the obstacles on the way into {moment.cue.label}")]
    return [
        moment.cause("other", "the obstacles" if finding.code == "obstacle" else "the turn speed")
    ]

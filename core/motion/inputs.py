"""What steering, detours and headings read in the order of time, to go on from an edit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.digest import digest
from ..base.errors import SCRIPT_FAILED, MusterError
from ..frame.targets import Targets
from ..model.keys import Describer
from ..model.peers import Peer
from ..model.snapshot import BehaviorSpec, Snapshot
from ..plan.courses.route_context import first_frame_of
from ..plan.keys import BEAT_LOOKS
from ..plan.plan import Plan
from ..plan.runs import Mark
from ..schema.params import Affects

# The seconds from one look at the planned places to the next.
_LOOKS = 2


class PlanInputs:
    """The inputs of some plans, each with all that affects one stage."""

    def __init__(self, parts: Sequence[tuple[Targets, Affects]]) -> None:
        self._parts, self._clock = parts, parts[0][0].plan.snapshot.clock
        self._known: dict[float, tuple[str, list[Mark]]] = {}

    def _described(self, last: float) -> tuple[str, list[Mark]]:
        if (horizon := self._clock.horizon(last)) not in self._known:
            lasting, marks = [], list[Mark]()
            for number, (targets, affects) in enumerate(self._parts):
                plan = targets.plan
                describe = Describer(plan.keys.frames(last), plan.keys.reaching(affects))
                lasting.append((_lasting(plan, describe), plan.keys.bodily(affects)))
                marks += (Mark(at, digest(number, each)) for at, each in _items(plan, describe))
            self._known[horizon] = digest(lasting), sorted(marks)
        return self._known[horizon]

    def lasting(self, last: float) -> str:
        return self._described(last)[0]

    def marks(self, last: float) -> Sequence[Mark]:
        return self._described(last)[1]

    def look_frame(self, number: int) -> float:
        return self._clock.origin + number * _LOOKS * self._clock.fps

    def look(self, number: int) -> Mark:
        frame = self.look_frame(number)
        return Mark(frame, digest([_seen(targets, frame) for targets in dict(self._parts)]))


def _seen(targets: Targets, frame: float) -> Any:
    try:
        poses = targets.at(frame).poses
    except MusterError as error:
        # That is for its own formation to report.
        if error.code != SCRIPT_FAILED:
            raise
        return None
    return poses.positions, poses.rotations, poses.presence


def _lasting(plan: Plan, describe: Describer) -> Any:
    own = plan.snapshot
    bare = Snapshot(
        (), own.fps, own.settings, roles=own.roles, models=own.models, anchor=own.anchor
    )
    bare = replace(bare, steering=own.steering, obstacles=own.obstacles)
    follows = plan.count, plan.flies, own.has_boids, plan.timeline.members.role_of
    # Under a loop, and for a behavior on solo, no item has a start.
    solos = [
        describe(each.settings.solo)
        for each in own.all_behaviors
        if not _is_off(each.settings.solo)
    ]
    whole = (
        digest(sorted(digest(*each) for each in _items(plan, describe)))
        if own.settings.loop
        else ""
    )
    frozen = own.frozen if describe.affects >= Affects.DETOURS else None
    return describe(bare), describe(own.limits), follows, solos, whole, frozen


def _is_off(switch: Any) -> bool:
    return bool(switch.static and not switch(0))


def _items(plan: Plan, describe: Describer) -> Iterator[tuple[float, Any]]:
    """Each item's first frame, and a description of it."""
    own = plan.snapshot

    def units_of(selection: str) -> Any:
        stored = own.selections.get(selection)
        return None if stored is None else plan.timeline.units_in(stored)

    def with_units(item: Any, selection: str) -> Any:
        return describe(item), units_of(selection)

    def stack(behaviors: Sequence[BehaviorSpec], start: float) -> Iterator[tuple[float, Any]]:
        acting = [
            (
                max(start, e.settings.start if e.settings.use_range else start),
                digest(describe(e), [units_of(own.falloff_selection) for own in e.falloffs]),
            )
            for e in behaviors
            if e.kind.affects <= describe.affects
        ]
        for first in {at for at, _ in acting}:
            yield first, [key for at, key in acting if at <= first]

    yield from stack(own.behaviors, -math.inf)
    for cue in plan.timeline.started():
        yield cue.start, with_units(replace(cue.spec, behaviors=()), cue.settings.selection)
        yield from stack(cue.spec.behaviors, cue.start)
        if cue.spec.beats:
            yield cue.start, cue.morph.by_counts(BEAT_LOOKS)
    if own.orders:
        for at, order in enumerate(own.orders):
            # What another formation does to it shows in its places.
            params = {n: describe(v) for n, v in order.params.items() if not isinstance(v, Peer)}
            params |= {"tempo": own.tempo.described()} if params.get("duration_beats") else {}
            yield (
                plan.course.order_frames(at)[0],
                (order.kind.name, params, own.route and describe(own.route)),
            )
    elif own.route:
        yield first_frame_of(own.route, own.clock.origin), describe(own.route)
    for lot in own.casualties:
        yield lot.settings.start, with_units(lot, lot.settings.selection)
    if plan.keeps_apart:
        yield plan.apart_from, "keeps apart"
    if plan.falls:
        yield from (
            (at, np.flatnonzero(plan.falls.hit == at)) for at in plan.falls.moments.tolist()
        )

"""One formation in a fray: its slots, and what its orders and cues have its units do."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import FORWARD, Array, spread
from ...frame.footing import by_level
from ...frame.targets import Targets
from ...geometry import quaternions
from ...model.peers import Peer
from ...model.poses import SOLID
from ...model.snapshot import BREAKING, OrderSpec
from ...plan.casualties.falls import Falls
from ...plan.plan import Plan
from ...world.clearance_grid import ClearanceGrid
from ..pacing import paced
from .crowd import FIGHTS, FLEES, IN_RANKS, yaws_of
from .pairing import SMALL


class Break(NamedTuple):
    """An order that breaks ranks, the frame on which it does, and the side that it names."""

    order: OrderSpec
    index_in_list: int
    frame: float
    by: "Side"
    other: "Side | None"

    @property
    def is_rout(self) -> bool:
        return self.order.kind.name == "scatter"


class Side:
    """Its `plan` has no fray, and the falls that have been decided so far."""

    rows: slice
    # Its own, and the meetings of those that engage it.
    breaks: list[Break]

    def __init__(self, plan: Plan) -> None:
        self.plan, self.snapshot, self.breaks = plan, plan.snapshot, []
        self.starts = [plan.course.order_frames(at)[0] for at in range(len(plan.snapshot.orders))]
        self._targets: Targets | None = None
        self._slots: tuple[object, Array, Array] | None = None

    @property
    def rank(self) -> list[float]:
        return [*self.snapshot.anchor(self.snapshot.clock.origin)[:3, 3].tolist(), self.plan.count]

    @cached_property
    def cue_starts(self) -> list[float]:
        return [cue.start for cue in self.plan.timeline.started()]

    def yaws(self, frame: float) -> Array:
        """(n,): where its slots face."""
        forward = quaternions.rotate(self.targets.at(frame).poses.rotations, FORWARD)
        return spread(yaws_of(forward), self.plan.count)

    def _is_named_by(self, order: OrderSpec) -> bool:
        peers = (each for each in order.params.values() if isinstance(each, Peer))
        return any(each.snapshot.uid == self.snapshot.uid for each in peers)

    def meet(self, sides: list["Side"]) -> None:
        for at, order in enumerate(self.snapshot.orders):
            if order.kind.name in BREAKING and (frame := self.plan.course.breaks_on(at)) < math.inf:
                other = next((e for e in sides if e is not self and e._is_named_by(order)), None)
                self.breaks.append(found := Break(order, at, frame, self, other))
                # What cannot turn on the spot keeps to its way.
                if other and not found.is_rout and not other.snapshot.settings.turn_radius:
                    other.breaks.append(found)

    def take(self, falls: Falls | None) -> None:
        if falls is not self.plan.falls:
            earlier = {**self.plan.earlier_matches, **dict(self.plan.timeline.matches())}
            self.plan = paced(replace(self.plan, falls=falls, earlier_matches=earlier))
            self._targets = self._slots = None

    @property
    def targets(self) -> Targets:
        self._targets = self._targets or Targets(self.plan)
        return self._targets

    def slots(self, frame: float) -> tuple[Array, Array]:
        """Their (n, 2) places, and (n,) who is there."""
        state = self.targets.state(frame)
        if self._slots is None or self._slots[0] != state:
            poses = self.targets.at(frame).poses
            solid = spread(poses.presence, self.plan.count) > SOLID
            self._slots = state, poses.positions[:, :2], solid
        return self._slots[1:]

    def _holds(self, found: Break, frame: float) -> bool:
        """Whether it has come by a frame, and no order since has ended it."""
        enemy = found.other if found.by is self else found.by
        return found.frame <= frame and not any(
            found.frame < start <= frame
            and not (order.kind.name == "engage" and enemy and enemy._is_named_by(order))
            for order, start in zip(self.snapshot.orders, self.starts, strict=True)
        )

    def breaks_on(self, frame: float) -> list[Break]:
        """Those that hold, the one that counts last. A rout goes before a melee."""
        holding = (each for each in self.breaks if self._holds(each, frame))
        return sorted(holding, key=lambda each: (each.is_rout, each.by is self, each.frame))

    def doing(self, frame: float) -> tuple[Array, Array]:
        """(n,): what each is told to do, and who is in a detachment and so fights only if near."""
        doing, is_away = np.full(self.plan.count, IN_RANKS), np.zeros(self.plan.count, bool)
        if not (breaks := self.breaks_on(frame)):
            return doing, is_away
        told = FLEES if breaks[-1].is_rout else FIGHTS
        for cue in self.plan.timeline.begun(frame):
            is_out = cue.start <= breaks[-1].frame
            if is_detached := bool(cue.detached_by) and told == FIGHTS:
                is_out = frame >= max(cue.end, self.plan.course_of(cue).rests_from)
            doing[cue.moves], is_away[cue.moves] = told if is_out else IN_RANKS, is_detached
        return doing, is_away

    def speed_on(self, frame: float) -> float:
        """In m/s: that of its latest order that has one, or else that of the enemy."""
        orders = zip(self.snapshot.orders, self.starts, strict=True)
        own = [e.params["speed"] for e, start in orders if start <= frame and "speed" in e.params]
        others = [each.order.params["speed"] for each in self.breaks if each.frame <= frame]
        return float((own or others or [1])[-1])

    @cached_property
    def last_change(self) -> float:
        """The frame after which its units are told nothing more."""
        cues, lots = self.plan.timeline.started(), (e.settings for e in self.snapshot.casualties)
        frames = [*self.starts, *(cue.end for cue in cues), *(e.start + e.duration for e in lots)]
        frames += [self.plan.course_of(cue).rests_from for cue in cues if cue.detached_by]
        return max(at for at in (*frames, *(e.frame for e in self.breaks), 0) if at < 1e6)

    def grids(self, frame: float) -> tuple[ClearanceGrid, ClearanceGrid] | None:
        """Its obstacles on a frame, and those without the small ones."""
        if not (around := self.plan.surroundings).has_obstacles or self.plan.flies:
            return None
        levels = self.plan.courses.levels
        own = levels.of(self.plan.course, frame, np.zeros(1)) if around.has_decks else None
        scenery = self.plan.courses.scenery_on(next(by_level(own))[0])
        if not (scenery and scenery.grid):
            return None
        return scenery.grid, scenery.through_woods(SMALL).way_grid or scenery.grid

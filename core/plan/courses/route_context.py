"""What a route is told about the formation that takes it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from ...base.arrays import Array, lengths
from ...base.digest import digest
from ...base.easing import cruise, ease, ramp_in
from ...base.errors import MusterError
from ...base.limits import MAX_FRAME
from ...base.signals import Clock
from ...geometry.flowing_trail import FlowingTrail
from ...geometry.trail import Steadying, Trail, arc_lengths
from ...model.snapshot import RouteSpec, Snapshot
from ...model.when import EDGE_SETTINGS
from ...schema.settings import RouteSettings
from ...world.clearance_grid import ClearanceGrid
from ...world.narrowing import Narrowing
from ...world.scenery import Scenery
from ...world.terrain import ONE_LEVEL, LevelsAlong
from ..cues.cue_layouts import CueLayouts
from ..keeping_apart import are_bodies_all_along
from .cruising import Momentum, Strain
from .known_ways import SlotsBetween, known_way
from .straining import strain_of
from .surroundings import Surroundings
from .trail_course import NO_WHEEL, TimedTrail, TrailCourse, Wheel, WiderCue
from .wheeling import wheeled, within_turn_radius

_NONE = np.empty(0)
# In radii: how far before a corner bodies leave the straight line.
_CORNER, _MOST_STRAINS = 4, 8


@dataclass(frozen=True)
class RouteContext:
    """The formation that takes a route, and the means to lay a course for it."""

    snapshot: Snapshot
    # The settings that every route has.
    settings: RouteSettings
    # Gives the slots of the cues that it is laid for, at rest.
    find_slots: Callable[[], Array]
    surroundings: Surroundings
    cue_layouts: CueLayouts
    # Gives the widest layout in play between two distances. Without it nothing narrows.
    slots_between: Callable[[float, float], Array] | None = None
    # The later cues that are wider than those. They are known once it is laid.
    wider: Sequence[WiderCue] = ()
    # Whether it is a cue's own route, which makes bodies of the units.
    is_detachment: bool = False

    @property
    def clock(self) -> Clock:
        return self.snapshot.clock

    @property
    def snakes(self) -> bool:
        """Long bodies follow each other, as they cannot step aside."""
        is_long = self.snapshot.bodies.longest_half_spine > 0 and self.cruises
        return bool(self.settings.turn == "snake" or self.turn_radius or is_long)

    @property
    def turn_radius(self) -> float:
        given = self.snapshot.settings.turn_radius
        return given if given and not self.surroundings.flies else 0.0

    @property
    def corner_reach(self) -> float:
        """How far before a corner bodies leave the straight line."""
        return _CORNER * max(self.snapshot.bodies.largest_radius, 0.05)

    def snaking(self) -> "RouteContext":
        return replace(self, settings=self.settings.replace(turn="snake"))

    @cached_property
    def slots(self) -> Array:
        """(s, 3): the slots that it is laid for, in the formation's own space."""
        return self.find_slots()

    @cached_property
    def radius(self) -> float:
        """The distance from the anchor to the farthest slot."""
        return float(lengths(self.slots).max(initial=0))

    @cached_property
    def easing(self) -> str:
        if self.settings.easing != "auto":
            return self.settings.easing
        own = self.snapshot.settings
        are_bodies = (
            self.is_detachment or own.own_acceleration or are_bodies_all_along(self.snapshot)
        )
        # A loop would halt at its seam.
        is_held = are_bodies and not own.loop and self.surroundings.acceleration < math.inf
        return "cruise" if is_held else "smooth" if self.is_detachment else "linear"

    @property
    def cruises(self) -> bool:
        return self.easing == "cruise"

    @property
    def momentum(self) -> Momentum:
        most = self.snapshot.settings.unit_acceleration
        return Momentum(most, most, self.clock.fps)

    def strain(
        self, way: TimedTrail, origin: float, goal: float, wheel: Wheel = NO_WHEEL
    ) -> Strain:
        """What the run between two efforts asks of the units, if it cruises."""
        known = {} if way.strains is None else way.strains
        if (key := (digest(self.slots), self.snakes, wheel, origin, goal)) not in known:
            # A keyed or dragged setting would add one after another.
            if len(known) > _MOST_STRAINS:
                known.clear()
            known[key] = strain_of(way, self.slots, self.snakes, wheel, origin, goal)
        found: Strain = known[key]
        return found

    def eased(self, progress: float, way: float, frames: float) -> float:
        """The share of a way that takes some frames, after a share of those. No bend slows it."""
        if self.cruises:
            most = self.snapshot.settings.unit_acceleration
            return float(cruise(progress, ramp_in(frames / self.clock.fps, way, most)))
        return float(ease(self.easing, progress, self.settings.overshoot))

    def way(
        self,
        points: Array,
        closed: bool = False,
        wobbly: bool = False,
        halts: Sequence[float] = (),
        steadiness: float = 0.0,
        tilts: Array | None = None,
        is_steered: bool = False,
    ) -> TimedTrail:
        """A trail through (p, 3) points. The kinks of `wobbly` ones do not turn the group.

        It waits at the distances `halts`. With a `steadiness`, it takes so many times its own
        radius to turn by a radian. It banks by (p,) `tilts`. The bends of one that `is_steered`
        are wide enough as they are.
        """
        level = self.settings.level or self.surroundings.follows_ground
        tilts = None if level else tilts

        flows, corner = bool(self.cruises or self.turn_radius), self.corner_reach

        def laid(reach: Callable[[], float], steadying: Callable[[], Steadying] | None) -> Trail:
            how = (points, closed, level, reach, wobbly, halts, steadying, tilts)
            if not flows:
                return Trail(*how)
            flowing = FlowingTrail(*how)
            flowing.reach, flowing.is_steered = corner, is_steered
            return flowing

        @cache
        def trail_for(wider: int) -> Trail:
            own = replace(self, find_slots=lambda: self.wider[wider - 1].slots) if wider else self
            return laid(
                own._swing_reach, partial(own._steadying, steadiness) if steadiness else None
            )

        trail, terrain = trail_for(0), self.surroundings.terrain
        levels = terrain.levels_along(trail.line, self.radius) if terrain else ONE_LEVEL
        if not (self.slots_between and (grids := self._grids(trail, levels))):
            return TimedTrail(trail, None, levels, trail_for)
        reach, steady = self._swing_reach(), self._steadying(steadiness)
        bodies, may_bend = (
            self.snapshot.bodies,
            bool(self.snapshot.orders) and not self.is_detachment,
        )

        def narrowed(slots_between: SlotsBetween) -> tuple[Trail, Narrowing]:
            own = laid(lambda: reach, (lambda: steady) if steadiness else None)
            radius = next(iter(grids.values())).obstacles.mover.radius
            return own, Narrowing(
                own, grids, levels, radius, bodies, slots_between, self.slots, may_bend
            )

        key = digest(
            (points, closed, level, wobbly, list(halts), tilts, flows, corner, is_steered),
            (reach, steady, steadiness, levels, self.slots, may_bend),
            (bodies.longest_half_spine, bodies.turn_radius),
            [(number, grid.serial) for number, grid in grids.items()],
        )
        trail, narrowing, _, strains = known_way(key, self.slots_between, narrowed)
        bends = lengths(trail.line[-1:] - trail.line[:1])[0] < 0.999 * trail.length
        acts = (bends and narrowing.passes_walls) or narrowing.acts
        return TimedTrail(trail, narrowing if acts else None, levels, trail_for, strains)

    def drawn_way(
        self, points: Array, closed: bool, halts: Array = _NONE, tilts: Array | None = None
    ) -> tuple[TimedTrail, Callable[[Array], Array]]:
        """A trail through the user's (p, 3) points, and the efforts to distances along those."""
        if not (self.turn_radius and np.ptp(points[:, :2], axis=0).any()):
            way = self.way(points, closed, halts=halts.tolist(), tilts=tilts)
            return way, way.effort_to
        found = within_turn_radius(self, points, closed)
        way, marks = self.way(found.points, closed, is_steered=True), arc_lengths(found.points)
        return way, lambda distances: way.effort_to(np.interp(distances, found.sources, marks))

    def wheeled_way(
        self, points: Array, heading: float | None, scenery: Scenery | None
    ) -> tuple["RouteContext", TimedTrail] | None:
        """For bodies: a trail with wide bends, from any heading, and the context to take it in."""
        if not (self.cruises or self.turn_radius):
            return None
        grid = scenery.way_grid if scenery and not scenery.mover.flies else None
        if (found := wheeled(self, points, heading, grid)) is None:
            return None
        own = self.snaking() if found.snakes else self
        return own, own.way(found.points, wobbly=not found.is_steered, is_steered=found.is_steered)

    def _grids(self, trail: Trail, levels: LevelsAlong) -> dict[int, ClearanceGrid]:
        """By level, the obstacles that it may have to narrow for."""
        if not (len(self.slots) and trail.length) or self.surroundings.flies:
            return {}
        sceneries = {level: self.scenery(trail.line, level) for level in levels.numbers.tolist()}
        return {level: each.grid for level, each in sceneries.items() if each and each.grid}

    def scenery(self, near: Array, level: int = 0) -> Scenery | None:
        """The obstacles along (p, 3) points, as seen from the height of the first."""
        return (
            self.surroundings.scenery(self.slots, near, level)
            if self.surroundings.has_obstacles
            else None
        )

    def scenery_between(
        self, start: Array, goal: Array, threshold: float, lenient: bool = False
    ) -> Scenery | None:
        """The obstacles on the level that has the best way from one (3,) point to another."""
        ends, terrain = np.array([start, goal]), self.surroundings.terrain
        if not (terrain and terrain.decks):
            return self.scenery(ends)
        found, errors, height = list[tuple[bool, float, Scenery]](), [], terrain.height_at(goal)
        for level in terrain.levels_between(start, goal):
            scenery = self.scenery(ends, level)
            assert scenery is not None
            try:
                length = arc_lengths(scenery.way(start, goal, threshold, lenient))[-1]
            except MusterError as error:
                errors.append(error)
                continue
            found.append(
                (abs(scenery.mover.ground_heights(goal[None])[0] - height) > 0.01, length, scenery)
            )
            if found[-1][:2] < (False, 1.15 * math.dist(start, goal)):
                break
        if not found:
            raise errors[0]
        is_off, _, scenery = min(found, key=lambda each: each[:2])
        if is_off and not lenient and scenery.mover.ground_heights(goal[None])[0] < height:
            raise MusterError(
                "The goal is unreachable: no ramp leads onto its deck", code="other_level"
            )
        return scenery

    def _steadying(self, steadiness: float) -> Steadying:
        size = self._swing_reach() / 3 if self.snakes else self._swing_reach()
        return Steadying(self.snapshot.settings.least_move, steadiness * size)

    def _swing_reach(self) -> float:
        """As far as the outermost unit has to swing. A snake's inner ranks need more, or cross."""
        half_width = float(np.abs(self.slots[:, 0]).max(initial=0))
        return max(3 * half_width if self.snakes else self.radius, 0.5)

    def along(self, way: TimedTrail, effort: Callable[[float], float]) -> TrailCourse:
        """The course that follows a trail, given its effort on each frame."""
        course = TrailCourse(lambda _: way, effort, self.snakes, self.wider)
        course.cruises = self.cruises
        return course


def sets_off(route: RouteSpec) -> bool:
    """False while its start or its end follows something that never comes."""
    return all(route.params.get(name, 0) < MAX_FRAME for name in EDGE_SETTINGS)


def first_frame_of(route: RouteSpec | None, origin: float) -> float:
    """The frame on which a route sets off. Its times must be frames."""
    params = route.params if route else {}
    if params.get("timing") == "frames" and len(params["frames"]):
        return float(params["frames"][0])
    return float(params.get("start", origin))

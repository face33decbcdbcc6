"""Where the units would be with no detours: in their slots, or where steering has put them."""

from functools import cached_property, partial
from typing import Generic, NamedTuple, TypeVar

from ..base.arrays import Array, clamped
from ..base.work import Work, finish
from ..frame.footing import Headroom, by_level
from ..frame.placed import Placed
from ..frame.targets import Targets
from ..model.poses import ONE, Poses
from ..model.saved import Results
from ..plan.casualties.falls import Falls
from ..plan.cues.planned_cue import PlannedCue
from ..plan.plan import Plan
from ..plan.runs import KeptRun, Resumption
from ..schema.params import Affects
from .inputs import PlanInputs
from .steering import storage
from .steering.agents import Agents, last_trade, steers
from .steering.simulation import Simulation
from .thaw import Thaw

T = TypeVar("T")

# History reads three steps at a time, and the frame between two of them.
FRAMES_AT_HAND = 4


class AtHand(Generic[T], dict[float, T]):
    """The values of the last few frames, so that no frame passes a stage twice."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def keep(self, frame: float, value: T) -> T:
        self[frame] = value
        if len(self) > self._size:
            del self[next(iter(self))]
        return value


class Steered(NamedTuple):
    """The frame stage's result, the poses after steering, and each unit's (n, 3) slot."""

    placed: Placed
    poses: Poses
    slots: Array


def _begin_simulation(plan: Plan) -> tuple[Simulation, float]:
    simulation = Simulation(storage.saved_simulation(plan))
    return simulation, plan.snapshot.clock.frame_of_step(len(simulation.positions))


class PlannedWays:
    """One plan's ways. A draft neither steers, nor leaves obstacles to detours."""

    def __init__(self, plan: Plan, is_draft: bool) -> None:
        self.plan, self.targets = plan, Targets(plan)
        is_exact = not is_draft and plan.count > 0
        self.steers = is_exact and steers(plan.snapshot)
        self.keeps_apart = is_exact and plan.keeps_apart
        resumption = Resumption[Simulation](
            Simulation,
            partial(PlanInputs, [(self.targets, Affects.PLACES)]),
            lambda run, frame: run.before(plan.snapshot.clock.step_at(frame)),
        )
        begin = partial(_begin_simulation, plan)
        self._simulation = KeptRun.of(plan, Affects.PLACES, begin, resumption=resumption)
        flies_over = plan.snapshot.settings.ground and plan.flies and not plan.snapshot.airfield
        self.headroom = Headroom(self.targets) if flies_over and plan.count else None
        self.thaw = Thaw(plan, plan.frozen, self._places, self.falls) if plan.frozen else None
        self._later = AtHand[Array](2)
        self._free_slots = AtHand[Placed](FRAMES_AT_HAND * self.steers)

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `steered`, in steps."""
        clock, timeline = self.plan.snapshot.clock, self.plan.timeline
        ahead = clock.frame_of_step(clock.step_at(frame) + 2 * self.steers)
        yield from timeline.seat(timeline.begun(ahead)[-1])
        if self.steers:
            yield from self._simulate(frame)
        yield from self.targets.prepare(frame)

    def _simulate(self, frame: float) -> Work[Simulation]:
        simulation = self._simulation.up_to(frame)
        if not simulation.has_reached(self.plan.snapshot.clock.step_at(frame)):
            try:
                yield from simulation.reach(Agents(self.targets, self._slots), frame)
            except BaseException:
                self._simulation.note_growth()
                raise
            self._simulation.note_growth(frame)
        return simulation

    def _slots(self, frame: float) -> Placed:
        """The frame stage's poses, with slots moved out of obstacles unless detours do that."""
        if frame in self._free_slots:
            return self._free_slots[frame]
        placed = self.targets.at(frame)
        if self.headroom:
            placed = placed._replace(poses=self.headroom.lifted(placed, frame))
        if self.plan.count and (self.steers or not self.keeps_apart) and self.plan.scenery:
            freed = placed.poses.positions.copy(order="F")
            for level, units in by_level(placed.levels):
                if scenery := self.plan.courses.scenery_on(level):
                    # Steering itself gets units out of the way of what moves.
                    freed[units] = scenery.freed(
                        freed[units], self.plan.bodies.berth[units], None if self.steers else frame
                    )
            placed = placed._replace(poses=placed.poses.moved(freed))
        return self._free_slots.keep(frame, placed)

    def steered(self, frame: float) -> Steered:
        placed = self._slots(frame)
        poses, slots = placed.poses, placed.poses.positions
        if self.steers:
            step = self.plan.snapshot.clock.step_at(frame)
            poses, slots = finish(self._simulate(frame)).steered(poses, step)
        if poses.presence is not ONE and self._keeps_apart_in(placed.playing[-1].cue):
            # A spare ends in its neighbor's slot, so it must be gone by half of the way there.
            poses = poses._replace(presence=clamped(2 * poses.presence - 1))
        return Steered(
            placed, self.headroom.cushioned(poses, frame) if self.headroom else poses, slots
        )

    def _places(self, frame: float) -> Array:
        return self.steered(frame).poses.positions

    def later(self, frame: float, later: float) -> Array | None:
        """The units' (n, 3) places on a later frame, or None if they are as on one."""
        if self.state(frame) == self.state(later):
            return None
        known = self._later.get(later)
        return self._later.keep(later, self._places(later)) if known is None else known

    def falls(self, frame: float) -> Falls | None:
        """Who falls when, as far as a frame tells. Whoever has traded into a slot falls for it."""
        falls = self.plan.falls
        if falls and self.steers and frame >= (settled := last_trade(self.plan)):
            finish(self._simulate(settled))
            return falls.of(self.seats(settled))
        return falls

    def engaged_for(self, frame: float) -> tuple[Array, Array] | None:
        """As the fray's. Whoever has traded into a slot fights for it."""
        if not (times := self.plan.fray and self.plan.fray.engaged_for(frame)):
            return None
        if self.steers:
            finish(self._simulate(settled := last_trade(self.plan)))
            if (seats := self.seats(settled)) is not None:
                return times[0][seats], times[1][seats]
        return times

    def _keeps_apart_in(self, cue: PlannedCue) -> bool:
        return self.plan.keeps_apart and cue.start >= self.plan.apart_from

    def seats(self, frame: float) -> Array | None:
        """(n,): the unit whose slot each has on a frame that was steered, if any have traded."""
        if not self.steers:
            return None
        seats, step = self._simulation.up_to(frame).seats, self.plan.snapshot.clock.step_at(frame)
        return seats[max(changes)] if (changes := [at for at in seats if at <= step]) else None

    def results(self, last: float, only_known: bool = False) -> Work[Results]:
        """The simulation up to a frame, if there is one, or only as far as it has run."""
        if not self.steers:
            return {}
        clock = self.plan.snapshot.clock
        # Past the end by what history and motion blur look ahead.
        steps = len(clock.step_frames(last)) + 4
        if only_known:
            simulation = self._simulation.up_to(clock.origin)
        else:
            simulation = yield from self._simulate(clock.frame_of_step(steps - 1))
        return (
            storage.as_result(self.plan, simulation.arrays(steps)) if simulation.positions else {}
        )

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if the ways are, and far cheaper."""
        return frame if self._is_restless else self.targets.state(frame)

    @cached_property
    def _is_restless(self) -> bool:
        snapshot = self.plan.snapshot
        moving = any(not obstacle.static for obstacle in snapshot.obstacles)
        is_sized = all(role.settings.unit_scale.static for role in snapshot.roles)
        return self.steers or moving or not (snapshot.settings.values.static and is_sized)

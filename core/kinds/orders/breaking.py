"""Orders that break ranks. They move the anchor, and the fray moves the units."""

import math
from dataclasses import replace

import numpy as np

from ...base.arrays import Array, normalized
from ...base.errors import MusterError
from ...base.signals import Signal
from ...model.peers import Peer
from ...plan.orders.command import Command, RunningOrder, Target
from ...plan.orders.legs import Leg, heading_of, wrapped
from ...plan.orders.marching_ways import Manner
from ...schema import params as p
from ...schema.registry import ORDERS
from .drill import pace, place_of, point, some_object, turning_about
from .following import Following

# In seconds before the fronts would touch, and at least in metres: where the ranks open.
_OPENING, _LEAST = 1.7, 3.0
# The seconds for which the anchor goes on as it did, while its units leave it.
_LEAVING = 0.8


def _refuse_wheels(command: Command) -> None:
    if command.context.turn_radius:
        raise MusterError(
            "units with a turn radius cannot break ranks. Use a follow or a move order"
        )


class _Engaging(Following):
    """It follows until the fronts are about to meet, and then halts for good."""

    def __init__(self, command: Command, target: Target, speed: float, frames: float) -> None:
        super().__init__(command, target, speed, 0, False, 0)
        self._frames = frames

    @property
    def end(self) -> float:
        return self.breaks_on + self._frames

    def _is_near(self, command: Command) -> bool:
        stand = command.past.leg.where(command.frame)
        sight = self.sight(command, stand, command.past.outline())
        closing = self.speed + max(-float(sight.velocity @ sight.way), 0)
        is_near = sight.left < max(_OPENING * closing, _LEAST)
        return is_near and self.is_open(command, sight._replace(left=sight.distance), 0, 0)

    def tick(self, command: Command) -> Leg | None:
        if self.breaks_on == math.inf and (super().end < math.inf or self._is_near(command)):
            self.breaks_on = command.frame
        if command.frame < self.breaks_on + _LEAVING * command.fps:
            return super().tick(command)
        self.rests_since, self.next_tick = command.frame, math.inf
        return command.hold()


@ORDERS(7)
def engage(
    command: Command,
    *,
    target: Signal[Array] = p.reference("formation", "The formation to fight", peer=True),
    distance: float = p.distance(
        0, "How far apart two opponents stand. 0 goes by their size", keyable=False
    ),
    speed: float = pace("Top speed of the charge"),
    duration: float = p.length(
        240, "Frames from when the ranks open until the next order may begin", when=p.IN_FRAMES
    ),
    duration_beats: float = p.beats("The same in beats"),
) -> RunningOrder:
    """Close with another formation, and fight it in pairs until the next order or cue."""
    _refuse_wheels(command)
    if isinstance(target, Peer) and target.snapshot.uid == command.context.snapshot.uid:
        raise MusterError("a formation cannot engage itself")
    frames = command.lasting(duration, duration_beats)
    return _Engaging(command, command.target_of(target), speed, frames)


@ORDERS(8)
def scatter(
    command: Command,
    *,
    away_from: tuple[float, ...] = point("away_from", "The place to flee from, in the world"),
    away_from_object: Signal[Array] | None = some_object("Flee from this object or formation"),
    distance: float = p.size(30, "About how far they run", high=1000, keyable=False),
    spread: float = p.angle(1.7, "How wide they fan out", low=0, high=math.pi, keyable=False),
    speed: float = pace("Top speed of the runners"),
) -> RunningOrder:
    """Break ranks and run, each by itself, until the next order or cue rallies them."""
    _refuse_wheels(command)
    threat, stand = place_of(command, away_from, away_from_object), command.stand
    way = (stand.position - threat) * (1, 1, 0)
    rear = stand.transform.apply(np.array([[0, math.cos(command.front), 0]]))[0] - stand.position
    way = normalized((way if math.hypot(*way[:2]) > 0.1 else rear)[None])[0]
    # The anchor goes too, so that they rally where they have run to. It keeps its turn, or the
    # ways back to their slots would cross.
    later = replace(command, frame=command.frame + _LEAVING * command.fps)
    try:
        manner = Manner(slides=True, short_by=0.0)
        leg = later.march(stand.position + distance * way, speed, manner)
    except MusterError as error:
        if error.code == "not_probed":
            raise
        leg = command.hold()
    ends = max(leg.end, command.frame + (1.25 * distance / speed + 2) * command.fps)
    running = RunningOrder(leg, lambda: ends)
    running.breaks_on, running.flight = command.frame, (threat, way)
    if abs(wrapped(heading_of(way) - stand.heading - command.front)) > math.pi / 2:
        running.about_face = turning_about(command, command.fps)
        running.turns_after = _LEAVING * command.fps
    return running

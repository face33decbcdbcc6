"""The frame on which each `When` of a formation falls."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeAlias

from ..base.errors import MusterError
from ..model.snapshot import CueSpec, RouteSpec, Snapshot
from ..model.when import EDGES, Time, Waits, When, start_of, waited

NEVER = math.inf


class Edge(NamedTuple):
    """Where a cue, an order or a route begins or ends. A route has its cue's `at`, or 0."""

    event: str
    noun: str
    at: int


# Gives what the settings alone do not: a morph's length, or the frame of any other edge.
Measure: TypeAlias = Callable[[Edge], float]
# Gives the frames on which an order begins and ends, as far as they are known.
OrderFrames: TypeAlias = Callable[[int], tuple[float, float]]


def no_orders(_index: int) -> tuple[float, float]:
    return NEVER, NEVER


def has_own_length(cue: CueSpec) -> bool:
    return not (cue.settings.speed or cue.has_delays) and cue.settings.falloff == "none"


class Times:
    """Each edge hangs on one other, or on a frame, so a chain of them leads to its frame."""

    def __init__(
        self, snapshot: Snapshot, measure: Measure, order_frames: OrderFrames = no_orders
    ) -> None:
        self._snapshot, self._measure, self._order_frames = snapshot, measure, order_frames
        self._known: dict[Edge, float] = {}

    @cached_property
    def _places(self) -> dict[tuple[str, int], int]:
        cues, orders = self._snapshot.cues, self._snapshot.orders
        places = {(noun, cue.uid): at for at, cue in enumerate(cues) for noun in ("cue", "route")}
        return places | {("order", e.uid): at for at, e in enumerate(orders)} | {("route", 0): 0}

    def frame_of(self, time: Time) -> float:
        """Infinite for what never comes, or is not known yet."""
        on, waits = self._step(time)
        return waited(
            self._snapshot.tempo, self._frame_on(on) if isinstance(on, Edge) else on, waits
        )

    def cue_start(self, index: int) -> float:
        return self._frame_on(Edge("begins", "cue", index)) if index else -NEVER

    def cue_starts(self) -> tuple[float, ...]:
        return tuple(map(self.cue_start, range(len(self._snapshot.cues))))

    def _step(self, time: Time) -> tuple[Edge | float, Waits]:
        """What a time hangs on, and how long after that it is."""
        if not isinstance(time, When):
            return time, ()
        if time.event == "beat":
            return self._snapshot.tempo.first, time.waits
        if time.event == "marker":
            return self._snapshot.markers.get(time.marker, NEVER), time.waits
        if time.number is not None:
            return self._order_frames(time.number)[time.event == "ends"], time.waits
        # The snapshot leaves out what is broken.
        at = self._places.get((time.noun, time.uid))
        return NEVER if at is None else Edge(time.event, time.noun, at), time.waits

    def _frame_on(self, edge: Edge) -> float:
        chain: dict[Edge, Waits] = {}
        on: Edge | float = edge
        while isinstance(on, Edge) and on not in self._known:
            if on in chain:
                raise MusterError("Some of its times follow each other in a circle")
            before, chain[on] = self._before(on)
            on = before
        frame = self._known[on] if isinstance(on, Edge) else on
        for each, waits in reversed(chain.items()):
            if math.isfinite(frame := waited(self._snapshot.tempo, frame, waits)):
                self._known[each] = frame
        return frame

    def _before(self, edge: Edge) -> tuple[Edge | float, Waits]:
        event, noun, at = edge
        snapshot = self._snapshot
        if noun == "route":
            route = snapshot.cues[at].route if at else snapshot.route
            return self._of_route(edge, route) if route else (NEVER, ())
        if noun == "order":
            own = snapshot.orders[at].settings if 0 <= at < len(snapshot.orders) else None
            if own and own.use_start and event == "begins":
                return self._step(own.start)
            return self._order_frames(at)[event == "ends"], ()
        cue = snapshot.cues[at]
        if not at:
            return snapshot.clock.origin, ()
        if event == "ends":
            beats, frames = cue.beats, cue.settings.duration * (not cue.beats)
            length = (beats, frames) if has_own_length(cue) else (0.0, self._measure(edge))
            return edge._replace(event="begins"), (length,)
        start = start_of(cue.settings)
        is_on_course = isinstance(start, When) and start.event not in (*EDGES, "marker", "beat")
        return (self._measure(edge), ()) if is_on_course else self._step(start)

    def _of_route(self, edge: Edge, route: RouteSpec) -> tuple[Edge | float, Waits]:
        params, orders = route.params, self._snapshot.orders
        if route.kind.name == "orders":
            at = len(orders) - 1 if edge.event == "ends" else 0
            return Edge(edge.event, "order", at), ()
        with_cue = edge.at and route.settings.with_cue
        if edge.event == "ends":
            if "end" not in params or with_cue:
                return self._measure(edge), ()
            return self._step(params["end"])
        if params.get("timing") == "frames" and len(params["frames"]):
            return float(params["frames"][0]), ()
        if edge.at and (with_cue or "start" not in params):
            return edge._replace(noun="cue"), ()
        return self._step(params.get("start", self._snapshot.clock.origin))

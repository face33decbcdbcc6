"""An emitter's snapshot: that of one burst, and what places the others."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.signals import Constant, Signal
from ..geometry.transform import Transform
from ..schema.params import OBJECTS, Param
from ..schema.values import Settings, Values
from .peers import Peer
from .snapshot import CueSpec, Emission, Snapshot


def as_one_burst(snapshot: Snapshot) -> Snapshot:
    """The same, unless it is an emitter's. Then its object holds still, and it does not loop."""
    own = snapshot.settings
    if snapshot.emission or not (own.emit_every or own.emit_every_beats):
        return snapshot
    for reason, holds in {
        "drones and players cannot appear and vanish": snapshot.limits.aircraft
        or snapshot.limits.drill,
        "your own objects cannot be copied for each burst": snapshot.models.adopts,
        "it is frozen. Unfreeze it first": snapshot.frozen,
    }.items():
        if holds:
            raise MusterError(f"This formation cannot be an emitter: {reason}")
    held = snapshot.anchor(own.time_origin).copy()
    if abs(np.linalg.det(held)) < 1e-12:
        # One that grows from nothing.
        held[:3, :3] = np.eye(3)
    is_on_beats = own.emit_every_beats or own.emit_lifetime_beats
    tempo = snapshot.tempo.described() if is_on_beats else None
    return replace(
        snapshot,
        emission=Emission(snapshot.anchor, own.loop, snapshot.deck, tempo),
        anchor=Constant(held),
        settings=own.replace(loop=0),
        deck=None,
    )


class Outside:
    """What a burst sees of the scene: its targets, falloffs, ground and obstacles.

    Paths, typed points and the sources of layouts are its own, and go with it.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._place, self._later = np.eye(4), 0.0
        self._met: list[Signal[Any]] = []
        self.seen_from(self._place, 0)
        self.is_seen, self.moves = bool(self._met), not all(each.static for each in self._met)

    def seen_from(self, place: Array, later: float) -> Snapshot:
        """The snapshot of a burst that a (4, 4) matrix will move, and that starts `later`."""
        self._place, self._later, self._met = place, later, []
        own = self._snapshot
        parts = ("settings", "cues", "behaviors", "route", "orders", "casualties", "clips")
        obstacles = tuple(self._signal(each, "mesh") for each in own.obstacles)
        return replace(own, obstacles=obstacles, **{e: self._all(getattr(own, e)) for e in parts})

    def _all(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._all, value))
        if isinstance(value, Settings):
            return value.replace(**self._changes(value.values))
        if isinstance(value, Values):
            return Values(value.params, **{**value, **self._changes(value)})
        if not (is_dataclass(value) and hasattr(value, "settings")):
            return value
        own = {"params", "parts"} if isinstance(value, CueSpec) else set()
        own = set() if own and value.settings.space == "world" else own
        names = (each.name for each in fields(value) if each.name not in own)
        return replace(value, **{e: self._all(getattr(value, e)) for e in names})  # type: ignore[type-var]

    def _changes(self, values: Values) -> dict[str, Any]:
        return {
            name: self._signal(values[name], param.type)
            for name, param in values.params.items()
            if _is_outside(param) and values[name] and not isinstance(values[name], Peer)
        }

    def _signal(self, signal: Signal[Any], kind: str) -> Signal[Any]:
        self._met.append(signal)
        place, later = self._place, self._later
        back = Transform(place).inverted.matrix

        def on(frame: float) -> Any:
            value = signal(frame + later)
            if kind == "projector":
                return value @ place
            return back @ value if isinstance(value, np.ndarray) else value.transformed(back)

        def describe(frames: Array) -> Any:
            return signal.describe(frames + later), place.round(6), later

        if signal.static:
            return Constant(on(0), describe)
        return Signal(on, describe, signal.settles - later)


def _is_outside(param: Param) -> bool:
    is_route = param.type == "curve" and param.name == "curve"
    return param.type in OBJECTS and not is_route and param.name not in ("emit_aim", "audience")

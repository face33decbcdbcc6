"""When something happens: on a frame, or so many frames after an event.

In a snapshot as it was read, a setting that `follows` may hold a `When`. A plan's has only frames.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, TypeAlias

from ..base.tempo import Tempo
from ..schema.settings import CueSettings
from ..schema.values import Settings, Values
from .snapshot import CasualtySpec, ItemSpec, Snapshot

EDGES = ("begins", "ends")
# The settings that give them, which are the ones that can follow.
EDGE_SETTINGS = ("start", "end")
# For each trigger on an order: the end of it that is waited for.
_OF_ORDER = {"order": "begins", "order_end": "ends"}
# Some beats and then some frames, again and again.
Waits: TypeAlias = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class When:
    """An event, and the beats and frames after it."""

    # One of `EDGES`, of an item. Or "marker", "beat" for beat 1, or a trigger of the course.
    event: str
    offset: float = 0.0
    marker: str = ""
    # The item, by the noun of its list and its uid. A route has that of its cue, or 0.
    noun: str = ""
    uid: int = 0
    # An order's place in its list, where that names it and not a uid.
    number: int | None = None
    # The beats between the event and those frames.
    beats: float = 0.0
    # What is added after all that, where it was reached through other links. It is never stored.
    then: Waits = ()

    def __add__(self, frames: float) -> "When":
        return replace(self, offset=self.offset + frames)

    @property
    def waits(self) -> Waits:
        return ((self.beats, self.offset), *self.then)

    @property
    def is_in_beats(self) -> bool:
        return self.event == "beat" or any(beats for beats, _ in self.waits)

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "then"}


def waited(tempo: Tempo, frame: float, waits: Waits) -> float:
    for beats, frames in waits:
        frame = tempo.after(frame, beats) + frames
    return frame


Time: TypeAlias = When | float
# No formation has such an order.
NOT_AT_ALL = When("begins", noun="order", number=-1)


def start_of(cue: CueSettings) -> Time:
    """What a cue's trigger and the settings that go with it say."""
    if cue.trigger in ("frame", "moment"):
        return cue.start
    if cue.trigger == "marker":
        return When("marker", -cue.lead, cue.marker)
    if cue.trigger in _OF_ORDER:
        return When(_OF_ORDER[cue.trigger], noun="order", number=cue.order)
    return When(cue.trigger)


def with_frames(value: Any, frame_of: Callable[[When], float]) -> Any:
    """A snapshot or any part of one, with a frame for each `When`. Itself, if it has none."""
    if isinstance(value, Settings):
        changes = _frames_in(value.values, frame_of)
        return value.replace(**changes) if changes else value
    if isinstance(value, Values):
        changes = _frames_in(value, frame_of)
        return Values(value.params, **{**value, **changes}) if changes else value
    if isinstance(value, tuple):
        items = tuple(with_frames(each, frame_of) for each in value)
        return value if all(map(operator.is_, items, value)) else items
    if not isinstance(value, Snapshot | ItemSpec | CasualtySpec):
        return value
    parts = {each.name: getattr(value, each.name) for each in fields(value)}
    changed = {n: new for n, old in parts.items() if (new := with_frames(old, frame_of)) is not old}
    return replace(value, **changed) if changed else value


def _frames_in(values: Values, frame_of: Callable[[When], float]) -> dict[str, float]:
    return {
        name: frame_of(each) for name in EDGE_SETTINGS if isinstance(each := values.get(name), When)
    }

"""Moments, which `start=` and `end=` take in place of a frame."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ..core.base.errors import MusterError
from ..core.model.when import EDGE_SETTINGS, EDGES, When, waited
from ..core.schema import params as p
from ..core.schema import validation
from ..core.schema.music import BAR, BEAT
from ..host.blender import probe
from ..host.blender.scenes import markers_of, scene_of
from ..host.blender.scratch import is_removed
from ..host.read.moments import StoredEdge
from ..host.read.reading import read
from ..host.stored import links
from ..host.stored.links import Link
from ..host.stored.tempos import tempo_of

_FRAMES = p.frame(0, "").named("What is added to a moment")


@dataclass(frozen=True)
class Beats:
    """A length in beats of the music."""

    count: float

    @staticmethod
    def of(count: Any) -> "Beats":
        return Beats(validation.checked(BEAT.named("beats"), count))

    def __add__(self, other: Any) -> Any:
        return Beats(self.count + other.count) if isinstance(other, Beats) else NotImplemented

    def __mul__(self, times: float) -> "Beats":
        return Beats.of(self.count * times)

    __rmul__ = __mul__


@dataclass(frozen=True)
class Moment:
    """A marker, a beat, or where an item begins or ends. Frames and beats can be added to it."""

    # The scene of a marker or a beat, or the object of an item's formation.
    _owner: Any
    _when: When

    def __add__(self, more: float | Beats) -> "Moment":
        if isinstance(more, Beats):
            return replace(self, _when=replace(self._when, beats=self._when.beats + more.count))
        return replace(self, _when=self._when + validation.checked(_FRAMES, more))

    __radd__ = __add__

    def __sub__(self, less: float | Beats) -> "Moment":
        return self + (less * -1 if isinstance(less, Beats) else -validation.checked(_FRAMES, less))

    def __repr__(self) -> str:
        when = self._when
        what = f"marker {when.marker!r}" if when.event == "marker" else f"{when.noun} {when.event}"
        what += f" {when.beats:+g} beats" * bool(when.beats)
        what = f"beat {when.beats + 1:g}" if when.event == "beat" else what
        return f"<Moment: {what}{f' {when.offset:+g}' if when.offset else ''}>"

    @property
    def frame(self) -> float | None:
        """The frame on which it falls now. None if it never comes."""
        when = self._when
        if is_removed(self._owner):
            raise MusterError("The formation has been deleted, or replaced by undo. Get it again")
        if when.event not in EDGES:
            return self._frame_in(self._owner)
        self._item()
        with probe.session():
            edge = StoredEdge(self._owner, when.noun, when.uid, when.event)
            frame = read(self._owner, alone=True).frame_on(edge)
        frame = waited(tempo_of(scene_of(self._owner)), frame, when.waits)
        return float(frame) if math.isfinite(frame) else None

    def _frame_in(self, scene: Any) -> float:
        """That of a marker or a beat."""
        when, tempo = self._when, tempo_of(scene)
        frame = tempo.first if when.event == "beat" else marker_frame(scene, when.marker)
        return waited(tempo, frame, when.waits)

    def _item(self) -> Any:
        named = (self._when.noun, self._when.uid)
        items = () if is_removed(self._owner) else links.items_in(self._owner.muster)
        if (item := next((each for each in items if links.named(each) == named), None)) is None:
            raise MusterError(f"The {self._when.noun} of this moment has been removed")
        return item

    def link_for(self, item: Any) -> Link:
        """What a setting of a stored item holds to follow it."""
        when = self._when
        if when.event not in EDGES:
            return Link(when, frame=self._frame_in(scene_of(item.id_data)))
        other = self._item()
        if other.NOUN == "cue" and item.NOUN != "cue" and other == links.cue_of(item):
            when = replace(when, uid=0)
        if other.NOUN == "cue" and other.trigger in ("frame", "moment") and not other.speed:
            # Near enough to fall back on, and a long chain of cues is not read for each.
            lasts = (other.duration_beats, other.duration * (not other.duration_beats))
            waits = (lasts,) * (when.event == "ends") + when.waits
            near = waited(tempo_of(scene_of(self._owner)), other.start, waits)
            return Link(when, self._owner, near)
        try:
            return Link(when, self._owner, self.frame)
        except MusterError:
            return Link(when, self._owner)


def marker_frame(scene: Any, name: Any) -> float:
    markers = dict(markers_of(scene))
    if not isinstance(name, str) or name not in markers:
        raise validation.unknown("marker", name, markers)
    return markers[name]


def of_marker(scene: Any, name: Any) -> Moment:
    marker_frame(scene, name)
    return Moment(scene, When("marker", marker=name))


def of_beat(scene: Any, number: Any) -> Moment:
    return Moment(scene, When("beat", beats=validation.checked(BEAT, number) - 1))


def of_bar(scene: Any, bar: Any) -> Moment:
    tempo = tempo_of(scene)
    if isinstance(bar, str):
        if bar not in (marks := {name: at for at, name in reversed(tempo.marks)}):
            raise validation.unknown("rehearsal mark", bar, reversed(marks))
        bar = marks[bar]
    return of_beat(scene, tempo.beat_of_bar(validation.checked(BAR, bar)))


def _with_beats(values: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The values with each length in beats under the name of the setting that holds that."""
    values = dict(values)
    for name, length in [each for each in values.items() if isinstance(each[1], Beats)]:
        if name in settings and f"{name}_beats" not in settings:
            is_edge = settings[name].param.follows
            allowed = (
                "a frame, or beat(...) with no s" if is_edge else "a plain value, not in beats"
            )
            raise validation.wrong(name, length, allowed)
        if name == "duration" and length.count <= 0:
            raise validation.wrong(name, length, "more than 0 beats")
        if name in settings:
            del values[name]
            values[f"{name}_beats"] = length.count
    return values


def of_item(item: Any, event: str) -> Moment:
    noun, uid = links.named(item)
    return Moment(item.id_data, When(event, noun=noun, uid=uid))


def with_links(item: Any, values: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The values for an item's `settings`, with a link for each moment."""
    values = _with_beats(values, settings)
    moments = {name: value for name, value in values.items() if isinstance(value, Moment)}
    for name in values.keys() & {*EDGE_SETTINGS}:
        if isinstance(values[name], str) or hasattr(type(values[name]), "begins"):
            allowed = "a frame, or a moment such as cue.ends or scene.muster.marker(name)"
            raise validation.wrong(name, values[name], allowed)
    for name, moment in moments.items():
        if f"{name}_beats" in settings:
            raise validation.wrong(name, moment, "frames, or a length such as beats(4)")
        if name in settings and not settings[name].param.follows:
            raise validation.wrong(name, moment, "a plain value. Only a start or an end can follow")
    triggers = values.keys() & {"marker", "lead", "order", "waypoint"}
    if "start" in moments and item.NOUN == "cue" and triggers:
        raise MusterError(f"Give a moment to start on, or {min(triggers)}, but not both")
    values = values | {name: moment.link_for(item) for name, moment in moments.items()}
    if moments and item.NOUN == "route" and values.get("with_cue", item.with_cue):
        # It can no longer be moved to its cue's start as a whole.
        values = {"start": Link(links.OWN_CUE)} | values if links.cue_of(item) else values
        values |= {"with_cue": False}
    return values

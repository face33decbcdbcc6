"""Moments, which `start=` and `end=` take in place of a frame."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ..core.base.errors import MusterError
from ..core.model.when import EDGE_SETTINGS, When
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender import probe
from ..host.blender.scenes import markers_of, scene_of
from ..host.blender.scratch import is_removed
from ..host.read.moments import StoredEdge
from ..host.read.reading import read
from ..host.stored import links
from ..host.stored.links import Link

_FRAMES = p.frame(0, "").named("What is added to a moment")


@dataclass(frozen=True)
class Moment:
    """A marker, or where an item begins or ends. Frames can be added to it and taken from it."""

    # The scene of a marker, or the object of an item's formation.
    _owner: Any
    _when: When

    def __add__(self, frames: float) -> "Moment":
        return replace(self, _when=self._when + validation.checked(_FRAMES, frames))

    __radd__ = __add__

    def __sub__(self, frames: float) -> "Moment":
        return self + -validation.checked(_FRAMES, frames)

    def __repr__(self) -> str:
        when = self._when
        what = f"marker {when.marker!r}" if when.event == "marker" else f"{when.noun} {when.event}"
        return f"<Moment: {what}{f' {when.offset:+g}' if when.offset else ''}>"

    @property
    def frame(self) -> float | None:
        """The frame on which it falls now. None if it never comes."""
        when = self._when
        if is_removed(self._owner):
            raise MusterError("The formation has been deleted, or replaced by undo. Get it again")
        if when.event == "marker":
            return marker_frame(self._owner, when.marker) + when.offset
        self._item()
        with probe.session():
            edge = StoredEdge(self._owner, when.noun, when.uid, when.event)
            frame = read(self._owner, alone=True).frame_on(edge)
        return float(frame + when.offset) if math.isfinite(frame) else None

    def _item(self) -> Any:
        named = (self._when.noun, self._when.uid)
        items = () if is_removed(self._owner) else links.items_in(self._owner.muster)
        if (item := next((each for each in items if links.named(each) == named), None)) is None:
            raise MusterError(f"The {self._when.noun} of this moment has been removed")
        return item

    def link_for(self, item: Any) -> Link:
        """What a setting of a stored item holds to follow it."""
        when = self._when
        if when.event == "marker":
            return Link(when, frame=marker_frame(scene_of(item.id_data), when.marker) + when.offset)
        other = self._item()
        if other.NOUN == "cue" and item.NOUN != "cue" and other == links.cue_of(item):
            when = replace(when, uid=0)
        if other.NOUN == "cue" and other.trigger in ("frame", "moment") and not other.speed:
            # Near enough to fall back on, and a long chain of cues is not read for each.
            near = other.start + other.duration * (when.event == "ends") + when.offset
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


def of_item(item: Any, event: str) -> Moment:
    noun, uid = links.named(item)
    return Moment(item.id_data, When(event, noun=noun, uid=uid))


def with_links(item: Any, values: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The values for an item's `settings`, with a link for each moment."""
    moments = {name: value for name, value in values.items() if isinstance(value, Moment)}
    for name in values.keys() & {*EDGE_SETTINGS}:
        if isinstance(values[name], str) or hasattr(type(values[name]), "begins"):
            allowed = "a frame, or a moment such as cue.ends or scene.muster.marker(name)"
            raise validation.wrong(name, values[name], allowed)
    for name, moment in moments.items():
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

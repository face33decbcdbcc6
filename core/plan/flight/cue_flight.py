"""What flying adds to a cue: places for its spares, and layers over the pads."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Array
from ...model.slots import Slots
from ..cues import arrangement
from .airfield import laid_on
from .airspace import Airspace, hovering
from .layers import Layers, layers_of, stacked
from .sweeps import swept_box
from .widening import MOST_WIDENING, LayerWidening, widening_of

if TYPE_CHECKING:
    from ..cues.planned_cue import PlannedCue


class CueFlight:
    """One cue in its airspace. Spares that park are placed here too."""

    def __init__(self, cue: "PlannedCue") -> None:
        self._cue = cue

    def places(self, frame: float) -> Slots:
        """As `PlannedCue.places`."""
        places = self._unstacked(frame)
        return stacked(places, self.layers) if self.layers and self.is_stacked else places

    @cached_property
    def airspace(self) -> Airspace:
        return Airspace.of(self._cue.snapshot, self._cue.anchor(self._cue.rest_frame))

    @cached_property
    def is_grounded(self) -> bool:
        """Whether all its slots are on the ground, or below the floor."""
        heights = self.airspace.heights(self.airspace.in_world(self._cue.slots_at_rest.positions))
        return bool(len(heights) and np.abs(heights).max() < max(self.airspace.floor, 1e-3))

    def _unstacked(self, frame: float) -> Slots:
        slots = self._cue.slots.uncolored(frame)
        if self._waiting_places is not None:
            return arrangement.with_more(slots, self._waiting_places)
        return slots if len(slots) else arrangement.only_pivot(slots)

    @cached_property
    def _waiting_places(self) -> Slots | None:
        origin, root = self._cue.origin, self._cue.root
        count = int(origin.moves.sum()) - len(origin.slots_at_rest)
        if kept := origin.kept:
            # A hole in its figure takes no spare.
            seated = kept.present & (kept.slot < kept.count)
            count = max(int((origin.moves & ~seated).sum()), kept.waiting)
        if count <= 0 or self._cue.spare == "hide":
            return None
        if self._cue.spare == "leave" and (sender := self._cue.sends_away):
            own, frame = sender.settings, sender.rest_frame
            place = np.array(own.spare_place)
            if own.spare_object:
                place = sender.anchor(frame).inverted.apply(own.spare_object(frame)[None, :3, 3])[0]
            return arrangement.waiting_at(sender.slots.uncolored(frame), count, place, own.mirror)
        if self._cue.spare == "hover" and (root.number or not root.flight.is_grounded):
            others = [
                e for e in self._cue.companions if e is not self._cue and e.start < self._soon
            ]
            waiting = (
                each.flight._waiting_places for each in others if each.number < self._cue.number
            )
            boxes = [self._box, *(each.flight._box for each in others)]
            boxes += [swept_box([places], ()) for places in waiting if places]
            return hovering(
                count, boxes, self.airspace, self._cue.eye(self._cue.timeline.course_of(self._cue))
            )
        # The pads behind a first cue's layout follow it up and down.
        base = root if self._cue.spare == "hover" else origin
        at_rest, frame = base.slots.uncolored(base.rest_frame), base.rest_frame
        shift = (self._cue.slots_at_rest.pivot - at_rest.pivot) * (self._cue.spare == "hover")
        places = arrangement.parking(at_rest, count, base.settings.min_spacing(frame), shift)
        ground = self._cue.snapshot.airfield
        return laid_on(ground, self.airspace.anchor, places) if ground else places

    @cached_property
    def _box(self) -> Array:
        seconds = (0,) if self._cue.slots.static else np.linspace(0, 8, 12).tolist()
        poses = [
            self._cue.slots.uncolored(self._cue.rest_frame + at * self._cue.snapshot.fps)
            for at in seconds
        ]
        behaviors = (*self._cue.spec.behaviors, *self._cue.snapshot.behaviors)
        begun = [
            each
            for each in behaviors
            if not (own := each.settings).use_range
            or (own.start < self._soon and own.end > self._cue.start)
        ]
        return swept_box(poses, begun)

    @property
    def _soon(self) -> float:
        """What begins after this frame must leave the places of its spares as they are."""
        return self._cue.departure + 0.3 * self._cue.snapshot.fps

    @cached_property
    def layers(self) -> Layers | None:
        """The layers that it stands in or, as a landing, comes down from. None if it has one."""
        if (
            self._cue.settings.reuse == "previous"
            and self._cue.reuses
            and self._cue.reuses.flight.is_stacked
        ):
            return self._cue.reuses.flight.layers
        if self._cue.settings.phase not in ("takeoff", "return") or not self._cue.number:
            return None
        distance = self._cue.snapshot.limits.min_distance / self.airspace.scale
        layers = layers_of(
            self._unstacked(self._cue.rest_frame), distance, bool(self.airspace.ground)
        )
        return layers if layers.number > 1 else None

    @cached_property
    def is_stacked(self) -> bool:
        return self.layers is not None and self._cue.settings.phase != "landing"

    @cached_property
    def widenings(self) -> tuple[LayerWidening | None, LayerWidening | None]:
        """How the layers that its units leave open up, and how those that they reach close."""
        left = self._cue.previous
        while left and not (left.moves & self._cue.moves).any():
            left = left.previous
        if (
            not left
            or self._cue.settings.reuse == "previous"
            or not self._cue.snapshot.limits.min_distance
        ):
            return None, None
        return left.flight._widening("takeoff"), self._widening("return")

    def _widening(self, phase: str) -> LayerWidening | None:
        if self._cue.settings.phase != phase:
            return None
        places, limits = self.places(self._cue.rest_frame), self._cue.snapshot.limits
        return widening_of(places, self.airspace, limits.max_speed_xy, limits.max_acceleration)

    @cached_property
    def widening_frames(self) -> list[float]:
        """The frames that those two take."""
        most = MOST_WIDENING * self._cue.settings.duration
        return [
            min(each.seconds * self._cue.snapshot.fps, most) if each else 0.0
            for each in self.widenings
        ]

"""From a cue to its slots: run the layout, then move, space and color the result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.cache import TALLY, Identified, memoized
from ...base.errors import MusterError
from ...base.signals import Clock, Signal
from ...model.keys import stored_key
from ...model.saved import NOTHING_SAVED, Results, SavedResults, slots_key
from ...model.slots import Slots
from ...model.snapshot import CueSpec
from ...model.sources import MeshShape
from . import arrangement, spreading

# How many poses of a moving mesh are looked at to spread its slots, and within how many seconds.
_POSES, _SECONDS_OF_POSES = 34, 80


@memoized()
def _laid_out(
    layout: Callable[..., Slots],
    count: int | None,
    seconds: float | None,
    values: Mapping[str, Any],
) -> Slots:
    TALLY["layout"] += 1
    if count == 0:
        return Slots(np.empty((0, 3)))
    return layout(count, **values) if seconds is None else layout(count, seconds, **values)


@memoized()
def _restored(arrays: Mapping[str, Array]) -> Slots:
    return Slots.from_arrays(arrays)


@memoized()
def _carried(slots: Slots, rest: MeshShape, moved: MeshShape) -> Slots:
    return moved.carry(slots, rest)


@memoized()
def _grown(slots: Slots, factor: float) -> Slots:
    return replace(slots, positions=slots.positions * factor)


@memoized()
def _part_of(slots: Slots, number: int) -> Slots:
    own = slots.subset(np.flatnonzero(slots.parts == number))
    return replace(own, pivot=own.middle)


@dataclass(frozen=True)
class Letters(Identified):
    """The (s, 3) numbers of each slot's letter, word and line."""

    numbers: Array


class _Arranged(NamedTuple):
    """The slots of one frame, before and after they are given the cue's colors."""

    frame: float
    uncolored: Slots
    colored: Slots


class CueSlots:
    """A cue's slots at any frame, in the formation's own space."""

    def __init__(
        self,
        cue: CueSpec,
        count: int | None,
        rest_frame: float,
        clock: Clock,
        base: "CueSlots | None" = None,
        saved: SavedResults = NOTHING_SAVED,
        is_reversed: bool = False,
        spin: float = 0.0,
    ) -> None:
        """A `count` of None asks the layout for its own. `base` has slots that the cue reuses.

        A source object is laid out as it is on `rest_frame`. Slots may then stick to it.
        The layout gets a `spin` about Z first, and if it `is_reversed` a half turn last of all.
        """
        self._cue, self._count, self._rest_frame = cue, count, rest_frame
        self._clock, self._base, self._saved = clock, base, saved
        declared = cue.params.params.items()
        keyed = [
            (name, own) for name, own in declared if own.keyable and not cue.params[name].static
        ]
        self._sizes = [cue.params[name] for name, param in keyed if param.scales]
        self._has_one_layout = not cue.kind.plays and len(keyed) == len(self._sizes)
        self._has_one_layout |= cue.kind.is_missing
        is_picked = cue.kind.samples and self._has_one_layout
        self._is_saved = not base and (is_picked or bool(cue.kind.script))
        own = cue.settings
        arranging = (own.offset, own.rotation, own.scale, own.jitter, own.min_spacing)
        self.static: bool = all(
            each.static for each in (*arranging, own.color, own.color_end)
        ) and (base.static if base else cue.params.static and not cue.kind.plays)
        self._last: _Arranged | None = None
        # Puts the slots on the ground, if they are pads. Those that reuse them follow.
        self._settle: Callable[[Slots], Slots] | None = None
        self._aim: Callable[[Slots], Slots] | None = None
        self._is_reversed, self._spin = is_reversed, spin

    @property
    def is_settled(self) -> bool:
        return bool(self._settle or (self._base and self._base.is_settled))

    def settle(self, on_ground: Callable[[Slots], Slots]) -> None:
        self._settle, self._last = on_ground, None

    def aim(self, at_audience: Callable[[Slots, Slots], Slots]) -> None:
        """Have a function turn and stretch the slots, given those at rest too."""
        rest = self.uncolored(self._rest_frame)
        self._aim, self._last = partial(at_audience, rest), None

    def at(self, frame: float) -> Slots:
        """The slots on a frame. The same object for as long as they hold still."""
        return self._arranged(frame).colored

    def uncolored(self, frame: float) -> Slots:
        """As `at`, but the same object whatever colors the cue gives them."""
        return self._arranged(frame).uncolored

    def unarranged(self, frame: float) -> Slots:
        """The slots before this cue's offset, rotation and other settings."""
        return self._base.at(frame) if self._base else self._laid(frame)

    def shape_key(self) -> str:
        """The same for its layout at any place and size."""
        return self.unarranged(self._rest_frame).shape.key

    @property
    def art(self) -> Slots:
        """The colors and letters that the layout itself gives each slot."""
        return self.as_laid_out

    def of_part(self, number: int, frame: float) -> Slots:
        """The slots of one of its parts. Its own shape is 0."""
        slots = self.at(frame)
        return slots if slots.parts is None else _part_of(slots, number)

    @cached_property
    def letters(self) -> Letters | None:
        """Which part of a text each of its own slots is in. None for another layout."""
        slots = self.art if any(each.kind.writes for each in self._cue.shapes) else None
        return Letters(slots.letters) if slots and slots.letters is not None else None

    def results(self) -> Results:
        """The slots to save with the file, if another machine might pick others."""
        if not self._is_saved:
            return {}
        return {self.key: (self._spread if self._is_spread else self.as_laid_out).arrays()}

    @property
    def key(self) -> str:
        if not self._is_spread:
            return slots_key(self._cue.kind, self._count, self._values(self._rest_frame))
        plain, poses = slots_key(self._cue.kind, self._count, self._spread_values), self._poses
        is_lit = self._cue.settings.coloring == "layout"
        return stored_key("slots", (plain, [each.key for each in poses], is_lit))

    @property
    def can_be_spread(self) -> bool:
        return bool(self._cue.kind.samples and self._has_one_layout and not self._base)

    @property
    def _is_spread(self) -> bool:
        return self._cue.settings.spread and self.can_be_spread and bool(self._count)

    @cached_property
    def _poses(self) -> list[MeshShape]:
        """Some of the mesh that its slots stick to. A small change of timing changes none."""
        if not self._cue.params.get("stick") or self._carrier[0].static:
            return []
        span, start = (
            _SECONDS_OF_POSES * self._clock.fps,
            self._rest_frame - self._cue.settings.duration,
        )
        first = self._clock.origin + max(start - self._clock.origin, 0) // (span / 2) * (span / 2)
        # Unevenly, or a swing could be caught at the same point each time.
        frames = np.rint(first + np.arange(_POSES) * 0.618034 % 1 * span)
        return spreading.most_different(list(map(self._carrier[0], frames.tolist())))

    @property
    def _spread_values(self) -> dict[str, Any]:
        carriers = (name for name, param in self._cue.params.params.items() if param.carries)
        posed = dict(zip(carriers, self._poses, strict=False))
        return self._values(self._rest_frame) | posed

    def _arranged(self, frame: float) -> _Arranged:
        if self._last is None or not (self.static or self._last.frame == frame):
            both = self._shaped(frame)
            both = list(map(arrangement.reversed_slots, both)) if self._is_reversed else both
            both = list(map(self._aim, both)) if self._aim else both
            self._last = _Arranged(frame, *(map(self._settle, both) if self._settle else both))
        return self._last

    def _shaped(self, frame: float) -> list[Slots]:
        """Its slots without the cue's colors, and with them."""
        colored = uncolored = self._placed(self.unarranged(frame), frame)
        if self._base:
            uncolored = self._placed(self._base.uncolored(frame), frame)
        return [uncolored, self._colored(colored, frame)]

    def _placed(self, slots: Slots, frame: float) -> Slots:
        cue = self._cue.settings
        if not len(slots):
            return slots
        if self._spin:
            slots = arrangement.placed(slots, (0, 0, 0), (0, 0, self._spin), 1)
        if jitter := cue.jitter(frame):
            slots = arrangement.jittered(slots, jitter, cue.cue_seed)
        scale = cue.scale(frame)
        if min_spacing := cue.min_spacing(frame):
            scale = max(scale, arrangement.scale_for(slots, min_spacing))
        return arrangement.placed(slots, cue.offset(frame), cue.rotation(frame), scale)

    def _colored(self, slots: Slots, frame: float) -> Slots:
        cue = self._cue.settings
        if cue.coloring == "layout" or not len(slots):
            return slots
        if cue.coloring == "color":
            return arrangement.in_one_color(slots, cue.color(frame))
        ends = cue.color(frame), cue.color_end(frame)
        return arrangement.in_gradient(slots, *ends, cue.gradient, cue.cue_seed)

    def _values(self, frame: float) -> dict[str, Any]:
        """The layout's params on a frame, with its source object as it is at rest."""
        params = self._cue.params
        return {
            name: value(frame if params.params[name].keyable else self._rest_frame)
            if isinstance(value, Signal)
            else value
            for name, value in params.items()
        }

    def _run_layout(self, frame: float) -> Slots:
        kind, values = self._cue.kind, self._values(frame)
        # A user's function may have changed since its slots were saved.
        is_trusted = self._is_saved and (kind.is_missing or not kind.script)
        if is_trusted and (arrays := self._saved.slots(kind, self._count, values)):
            return _restored(arrays)
        seconds = self._clock.seconds(frame) if kind.plays else None
        if seconds is not None and values.get("in_point"):
            seconds -= self._clock.seconds(self._rest_frame)
        try:
            return _laid_out(kind.function, self._count, seconds, values)
        except MusterError as error:
            raise error.about(self._cue.label) from None

    @cached_property
    def as_laid_out(self) -> Slots:
        """What the layout itself gives at rest."""
        if not self._is_spread:
            return self._run_layout(self._rest_frame)
        return (
            _carried(self._spread, self._poses[0], self._carrier[1])
            if self._poses
            else self._spread
        )

    @cached_property
    def _spread(self) -> Slots:
        if arrays := self._saved.all() and self._saved.find(self.key):
            return _restored(arrays)
        own, values = self._cue, self._spread_values
        try:
            plain = _laid_out(own.kind.function, self._count, None, values)
            is_lit = own.settings.coloring == "layout"
            return spreading.spread(own.kind.function, plain, values, self._poses, is_lit)
        except MusterError as error:
            raise error.about(own.label) from None

    @cached_property
    def _carrier(self) -> tuple[Signal[MeshShape], MeshShape]:
        """The mesh that bound slots follow, and its shape at rest."""
        params = self._cue.params
        mesh = next(params[name] for name, param in params.params.items() if param.carries)
        return mesh, mesh(self._rest_frame)

    def _laid(self, frame: float) -> Slots:
        slots = self.as_laid_out if self._has_one_layout else self._run_layout(frame)
        for size in self._sizes if self._has_one_layout else ():
            slots = _grown(slots, size(frame) / size(self._rest_frame))
        if self._cue.kind.uneven and len(slots) > 1:
            params = self._cue.params
            if not any(params[name](frame) for name, param in params.params.items() if param.sizes):
                slots = arrangement.spaced(slots, params["spacing"](frame))
        if slots.binding is None or self._carrier[0].static:
            return slots
        mesh, rest = self._carrier
        start = self._rest_frame - self._cue.settings.duration
        if frame > start and (pace := self._cue.params.get("pace", 1)) != 1:
            frame = start + (frame - start) * pace
        try:
            return _carried(slots, rest, mesh(frame))
        except MusterError as error:
            raise error.about(f"{self._cue.label}, frame {frame:g}") from None

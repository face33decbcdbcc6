"""A cue's verbs."""

import json
from typing import Any

from ..core.base.errors import MusterError
from ..core.model.vias import Via
from ..core.motion.player import Player
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender import probe
from ..host.blender.scenes import scene_of
from ..host.edits import timing
from ..host.stored import store
from . import drill, editor, exchange, part, presets, vias
from .changes import change
from .handles import Behavior, Listed, Route, Timed, add_item, handles, planned, replace_route
from .part import Part
from .touch_ups import settle, touch_up

_HIDDEN = p.toggle(True, "").named("hidden")


def _index(name: str, value: Any, count: int) -> int:
    index: int = validation.checked(p.whole(0, "", high=count - 1).named(name), value)
    return index


@probe.in_sessions
class Cue(Listed, Timed):
    """A layout on the timeline."""

    @property
    def behaviors(self) -> list[Behavior]:
        """The behaviors that act on this cue alone, before the morph."""
        return handles(Behavior, self._obj, self._item(), "behavior", self._steps)

    def add_behavior(self, kind: str, **settings: Any) -> Behavior:
        """Add a behavior that acts on this cue alone, before the morph."""
        self._item()
        with change(self._obj, self._start_if_last()) as edit:
            add_item(edit, self._item(), "behavior", {"kind": kind, **settings})
        return self.behaviors[-1]

    @property
    def parts(self) -> list[Part]:
        """The shapes that it holds besides its own."""
        return handles(Part, self._obj, self._item(), "part", self._steps)

    def add_part(self, layout: str, **settings: Any) -> Part:
        """Add a shape. All are matched together, so each unit goes to the nearer one.

        It takes `units`, `roles` or a `selection`, or else a `count` or `share` of the cue's slots.
        """
        if self.index and self.reuse != "none":
            raise MusterError("A cue that takes the slots of another has that one's parts too")
        with change(self._obj) as edit:
            part.add(edit, self._item(), layout, settings)
        return self.parts[-1]

    @property
    def route(self) -> Route | None:
        """The route that it sends its roles on, or None."""
        return None if self._item().route_settings.kind == "none" else Route(self._obj, self._steps)

    def set_route(self, kind: str | None, **settings: Any) -> Route | None:
        """Send its roles on a route of their own, until a later cue takes them back.

        Without a `start`, they set off when the cue starts. They start and stop gently.
        """
        if kind is not None and not self.index:
            raise MusterError("The first cue has all units. Use the formation's own set_route")
        if kind is not None and "start" not in settings:
            start = self.start_frame or scene_of(self._obj).frame_start
            own = self._item().route_settings.REGISTRY.find(kind).params
            timing = {"start": start, "end": start + 240}
            is_timed = "start" in own and "frames" not in settings
            settings = (
                {n: timing[n] for n in timing if n in own and is_timed}
                | {"with_cue": True}
                | settings
            )
        with change(self._obj, self._start_if_last()) as edit:
            replace_route(edit, self._item().route_settings, kind, settings)
        return self.route

    @property
    def count(self) -> int:
        """The number of slots, wherever it comes from."""
        player, cue = planned(self)
        return (
            player.count if player.snapshot.limits.aircraft and not cue.number else cue.slot_count()
        )

    @property
    def start_frame(self) -> float | None:
        """The frame that its trigger resolves to. None for the first cue, or if it never fires."""
        start = planned(self)[1].start
        return start if abs(start) < float("inf") else None

    @property
    def duration(self) -> float:
        """The frames that its morph takes, also where that follows from a speed, beats or keys."""
        item = self._item()
        return float(
            planned(self)[1].settings.duration
            if item.speed or item.duration_beats or item.easing == "keyed"
            else item.duration
        )

    @property
    def played_until(self) -> float | None:
        """For a `recording`: the frame on which it has halted at its out point, or is over."""
        cue = planned(self)[1]
        return float(cue.played_until) if cue.kind.plays else None

    def duplicate(self) -> "Cue":
        """Add a copy with its behaviors and keys, which begins a second after the last morph."""
        editor.duplicate_cue(self._obj, self.index)
        copy: Cue = self._formation().cues[-1]
        return copy

    def reorder(self, by: int) -> None:
        """Let it play so many cues later, or with a negative number earlier. The times stay."""
        steps = validation.checked(p.whole(0, "", low=-10_000, high=10_000).named("by"), by)
        for _ in range(min(abs(steps), len(self._formation().cue_list))):
            timing.reorder(self._obj, self.index, 1 if steps > 0 else -1)

    def _touch_up(self, units: Any, **how: Any) -> None:
        with store.editing(self._obj) as edit:
            touch_up(edit, self, units, **how)

    def nudge(self, units: Any, offset: Any) -> None:
        """Move some units in this cue by an offset in the formation's space. Nudges add up."""
        self._touch_up(units, offset=() if offset is None else offset)

    def hide_units(self, units: Any, hidden: bool = True) -> None:
        """Have some units shrink away in this cue, or show again. No count changes."""
        self._touch_up(units, hidden=validation.checked(_HIDDEN, hidden))

    def clear_touch_ups(self, units: Any = None) -> None:
        """Take back the nudges of some units or of all, and show them again."""
        if units is None:
            self.set(touch_ups=(), touched_shape="")
        else:
            self._touch_up(units, hidden=False, clear=True)

    def add_via(self, units: Any, point: Any, at: float | None = 0.5) -> None:
        """Lead units through a point in the formation's own space. Several go as a group.

        `at` is the share of the morph's time, or None for an even speed along the whole way.
        """
        with store.editing(self._obj) as edit:
            vias.add(edit, self, units, point, at)

    @property
    def vias(self) -> list[Via]:
        """Each via's `units`, `point` and `at`."""
        return vias.of(self)

    def clear_vias(self, units: Any = None) -> None:
        """Take back the vias of some units, or of all."""
        with store.editing(self._obj) as edit:
            vias.clear(edit, self, units)

    def step_off(self, units: Any, counts: float) -> None:
        """Have some units wait so many counts, and still arrive with the others. 0 is at once."""
        with store.editing(self._obj) as edit:
            drill.step_off(edit, self, units, counts)

    @property
    def step_offs(self) -> dict[int, float]:
        """The counts that each unit waits which steps off late."""
        return drill.step_offs(self)

    def place_of(self, unit: int | str) -> str:
        """Where a unit stands when this cue is complete, in the venue's words."""
        return drill.place_of(self, unit)

    def place(self, unit: int | str, place: str) -> None:
        """Nudge a unit to a place in the venue's words. Either of its two phrases will do."""
        with store.editing(self._obj) as edit:
            number, slot = drill.place(edit, self, unit, place)
        # Or another match would give the dot to someone else.
        if slot is not None and not any(number in pair for pair in self.swaps):
            self.pin(number, slot)

    def restore_layout(self) -> None:
        """Go back to the layout that Edit Slots has replaced."""
        if not (before := self._item().edited_from):
            raise MusterError("The slots of this cue have not been edited")
        settle(self)
        self.set(**json.loads(before))
        self._item().edited_from = ""

    def reload(self) -> None:
        """Read its file and those of its parts again. If that fails, the stored content stays."""
        shapes: list[Listed] = [self, *self.parts]
        if not (shapes := [each for each in shapes if "path" in store.settings_of(each._item())]):
            raise MusterError(f"The {self.layout} layout has no file")
        for each in shapes:
            each.set(path=each.path)

    def export(self, path: Any) -> None:
        """Write the units' places and colors on arrival as a Skybrush formation CSV."""
        exchange.formation_csv(self._obj, self.index, path)

    def save_preset(self, path: Any, behaviors_only: bool = False) -> list[str]:
        """Write the cue, or just its behaviors, as JSON. Returns what that cannot carry."""
        return presets.save(self._obj, path, "behaviors" if behaviors_only else "cue", self.index)

    def apply_preset(self, path: Any) -> list[str]:
        """Replace the cue, but not its timing, or its behaviors. Returns what was not carried."""
        preset = presets.load(path)
        if preset["type"] == "formation":
            raise MusterError("That preset is of a whole formation. Apply it to the formation")
        return presets.apply([self._obj], preset, self.index)

    def _unit(self, name: str, value: Any, player: Player) -> int:
        if isinstance(value, str):
            names = player.unit_names(self._obj.name)
            if value not in names:
                raise validation.wrong(name, value, f"a unit's number or name, such as {names[:1]}")
            return names.index(value)
        return _index(name, value, player.count)

    def _append(self, list_name: str, first: int, second: int) -> None:
        with store.editing(self._obj):
            pair = getattr(self._item(), list_name).add()
            pair.first, pair.second = first, second

    def pin(self, unit: int | str, slot: int) -> None:
        """Give a unit, by number or name, this slot, whatever the matching would do."""
        store.refuse_linked(self._obj)
        player, cue = planned(self)
        unit = self._unit("unit", unit, player)
        slot = _index("slot", slot, cue.slot_count())
        pins, swaps = self._item().pin_list, self._item().swap_list
        for index in reversed(range(len(pins))):
            if pins[index].first == unit or pins[index].second == slot:
                pins.remove(index)
        # An earlier swap would carry the unit off again.
        for index in reversed(range(len(swaps))):
            if unit in (swaps[index].first, swaps[index].second):
                swaps.remove(index)
        self._append("pin_list", unit, slot)

    def swap(self, a: int | str, b: int | str) -> None:
        """Let two units, by number or name, trade their slots in this cue."""
        player = planned(self)[0]
        self._append("swap_list", self._unit("a", a, player), self._unit("b", b, player))

    @property
    def pins(self) -> dict[int, int]:
        """The slot of each pinned unit."""
        return {pair.first: pair.second for pair in self._item().pin_list}

    @property
    def swaps(self) -> list[tuple[int, int]]:
        """The pairs of units that trade slots."""
        return [(pair.first, pair.second) for pair in self._item().swap_list]

    def clear_pins(self) -> None:
        """Drop this cue's pins and swaps."""
        with store.editing(self._obj):
            self._item().pin_list.clear()
            self._item().swap_list.clear()

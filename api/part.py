"""A part's verbs."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..core.base.errors import MusterError
from ..host.blender import probe
from ..host.read.reading import player_of
from ..host.stored import links, lists, parts, store
from . import selections
from .changes import change
from .handles import Behavior, Listed, add_item, handles, set_values


def _own_selection(part: Any) -> str:
    return f"Units of a part ({part.uid})"


def with_units(edit: store.Edit, part: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with their `units` as a stored selection."""
    values = dict(values)
    if "units" in values:
        name, units = _own_selection(part), values.pop("units")
        if isinstance(units, str) and units in edit.obj.muster.selection_list:
            return values | {"selection": units}
        selections.put_units(edit, name, selections.units_of(edit.obj, player_of(edit.obj), units))
        values["selection"] = name
    return values


def add(edit: store.Edit, cue: Any, layout: str, settings: Mapping[str, Any]) -> None:
    own = {name: value for name, value in settings.items() if name != "units"}
    units = {name: value for name, value in settings.items() if name == "units"}
    part = add_item(edit, cue, "part", {"layout": layout, "name": parts.free_name(cue), **own})
    set_values(edit, part, with_units(edit, part, units))


@probe.in_sessions
class Part(Listed):
    """A further shape of a cue."""

    def _cue(self) -> Any:
        return links.cue_of(self._item())

    def set(self, **settings: Any) -> Any:
        """Change settings. A wrong one raises, and nothing changes."""
        self._item()
        with change(self._obj) as edit:
            set_values(edit, self._item(), with_units(edit, self._item(), settings))
        return self

    @property
    def units(self) -> list[int]:
        """The numbers of those who stand in it."""
        index = links.cue_index_in(self._item().path_from_id())
        return player_of(self._obj).view.listed[index or 0].units_of_part(self.index + 1)

    @property
    def count(self) -> int:
        """Its number of slots, wherever that comes from."""
        index = links.cue_index_in(self._item().path_from_id())
        return len(player_of(self._obj).view.listed[index or 0].part(self.index + 1))

    @property
    def behaviors(self) -> list[Behavior]:
        """Those of its cue's behaviors that act on it alone."""
        every = handles(Behavior, self._obj, self._cue(), "behavior", self._steps[:1])
        return [each for each in every if each.part == self.name]

    def add_behavior(self, kind: str, **settings: Any) -> Behavior:
        """Add a behavior that acts on this part alone, about its own middle."""
        self._item()
        with change(self._obj) as edit:
            add_item(edit, self._cue(), "behavior", {"kind": kind, **settings, "part": self.name})
        return self.behaviors[-1]

    def remove(self) -> None:
        """Take it away, with the behaviors of its cue that are for it."""
        cue, name, selection = self._cue(), self.name, _own_selection(self._item())
        with store.editing(self._obj):
            for at, each in reversed(list(enumerate(cue.behavior_list))):
                is_picked = any(
                    own.falloff == "part" and own.falloff_part == name
                    for own in (each, *each.falloff_list)
                )
                if each.part == name or is_picked:
                    lists.remove(cue, "behavior", at)
        Listed.remove(self)
        # It stays if something else has come to use it.
        with suppress(MusterError):
            selections.remove(self._obj, selection)

"""A stored selection: some units, or whoever stands in some slots of a cue."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from ..base.arrays import Array
from ..base.digest import digest


@dataclass(frozen=True)
class SlotSelection:
    """Whoever stands in some slots of a cue, which goes by its place in the list."""

    cue: int
    slots: Array
    # If the slots were whole letters: their numbers, which stand for the slots in any text.
    letters: Array
    # Who that was when it was last known. They stand in until the cue is seated.
    units: Array

    @cached_property
    def key(self) -> str:
        return digest(self.cue, self.slots, self.letters, self.units)


Selection: TypeAlias = Array | SlotSelection


def units_in(selection: Selection) -> Array:
    """Its units as they were last known."""
    return selection.units if isinstance(selection, SlotSelection) else selection

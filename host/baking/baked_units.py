"""The objects of one baked unit, and what the user has done to them since."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..write import keys
from .edits import POSE_PATHS, repeat_edits, state_of

# The number of the one object that plays a cache.
CACHE = -1


def _differs(part: Any, made: Mapping[str, Any]) -> bool:
    return state_of(part) != {**made, "name": made["name"] or part.name}


@dataclass
class Original:
    """How a bake left one unit."""

    # Equal for two units that are copies of the same thing.
    model: str = ""
    parts: list[dict[str, Any]] = field(default_factory=list)
    # The name that the bake asked for, which Blender may have had to number.
    name: str = ""
    # For each object, the name of the model's part that it is a copy of.
    sources: list[str] = field(default_factory=list)
    # The values that it set, by path, and the (path, index) of the F-curves that it wrote.
    values: dict[str, Any] = field(default_factory=dict)
    keyed: list[list[Any]] | None = None
    # The sum of those keys' values.
    checksum: float = 0.0
    # Whether it is kept, hidden, only because the user has edited it.
    is_spare: bool = False


@dataclass
class BakedUnit:
    """A unit's objects. The first is the one that moves, and a deleted one is None."""

    number: int
    parts: list[Any]
    original: Original

    @property
    def alive(self) -> list[Any]:
        """Deleting in the viewport leaves an object with the bake's record as its one user."""
        return [part for part in self.parts if part and part.users > 1]

    @property
    def is_whole(self) -> bool:
        return len(self.alive) == len(self.parts)

    def note_parts(self) -> None:
        """Take the objects as they are for what the bake made."""
        self.original.parts = list(map(state_of, self.parts))

    def guess_parts(self, made_from: Sequence[Any] = ()) -> None:
        """For a bake of format 1, which kept no record: all that copies never have is an edit."""
        self.original.parts = [state_of(part) if part else {} for part in self.parts]
        for state, source in zip(self.original.parts, made_from, strict=False):
            state["modifiers"] = source.modifiers.keys()
        if self.original.parts[0]:
            self.original.parts[0] |= {"name": "", "has_parent": False}
            self.original.parts[0] |= {
                name: [] for name in ("materials", "constraints", "properties", "animation")
            }

    def is_edited(self) -> bool:
        """Whether the user has changed one of its objects, or its keys."""
        for part, made in zip(self.parts, self.original.parts, strict=True):
            if part and (part.users > 2 or _differs(part, made)):
                return True
        return bool(self.parts[0]) and self._has_other_keys()

    def _has_other_keys(self) -> bool:
        root, original = self.parts[0], self.original
        if original.keyed is None:
            return False
        curves = {(c.data_path, c.array_index): c for c in keys.curves_played(root)}
        written = {tuple(each) for each in original.keyed}
        if {key for key in curves if key[0] in POSE_PATHS} - written or written - curves.keys():
            return True
        total = sum(keys.values_of(curves[key]).sum() for key in written)
        if not math.isclose(total, original.checksum, rel_tol=1e-9, abs_tol=1e-6):
            return True
        return any(
            (path, index) not in written and not np.isclose(now, made, atol=1e-6)
            for path in original.values.keys() & POSE_PATHS
            for index, (now, made) in enumerate(
                zip(getattr(root, path), original.values[path], strict=True)
            )
        )

    def put_aside(self) -> None:
        """Hide a unit that the formation no longer has, for the day that it has it again."""
        for part in self.alive:
            keys.mute(part, "hide_render", True)
            part.hide_viewport = part.hide_render = True
        self.original.is_spare = True

    def bring_back(self, shown: int) -> None:
        """Undo `put_aside`. Only the first `shown` objects were ever visible."""
        for part in self.parts[:shown]:
            keys.mute(part, "hide_render", False)
            part.hide_viewport = part.hide_render = False
        self.original.is_spare = False
        self.original.values.pop("hide_render", None)

    def counterparts(self, successor: "BakedUnit") -> list[Any]:
        """For each object, the one that stands for it in the copy of another model, or None."""
        own, theirs = self.original.sources, successor.original.sources
        if len(self.parts) == len(successor.parts) and set(own).isdisjoint(theirs[1:]):
            return successor.parts
        by_source = dict(zip(theirs, successor.parts, strict=True))
        others = map(by_source.get, own[1:]) if own else [None] * (len(self.parts) - 1)
        return [successor.parts[0], *others]

    def orphans(self, successor: "BakedUnit") -> list[Any]:
        """The edited objects that nothing stands for in the copy of another model."""
        every = zip(self.parts, self.original.parts, self.counterparts(successor), strict=True)
        return [part for part, made, new in every if part and not new and _differs(part, made)]

    def hand_edits_to(self, successor: "BakedUnit") -> None:
        """Repeat the user's edits on the copy of another model that takes this unit's place."""
        every = zip(self.parts, self.original.parts, self.counterparts(successor), strict=True)
        for old, made, new in every:
            if old and new:
                repeat_edits(old, made, new)


def units_of(collection: Any) -> dict[int, BakedUnit]:
    """A bake's units, by number."""
    units: list[BakedUnit] = []
    for member in collection.muster.members:
        if member.action:
            continue
        if member.unit >= 0 or not units:
            known = json.loads(member.original) if member.original else {}
            units.append(BakedUnit(member.unit, [], Original(**known)))
        units[-1].parts.append(member.target)
    for unit in units:
        if not unit.original.parts:
            unit.guess_parts()
    return {unit.number: unit for unit in units}


def record_units(collection: Any, units: Iterable[BakedUnit]) -> None:
    """Add units to a bake's record."""
    members = collection.muster.members
    for unit in sorted(units, key=lambda unit: unit.number):
        for at, part in enumerate(unit.parts):
            member = members.add()
            member.target, member.unit = part, -1 if at else unit.number
            if not at:
                member.original = json.dumps(vars(unit.original))

"""The objects of one baked unit, and what the user has done to them since."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..blender import modifiers
from ..write import keys

# The number of the one object that plays a cache.
CACHE = -1
# What a keyframe bake sets on a unit's first object.
POSE_PATHS = ("location", "rotation_quaternion", "scale", "color")


def _state_of(part: Any) -> dict[str, Any]:
    """What users change on an object, as plain data."""
    return {
        "name": part.name,
        "data": part.data and not part.data.get("muster_baked") and part.data.name,
        "materials": [
            s.material and s.material.name for s in part.material_slots if s.link == "OBJECT"
        ],
        "modifiers": part.modifiers.keys(),
        "constraints": part.constraints.keys(),
        "properties": [name for name in part.keys() if name not in ("muster", "cycles")],  # noqa: SIM118
        "has_parent": part.parent is not None,
    }


@dataclass
class Original:
    """How a bake left one unit."""

    # Equal for two units that are copies of the same thing.
    model: str = ""
    parts: list[dict[str, Any]] = field(default_factory=list)
    # The name that the bake asked for, which Blender may have had to number.
    name: str = ""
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
        self.original.parts = list(map(_state_of, self.parts))

    def guess_parts(self, made_from: Sequence[Any] = ()) -> None:
        """For a bake of format 1, which kept no record: all that copies never have is an edit."""
        self.original.parts = [_state_of(part) if part else {} for part in self.parts]
        for state, source in zip(self.original.parts, made_from, strict=False):
            state["modifiers"] = source.modifiers.keys()
        if self.original.parts[0]:
            self.original.parts[0] |= {"name": "", "has_parent": False}
            self.original.parts[0] |= {
                name: [] for name in ("materials", "constraints", "properties")
            }

    def is_edited(self) -> bool:
        """Whether the user has changed one of its objects, or its keys."""
        for part, made in zip(self.parts, self.original.parts, strict=True):
            if part and (
                part.users > 2 or _state_of(part) != made | {"name": made["name"] or part.name}
            ):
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

    def hand_edits_to(self, successor: "BakedUnit") -> None:
        """Repeat the user's edits on the copy of another model that takes this unit's place."""
        same_parts = len(self.parts) == len(successor.parts)
        for old, made, new in zip(
            self.parts if same_parts else self.parts[:1],
            self.original.parts,
            successor.parts,
            strict=False,
        ):
            if old:
                _repeat_edits(old, made, new)


def _repeat_edits(old: Any, made: Mapping[str, Any], new: Any) -> None:
    now = _state_of(old)
    if made["name"] not in ("", now["name"]):
        old.name = "Replaced"
        new.name = now["name"]
    for name in set(now["properties"]) - set(made["properties"]):
        new[name] = old[name]
    for modifier in old.modifiers:
        if modifier.name not in made["modifiers"]:
            modifiers.copy_onto(new, modifier)
    for constraint in old.constraints:
        if constraint.name not in made["constraints"]:
            new.constraints.copy(constraint)
    if now["materials"] != made["materials"]:
        for old_slot, slot in zip(old.material_slots, new.material_slots, strict=False):
            if old_slot.link == "OBJECT":
                slot.link = "OBJECT"
                slot.material = old_slot.material
    if old.parent and not made["has_parent"]:
        new.parent, new.parent_type, new.parent_bone = old.parent, old.parent_type, old.parent_bone
        new.matrix_parent_inverse = old.matrix_parent_inverse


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

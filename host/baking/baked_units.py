"""The objects of one baked unit, and what the user has done to them since."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..blender import compat
from ..blender.key_marks import mark_for, mark_of
from ..read import adoption
from ..write import keys
from ..write.keys import Keys
from .edits import POSE_PATHS, copy_curve, is_moved_besides_keys, repeat_edits, state_of

# The number of the one object that plays a cache.
CACHE = -1
# In frames: Blender may merge keys that are nearer than this.
_MERGED = 0.2
# The data path and the index of an F-curve.
Channel: TypeAlias = tuple[str, int]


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
    # The values that it set, by path, and the path, index and mark of each F-curve that it wrote.
    values: dict[str, Any] = field(default_factory=dict)
    keyed: list[list[Any]] = field(default_factory=list)
    # Whether it is kept, hidden, only because the user has edited it.
    is_spare: bool = False

    @property
    def channels(self) -> set[Channel]:
        """Those that it has keyed."""
        return {(path, index) for path, index, _ in self.keyed}

    def note_keys(self, written: Iterable[Keys], curves: Callable[[], Iterable[Any]]) -> None:
        """Record the keys that were just written. `curves` gives the F-curves that got them."""

        def mark(keys: Keys) -> int:
            if (keys.frames[1:] - keys.frames[:-1] > _MERGED).all():
                return mark_for(*keys[2:])
            return next(mark_of(c) for c in curves() if (c.data_path, c.array_index) == keys[:2])

        self.keyed = [[each.path, each.component, mark(each)] for each in written]

    def edited_keys(self, curves: Iterable[Any], paths: Sequence[str]) -> set[Channel]:
        """Its channels whose keys have changed, and the others of `paths` that have got some."""
        now = {(curve.data_path, curve.array_index): curve for curve in curves}
        return {channel for channel in now if channel[0] in paths} - self.channels | {
            (path, index)
            for path, index, mark in self.keyed
            if (curve := now.get((path, index))) is None
            or mark_of(curve) != mark
            or (curve.mute and path in paths)
        }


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

    def is_edited(self) -> bool:
        """Whether the user has changed one of its objects, or its keys."""
        for part, made in zip(self.parts, self.original.parts, strict=True):
            if part and (part.users > 2 or _differs(part, made)):
                return True
        return self.is_posed_by_hand()

    def is_posed_by_hand(self) -> bool:
        return bool(self.edited_keys() or self.edited_values())

    def is_moved_otherwise(self) -> bool:
        """Whether the user has given it a parent, a constraint, a driver or a delta."""
        return bool(self.parts[0]) and is_moved_besides_keys(self.parts[0], self.original.parts[0])

    def edited_keys(self) -> set[Channel]:
        """The channels of its pose on which the user has changed, added or removed keys."""
        root = self.parts[0]
        return self.original.edited_keys(keys.curves_played(root), POSE_PATHS) if root else set()

    def edited_values(self) -> set[Channel]:
        """The channels of its pose that the bake gave one value, and that now have another."""
        root, values = self.parts[0], self.original.values
        return {
            (path, index)
            for path in (values.keys() & POSE_PATHS if root else ())
            for index, (now, made) in enumerate(zip(getattr(root, path), values[path], strict=True))
            if not math.isclose(now, made, rel_tol=1e-5, abs_tol=1e-6)
        } - self.original.channels

    def would_lose_edits(self, curves: Iterable[Keys], values: Mapping[str, Any]) -> bool:
        """Whether these keys and values of a new bake would fall on what the user has edited."""
        made = self.original.values
        written = self.original.channels | {(each.path, each.component) for each in curves}
        written |= {
            (path, index)
            for path in made.keys() & POSE_PATHS
            for index, value in enumerate(values[path])
            if value != made[path][index]
        }
        # Keys on one axis belong with those on the others.
        keyed = {path for path, _ in self.edited_keys()}
        return any(path in keyed for path, _ in written) or bool(self.edited_values() & written)

    def drop_edits(self) -> None:
        """Take the user's keys off its pose, and have the next bake set all of that."""
        keys.remove(self.parts[0], self.edited_keys())
        self.original.values = {
            path: value for path, value in self.original.values.items() if path not in POSE_PATHS
        }

    def hand_pose_to(self, successor: "BakedUnit") -> None:
        """Give the copy of another model this unit's pose and its keys, with the user's edits."""
        old, new = self.parts[0], successor.parts[0]
        keys.remove(new, successor.original.channels)
        for curve in keys.curves_played(old):
            if curve.data_path in (*POSE_PATHS, "hide_render"):
                copy_curve(curve, new)
        for path in POSE_PATHS:
            setattr(new, path, getattr(old, path))
        successor.original.keyed = self.original.keyed
        successor.original.values |= {
            path: value for path, value in self.original.values.items() if path in POSE_PATHS
        }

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


def edited_deltas(action: Any, original: Original) -> set[Channel]:
    """The channels that the user has edited, in the action that a bake gave an adopted object."""
    return original.edited_keys(compat.curves_of(action), adoption.WRITTEN)


def original_of(member: Any) -> Original:
    """What one of the members of a bake's record has noted."""
    known = json.loads(member.original or "{}")
    # No migration has seen a bake whose formation was deleted.
    return Original() if "checksum" in known else Original(**known)


def units_of(collection: Any) -> dict[int, BakedUnit]:
    """A bake's units, by number."""
    units: list[BakedUnit] = []
    for member in collection.muster.members:
        if member.action:
            continue
        if member.unit >= 0 or not units:
            units.append(BakedUnit(member.unit, [], original_of(member)))
        units[-1].parts.append(member.target)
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

"""What a scene shows of a formation: its bake if it has one, wherever that is instanced."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.motion.motion import Motion
from ...core.motion.shown import Baked, Instanced, instanced
from ..read import adoption
from ..read.reading import Reading
from ..read.showings import MOST_INSTANCES, Showing, is_ever_rendered, matrix_of, showings
from . import cache_object, records
from .baked_units import CACHE, units_of
from .played_cache import PlayedCache
from .played_keys import PlayedKeys

STALE = "The bake is out of date"


def shown_objects(obj: Any) -> dict[int, Any]:
    """By unit number, the objects that show a formation in its place: adopted ones and baked."""
    bake = records.bake_of(obj)
    own = enumerate(adoption.members_of(obj))
    units = units_of(bake).values() if bake else ()
    found = {at: each for at, each in own if each and each.users_collection} | {
        unit.number: unit.parts[0]
        for unit in units
        if unit.parts[0] in unit.alive and not unit.original.is_spare
    }
    return dict(sorted(found.items()))


def showings_in(scene: Any, formations: list[Any]) -> dict[Any, list[Showing]]:
    """The ways in which a scene's renders show each formation. Its own place comes first.

    Aircraft that nothing shows still fly.
    """
    stand_ins = {
        obj: next(filter(is_ever_rendered, shown_objects(obj).values()), obj) for obj in formations
    }
    found = showings(scene, set(stand_ins.values()))
    return {
        obj: found.get(stand_ins[obj]) or [()] * obj.muster.limits_settings.aircraft
        for obj in formations
    }


class Shown:
    """One formation's units as they are seen. It is good for as long as its reading."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._obj = reading, reading.obj
        self.bake = records.bake_of(reading.obj)

    @cached_property
    def is_stale(self) -> bool:
        return bool(self.bake and not records.is_fresh(self.bake, self._reading))

    @cached_property
    def posed_by_hand(self) -> dict[int, str]:
        """The number and the name of each baked unit that the user has moved in any way."""
        found = records.posed_by_hand(self._obj, in_any_way=True)
        return {unit: self._name(unit, own) for unit, own in found.items()}

    @cached_property
    def _objects(self) -> dict[int, Any]:
        return shown_objects(self._obj)

    @cached_property
    def _live_names(self) -> list[str]:
        return self._reading.live.unit_names(self._obj.name)

    def _name(self, unit: int, otherwise: str) -> str:
        return self._live_names[unit] if unit < len(self._live_names) else otherwise

    @property
    def modifiers(self) -> list[Any]:
        """The user's own modifiers that act on the units in renders, and may move them."""
        if self.bake:
            stack = self._objects[CACHE].modifiers if CACHE in self._objects else ()
            stack = [each for each in stack if not cache_object.is_own(each)]
        else:
            stack = [*self._reading.carried.before, *self._reading.carried.after]
        return [each for each in stack if each.show_render]

    @property
    def is_cache_moved(self) -> bool:
        cache = self._objects.get(CACHE)
        if cache is None or cache.parent == self._obj:
            return False
        matrix = self._reading.reader.matrix(cache)
        return not (matrix.static and np.allclose(matrix(0), np.eye(4)))

    @cached_property
    def motion(self) -> Motion:
        """The bake's poses, or else the live ones."""
        reading, player = self._reading, self._reading.live
        if not self.bake or not player.count:
            return player
        poses: PlayedCache | PlayedKeys
        if CACHE in self._objects:
            walkers = player if reading.player.acting and not self.is_stale else None
            ends = self.bake.muster.frames[:]
            poses = PlayedCache(self._objects[CACHE], ends, reading.reader, walkers)
            names = {at: self._name(at, f"{self._obj.name} {at}") for at in range(poses.count)}
        else:
            poses = PlayedKeys(list(self._objects.values()), reading.reader)
            names = {at: self._name(at, obj.name) for at, obj in self._objects.items()}
        return Baked(names, poses, poses.full_sizes, self._departure, player)

    def _departure(self, unit: int) -> str:
        _, _, step, _, tolerance, _ = json.loads(self.bake.muster.arguments)
        if unit in self.posed_by_hand:
            return "It was edited by hand after the bake"
        if self.is_stale:
            return STALE
        is_thinned = step > 1 or (tolerance and self.bake.muster.mode == "keyframes")
        return "The bake leaves keys out. Try a lower tolerance or step" * bool(is_thinned)

    def instances(self, ways: list[Showing]) -> dict[str, Instanced]:
        """Its motion in each collection instance among some showings, by that one's name."""
        ways = [way for way in ways if way][:MOST_INSTANCES]
        motions = instanced(self.motion, [matrix_of(way, self._reading.reader) for way in ways])
        names = (" in ".join(each.name for each in way[::-1]) for way in ways)
        return dict(zip(names, motions, strict=True))

    def for_file(self, scene: Any) -> tuple[Motion, list[str]]:
        """The motion to write to a file of places, and notes on it. Raises if it is not known."""
        if self._reading.live.is_pooled:
            raise MusterError(
                "An emitter's units appear and vanish, which a file of places cannot say. "
                "Export it as an animation, or instanced"
            )
        for modifier in self.modifiers:
            raise MusterError(
                f"A file of places cannot follow the modifier {modifier.name!r} of "
                f"{modifier.id_data.name}. Switch it off in renders, or move the units with a cue"
            )
        ways = showings_in(scene, [self._obj])[self._obj]
        notes = [f"{STALE}, and the file has it as it is. Bake again for the edits"] * self.is_stale
        if len(ways) == 1 and ways[0]:
            return next(iter(self.instances(ways).values())), notes
        if any(ways):
            notes.append(f"The file has {self._obj.name} once, without its collection instances")
        return self.motion, notes

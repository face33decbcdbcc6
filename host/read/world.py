"""A formation's ground and obstacles."""

from functools import lru_cache
from typing import Any

from ...core.base.signals import Signal
from ...core.model.sources import MeshShape, joined
from ...core.schema.settings import FormationSettings
from ..blender import scatter
from ..stored.references import accepts, bakes_within
from .animation import combined
from .reader import Reader

_ANY_MESH = FormationSettings.PARAMS["ground"]


def meshes_in(collection: Any, formation: Any) -> list[Any]:
    """The objects in a collection that may have faces, and are not the formation's own."""
    if not collection:
        return []
    own = {
        formation.unit_object,
        *(m.target for m in formation.member_list),
        *bakes_within(collection),
    }
    return [
        obj for obj in collection.all_objects if accepts(_ANY_MESH, None, obj) and obj not in own
    ]


def has_faces(reader: Reader, obj: Any, formation: Any) -> bool:
    return bool(len(reader.own_mesh(obj)(formation.time_origin).triangles))


def _is_solid(reader: Reader, obj: Any, formation: Any) -> bool:
    is_shown = obj.show_instancer_for_render or not scatter.sources_of(obj)
    return is_shown and not scatter.is_on_parent(obj) and has_faces(reader, obj, formation)


def grounds_of(formation: Any) -> list[Any]:
    more = meshes_in(formation.more_ground, formation)
    return list(dict.fromkeys(filter(None, (formation.ground, *more))))


def whole_ground(reader: Reader, formation: Any) -> Signal[MeshShape] | None:
    """All that units stand on, as one mesh."""
    parts = [
        obj
        for obj in grounds_of(formation)
        if obj == formation.ground or _is_solid(reader, obj, formation)
    ]
    if not parts:
        return None
    whole = combined(joined, *map(reader.mesh, parts))
    return whole if whole.static else Signal(lru_cache(4)(whole), whole.describe, whole.settles)


def _listed_obstacles(formation: Any) -> list[Any]:
    single = [formation.obstacle] if formation.obstacle else []
    return list(dict.fromkeys((*meshes_in(formation.obstacles, formation), *single)))


def obstacle_objects(reader: Reader, formation: Any) -> list[Any]:
    """The objects among a formation's obstacles whose own faces are in the way."""
    grounds, listed = grounds_of(formation), _listed_obstacles(formation)
    return [obj for obj in listed if obj not in grounds and _is_solid(reader, obj, formation)]


def obstacles_of(reader: Reader, formation: Any) -> tuple[Signal[MeshShape], ...]:
    """Each obstacle in the world. What a ground among them scatters counts, as a forest does."""
    reader.pointer(formation, formation.PARAMS["obstacle"], "Formation")
    listed = _listed_obstacles(formation)
    scattered = (reader.scattered(obj) for obj in listed if scatter.sources_of(obj))
    return (
        *map(reader.mesh, obstacle_objects(reader, formation)),
        *(each for each in scattered if len(each(formation.time_origin).triangles)),
    )

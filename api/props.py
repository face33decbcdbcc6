"""Objects and materials that the sidebar makes for a formation, where they are needed."""

from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..host.blender import marker, shapes
from ..host.blender.scenes import collection_for, playback_of, scene_of
from ..host.read.reading import read
from ..host.stored import store


def _extent(obj: Any) -> tuple[Any, float, Any]:
    """The (3,) middle of the slots on the current frame, their reach, and the anchor."""
    if (player := read(obj).partial_player) is None:
        raise MusterError("The formation has no slots yet")
    frame = scene_of(obj).frame_current_final
    places, anchor = player.view.slots(frame), player.view.anchor(frame)
    places = places if len(places) else anchor.position[None]
    return places.mean(0), max(float(np.ptp(places, axis=0).max()) / 2, 0.5), anchor


def add_falloff_object(behavior: Any) -> Any:
    """An empty in the middle of the units, as the falloff of a stored behavior."""
    obj, shape = (
        behavior.id_data,
        behavior.falloff if behavior.falloff in ("box", "linear", "image") else "sphere",
    )
    # A falloff goes by where the units are before its behavior has moved them.
    with store.editing(obj) as trial:
        path = behavior.path_from_id().partition(".falloff_list")[0]
        trial.put(obj.path_resolve(path), "mute", True)
        middle, reach, _ = _extent(obj)
        trial.take_back()
    empty = shapes.empty_object(
        f"{store.display_name(behavior)} Falloff",
        {"sphere": "SPHERE", "box": "CUBE", "linear": "ARROWS", "image": "CUBE"}[shape],
    )
    empty.location, empty.scale = middle, [reach * (0.6 if shape in ("sphere", "box") else 1)] * 3
    collection_for(scene_of(obj), obj.users_collection).objects.link(empty)
    with store.editing(obj) as edit:
        edit.set(behavior, {"falloff": shape, "falloff_object": empty})
    return empty


def add_path(obj: Any) -> Any:
    """A curve that leads forward from the formation, as its route."""
    store.refuse_linked(obj)
    (_, reach, anchor), playback = _extent(obj), playback_of(scene_of(obj))
    path = shapes.bezier_object(
        f"{obj.name} Path", reach * np.array([(0, 0, 0), (0, -3, 0), (2, -6, 0)])
    )
    path.matrix_world = anchor.matrix.T.tolist()
    collection_for(scene_of(obj), obj.users_collection).objects.link(path)
    if obj.muster.route_settings.kind == "path":
        obj.muster.route.set(curve=path)
    else:
        obj.muster.set_route("path", curve=path, start=playback.first, end=playback.last)
    return path


def colorless_parts(models: Any) -> list[Any]:
    """The parts of some models that do not show their unit's color."""
    models = [model for model in models if not model.material]
    parts = (part for model in models for part in model.parts if hasattr(part.data, "materials"))
    return [
        part
        for part in parts
        if part.is_editable
        and part.data.is_editable
        and not any(marker.takes_unit_colors(slot.material) for slot in part.material_slots)
    ]


def lack_unit_colors(models: Any) -> bool:
    """Whether some of the models do not show their unit's color."""
    painted = (model.material for model in models if model.material)
    return bool(colorless_parts(models)) or not all(map(marker.takes_unit_colors, painted))


def show_unit_colors(obj: Any) -> None:
    models = read(obj).models
    for part in [obj] if any(model.material for model in models) else colorless_parts(models):
        marker.show_unit_colors(part)

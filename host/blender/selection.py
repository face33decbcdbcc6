"""The model and the curve among the selected objects, and hiding a model."""

import re
from collections.abc import Callable
from typing import Any

import bpy

_SOLID = ("MESH", "FONT", "SURFACE", "META")


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]


def _parts(model: Any) -> list[Any]:
    if isinstance(model, bpy.types.Collection):
        return list(model.all_objects)
    return [model, *model.children_recursive] if model else []


def _is_solid(obj: Any) -> bool:
    return bool(obj.type in _SOLID or obj.instance_collection)


def has_rig(model: Any) -> bool:
    return any(part.type == "ARMATURE" for part in _parts(model))


def model_and_curve(scene: Any, may_use: Callable[[Any], bool]) -> tuple[Any, Any]:
    """The selected model and the selected curve, each or None. The active object goes first."""
    objects = _view_layer(scene).objects
    selected = sorted(filter(may_use, objects.selected), key=lambda obj: obj != objects.active)
    models = (obj for obj in selected if obj.type != "CURVE" and any(map(_is_solid, _parts(obj))))
    model = next(models, None)
    # A click on a character selects its skin, and an import all of its parts.
    while model and (parent := model.parent) and (parent.type == "ARMATURE" or parent in selected):
        if parent.type == "CURVE":
            break
        model = parent
    curves = (obj for obj in selected if obj.type == "CURVE" and obj not in _parts(model))
    return model, next(curves, None)


def hide(model: Any, scene: Any, children: bool = True) -> None:
    """Hide an object and its children. Those that were hidden stay more hidden than the rest."""
    layer = _view_layer(scene)
    layer.update()
    for part in (each for each in (_parts(model) if children else [model]) if each.is_editable):
        is_there = layer.objects.get(part.name) == part
        was_hidden = part.hide_render or (is_there and part.hide_get(view_layer=layer))
        part.hide_viewport |= was_hidden and part.type == "MESH"
        part.hide_render = True
        if is_there:
            part.hide_set(True, view_layer=layer)


def actions_named(word: re.Pattern[str]) -> list[Any]:
    """The file's actions that have a word in their names, the shortest name first."""
    named = (each for each in bpy.data.actions if word.search(each.name))
    return sorted(named, key=lambda each: (len(each.name), each.name))

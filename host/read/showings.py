"""Where a scene's renders show an object: by itself, and through collection instances."""

from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ...core.base.signals import Constant, Signal
from ..blender.parts import curves_on, drivers_of
from .animation import combined
from .reader import Reader

MOST_INSTANCES = 1000
# The objects that instance it, from the outermost in. Empty for the object itself.
Showing: TypeAlias = tuple[Any, ...]


def is_ever_rendered(obj: Any) -> bool:
    """Whether an object's own switch lets renders have it on some frame."""
    return not obj.hide_render or any(
        curve.data_path == "hide_render" for curve in (*curves_on(obj), *drivers_of(obj))
    )


def _in_collection(collection: Any, layer: Any = None) -> Iterator[Any]:
    """`layer` is its place in a view layer. A scene that was never shown may lack that."""
    if not collection.hide_render:
        yield from () if layer and layer.exclude else collection.objects
        layers = {each.collection: each for each in layer.children} if layer else {}
        for child in collection.children:
            yield from _in_collection(child, layers.get(child))


def _in_scene(scene: Any) -> Iterator[Any]:
    for layer in [each for each in scene.view_layers if each.use] or scene.view_layers:
        yield from _in_collection(scene.collection, layer.layer_collection)
    if scene.background_set:
        yield from _in_scene(scene.background_set)


def showings(scene: Any, wanted: Set[Any]) -> dict[Any, list[Showing]]:
    """For each of some objects, the ways in which it is shown, up to just past the limit."""

    def among(objects: Iterable[Any]) -> dict[Any, list[Showing]]:
        found: dict[Any, list[Showing]] = {}
        for obj in dict.fromkeys(objects):
            if obj in wanted and is_ever_rendered(obj):
                found.setdefault(obj, []).insert(0, ())
            if obj.instance_type == "COLLECTION" and obj.instance_collection:
                inside = within(obj.instance_collection) if is_ever_rendered(obj) else {}
                for shown, ways in inside.items():
                    known = found.setdefault(shown, [])
                    known += [
                        (obj, *way) for way in ways[: max(MOST_INSTANCES + 2 - len(known), 0)]
                    ]
        return found

    within = cache(lambda collection: among(_in_collection(collection)))
    return among(_in_scene(scene))


def matrix_of(showing: Showing, reader: Reader) -> Signal[Any]:
    """The (4, 4) matrix from an object's own place to where a showing has it."""
    signals = []
    for instancer in showing:
        offset = np.eye(4)
        offset[:3, 3] -= instancer.instance_collection.instance_offset
        signals += [reader.matrix(instancer), Constant(offset)]
    return combined(lambda *matrices: np.linalg.multi_dot(matrices), *signals)

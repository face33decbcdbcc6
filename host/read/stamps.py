"""A quick way to tell that a data-block was edited."""

from collections.abc import Set
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ..blender import artwork, compat
from ..blender.scenes import camera_cuts
from ..stored.references import adopter_of
from ..stored.revisions import revision
from .dependencies import CHANNELS

_KEY_NUMBERS = ("co", "handle_left", "handle_right")
# The interpolations past this one have settings of their own.
_BEZIER = 2


def key_values(curve: Any) -> Array:
    """All the numbers that make up an F-curve's keys, in one flat array."""
    keys = curve.keyframe_points
    values = np.empty((len(_KEY_NUMBERS), 2 * len(keys)), np.float32)
    modes = np.empty((2, len(keys)), np.int32)
    for row, name in zip(values, _KEY_NUMBERS, strict=True):
        keys.foreach_get(name, row)
    keys.foreach_get("interpolation", modes[0])
    keys.foreach_get("easing", modes[1])
    dynamic = np.empty((3, len(keys) * (modes[0].max(initial=0) > _BEZIER)), np.float32)
    if dynamic.size:
        for row, name in zip(dynamic, ("back", "amplitude", "period"), strict=True):
            keys.foreach_get(name, row)
    return np.concatenate((values.ravel(), modes.ravel(), dynamic.ravel()))


def described_keys(curve: Any) -> list[Any]:
    """What decides an F-curve's value on any frame, if it has no modifiers."""
    return [curve.array_index, curve.extrapolation, key_values(curve)]


def _curve_stamp(curve: Any) -> tuple[Any, ...]:
    return (
        curve.as_pointer(),
        (curve.data_path, curve.array_index),
        (curve.mute, curve.extrapolation, len(curve.modifiers)),
        key_values(curve).tobytes(),
    )


def stamp(block: Any) -> list[Any]:
    """A value that differs after the edits that Blender does not report, but not between frames.

    It is compared on every frame, and also proves that F-curves which signals hold still exist.
    """
    animation = getattr(block, "animation_data", None)
    parts: list[Any] = [block.users]
    animated: set[tuple[str, int]] | None = set()
    if animation:
        curves = [_curve_stamp(curve) for curve in compat.curves_in_use(animation)]
        drivers = [
            (d.data_path, d.array_index, d.mute, d.driver.expression) for d in animation.drivers
        ]
        parts += [curves, drivers, len(animation.nla_tracks)]
        # What strips animate takes too long to find out.
        animated = (
            None if animation.nla_tracks else {*(c[1] for c in curves), *(d[:2] for d in drivers)}
        )
    if isinstance(block, bpy.types.Object):
        parts += _object_stamp(block, animated)
    elif isinstance(block, bpy.types.Collection):
        parts += _collection_stamp(block)
    elif isinstance(block, bpy.types.Image):
        parts.append(artwork.reading_of(block))
    elif isinstance(block, bpy.types.Scene):
        parts += _scene_stamp(block, animated)
    return parts


def _object_stamp(obj: Any, animated: Set[tuple[str, int]] | None) -> list[Any]:
    parent, edits = obj.parent, revision(obj)
    parts = [edits, parent, obj.data, len(obj.constraints), len(obj.modifiers)]
    if edits:
        parts += [slot.material for slot in obj.material_slots]
    if parent:
        parts.append(obj.matrix_parent_inverse.copy())
    # An adopted object's delta transform is Muster's own doing. Only formations have edits.
    if animated == set() and (edits or not adopter_of(obj)):
        parts.append(obj.matrix_basis.copy())
    elif animated is not None:
        parts += [
            value
            for name in CHANNELS
            for index, value in enumerate(getattr(obj, name))
            if (name, index) not in animated
        ]
    return parts


def _collection_stamp(collection: Any) -> list[Any]:
    # A bake's objects are too many to list on every frame.
    if collection.is_property_set("muster") and collection.muster.owner:
        return [len(collection.all_objects)]
    return [collection.all_objects[:], len(collection.children)]


def _scene_stamp(scene: Any, animated: Set[tuple[str, int]] | None) -> list[Any]:
    world = scene.rigidbody_world
    parts = [world and (world.enabled, world.point_cache.is_baked)]
    parts.append(camera_cuts(scene) or scene.camera)
    if animated is not None:
        paths = {path for path, _ in animated}
        parts += [
            value
            for name, value in scene.items()
            if isinstance(value, int | float) and f'["{name}"]' not in paths
        ]
    return parts

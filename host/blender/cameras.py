"""Aim a camera."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.base.arrays import Array


def aim(
    camera: Any, scene: Any, points: Array, direction: Sequence[float], margin: float = 1.08
) -> None:
    """Place the camera toward `direction` from the (n, 3) world points, with all in view."""
    turn = Vector(direction).to_track_quat("Z", "Y")
    seen = np.reshape(points, (-1, 3)) @ np.array(turn.to_matrix())
    middle = (seen.min(0) + seen.max(0)) / 2
    sides = np.array([scene.render.resolution_x, scene.render.resolution_y])
    slopes = math.tan(camera.data.angle / 2) * sides / sides.max()
    back = (((np.abs(seen - middle)[:, :2] + 0.4) * margin / slopes).max(1) + seen[:, 2]).max()
    camera.location, camera.rotation_euler = turn @ Vector((*middle[:2], back)), turn.to_euler()
    camera.data.clip_end = max(camera.data.clip_end, 4 * (back - seen[:, 2].min()))


def new(name: str, collection: Any) -> Any:
    """A new camera object in a collection."""
    camera = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    collection.objects.link(camera)
    return camera

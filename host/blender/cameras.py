"""Aim a camera, and find what it sees where."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.base.arrays import Array

# The settings of a camera that `projection` takes.
LENS = ("lens", "ortho_scale", "shift_x", "shift_y")


def build_of(data: Any, scene: Any) -> tuple[float, float]:
    """A camera's sensor or 0 for parallel rays, and its frame's longer side as a share of that."""
    width, height = scene.render.resolution_x, scene.render.resolution_y
    fitted = {"HORIZONTAL": width, "VERTICAL": height}.get(data.sensor_fit, max(width, height))
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    return sensor * (data.type != "ORTHO"), max(width, height) / fitted


def projection(
    place: Array, build: tuple[float, float], lens: float, ortho_scale: float, *shift: float
) -> Array:
    """(4, 4): from the world to a camera's frame, whose longer side goes from -1 to 1."""
    (sensor, longer), matrix, unscaled = build, np.eye(4), place.copy()
    unscaled[:3, :3] /= np.maximum(np.linalg.norm(place[:3, :3], axis=0), 1e-12)
    matrix[3] = (0, 0, -1, 0) if sensor else matrix[3]
    matrix[:2] *= 2 * (lens / sensor if sensor else 1 / ortho_scale)
    matrix[:2] = (matrix[:2] - 2 * np.outer(shift, matrix[3])) / longer
    return np.asarray(matrix @ np.linalg.pinv(unscaled))


def _placed(
    points: Array, direction: Sequence[float], slopes: Array, margin: float
) -> tuple[Any, Any, float, float]:
    """An eye's rotation and place, its distance to the points' middle, and to the farthest."""
    turn = Vector(direction).to_track_quat("Z", "Y")
    seen = np.reshape(points, (-1, 3)) @ np.array(turn.to_matrix())
    middle = (seen.min(0) + seen.max(0)) / 2
    back = (((np.abs(seen - middle)[:, :2] + 0.4) * margin / slopes).max(1) + seen[:, 2]).max()
    return turn, turn @ Vector((*middle[:2], back)), back - middle[2], back - seen[:, 2].min()


def aim(
    camera: Any, scene: Any, points: Array, direction: Sequence[float], margin: float = 1.08
) -> None:
    """Place the camera toward `direction` from the (n, 3) world points, with all in view."""
    sides = np.array([scene.render.resolution_x, scene.render.resolution_y])
    slopes = math.tan(camera.data.angle / 2) * sides / sides.max()
    turn, camera.location, _, depth = _placed(points, direction, slopes, margin)
    camera.rotation_euler, camera.data.clip_end = (
        turn.to_euler(),
        max(camera.data.clip_end, 4 * depth),
    )


def aim_viewport(area: Any, points: Array, direction: Sequence[float], margin: float) -> None:
    """As `aim`, for a 3D viewport, whose sidebar and toolbar cover some of it."""
    space, view = area.spaces.active, area.spaces.active.region_3d
    covered = 2 * max(each.width for each in area.regions if each.type in ("UI", "TOOLS"))
    sides = np.array([max(area.width - covered, area.width / 3), 0.85 * area.height])
    # A viewport's sensor is 72 mm wide.
    slopes = 36 / space.lens * sides / max(area.width, area.height)
    view.view_rotation, eye, view.view_distance, depth = _placed(points, direction, slopes, margin)
    view.view_location = eye - view.view_rotation @ Vector((0, 0, view.view_distance))
    view.view_perspective, space.clip_end = "PERSP", max(space.clip_end, 4 * depth)


def new(name: str, collection: Any) -> Any:
    """A new camera object in a collection."""
    camera = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    collection.objects.link(camera)
    return camera

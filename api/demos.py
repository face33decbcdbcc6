"""Build a gallery demo beside what the scene holds, and frame a camera on a formation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import gallery
from ..core.base.errors import MusterError
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender import cameras
from ..host.blender.scenes import (
    at_hand,
    fps_of,
    play_at_least_to,
    playback_of,
    scene_of,
    stretch_of,
)
from ..host.read.reading import player_of
from ..host.stored.references import is_formation

_DIRECTION = p.vector((0, -1, 0.7), "").named("direction")


def sweep(obj: Any, last: float | None = None) -> Any:
    """(s, 3) slots in the world, from frames all over the scene's range.

    Steering stays near them, and costs far more.
    """
    player, playback = player_of(obj), playback_of(scene_of(obj))
    frames = np.linspace(playback.first, last or playback.last, 25).tolist()
    return np.concatenate(
        [player.view.slots(frame)[:: player.count // 500 + 1] for frame in frames]
    )


def _right_edge(scene: Any) -> float | None:
    edges = []
    for obj in scene.objects:
        if is_formation(obj):
            try:
                edges.append(sweep(obj)[:, 0].max(initial=-np.inf))
            except MusterError:
                edges.append(obj.location.x)
        elif obj.type in ("MESH", "CURVE", "FONT", "SURFACE") and not obj.hide_viewport:
            edges.append((np.c_[obj.bound_box, np.ones(8)] @ np.array(obj.matrix_world)[0]).max())
    return float(max(edges)) if edges and max(edges) > -np.inf else None


def build(scene: Any, name: str) -> Any:
    demo = gallery.DEMOS[name]
    with at_hand(scene) as layer:
        layer.update()
        edge = _right_edge(scene)
        stage = gallery.Stage(
            scene, demo.label, 0 if edge is None else round(edge + demo.reach + 2)
        )
        play_at_least_to(scene, round(stage.frame(demo.seconds)))
        return demo.build(stage)


def best_view(obj: Any, name: str) -> tuple[int, Any, Sequence[float], float]:
    """A demo's thumbnail: its frame, the (n, 3) points in it, where it is seen from, its margin."""
    demo, scene = gallery.DEMOS[name], scene_of(obj)
    frame = scene.frame_start + round(fps_of(scene) / stretch_of(scene) * demo.highlight)
    poses = obj.muster.sample([frame * stretch_of(scene)])
    points = poses.positions[0][poses.visible[0]]
    if name == "tunnel_flight":
        # From within its first rings.
        return frame, points[:36], (0, -1, -0.4), 0.5
    return frame, points, demo.view, demo.margin


def frame_camera(obj: Any, direction: Sequence[float], last: float | None = None) -> Any:
    direction, scene = validation.checked(_DIRECTION, direction), scene_of(obj)
    points = sweep(obj, last)
    if not len(points) or not any(direction):
        raise MusterError("There must be units to frame, and a direction that is not zero")
    home = next(iter(obj.users_collection), scene.collection)
    scene.camera = camera = cameras.new(f"{obj.name} Camera", home)
    cameras.aim(camera, scene, points, direction)
    return camera

"""Make the frames that Blender has sampled into a glTF file the clip that was meant."""

from collections import defaultdict

import numpy as np

from ..base.arrays import Array
from ..geometry.tracks import with_steps
from .clips import ExportedClip, closed, needed_keys
from .gltf import GltfFile, Sampled

# The shares of a bake's tolerances that count as nothing. The bake has used up the rest. Blender
# and glTF turn a little differently between two keys, so turns need more.
_DISTANCE_SHARE, _ANGLE_SHARE = 0.001, 0.05
_KEYS_AT_A_TIME = 200_000
# What a curve's own list of times takes in the JSON.
_BYTES_FOR_TIMES = 180


def shape_clip(document: GltfFile, clip: ExportedClip, fps: float) -> None:
    """Name the clip, close its lap, and drop the keys that the bake did not have either."""
    curves = document.curves()
    span = max((curve.times[-1] for curve in curves), default=0) or 1
    for at, curve in enumerate(curves):
        frames = np.minimum(np.rint(curve.times / span * (clip.last - clip.first)), clip.length)
        values = _closed(curve, clip) if clip.loops else curve.values
        curves[at] = curve._replace(times=frames / fps, values=values)
    curves = _thinned(curves, clip) if clip.tolerance else curves
    for at, curve in enumerate(curves):
        if (before := clip.steps.get(curve.node)) is not None:
            frames, values = with_steps(curve.times * fps, curve.values, before, before + 1)
            curves[at] = curve._replace(times=frames / fps, values=values)
    document.set_clip(clip.name, curves)


def _closed(curve: Sampled, clip: ExportedClip) -> Array:
    first, last = curve.values[[0, -1]]
    if curve.path == "rotation":
        return closed(curve.values, first * np.copysign(1, first @ last), clip.angle_tolerance)
    return closed(curve.values, first, clip.tolerance)


def _thinned(curves: list[Sampled], clip: ExportedClip) -> list[Sampled]:
    alike, thinned = defaultdict(list), list(curves)
    for at, curve in enumerate(curves):
        if curve.is_linear:
            alike[curve.path, curve.values.shape].append(at)
    for (path, (count, width)), numbers in alike.items():
        are_turns, size = path == "rotation", max(_KEYS_AT_A_TIME // count, 1)
        error = (
            clip.angle_tolerance * _ANGLE_SHARE if are_turns else clip.tolerance * _DISTANCE_SHARE
        )
        for some in (numbers[start : start + size] for start in range(0, len(numbers), size)):
            times, values = curves[some[0]].times, np.array([curves[at].values for at in some])
            for at, keep in zip(some, needed_keys(times, values, error, are_turns), strict=True):
                # Curves that keep all their keys share one list of times.
                if 4 * (width + 1) * keep.sum() + _BYTES_FOR_TIMES < 4 * width * count:
                    thinned[at] = curves[at]._replace(
                        times=times[keep], values=curves[at].values[keep]
                    )
    return thinned

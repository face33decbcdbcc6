"""The poses that the objects of a keyframe bake have, read back from Blender."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array, lengths, normalized
from ...core.geometry import quaternions
from ...core.geometry.transform import Transform, decompose
from ...core.motion.shown import BakedPoses
from ..blender import probe
from ..blender.key_marks import keys_of
from ..blender.parts import drivers_of, is_playing, strips_of
from ..read.animation import BAKE_STRIP
from ..read.dependencies import CHANNELS, DELTAS, has_plain_parent
from ..read.reader import Reader
from ..stored.references import adopter_of
from ..write import keys

_WIDTHS = {
    **dict.fromkeys(("location", "delta_location", "scale", "delta_scale"), 3),
    **dict.fromkeys(("rotation_euler", "delta_rotation_euler"), 3),
    **dict.fromkeys(("rotation_quaternion", "delta_rotation_quaternion", "color"), 4),
    "hide_render": 1,
}
_STARTS = dict(zip(_WIDTHS, itertools.accumulate(_WIDTHS.values(), initial=0), strict=False))
_COLUMNS = {path: slice(start, start + _WIDTHS[path]) for path, start in _STARTS.items()}
_WIDTH = sum(_WIDTHS.values())


class _Curves:
    """Some properties of many objects. All straight F-curves are evaluated in one step."""

    def __init__(self, objects: Sequence[Any]) -> None:
        self.still = np.empty((len(objects), _WIDTH))
        # The least and the greatest value of each, going by its keys.
        self.low, self.high = np.empty((2, *self.still.shape))
        straight, self._others = {}, {}
        for row, obj in enumerate(objects):
            for path, columns in _COLUMNS.items():
                self.still[row, columns] = getattr(obj, path)
            self.low[row] = self.high[row] = self.still[row]
            for curve in filter(is_playing, keys.curves_played(obj)):
                if curve.data_path not in _COLUMNS:
                    continue
                at = row * _WIDTH + _STARTS[curve.data_path] + curve.array_index
                frames, values, interpolation = keys_of(curve)
                if len(values):
                    self.low.flat[at], self.high.flat[at] = values.min(), values.max()
                if interpolation == keys.LINEAR and not curve.modifiers:
                    straight[at] = frames, values
                else:
                    self._others[at] = curve
        self._straight = np.array(list(straight), np.intp)
        if straight:
            self._lay_end_to_end(list(straight.values()))

    def _lay_end_to_end(self, curves: Sequence[tuple[Array, Array]]) -> None:
        self._firsts, self._lasts = np.array([frames[[0, -1]] for frames, _ in curves], float).T
        self._shifts = np.cumsum(self._lasts - self._firsts + 1) - self._lasts
        self._times = np.repeat(self._shifts, [len(frames) for frames, _ in curves])
        self._times += np.concatenate([frames for frames, _ in curves])
        self._values = np.concatenate([values for _, values in curves], dtype=float)

    def at(self, frame: float) -> Array:
        """(n, columns) values."""
        values = self.still.copy()
        if len(self._straight):
            times = np.clip(frame, self._firsts, self._lasts) + self._shifts
            values.flat[self._straight] = np.interp(times, self._times, self._values)
        values.flat[list(self._others)] = [curve.evaluate(frame) for curve in self._others.values()]
        return values


def _is_plain(obj: Any) -> bool:
    """Whether an object's place follows from its own keys and its parent's matrix alone."""
    if obj.constraints or obj.rigid_body or obj.rotation_mode not in ("QUATERNION", "XYZ"):
        return False
    if obj.parent and (adopter_of(obj.parent) or not has_plain_parent(obj)):
        return False
    animation, moves = obj.animation_data, (*CHANNELS, *DELTAS)
    if animation and (animation.action_influence != 1 or animation.action_blend_type != "REPLACE"):
        return False
    # A bake plays a walk by keying its strips' time, and its own keys overrule those.
    strips = (s for s in strips_of(obj) if s.name != BAKE_STRIP and not s.use_animated_time)
    return not (any(strips) or any(curve.data_path in moves for curve in drivers_of(obj)))


def _turns(now: Mapping[str, Array], prefix: str, has_eulers: Array) -> Array:
    """(n, 4) rotations, or with a prefix their deltas."""
    turns = normalized(now[f"{prefix}rotation_quaternion"])
    if has_eulers.any():
        x, y, z = map(quaternions.about, range(3), now[f"{prefix}rotation_euler"][has_eulers].T)
        turns[has_eulers] = quaternions.multiply(z, quaternions.multiply(y, x))
    return turns


class PlayedKeys:
    """The world poses of some objects on any frame. All that is not plain keys is probed."""

    def __init__(self, objects: Sequence[Any], reader: Reader) -> None:
        self._curves = curves = _Curves(objects)
        self._has_eulers = np.array([obj.rotation_mode != "QUATERNION" for obj in objects], bool)
        self._probed, children = dict[int, probe.Evaluated](), dict[Any, list[int]]()
        for row, obj in enumerate(objects):
            if not _is_plain(obj):
                self._probed[row] = reader.subject(obj)
            elif obj.parent:
                inverse = tuple(map(tuple, obj.matrix_parent_inverse))
                children.setdefault((obj.parent, inverse), []).append(row)
        self._families = [
            (reader.matrix(parent), np.array(inverse), rows)
            for (parent, inverse), rows in children.items()
        ]
        least, most = (
            lengths(each[:, _COLUMNS["scale"]] * each[:, _COLUMNS["delta_scale"]])
            for each in (np.clip(0, curves.low, curves.high), np.maximum(-curves.low, curves.high))
        )
        self.full_sizes: Array = most * (least == 0)

    def __call__(self, frame: float) -> BakedPoses:
        values = self._curves.at(frame)
        now = {path: values[:, columns] for path, columns in _COLUMNS.items()}
        positions, scales = (
            now["location"] + now["delta_location"],
            now["scale"] * now["delta_scale"],
        )
        turns = (_turns(now, prefix, self._has_eulers) for prefix in ("delta_", ""))
        rotations = np.array(quaternions.multiply(*turns))
        for parent, inverse, rows in self._families:
            place = Transform(parent(frame) @ inverse)
            positions[rows] = place.apply(positions[rows])
            rotations[rows] = quaternions.multiply(place.rotation, rotations[rows])
        if rows := list(self._probed):
            found = [
                np.array(probe.evaluated(s, frame).matrix_world) for s in self._probed.values()
            ]
            positions[rows], rotations[rows], _ = decompose(np.array(found))
        return BakedPoses(positions, rotations, scales * (now["hide_render"] < 1), now["color"])

"""What a character's actions do to its objects as wholes: to its rig, and to its props."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Euler, Quaternion

from ...core.base.arrays import Array, lerp, normalized
from ...core.geometry import quaternions
from ...core.geometry.trail import interpolate
from ...core.motion.pose_table import FIRST_CLIP
from ..blender.parts import curves_on
from ..read.casting import Act, Share
from ..read.dependencies import CHANNELS
from ..read.models import Model

# A place, a rotation and a scale in one row.
_UNMOVED = np.array([0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1])
PATHS = {"location": slice(0, 3), "rotation_quaternion": slice(3, 7), "scale": slice(7, 10)}
_LOOKS_IN_A_FRAME, _MOST_LOOKS = 2, 2000


def _row(part: Any, keyed: dict[tuple[str, int], float]) -> list[float]:
    """An object's own place, rotation and scale, with some of its channels set otherwise."""

    def values(path: str) -> list[float]:
        return [keyed.get((path, at), each) for at, each in enumerate(getattr(part, path))]

    if part.rotation_mode == "QUATERNION":
        turn = Quaternion(values("rotation_quaternion")).normalized()
    elif part.rotation_mode == "AXIS_ANGLE":
        angle, *axis = values("rotation_axis_angle")
        turn = Quaternion(axis, angle)
    else:
        turn = Euler(values("rotation_euler"), part.rotation_mode).to_quaternion()
    return [*values("location"), turn.w, turn.x, turn.y, turn.z, *values("scale")]


def _firsts(part: Any) -> dict[tuple[str, int], float]:
    """Its own action must not leave it wherever the playhead happens to be."""
    curves = (
        each for each in curves_on(part) if each.data_path in CHANNELS and each.keyframe_points
    )
    return {(each.data_path, each.array_index): each.keyframe_points[0].co[1] for each in curves}


def _table(part: Any, act: Act, share: Share) -> Array | None:
    """(k, 10) rows over an act, or None if it has no keys for the object."""
    if not (curves := [each for each in share.curves if each.data_path in CHANNELS]):
        return None
    count, firsts = min(int(act.length * _LOOKS_IN_A_FRAME), _MOST_LOOKS) + 1, _firsts(part)
    rows = np.array(
        [
            _row(
                part,
                firsts | {(each.data_path, each.array_index): each.evaluate(at) for each in curves},
            )
            for at in act.time(np.linspace(0, 1, count)).tolist()
        ]
    )
    rows[:, 3:7] = quaternions.continuous(rows[:, 3:7])
    return rows


def _from_first(rows: Array) -> Array:
    """A unit is placed by its formation, so its root counts from where the action begins."""
    back, scale = quaternions.conjugate(rows[:1, 3:7]), np.where(rows[0, 7:] == 0, 1, rows[0, 7:])
    places = quaternions.rotate(back, rows[:, :3] - rows[0, :3]) / scale
    return np.c_[places, quaternions.multiply(back, rows[:, 3:7]), rows[:, 7:] / scale]


class ObjectMoves:
    """For one model. `rests` has a row for each part that an action moves, by its index."""

    def __init__(self, model: Model) -> None:
        self.rests: dict[int, Array] = {}
        self.root = None if model.is_collection else 0
        self._tables: dict[tuple[int, int], Array] = {}
        for number, act in enumerate(model.acts):
            for share in act.everything if act else ():
                part, is_root = model.parts[share.part], share.part == self.root
                if act is None or (is_root and number < FIRST_CLIP):
                    continue
                if (rows := _table(part, act, share)) is None:
                    continue
                rest = _UNMOVED if is_root else np.array(_row(part, _firsts(part)))
                rows = _from_first(rows) if is_root else rows
                if number < FIRST_CLIP:
                    # A walk stays on the spot.
                    rows[:, :3] -= np.outer(
                        np.linspace(0, 1, len(rows)), rows[-1, :3] - rows[0, :3]
                    )
                if np.abs(rows - rest).max() > 1e-5:
                    self._tables[share.part, number], self.rests[share.part] = rows, rest

    def rows(self, part: int, layers: Iterable[tuple[int, Any, Any]]) -> Array:
        """(f or 1, 10) rows after some acts, each with its number, (f,) phases and influences."""
        rows = self.rests[part][None]
        for number, phases, influence in layers:
            if (table := self._tables.get((part, number))) is not None:
                own = interpolate(np.linspace(0, 1, len(table)), table, np.atleast_1d(phases))
                own[:, 3:7] = quaternions.nearest_sign(own[:, 3:7], rows[:, 3:7])
                rows = lerp(rows, own, influence)
        return np.c_[rows[:, :3], normalized(rows[:, 3:7]), rows[:, 7:]]


def put(part: Any, row: Array) -> None:
    """Give an object a place, rotation and scale, which none of its own keys then changes."""
    part.rotation_mode = "QUATERNION"
    for path, columns in PATHS.items():
        setattr(part, path, row[columns].tolist())

"""The user's own objects as units: which may join, and what their deltas must make up for."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from mathutils import Quaternion

from ...core.base.arrays import Array
from ...core.base.signals import Constant, Signal
from ...core.geometry.transform import decompose
from ..stored.references import adopter_of, is_formation, was_unlinked
from ..stored.store import why_read_only
from . import dependencies, physics
from .animation import combined, rotation_of
from .problems import Problem
from .reader import Reader

# All that Muster writes. Axis-angle rotations have no delta, so those are written directly.
WRITTEN = (*dependencies.DELTAS, "rotation_axis_angle")
TURN_PATHS = {"QUATERNION": "delta_rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_PLACING = {
    *("ARMATURE", "CAMERA_SOLVER", "CLAMP_TO", "COPY_LOCATION", "COPY_TRANSFORMS"),
    *("FOLLOW_PATH", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"),
}


def _active_constraints(obj: Any) -> list[Any]:
    return [each for each in obj.constraints if each.enabled and each.influence and each.is_valid]


def _holders(obj: Any) -> list[Any]:
    """The objects that it hangs on other than as a plain child, which must hold still."""
    targets = [c.target for c in _active_constraints(obj) if c.type == "CHILD_OF" and c.target]
    is_plain = not targets and dependencies.has_plain_parent(obj)
    return [] if is_plain else [*targets, *filter(None, [obj.parent])]


def refusal(obj: Any, reader: Reader) -> str:
    """Why an object cannot join a formation, or nothing."""
    channels, scene = reader.channels(obj), reader.scene
    animated = {*channels.keyed, *channels.computed}
    if reason := "is a formation" if is_formation(obj) else why_read_only(obj):
        return reason
    if obj.muster.adoption.active and (owner := adopter_of(obj)):
        return f"is a unit of {owner.name} already"
    if animated & {*dependencies.DELTAS}:
        return "has an animated delta transform, which Muster needs for itself"
    if obj.rotation_mode == "AXIS_ANGLE" and "rotation_axis_angle" in animated:
        return "has a keyed axis-angle rotation. Use Euler or quaternion keys"
    if physics.is_simulated(obj, scene):
        return "is moved by rigid body physics. Turn on its Animated setting"
    for constraint in _active_constraints(obj):
        if constraint.type in _PLACING:
            return f"is placed by its constraint {constraint.name!r}. Apply or disable that"
    for holder in _holders(obj):
        blocks = dependencies.closure(holder, scene, geometry=True)
        if dependencies.settles(holder, blocks, scene, False) > -math.inf:
            return f"hangs on {holder.name}, which is animated. Make it a plain child, or free it"
    return ""


def saved_channels(obj: Any) -> dict[str, list[float]]:
    """The channels that Muster writes, as they were when the object joined."""
    values = iter(obj.muster.adoption.channels)
    return {name: [next(values) for _ in getattr(obj, name)] for name in WRITTEN}


def members_of(owner: Any) -> list[Any]:
    """A formation's own objects, with None for a deleted one. A duplicate has none."""
    listed = [member.target for member in owner.muster.member_list]
    if any(obj and adopter_of(obj) != owner for obj in listed):
        return []
    return listed


class Member(NamedTuple):
    """An adopted object, and what its delta transform has to make up for."""

    obj: Any
    # What lies above the object's own channels, and its own location and rotation.
    parent: Signal[Any]
    own: Signal[Any]
    rest_scale: Array
    delta_scale: Array

    def base(self, frames: Iterable[float]) -> list[float]:
        """Where it would be without its deltas on some frames, as plain numbers."""
        parts = (part for at in frames for part in (self.parent(at)[:3].ravel(), self.own(at)))
        return [round(float(value), 5) for part in parts for value in part]


def read_members(owner: Any, reader: Reader) -> tuple[list[Member | None], Array]:
    """The members, and the (n, 4, 4) world matrices that they joined with."""
    members: list[Member | None] = []
    rests = []
    for unit, obj in enumerate(members_of(owner)):
        if obj is None or (obj.users < 3 and was_unlinked(obj, owner.muster.home)):
            reader.problems.append(
                Problem.of(
                    "missing_member",
                    "Formation",
                    f"the object of unit {unit} has been deleted",
                    "drop_deleted",
                )
            )
            members.append(None)
            rests.append(np.eye(4))
            continue
        rests.append(np.reshape(obj.muster.adoption.rest, (4, 4)))
        reader.listened[obj.session_uid] = obj
        scale = decompose(rests[-1][None])[2][0]
        members.append(
            Member(
                obj,
                above(obj, reader),
                own_motion(obj, reader, Quaternion(obj.muster.adoption.twist)),
                scale,
                np.array(saved_channels(obj)["delta_scale"]),
            )
        )
    return members, np.reshape(rests, (-1, 4, 4))


def above(obj: Any, reader: Reader) -> Signal[Any]:
    """The matrix of what lies above an object's own channels."""
    if _holders(obj):
        return Constant(np.reshape(obj.muster.adoption.above, (4, 4)))
    if obj.parent is None:
        return Constant(np.eye(4))
    return combined(
        np.matmul, reader.matrix(obj.parent), Constant(np.array(obj.matrix_parent_inverse))
    )


def _own_turn_path(obj: Any) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        obj.rotation_mode, "rotation_euler"
    )


def own_motion(obj: Any, reader: Reader, twist: Any) -> Signal[Any]:
    """An object's own location and wxyz rotation, as seven numbers."""
    mode, signals = obj.rotation_mode, []
    for path in ("location", _own_turn_path(obj)):
        value = tuple(getattr(obj, path))
        value = reader.animated(obj, path, value) if obj.animation_data else value
        signals.append(value if isinstance(value, Signal) else Constant(value))
    if mode == "AXIS_ANGLE":
        return combined(lambda location: (*location, *twist), signals[0])
    return combined(lambda location, turn: (*location, *rotation_of(mode, turn) @ twist), *signals)

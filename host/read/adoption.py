"""Move the user's own objects through their delta transforms, which leaves their own untouched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion

from ...core.base.arrays import Array, spread
from ...core.base.signals import Constant, Signal
from ...core.geometry import quaternions
from ...core.geometry.transform import Transform, decompose
from ..stored.references import adopter_of, is_formation, was_unlinked
from . import dependencies
from .animation import Channels, combined, rotation_of
from .reader import Problem, Reader

# All that Muster writes. Axis-angle rotations have no delta, so those are written directly.
WRITTEN = (*dependencies.DELTAS, "rotation_axis_angle")
_TURN_PATHS = {"QUATERNION": "delta_rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_PLACING = {
    *("ARMATURE", "CAMERA_SOLVER", "CLAMP_TO", "COPY_LOCATION", "COPY_TRANSFORMS"),
    *("FOLLOW_PATH", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"),
}


def _active_constraints(obj: Any) -> list[Any]:
    return [each for each in obj.constraints if each.enabled and each.influence and each.is_valid]


def _holders(obj: Any) -> list[Any]:
    """What an object hangs on other than as a plain child. Muster needs those to hold still."""
    targets = [c.target for c in _active_constraints(obj) if c.type == "CHILD_OF" and c.target]
    is_plain = not targets and obj.parent_type == "OBJECT"
    return [] if is_plain else [*targets, *filter(None, [obj.parent])]


def refusal(obj: Any, channels: Channels) -> str:
    """Why an object cannot join a formation, or nothing."""
    animated = {*channels.keyed, *channels.computed}
    if is_formation(obj) or not obj.is_editable:
        return "is a formation" if is_formation(obj) else "is linked from another file"
    if obj.muster.adoption.active and (owner := adopter_of(obj)):
        return f"is a unit of {owner.name} already"
    if animated & {*dependencies.DELTAS}:
        return "has an animated delta transform, which Muster needs for itself"
    if obj.rotation_mode == "AXIS_ANGLE" and "rotation_axis_angle" in animated:
        return "has a keyed axis-angle rotation. Use Euler or quaternion keys"
    for constraint in _active_constraints(obj):
        if constraint.type in _PLACING:
            return f"is placed by its constraint {constraint.name!r}. Apply or disable that"
    for holder in _holders(obj):
        if dependencies.moves(holder, dependencies.closure(holder, geometry=True), False):
            return f"hangs on {holder.name}, which is animated. Make it a plain child, or free it"
    return ""


def take_in(owner: Any, obj: Any, reader: Reader, frame: float, anchor: Transform | None) -> None:
    """With an `anchor`, the object keeps the turn and size that it has in that space."""
    record, world = obj.muster.adoption, reader.matrix(obj)(frame)
    record.rest = (anchor.inverted.matrix @ world if anchor else world).ravel().tolist()
    record.channels = [value for name in WRITTEN for value in getattr(obj, name)]
    own, mode = _own(obj, reader, Quaternion())(frame), obj.rotation_mode
    turn = rotation_of(mode, getattr(obj, _TURN_PATHS.get(mode, "delta_rotation_euler")))
    turn = turn @ Quaternion(own[3:])
    basis = Matrix.LocRotScale(
        np.add(own[:3], obj.delta_location), turn, np.multiply(obj.scale, obj.delta_scale)
    )
    record.above = (world @ Transform(np.array(basis)).inverted.matrix).ravel().tolist()
    by_channels = Quaternion(Transform(_parent(obj, reader)(frame)).rotation[0]) @ turn
    record.twist = by_channels.inverted() @ Quaternion(Transform(world).rotation[0])
    record.active, record.owner = True, owner
    owner.muster.member_list.add().target = obj


def _saved(obj: Any) -> dict[str, list[float]]:
    values = iter(obj.muster.adoption.channels)
    return {name: [next(values) for _ in getattr(obj, name)] for name in WRITTEN}


def give_back(obj: Any) -> None:
    for name, values in _saved(obj).items():
        if name != "rotation_axis_angle" or obj.rotation_mode == "AXIS_ANGLE":
            setattr(obj, name, values)
    obj.muster.adoption.active, obj.muster.adoption.owner = False, None


def members_of(owner: Any) -> list[Any]:
    """None for one that was deleted. A duplicate of a formation has no members of its own."""
    listed = [member.target for member in owner.muster.member_list]
    if any(obj and adopter_of(obj) != owner for obj in listed):
        return []
    return listed


class Member(NamedTuple):
    obj: Any
    # What lies above the object's own channels, and its own location and rotation.
    parent: Signal
    own: Signal
    rest_scale: Array
    delta_scale: Array


def read_members(owner: Any, reader: Reader) -> tuple[list[Member | None], Array]:
    """The members, and the (n, 4, 4) world matrices that they joined with."""
    members: list[Member | None] = []
    rests = []
    for unit, obj in enumerate(members_of(owner)):
        if obj is None or (obj.users < 3 and was_unlinked(obj, owner.muster.home)):
            reader.problems.append(
                Problem(
                    "missing_member",
                    f"Formation: the object of unit {unit} has been deleted",
                    "drop_deleted",
                )
            )
            members.append(None)
            rests.append(np.eye(4))
            continue
        rests.append(np.reshape(obj.muster.adoption.rest, (4, 4)))
        reader.listened.add(obj.session_uid)
        scale = decompose(rests[-1][None])[2][0]
        members.append(
            Member(
                obj,
                _parent(obj, reader),
                _own(obj, reader, Quaternion(obj.muster.adoption.twist)),
                scale,
                np.array(_saved(obj)["delta_scale"]),
            )
        )
    return members, np.reshape(rests, (-1, 4, 4))


def _parent(obj: Any, reader: Reader) -> Signal:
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


def _own(obj: Any, reader: Reader, twist: Any) -> Signal:
    """Gives its location and its rotation, which the deltas must make up for."""
    mode, signals = obj.rotation_mode, []
    for path in ("location", _own_turn_path(obj)):
        value = tuple(getattr(obj, path))
        value = reader.channels(obj).setting(path, None, value) if obj.animation_data else value
        signals.append(value if isinstance(value, Signal) else Constant(value))
    if mode == "AXIS_ANGLE":
        return combined(lambda location: (*location, *twist), signals[0])
    return combined(lambda location, turn: (*location, *rotation_of(mode, turn) @ twist), *signals)


def deltas(
    members: Sequence[Member],
    frames: Sequence[float],
    positions: Array,
    rotations: Array,
    scales: Array,
) -> tuple[Array, Array, Array]:
    """Delta locations, quaternions and scales that give the poses. Rows go frame by frame."""
    parents = np.array([member.parent(frame) for frame in frames for member in members])
    own = np.array([member.own(frame) for frame in frames for member in members])
    origins, parent_turns, _ = decompose(parents)
    local = (np.linalg.pinv(parents[:, :3, :3]) @ (positions - origins)[..., None])[..., 0]
    turns = quaternions.multiply(quaternions.conjugate(parent_turns), rotations)
    rest, stretch = (
        np.tile([getattr(m, name) for m in members], (len(frames), 1))
        for name in ("rest_scale", "delta_scale")
    )
    return (
        local - own[:, :3],
        quaternions.multiply(turns, quaternions.conjugate(own[:, 3:])),
        stretch * scales / np.where(rest == 0, 1, rest),
    )


def turn_channel(obj: Any, turns: Array) -> tuple[str, Array]:
    """The property that takes an object's delta rotations, and continuous values for it."""
    mode = obj.rotation_mode
    turns = quaternions.continuous(turns)
    if mode == "QUATERNION":
        return _TURN_PATHS[mode], turns
    if mode == "AXIS_ANGLE":
        return _TURN_PATHS[mode], np.array(
            [(q.angle, q.axis.x, q.axis.y, q.axis.z) for q in map(Quaternion, turns)]
        )
    eulers = [Quaternion(turns[0]).to_euler(mode)]
    for turn in turns[1:]:
        eulers.append(Quaternion(turn).to_euler(mode, eulers[-1]))
    return "delta_rotation_euler", np.array(eulers)


def pose(members: Sequence[Member | None], frame: float, poses: Any) -> None:
    """Blender has no way to move many objects at once."""
    count = len(poses.positions)
    units = [unit for unit, member in enumerate(members[:count]) if member]
    present = list(filter(None, members[:count]))
    if not present:
        return
    rows = (
        spread(values, count)[units] for values in (poses.positions, poses.rotations, poses.scales)
    )
    positions, rotations, scales = rows
    for member, location, turn, scale in zip(
        present, *deltas(present, [frame], positions, rotations, scales), strict=True
    ):
        obj = member.obj
        path, values = turn_channel(obj, turn[None])
        for name, value in (
            ("delta_location", location),
            (path, values[0]),
            ("delta_scale", scale),
        ):
            # A write is an edit, which would call for another.
            if tuple(getattr(obj, name)) != tuple(value.astype(np.float32).tolist()):
                setattr(obj, name, value)

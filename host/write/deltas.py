"""Move the user's own objects through their delta transforms, which leaves their own untouched."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Matrix, Quaternion

from ...core.base.arrays import Array, spread
from ...core.geometry import quaternions
from ...core.geometry.transform import Transform, decompose
from ..read.adoption import TURN_PATHS, WRITTEN, Member, above, own_motion, saved_channels
from ..read.animation import rotation_of
from ..read.reader import Reader


def take_in(owner: Any, obj: Any, reader: Reader, frame: float, anchor: Transform | None) -> None:
    """Make an object a unit. With an `anchor` it keeps its turn and size in that space."""
    record, world = obj.muster.adoption, reader.matrix(obj)(frame)
    record.rest = (anchor.inverted.matrix @ world if anchor else world).ravel().tolist()
    record.channels = [value for name in WRITTEN for value in getattr(obj, name)]
    own, mode = own_motion(obj, reader, Quaternion())(frame), obj.rotation_mode
    turn = rotation_of(mode, getattr(obj, TURN_PATHS.get(mode, "delta_rotation_euler")))
    turn = turn @ Quaternion(own[3:])
    basis = Matrix.LocRotScale(
        np.add(own[:3], obj.delta_location), turn, np.multiply(obj.scale, obj.delta_scale)
    )
    record.above = (world @ Transform(np.array(basis)).inverted.matrix).ravel().tolist()
    by_channels = Quaternion(Transform(above(obj, reader)(frame)).rotation[0]) @ turn
    record.twist = by_channels.inverted() @ Quaternion(Transform(world).rotation[0])
    record.active, record.owner = True, owner
    owner.muster.member_list.add().target = obj


def give_back(obj: Any) -> None:
    """Restore the channels that an object had when it joined."""
    for name, values in saved_channels(obj).items():
        if name != "rotation_axis_angle" or obj.rotation_mode == "AXIS_ANGLE":
            setattr(obj, name, values)
    obj.muster.adoption.active, obj.muster.adoption.owner = False, None


def for_poses(
    members: Sequence[Member],
    frames: Sequence[float],
    positions: Array,
    rotations: Array,
    scales: Array,
) -> tuple[Array, Array, Array]:
    """The (r, 3) locations, (r, 4) turns and (r, 3) scales of the deltas, frame by frame."""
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
    """The property for an object's delta rotation, and (f, 3 or 4) continuous values for it."""
    mode = obj.rotation_mode
    turns = quaternions.continuous(turns)
    if mode == "QUATERNION":
        return TURN_PATHS[mode], turns
    if mode == "AXIS_ANGLE":
        return TURN_PATHS[mode], np.array(
            [(q.angle, q.axis.x, q.axis.y, q.axis.z) for q in map(Quaternion, turns)]
        )
    eulers = [Quaternion(turns[0]).to_euler(mode)]
    for turn in turns[1:]:
        eulers.append(Quaternion(turn).to_euler(mode, eulers[-1]))
    return "delta_rotation_euler", np.array(eulers)


def pose(members: Sequence[Member | None], frame: float, poses: Any) -> None:
    """Put the members in a frame's poses. Blender has no way to move many objects at once."""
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
        present, *for_poses(present, [frame], positions, rotations, scales), strict=True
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

"""The keys, drivers, strips, constraints and pointers of any data-block, whether it has any."""

from collections.abc import Iterator
from typing import Any

import bpy

from . import compat


def drivers_of(block: Any) -> list[Any]:
    """The F-curves of a data-block's drivers."""
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


def driver_targets(block: Any) -> Iterator[Any]:
    """What the variables of a data-block's drivers read."""
    for curve in drivers_of(block):
        for variable in curve.driver.variables:
            yield from variable.targets


def tracks_of(block: Any) -> list[Any]:
    """A data-block's NLA tracks."""
    animation = getattr(block, "animation_data", None)
    return list(animation.nla_tracks) if animation else []


def pointers(struct: Any) -> Iterator[tuple[str, Any]]:
    """The settings of a modifier or constraint that name a data-block, and what they name."""
    for prop in struct.bl_rna.properties:
        if prop.type == "POINTER" and isinstance(
            value := getattr(struct, prop.identifier), bpy.types.ID
        ):
            yield prop.identifier, value


def constraints_of(obj: Any) -> list[Any]:
    """An object's constraints, and those of its bones."""
    bones = obj.pose.bones if obj.pose else ()
    return [*obj.constraints, *(each for bone in bones for each in bone.constraints)]


def strips_of(block: Any) -> list[Any]:
    """A data-block's NLA strips, with those inside meta strips."""
    strips = [strip for track in tracks_of(block) for strip in track.strips]
    for strip in strips:
        strips += strip.strips
    return strips


def curves_on(block: Any) -> list[Any]:
    """The F-curves of a data-block's own action."""
    return list(compat.curves_in_use(getattr(block, "animation_data", None)))


def has_mixed_vector(block: Any) -> bool:
    """Whether a property has a driver on one part, and may have keys on another."""
    driven = {curve.data_path for curve in drivers_of(block)}
    return bool(driven) and (
        bool(strips_of(block)) or any(curve.data_path in driven for curve in curves_on(block))
    )


def is_playing(curve: Any) -> bool:
    """Whether Blender evaluates an F-curve."""
    return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))

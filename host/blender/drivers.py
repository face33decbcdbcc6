"""The drivers and NLA tracks of any data-block, whether it has animation data or not."""

from collections.abc import Iterator
from typing import Any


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

"""What a formation's own object adds to how its units look, which a bake must carry over."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...core.base.digest import without_defaults
from ...core.base.signals import Signal
from ..blender import modifiers
from ..stored.references import is_instancer
from .reader import Reader

# How Blender renders an object, and with it the instances that it makes.
RENDER_DEFAULTS: dict[str, Any] = {
    "hide_render": False,
    "is_holdout": False,
    "is_shadow_catcher": False,
    "pass_index": 0,
    **{
        f"visible_{ray}": True
        for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
    },
}


class Carried(NamedTuple):
    """The user's own modifiers on a formation, and its render settings."""

    # Those before Muster's own, which act on the points, and those after it.
    before: list[Any]
    after: list[Any]
    # The object's animated data paths.
    animated: set[str]
    # By name: values that are not at their default, and those that change with time.
    still: dict[str, Any]
    keyed: dict[str, Signal[Any]]

    def described(self, first: float, last: float) -> dict[str, Any]:
        """All of it between two frames, as data that has a digest. Empty if there is nothing."""
        frames = np.arange(math.floor(first), last + 1)
        stacks = (
            [modifiers.described(m, self.animated) for m in each]
            for each in (self.before, self.after)
        )
        return without_defaults(
            modifiers=(list(stacks), [[], []]),
            still=(self.still, {}),
            keyed=({name: signal.describe(frames) for name, signal in self.keyed.items()}, {}),
        )


def carried_by(obj: Any, reader: Reader) -> Carried:
    before: list[Any] = []
    after: list[Any] = []
    side = before
    for modifier in obj.modifiers:
        if is_instancer(modifier):
            side = after
        elif modifier.show_render or modifier.show_viewport:
            side.append(modifier)
    values = {name: reader.animated(obj, name, getattr(obj, name)) for name in RENDER_DEFAULTS}
    keyed = {name: value for name, value in values.items() if isinstance(value, Signal)}
    still = {
        name: value
        for name, value in values.items()
        # Users hide a formation to render just its bake, so that switch is not handed on.
        if name not in keyed and value != RENDER_DEFAULTS[name] and name != "hide_render"
    }
    channels = reader.channels(obj)
    return Carried(before, after, {*channels.keyed, *channels.computed}, still, keyed)

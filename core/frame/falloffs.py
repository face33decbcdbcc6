"""How strongly a behavior acts on each unit."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..base import seeded
from ..base.arrays import Array, lengths, smoothstep
from ..base.cache import SHAPES
from ..geometry.transform import Transform
from ..plan.roles import role_indices
from ..plan.timeline import Timeline


def falloff(
    settings: Mapping[str, Any], timeline: Timeline, world_positions: Callable[[], Array]
) -> Array:
    """A strength from 0 to 1 for each unit."""
    shape, count = settings["falloff"], timeline.count
    if shape == "role":
        chosen = role_indices(timeline.snapshot.roles, settings["falloff_role"])
        strength = np.isin(timeline.role_of, chosen) * 1.0
    elif shape == "index":
        strength = np.zeros(count)
        strength[settings["falloff_first"] : settings["falloff_last"] + 1] = 1
    elif shape == "random":
        seed = settings["falloff_seed"]
        turn = SHAPES.get(("falloff", seed, count), lambda: seeded.shuffled(seed, count, stream=3))
        strength = (turn < round(settings["falloff_share"] * count)) * 1.0
    else:
        inside = Transform(settings["falloff_object"]).inverted.apply(world_positions())
        if shape == "linear":
            strength = np.clip((inside[:, 0] + 1) / 2, 0, 1)
        else:
            reach = lengths(inside) if shape == "sphere" else np.abs(inside).max(1)
            strength = smoothstep((1 - reach) / max(settings["falloff_softness"], 1e-9))
    return 1 - strength if settings["falloff_invert"] else strength

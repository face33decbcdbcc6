"""How strongly a behavior acts on each unit."""

from collections.abc import Callable

import numpy as np

from ..base import seeded
from ..base.arrays import Array, lengths, smoothstep
from ..base.cache import memoized
from ..base.streams import Stream
from ..geometry.transform import Transform
from ..plan.plan import Plan
from ..plan.roles import role_indices, selected
from ..schema.settings import BehaviorSettings


@memoized()
def _turns(seed: int, count: int) -> Array:
    return seeded.shuffled(seed, count, stream=Stream.FALLOFF)


def falloff(
    settings: BehaviorSettings, plan: Plan, frame: float, world_positions: Callable[[], Array]
) -> Array:
    """(n,) strengths from 0 to 1. The units' (n, 3) positions are asked for only by a shape."""
    shape, count = settings.falloff, plan.count
    if shape == "role":
        chosen = role_indices(plan.snapshot.roles, settings.falloff_role)
        strength = np.isin(plan.timeline.members.role_of, chosen) * 1.0
    elif shape == "selection":
        strength = selected(plan.snapshot.selections, settings.falloff_selection, count) * 1.0
    elif shape == "index":
        strength = np.zeros(count)
        strength[settings.falloff_first(frame) : settings.falloff_last(frame) + 1] = 1
    elif shape == "random":
        chosen_count = round(settings.falloff_share(frame) * count)
        strength = (_turns(settings.falloff_seed, count) < chosen_count) * 1.0
    else:
        assert settings.falloff_object is not None
        inside = Transform(settings.falloff_object(frame)).inverted.apply(world_positions())
        if shape == "linear":
            strength = np.clip((inside[:, 0] + 1) / 2, 0, 1)
        else:
            reach = lengths(inside) if shape == "sphere" else np.abs(inside).max(1)
            strength = smoothstep((1 - reach) / max(settings.falloff_softness(frame), 1e-9))
    return 1 - strength if settings.falloff_invert else strength

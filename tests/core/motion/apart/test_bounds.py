"""What the solver's bounds let a detour add to a planned way."""

import numpy as np
import pytest
from building import cue, show

from muster.core.base.work import finish
from muster.core.model.limits import Limits
from muster.core.motion.apart.bounds import Bounds
from muster.core.motion.apart.stretch import Stretch


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("up", "down"), [(3, 1), (1, 3)])
def test_a_detour_may_hurry_a_climb_or_a_descent_up_to_its_own_limit(way, up, down):
    limits = Limits(min_distance=3, max_speed_up=up, max_speed_down=down)
    # At 0.8 m/s for 50 s.
    moved = cue("line", 0, 1200, offset=(0, 0, 50 + 40 * way), easing="linear")
    formation = show(cue("line", count=2, spacing=9, offset=(0, 0, 50)), moved, limits=limits)
    sampler = Stretch("", -np.inf, [formation.apart], [], 0, lambda *_: None).sampler
    window = finish(sampler.window(0, np.full((1, 1), -np.inf), False))
    seconds = np.r_[0, np.cumsum(window.seconds.repeat(2) / 2)]

    def holds(speed):
        offsets = np.zeros_like(window.ways)
        offsets[2] = way * (speed - 0.8) * seconds[:, None] + 99
        return Bounds(window, np.arange(2), offsets)(offsets, np.zeros_like(offsets), 1)[1]

    limit = up if way > 0 else down
    assert holds(0.97 * limit) and not holds(1.03 * limit)

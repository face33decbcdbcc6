"""The ways into a cue of units with a turn radius, where the formation stands."""

from typing import Any

import numpy as np

from ...base.arrays import Array, columns, lengths, lerp, smoothstep

# In radii: a slot that is no farther aside is reached straight ahead, or in reverse.
_IN_LINE = 1e-3
# In turn radii: its widest bend, which leaves some for detours. And its way for each metre aside.
_BEND, _RUN = 2.2, 2.0


def _run_for(ways: Array, radius: float) -> float:
    """How far all must drive, for each to get (n, 2) ways farther than the rest as they go."""
    aside = float(np.abs(ways[:, 0]).max())
    return max(np.sqrt(6 * _BEND * radius * aside), _RUN * float(lengths(ways).max()))


class Drive:
    """All change lanes as they drive. Unless their slots are far ahead, they then back up.

    Among each other they move as in a straight morph, so their ways cross no more than those.
    """

    def __init__(self, old: Array, new: Array, radius: float) -> None:
        """Between two sets of (n, 3) places."""
        ways = (new - old)[:, :2]
        # The way along Y that all share, and how far they drive out before they back up.
        self._shared = float(ways[:, 1].mean())
        is_enough = abs(self._shared) >= _run_for(ways - (0, self._shared), radius)
        self._out = 0.0 if is_enough else _run_for(ways / 2, radius)

    @staticmethod
    def between(old: Array, new: Array, radius: float) -> "Drive | None":
        """None if all can go straight."""
        is_in_line = np.abs(new[:, 0] - old[:, 0]).max(initial=0) <= _IN_LINE * radius
        return None if is_in_line else Drive(old, new, radius)

    def __call__(self, old: Array, new: Array, share: Any, units: Any = slice(None)) -> Array:
        """(n, 3) positions at one share of the way, or at (n,) shares."""
        share = np.clip(share, 0, 1)
        if self._out:
            out = 4 * share * (1 - share)
            changed = np.where(share < 0.5, smoothstep(out), 2 - smoothstep(out)) / 2
            along = -self._out * out
        else:
            changed = smoothstep(share)
            along = self._shared * (share - changed)
        return np.asarray(
            lerp(old, new, changed) + columns(0.0, np.broadcast_to(along, len(old)), 0.0)
        )

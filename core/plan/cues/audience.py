"""Turn and stretch a figure for those who watch it. The eye is in the formation's own space."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Array, lengths, normalized
from ...base.cache import memoized
from ...model.slots import Slots

_UP = np.array([0, 0, 1.0])
# A figure is flat if it is thinner than this share of its second size.
_FLAT = 0.35
# The least cosine between a line of sight and a figure's front for which it is stretched fully.
_GRAZING = 0.25


def _right_and_up(front: Array) -> Array:
    right = np.cross(_UP, front)
    right = normalized(right) if lengths(right) > 0.3 else np.array([1.0, 0, 0])
    up = normalized(np.cross(front, right))
    return np.array([np.cross(up, front), up, front])


@memoized()
def axes_of(slots: Slots, viewer: tuple[float, ...]) -> Array:
    """(3, 3): right, up and front, for one who looks from a direction. A lying figure faces up."""
    front = normalized(np.array(viewer) * (1, 1, 0) + (0, -1e-9, 0))
    if len(slots) > 2:
        offsets = slots.positions - slots.middle
        sizes, ways = np.linalg.eigh(offsets.T @ offsets)
        if sizes[0] < _FLAT**2 * sizes[1] > 1e-9 * sizes[2]:
            normal = ways[:, 0]
            lean = normal[2] if abs(normal[2]) > 0.95 else normal @ front + 1e-6 * normal[0]
            front = normal if lean > 0 else -normal
    return _right_and_up(front)


@memoized()
def aimed(eye: Array, faces: bool, is_corrected: bool, rest: Slots, slots: Slots) -> Slots:
    """The slots of any frame, moved as those at `rest` must be."""
    if not len(rest):
        return slots
    middle = (rest.positions.min(0) + rest.positions.max(0)) / 2
    sight = eye - middle
    # A figure that is to be turned has its front toward -Y, as all layouts do.
    was = axes_of(rest, (0, -1, 0) if faces else tuple(sight.tolist()))
    now = _right_and_up(normalized(sight * (1, 1, 0) + (0, -1e-9, 0))) if faces else was
    own, turn = (slots.positions - middle) @ was.T, was.T @ now
    positions = middle + own @ now
    if is_corrected:
        seen = _right_and_up(toward := normalized(sight))
        rays = middle + own @ seen - eye
        # Each slides along its line of sight into the figure's plane, and keeps its depth.
        front = now[2] * np.sign(now[2] @ toward + 1e-12)
        slant = max(float(front @ toward), _GRAZING)
        reach = -np.minimum(rays @ front, -_GRAZING * lengths(rays) * min(slant / _GRAZING, 1))
        depth = slant * lengths(sight) - own[:, 2] * slant
        positions = eye + rays * (depth / reach)[:, None]
    return replace(
        slots,
        positions=positions,
        pivot=middle + (slots.pivot - middle) @ turn,
        directions=None if slots.directions is None else slots.directions @ turn,
        ups=None if slots.ups is None else slots.ups @ turn,
    )

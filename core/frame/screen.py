"""Where each unit is on its figure as a flat screen. That goes by its slot, and so sticks."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cache import memoized
from ..geometry.neighbors import typical_spacing
from ..model.slots import Slots
from ..plan.cues.audience import axes_of
from .canvas import Canvas


class Screen(NamedTuple):
    """(n, 2) places to the right of the middle and above it, and the (2,) farthest of those."""

    places: Array
    reach: Array
    spacing: float


@memoized()
def _of_slots(slots: Slots, figure: Slots, viewer: tuple[float, ...]) -> Screen:
    """`figure` is the slots, or a part of them."""
    axes = axes_of(figure, viewer)[:2]
    flat = figure.positions @ axes.T
    low, high = flat.min(0), flat.max(0)
    places = slots.positions @ axes.T - (low + high) / 2
    return Screen(places, (high - low) / 2, typical_spacing(figure.positions))


def screen_of(canvas: Canvas) -> Screen:
    """A cue's own behavior has that cue's screen. Another's blends as the cues do."""
    screen = Screen(np.zeros((canvas.plan.count, 2)), np.zeros(2), 1.0)
    playing = [(canvas.cue, 1.0)] if canvas.cue else canvas.playing
    for at, (cue, share) in enumerate(playing):
        if not len(slots := cue.slots.uncolored(canvas.frame)):
            continue
        figure = canvas.layouts[0][1] if canvas.is_narrowed else slots
        eye = cue.eye(canvas.plan.course_of(cue))
        viewer = (0, -1, 0) if eye is None else tuple((eye - cue.slots_at_rest.middle).tolist())
        own, slot = _of_slots(slots, figure, viewer), np.minimum(cue.seating.slot, len(slots) - 1)
        places = own.places[slot if canvas.seats is None else slot[canvas.seats]]
        shares = np.clip(share, 0, 1) if at else 1.0
        whole = float(np.mean(shares))
        screen = Screen(
            screen.places + ((places - screen.places).T * shares).T,
            screen.reach + whole * (own.reach - screen.reach),
            screen.spacing + whole * (own.spacing - screen.spacing),
        )
    return screen

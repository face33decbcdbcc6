"""What a morph may ask of units that are bodies."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Array
from ...model.when import When
from ..courses.surroundings import Surroundings
from ..keeping_apart import are_bodies_all_along

if TYPE_CHECKING:
    from .planned_cue import PlannedCue

# The share of the units' acceleration that a morph takes. An order or a route adds its own.
_OF_A_MORPH, _ON_A_ROUTE = 1.15, 0.6
GENTLE = ("smooth", "smoother", "ease_in", "ease_out", "overshoot")


def most_acceleration(cue: "PlannedCue") -> float:
    """What a morph may ask of its units. It goes by what has begun, to leave the past as it is."""
    snapshot, own = cue.snapshot, cue.settings
    starts = [
        each.settings.start if each.settings.use_start else -math.inf for each in snapshot.orders
    ]
    is_ordered = any(isinstance(at, When) or at <= cue.start for at in starts[:1])
    is_body = is_ordered or cue.spec.route or are_bodies_all_along(snapshot)
    if own.easing not in GENTLE or not (is_body or snapshot.settings.own_acceleration):
        return math.inf

    def slots() -> Array:
        return np.concatenate([each.slots_at_rest.positions for each in cue.cues])

    route = None if snapshot.orders else snapshot.route
    sets_off = route.params.get("start", -math.inf) if route else math.inf
    is_routed = cue.spec.route or isinstance(sets_off, When) or sets_off <= cue.start + 1
    return Surroundings(snapshot, slots).acceleration * (_ON_A_ROUTE if is_routed else _OF_A_MORPH)

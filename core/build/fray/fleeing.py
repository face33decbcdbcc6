"""Where the units of a rout run to."""

import numpy as np

from ...base.arrays import Array, inverse, lengths
from .crowd import Fighters, directions, yaws_of
from .pairing import Field, claimed, lattice

# In seconds: from the first to turn and run until the last does.
_SHOCK = 0.7


def send_fleeing(
    crowd: Fighters,
    units: Array,
    away: Array,
    threat: Array,
    distance: float,
    fan: float,
    field: Field,
) -> None:
    """They run along a (2,) way, from a threat that has (k, 2) places. Their ways fan out."""
    places, luck = crowd.places[units], crowd.luck[units]
    across = places @ (away[::-1] * (-1, 1))
    shares = (inverse(np.argsort(across, kind="stable")) + 0.5) / len(units) - 0.5
    ways = directions(yaws_of(away[None]) + fan * shares)
    wishes = places + ways * (distance * (0.75 + 0.5 * luck))[:, None]
    radius, middle = float(crowd.radii[units].max()), wishes.mean(0)
    reach = float(lengths(wishes - middle).max())
    spacing = max(6 * radius, reach / 100)
    sites = lattice(middle, reach + spacing * (len(units) ** 0.5 + 2), spacing)
    sites = sites[field.has_room(sites, 2 * radius)]
    sites = sites[field.reaches(places[lengths(places - places.mean(0)).argmin()], sites)]
    found = sites[claimed(wishes, sites, np.ones(len(sites), bool))]
    crowd.halt(units)
    crowd.send(units[: len(found)], found)
    crowd.waits[units] += _SHOCK * (7 * luck % 1) * (crowd.waits[units] > 0)
    center = threat.mean(0)
    crowd.threats[units] = (*center, np.quantile(lengths(threat - center), 0.9) + 5)

"""Which units belong to which role, and which slots a role prefers."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, lengths
from ..geometry.neighbors import pairs_within, typical_spacing
from ..model.snapshot import RoleSpec
from ..schema.validation import unknown


def role_of_units(roles: Sequence[RoleSpec], count: int) -> Array:
    """Roles take consecutive units, in list order. The rest have the index `len(roles)`."""
    sizes = [
        role.settings["share"] * count if role.settings["use_share"] else role.settings["count"]
        for role in roles
    ]
    # Rounding the running total lets shares that add up to one cover every unit.
    return np.searchsorted(np.floor(np.cumsum(sizes) + 0.5), np.arange(count), side="right")


def role_indices(roles: Sequence[RoleSpec], names: str) -> list[int]:
    """From names separated by commas."""
    known = [role.name for role in roles]
    wanted = [name.strip() for name in names.split(",") if name.strip()]
    for name in wanted:
        if name not in known:
            raise unknown("role", name, known)
    return [known.index(name) for name in wanted]


def preference(place: str, positions: Array) -> Array:
    """The slots in the order that a role with this `place` wants them."""
    offsets = positions - (positions.min(0) + positions.max(0)) / 2
    # Rounded, so that the slots of one rank tie.
    x, y, _ = np.round(offsets, 6).T
    radii = np.round(lengths(offsets), 6)
    if place == "border":
        return np.lexsort((-radii, _crowding(positions)))
    keys = {
        "front": (np.abs(x), y),
        "rear": (np.abs(x), -y),
        "center": (radii,),
        "flanks": (y, -np.abs(x)),
        "section": (np.arange(len(positions)),),
    }
    return np.lexsort(keys[place])


def _crowding(positions: Array) -> Array:
    """How many neighbors each slot has. The border has the fewest, whatever the shape."""
    pairs = pairs_within(positions, 2.9 * typical_spacing(positions))
    first, second = pairs
    count = len(positions)
    neighbors = np.bincount(np.concatenate(pairs), minlength=count)
    # A one-sided neighborhood tells an edge slot from one that is just inside a corner.
    gaps = positions[second] - positions[first]
    pull = np.stack(
        [np.bincount(first, g, count) - np.bincount(second, g, count) for g in gaps.T], axis=1
    )
    return -np.round(lengths(pull) / np.maximum(neighbors, 1), 6)

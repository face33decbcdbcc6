"""Which units belong to which role, and which slots a role prefers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array, lengths
from ...base.cache import Identified, memoized
from ...geometry.neighbors import pairs_within, typical_spacing
from ...model.snapshot import Snapshot
from ...model.who import selected


@dataclass(frozen=True)
class Membership(Identified):
    """The role of each unit."""

    # (n,) indices into the roles. A unit without one has the number of roles.
    role_of: Array
    # (n,): who has fallen, if any have.
    gone: Array | None = None

    def among(self, chosen: Array | None) -> Array:
        """(n,): who stands, of the units in a mask or of all."""
        chosen = np.ones(len(self.role_of), bool) if chosen is None else chosen
        return chosen if self.gone is None else chosen & ~self.gone


def membership(snapshot: Snapshot, count: int) -> Membership:
    """Roles with a selection take its units. The others take runs of the rest, in list order."""
    own = [role.settings for role in snapshot.roles]
    sizes = [each.share * count if each.use_share else each.count for each in own]
    chosen = [
        selected(snapshot.selections, e.selection, count) if e.selection else None for e in own
    ]
    return _assigned(sizes, chosen, count)


@memoized()
def _assigned(sizes: Sequence[float], chosen: Sequence[Array | None], count: int) -> Membership:
    role_of = np.full(count, -1)
    for role, units in reversed(list(enumerate(chosen))):
        if units is not None:
            role_of[units] = role
    # Rounding the running total lets shares that add up to one cover every unit.
    ends = np.floor(np.cumsum(np.multiply(sizes, [each is None for each in chosen])) + 0.5)
    role_of[role_of < 0] = np.searchsorted(ends, np.arange((role_of < 0).sum()), side="right")
    return Membership(role_of)


def preference(place: str, positions: Array) -> Array:
    """(n,) indices of (n, 3) slots, in the order that a role with this `place` wants them."""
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
    """(n,) values that are lowest for slots on the border, whatever the shape."""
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


@memoized()
def without(members: Membership, gone: Array) -> Membership:
    return Membership(members.role_of, gone) if gone.any() else members

"""How many units there are, and the number that stays with each while others leave and join."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.cache import Identified, memoized
from ...model.snapshot import Snapshot


@dataclass(frozen=True)
class Roster(Identified):
    """The (n,) lasting numbers, by which units get their names and all that is seeded."""

    ids: Array
    # The number that the next to join gets.
    next_id: int


def roster_of(snapshot: Snapshot, largest: int) -> Roster:
    """`largest` is the largest cue's count. One that has changed since overrules the roster."""
    own, signed_off = snapshot.settings, (snapshot.approval, snapshot.frozen)
    count = len(own.unit_ids) if len(own.unit_ids) and own.unit_ids_for == largest else largest
    return _roster(
        np.asarray(own.unit_ids),
        own.next_unit_id,
        max([count, *(e.count for e in signed_off if e)]),
    )


@memoized()
def _roster(stored: Array, next_id: int, count: int) -> Roster:
    known = stored.astype(np.int64)
    first = max(int(known.max(initial=-1)) + 1, next_id)
    more = first + np.arange(max(count - len(known), 0))
    return Roster(np.r_[known[:count], more], first + len(more))

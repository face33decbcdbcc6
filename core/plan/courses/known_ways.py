"""Ways among obstacles, kept for later plans. Every edit lays all of a formation's ways again."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from ...base.arrays import Array
from ...base.cache import SHAPES, size_of
from ...base.digest import digest
from ...geometry.trail import Trail
from ...world.narrowing import Narrowing

SlotsBetween = Callable[[float, float], Array]


class KnownWay(NamedTuple):
    """It holds nothing of the plan that laid it."""

    trail: Trail
    narrowing: Narrowing
    # The distances between which it has asked for the widest layout, and a digest of that.
    asked: list[tuple[float, float, str]]
    # What runs along it ask of the units, by all else that those depend on.
    strains: dict[Hashable, Any]

    @property
    def nbytes(self) -> int:
        # Its trail's tables grow as they are used.
        return 3 * size_of(self.narrowing)


def known_way(
    key: Hashable,
    slots_between: SlotsBetween,
    lay: Callable[[SlotsBetween], tuple[Trail, Narrowing]],
) -> KnownWay:
    """`key` has all that `lay` reads, but for the layouts."""
    known: KnownWay | None = SHAPES.find((KnownWay, key))
    if known is None or any(digest(slots_between(a, b)) != slots for a, b, slots in known.asked):
        asked = []

        def noting(first: float, last: float) -> Array:
            asked.append((first, last, digest(slots := slots_between(first, last))))
            return slots

        known = SHAPES.put((KnownWay, key), KnownWay(*lay(noting), asked, {}))
    return known._replace(narrowing=known.narrowing.afresh())

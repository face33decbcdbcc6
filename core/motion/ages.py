"""Values of a burst by its age, each worked out once for all the bursts that reach it."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array

# By name: (n or 1, ...) rows, one for each unit of a burst or one for all.
Rows: TypeAlias = Mapping[str, Array]
_MOST_POSES = 1_000_000


class ByAge:
    """Each of its tables is (..., ages, n or 1), so that a column of many bursts is one block."""

    def __init__(self, count: int, bursts: int) -> None:
        self._most = max(_MOST_POSES // max(count, 1), 2 * bursts + 2)
        self._tables: dict[str, Array] = {}
        # The ages that it has, in order, and where each is in the tables.
        self._ages, self._places = np.array([np.inf]), np.zeros(1, np.intp)

    def missing(self, ages: Array) -> list[float]:
        """Those of some ages that must be added, in order. It makes room for them."""
        missing = np.unique(ages[self._ages[np.searchsorted(self._ages, ages)] != ages])
        if len(self._ages) - 1 + len(missing) > self._most:
            self._ages, self._places, missing = self._ages[-1:], self._places[-1:], np.unique(ages)
        return [float(each) for each in missing]

    def add(self, age: float, rows: Rows) -> None:
        place = len(self._ages) - 1
        for name, own in rows.items():
            table = self._tables.get(name, own.T[..., None, :][..., :0, :])
            room, width = table.shape[-2:]
            if place >= room or len(own) > width:
                room = min(2 * place + 8, self._most) if place >= room else room
                grown = np.zeros((*table.shape[:-2], room, max(width, len(own))), own.dtype)
                grown[..., : table.shape[-2], :] = table
                table = self._tables[name] = grown
            table[..., place, :] = own.T
        at = np.searchsorted(self._ages, age)
        self._ages, self._places = (
            np.insert(self._ages, at, age),
            np.insert(self._places, at, place),
        )

    def at(self, ages: Array, work_out: Callable[[float], Rows]) -> dict[str, Array]:
        """By name, the (..., b, n or 1) values of b bursts."""
        for age in self.missing(ages):
            self.add(age, work_out(age))
        places = self._places[np.searchsorted(self._ages, ages)]
        return {name: table.take(places, axis=-2) for name, table in self._tables.items()}

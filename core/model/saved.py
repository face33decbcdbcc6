"""Results that were saved with a file, because they are slow or could round another way."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..base.arrays import Array
from ..base.cache import size_of
from ..base.digest import digest
from ..schema.registry import Kind
from .keys import plain_settings, stored_key

# For each result's key, its arrays by name.
Results = dict[str, Mapping[str, Array]]
# All matches are one result, in which each is named by the digest of its two shapes.
MATCHES = stored_key("matches", ())


def slots_key(kind: Kind, count: int | None, values: Mapping[str, Any]) -> str:
    """The stored key of a layout's slots, from the plain values of its params."""
    described = {"layout": kind.name, "count": count, "params": plain_settings(kind.params, values)}
    return stored_key("slots", described)


def flattened(results: Results) -> dict[str, Array]:
    """All arrays in one mapping, each under its result's key and its own name."""
    return {f"{key}.{name}": rows for key, parts in results.items() for name, rows in parts.items()}


class Content(dict[str, Array]):
    """Stored arrays that are known by a digest, so that caches need not hash them again."""

    def __init__(self, key: str, arrays: Mapping[str, Array] | None = None) -> None:
        super().__init__(arrays or {})
        self.key = key


class SavedResults:
    """The slots, matches and simulation of one formation, each under its stored key."""

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        """`arrays` are as `flattened` gave them."""
        self.nbytes = size_of(arrays)
        self._results: dict[str, Content] = {}
        self.key = digest(arrays or {})
        for name, rows in (arrays or {}).items():
            key, _, part = name.partition(".")
            self._results.setdefault(key, Content(digest(self.key, key)))[part] = rows

    def find(self, key: str) -> Mapping[str, Array]:
        """The arrays of one result. Empty if it was not saved."""
        return self._results.get(key, {})

    def slots(
        self, kind: Kind, count: int | None, values: Mapping[str, Any]
    ) -> Mapping[str, Array]:
        """The arrays of a layout's slots. Empty if they were not saved."""
        return self.find(slots_key(kind, count, values)) if self._results else {}

    def all(self) -> Results:
        return dict(self._results)

    def simulations(self) -> Results:
        """The saved simulations, whether they still fit or not."""
        return {key: parts for key, parts in self._results.items() if "seats" in parts}

    @cached_property
    def has_seatings(self) -> bool:
        return any("present" in parts for parts in self._results.values())

    def detours(self) -> Results:
        """The saved detours, whether they still fit or not."""
        return {
            key: parts for key, parts in self._results.items() if {"until", "pieces"} & {*parts}
        }


NOTHING_SAVED = SavedResults()

"""What was signed off: who stands where in each cue, and on which frames."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.cache import Identified

_WHOLE = "whole"


@dataclass(frozen=True)
class ApprovedCue(Identified):
    """One cue as it was approved. Every array has a row for each unit."""

    label: str
    start: float
    end: float
    # Digests of what its settings say about who stands where, and of its layout's shape. It keeps
    # its dots while both hold. The last is of all else that moves its dots.
    asked: str
    shape: str
    placed: str
    # Its number of slots, and of places where spares wait.
    count: int
    waiting: int
    # Whether all units had a slot, and whether its dots are its own and in the formation's space.
    is_full: bool
    is_own: bool
    # Whether its units come in single file.
    follows: bool
    # As in `Seating`, before its swaps. The roster may change these.
    slot: Array
    present: Array
    # Who it was for, and who of those had fallen.
    chosen: Array
    gone: Array
    # The (n, 3) dots with their touch-ups, and who was seen on them.
    dots: Array
    shown: Array
    # A checksum of each one's way there: its vias, its step-off and its facing.
    ways: Array
    # The names of those who have left it since.
    left: Array

    def with_units(self, units: Array) -> "ApprovedCue":
        """For other units: each of the (n,) `units` is an earlier one, or -1 for one who joins."""
        rows = {name: getattr(self, name) for name in _OF_UNITS}
        padded = {
            n: np.r_[each, np.zeros_like(each, shape=(1, *each.shape[1:]))]
            for n, each in rows.items()
        }
        changes: dict[str, Any] = {name: each[units] for name, each in padded.items()}
        return replace(self, **changes)


_OF_UNITS = ("slot", "present", "chosen", "gone", "dots", "shown", "ways")


@dataclass(frozen=True)
class Approval(Identified):
    """The approved cues by their uids, in the order of time."""

    cues: Mapping[int, ApprovedCue]
    # A digest of the cues and their seatings when it was first approved, which changed nothing.
    plain: str

    @cached_property
    def count(self) -> int:
        """The number of units."""
        return len(next(iter(self.cues.values())).slot)

    def results(self) -> dict[str, Mapping[str, Array]]:
        """As named arrays, to store."""
        cues = {
            str(uid): {each.name: np.asarray(getattr(cue, each.name)) for each in fields(cue)}
            for uid, cue in self.cues.items()
        }
        return {**cues, _WHOLE: {"uids": np.array(list(self.cues)), "plain": np.array(self.plain)}}

    @staticmethod
    def of(results: Mapping[str, Mapping[str, Array]]) -> "Approval":
        def cue(uid: int) -> ApprovedCue:
            values: dict[str, Any] = dict(results[str(uid)])
            return ApprovedCue(
                **{n: each if each.ndim else each.item() for n, each in values.items()}
            )

        whole = results[_WHOLE]
        return Approval({uid: cue(uid) for uid in whole["uids"].tolist()}, whole["plain"].item())

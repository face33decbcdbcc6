"""Formations that orders name."""

from typing import Any

from ..base.arrays import Array
from ..base.signals import Signal
from ..schema.params import Affects
from .keys import Describer
from .saved import SavedResults
from .snapshot import Snapshot


class Peer(Signal[Array]):
    """Another formation, as an order sees it. Two may be each other's peers.

    Its `snapshot` is set once that has been read. Without orders it also has an `anchor`.
    """

    snapshot: Snapshot
    anchor: Signal[Array] | None = None

    def __init__(self, saved: SavedResults) -> None:
        super().__init__(
            lambda frame: (self.anchor or self.snapshot.anchor)(frame), self._described
        )
        self.saved, self._is_met = saved, False

    def _described(self, frames: Array) -> Any:
        if self._is_met:
            return "met before"
        self._is_met = True
        try:
            return [
                Describer(frames, Affects.PLACES)(self.snapshot),
                self.anchor and self.anchor.describe(frames),
            ]
        finally:
            self._is_met = False

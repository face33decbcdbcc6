"""What Make Safe needs of a formation, and the list of what it has changed."""

from collections.abc import Sequence
from typing import Any, Protocol

from ..base.work import Work
from ..checks.report import Report
from ..drill.venue import Venue
from ..model.playback import Playback
from ..model.snapshot import ItemSpec
from ..motion.player import Player
from .scheduling import Schedule


class Editable(Protocol):
    """A stored formation. After an edit, its earlier players must not be used."""

    def player(self) -> Player: ...

    def playback(self) -> Playback: ...

    def venue(self) -> Venue | None: ...

    def other_drills(self) -> list[Player]: ...

    def swap(self, cue: ItemSpec[Any], pairs: Sequence[tuple[int, int]]) -> None: ...

    def check(self) -> Work[Report]:
        """The check of the live motion, with one finding for each stretch of trouble."""

    def verdict(self, live: Report) -> Work[Report]:
        """After the last edit and its `check`: the check of what the scene shows."""

    def set(self, item: ItemSpec[Any], **values: Any) -> None: ...

    def adjust(self, item: ItemSpec[Any], name: str, factor: float = 1, shift: Any = 0) -> None:
        """Multiply a setting and add to it, along with its keys."""

    def keys_around(self, item: ItemSpec[Any] | None, frame: float) -> tuple[float, float] | None:
        """The nearest keys between which an item, or else the object, moves units on a frame."""

    def retime(self, schedule: Schedule) -> None:
        """Move cues, and keys and ranges of frames with them."""

    def play_to(self, frame: float) -> None: ...


class Changes:
    """What Make Safe has changed and could not change, with one sentence for each thing."""

    def __init__(self) -> None:
        self.notes: dict[object, str] = {}
        self.refusals: dict[object, str] = {}
        self._totals: dict[object, Any] = {}

    def times(self, key: object, factor: float) -> float:
        """All factors so far on one thing, with one more."""
        self._totals[key] = self._totals.get(key, 1.0) * factor
        return float(self._totals[key])

    def total(self, key: object) -> float:
        return float(self._totals.get(key, 1.0))

    def plus(self, key: object, shift: Any) -> Any:
        self._totals[key] = self._totals.get(key, 0.0) + shift
        return self._totals[key]

"""The slots of a cue that is mirrored."""

import itertools
import math
from functools import cached_property

from ...base.digest import digest
from ...base.errors import MusterError
from ...base.signals import Clock
from ...model.saved import Results, SavedResults
from ...model.slots import Slots
from ...model.snapshot import CueSpec
from .cue_slots import CueSlots
from .folding import TOO_TIGHT, Fold, best_fold, folded

# So many more slots are tried, while a layout is quick to make, and when it is not.
_MORE, _FEW_MORE, _QUICK = (0, 1, 2, 3, 4, -1, -2), (0, 1, 2), 500
_PER_SLOT_MORE = 0.02


class MirroredSlots(CueSlots):
    """One side of the layout and its image. The layout gets the count that suits that best."""

    def __init__(
        self,
        cue: CueSpec,
        count: int | None,
        rest_frame: float,
        clock: Clock,
        saved: SavedResults,
        is_reversed: bool = False,
    ) -> None:
        super().__init__(cue, count, rest_frame, clock, None, saved, is_reversed)

    def _plain(self, count: int | None, spin: float = 0.0) -> CueSlots:
        return CueSlots(
            self._cue, count, self._rest_frame, self._clock, None, self._saved, spin=spin
        )

    def _counts(self, count: int) -> list[int]:
        """For a layout that lies to one side, fewer give as many."""
        x = self._plain(count).uncolored(self._rest_frame).positions[:, 0]
        fewer = math.ceil(count / 2 * len(x) / max((x > 0).sum(), (x < 0).sum(), len(x) / 2))
        near = itertools.product((count, fewer), _MORE if count < _QUICK else _FEW_MORE)
        return [*dict.fromkeys(max(a + b, 1) for a, b in near), count + count // 4, 2 * count + 1]

    @cached_property
    def _choice(self) -> tuple[CueSlots, Fold]:
        kind, count, options = self._cue.kind, self._count, list[tuple[float, CueSlots, Fold]]()
        counts = [count] if count is None or kind.counts_itself else self._counts(count)
        for own, spin in itertools.product(counts, (0.0, -math.pi / 2)[: 1 + kind.is_round]):
            more = abs((own or 0) - (count or 0))
            # The last two are for when no other will do.
            is_found = options and options[0][0] < TOO_TIGHT
            if is_found and (options[0][0] == 0 or (own in counts[-2:] and more > 4)):
                break
            plain = self._plain(own, spin)
            if fold := best_fold(plain.uncolored(self._rest_frame), count):
                options.append((fold.flaws + _PER_SLOT_MORE * min(more, 5), plain, fold))
                options.sort(key=lambda each: each[0])
        if not options:
            raise MusterError(f"it cannot be mirrored with {count} slots", subject=self._cue.label)
        return options[0][1:]

    def _shaped(self, frame: float) -> list[Slots]:
        plain, fold = self._choice
        own = folded(plain.uncolored(frame), fold)
        return [own, self._colored(own, frame)]

    def unarranged(self, frame: float) -> Slots:
        return self._choice[0].unarranged(frame)

    def shape_key(self) -> str:
        plain, fold = self._choice
        return digest(plain.shape_key(), fold.sources.astype("int32"), fold.signs)

    @cached_property
    def art(self) -> Slots:
        plain, fold = self._choice
        return folded(plain.art, fold)

    def results(self) -> Results:
        return self._choice[0].results()

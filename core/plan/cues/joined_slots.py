"""The slots of a cue that has parts."""

import itertools
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import UP, Array
from ...base.cache import memoized
from ...base.digest import digest, rounded
from ...base.errors import MusterError
from ...base.signals import Clock
from ...geometry.neighbors import typical_spacing
from ...model.keys import stored_key
from ...model.saved import Results, SavedResults
from ...model.slots import Slots
from ...model.snapshot import CueSpec
from .cue_slots import CueSlots
from .folding import partners_of
from .mirrored_slots import MirroredSlots
from .sharing import is_sized_by_spacing, shared

# What a slot has where only other parts give one.
_FILLERS: dict[str, Any] = {
    "colors": np.ones((1, 4)),
    "directions": np.array([(0, -1.0, 0)]),
    "ups": UP,
    "names": np.array([""]),
}
_LOOKED_AT = 200


def _numbered_on(rows: Sequence[Array | None], sizes: Sequence[int], width: int) -> Array:
    """(s, width) numbers that go on from part to part. One without any gets one, last."""
    found, used = {}, np.zeros(width, np.int64)
    for at in sorted(range(len(rows)), key=lambda at: rows[at] is None):
        own = np.zeros((sizes[at], width), np.int64) if (e := rows[at]) is None else e
        found[at] = own.reshape(-1, width) + used
        used = found[at].max(0) + 1 if sizes[at] else used
    return np.concatenate([found[at] for at in range(len(rows))])


@memoized()
def _joined(parts: Sequence[Slots]) -> Slots:
    sizes, more = list(map(len, parts)), dict[str, Any]()
    for name, filler in _FILLERS.items():
        rows = [getattr(each, name) for each in parts]
        if any(each is not None for each in rows):
            filled = (filler if each is None else each for each in rows)
            each = zip(filled, sizes, strict=True)
            more[name] = np.concatenate([e if len(e) == n else e[:1].repeat(n, 0) for e, n in each])
    if any(each.letters is not None for each in parts):
        more["letters"] = _numbered_on([each.letters for each in parts], sizes, 3)
    if "colors" in more and any(plain := [each.colors is None for each in parts]):
        more["uncolored"] = np.repeat(plain, sizes)
    return Slots(
        np.concatenate([each.positions for each in parts]),
        strands=_numbered_on([each.strands for each in parts], sizes, 1).ravel(),
        parts=np.repeat(np.arange(len(parts)), sizes),
        pivot=np.mean([each.pivot for each in parts], axis=0),
        **more,
    )


@memoized()
def _spacing_of(slots: Slots) -> float:
    """The mean distance to the nearest neighbor, from a sample."""
    points = slots.positions
    if not 1 < len(points) <= 20_000:
        return typical_spacing(points)
    sample = points[(np.arange(_LOOKED_AT) * 0.618034 % 1 * len(points)).astype(np.int64)]
    squares = sum((a[:, None] - b) ** 2 for a, b in zip(sample.T, points.T, strict=True))
    return float(np.sqrt(np.partition(squares, 1, axis=1)[:, 1]).mean())


def _images_clash(parts: Sequence[Array]) -> bool:
    """Whether a part on the left, mirrored, would reach into the box of one on the right."""
    left = [each * (-1, 1, 1) for each in parts if len(each) and each[:, 0].max() < 0]
    right = [each for each in parts if len(each) and each[:, 0].min() > 0]
    return any(
        (np.maximum(a.min(0), b.min(0)) <= np.minimum(a.max(0), b.max(0)) + 1e-6).all()
        for a, b in itertools.product(left, right)
    )


class JoinedSlots(CueSlots):
    """Those of its own shape, and then of each part."""

    def __init__(
        self,
        cue: CueSpec,
        counts: tuple[int | None, int],
        named: Sequence[int | None],
        rest_frame: float,
        clock: Clock,
        saved: SavedResults,
        is_reversed: bool,
    ) -> None:
        """`counts` are as asked and as wanted. `named` has the units that each part names."""
        super().__init__(cue, counts[0], rest_frame, clock, None, saved, is_reversed)
        self._wanted, self._named = counts[1], named
        self.static = all(self._alone(shape, None).static for shape in cue.shapes)

    def _alone(self, shape: CueSpec, count: int | None) -> CueSlots:
        own = None if shape.kind.counts_itself and count else count
        return CueSlots(shape, own, self._rest_frame, self._clock, None, self._saved)

    @cached_property
    def _fixed(self) -> list[int | None]:
        """The counts that do not depend on the other parts."""
        found: list[int | None] = [None]
        for part, units in zip(self._cue.parts, self._named, strict=True):
            own = part.settings
            count = round(own.share * (self._count or 0)) if own.use_share else own.count or None
            found.append(count if units is None else units if count is None else min(count, units))
        return [
            len(self._alone(shape, None).as_laid_out) if shape.kind.counts_itself else count
            for shape, count in zip(self._cue.shapes, found, strict=True)
        ]

    def _spacing(self, shape: CueSpec, count: int) -> float:
        frame = self._rest_frame
        return _spacing_of(self._alone(shape, count).unarranged(frame)) * shape.settings.scale(
            frame
        )

    @cached_property
    def _key(self) -> str:
        """Another machine could share the slots its own way."""
        shapes, frame = self._cue.shapes, self._rest_frame
        own = [(self._alone(e, None).key, np.float32(e.settings.scale(frame))) for e in shapes]
        return stored_key("parts", (self._count, self._fixed, own))

    @cached_property
    def counts(self) -> list[int]:
        if self._count is None:
            return [each or 0 for each in self._fixed]
        if self._saved.all() and (stored := self._saved.find(self._key)):
            return [int(each) for each in stored["counts"]]
        shapes = self._cue.shapes
        by_spacing = [is_sized_by_spacing(each, self._rest_frame) for each in shapes]
        spacings = [partial(self._spacing, each) for each in shapes]
        try:
            return shared(self._fixed, self._count, self._wanted, by_spacing, spacings)
        except MusterError as error:
            raise error if error.subject else error.about(self._cue.label) from None

    @cached_property
    def parts(self) -> list[CueSlots]:
        each = list(zip(self._cue.shapes, self.counts, strict=True))
        plain, frame = [self._alone(*own) for own in each], self._rest_frame
        whole = self._cue.settings.mirror and _joined([own.uncolored(frame) for own in plain])
        if not whole or partners_of(whole).min() >= 0:
            return plain
        if _images_clash([own.uncolored(frame).positions for own in plain]):
            raise MusterError(
                "Mirror copies each part to the other side, where another part lies. "
                "Keep the parts of one side, or turn Mirror off",
                subject=self._cue.label,
            )
        return [
            MirroredSlots(shape, count, frame, self._clock, self._saved) if count else own
            for (shape, count), own in zip(each, plain, strict=True)
        ]

    def _shaped(self, frame: float) -> list[Slots]:
        both = ([e.uncolored(frame) for e in self.parts], [e.at(frame) for e in self.parts])
        return list(map(_joined, both))

    @property
    def can_be_spread(self) -> bool:
        return any(each.can_be_spread for each in self.parts)

    def of_part(self, number: int, frame: float) -> Slots:
        if self._is_reversed or self._settle or self._aim:
            return super().of_part(number, frame)
        return self.parts[number].at(frame)

    def unarranged(self, frame: float) -> Slots:
        return self.parts[0].unarranged(frame)

    def shape_key(self) -> str:
        turns = [rounded(each.settings.rotation(self._rest_frame)) for each in self._cue.parts]
        return digest([each.shape_key() for each in self.parts], turns)

    @cached_property
    def art(self) -> Slots:
        return _joined([each.art for each in self.parts])

    def results(self) -> Results:
        found = {key: own for each in self.parts for key, own in each.results().items()}
        return found | {self._key: {"counts": np.array(self.counts, np.int32)}}


def slots_for(
    cue: CueSpec,
    counts: tuple[int | None, int],
    named: Sequence[int | None],
    rest_frame: float,
    clock: Clock,
    saved: SavedResults,
    is_reversed: bool = False,
) -> CueSlots:
    """The slots of a cue that has a layout of its own. The arguments are those of `JoinedSlots`."""
    if cue.parts:
        return JoinedSlots(cue, counts, named, rest_frame, clock, saved, is_reversed)
    if cue.settings.mirror and counts[0] != 0:
        return MirroredSlots(cue, counts[0], rest_frame, clock, saved, is_reversed)
    return CueSlots(cue, counts[0], rest_frame, clock, None, saved, is_reversed)

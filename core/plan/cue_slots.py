"""From a cue to its slots: run the layout, then move, space and color the result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import seeded
from ..base.arrays import AXES, Array, columns, lengths, lerp, normalized
from ..base.cache import SHAPES, TALLY, saved_under
from ..base.digest import digest
from ..base.errors import MusterError
from ..base.signals import Clock, Signal
from ..geometry import quaternions
from ..geometry.neighbors import closest_pair
from ..model.slots import Slots
from ..model.snapshot import CueSpec

_ARRANGEMENT = (
    *("offset", "rotation", "scale", "jitter", "cue_seed", "min_spacing"),
    *("coloring", "color", "color_end", "gradient"),
)


class CueSlots:
    """A cue's slots at any frame. A `count` of None asks the layout for its own."""

    def __init__(
        self,
        cue: CueSpec,
        count: int | None,
        rest_frame: float,
        clock: Clock,
        base: "CueSlots | None" = None,
        saved: Mapping[str, Array] | None = None,
    ):
        self.cue = cue
        self._count = count
        # A source object is laid out as it is on this frame. Slots may then stick to it.
        self._rest_frame = rest_frame
        self._base, self._clock = base, clock
        keyed = (not cue.params.signal(n).static for n, p in cue.kind.params.items() if p.keyable)
        self._is_kept = not base and cue.kind.samples and not any(keyed)
        self._saved = saved if self._is_kept else None
        self._arrangement = cue.shared.only(*_ARRANGEMENT)
        self.static: bool = self._arrangement.static and (
            base.static if base else cue.params.static and not cue.kind.plays
        )
        self._last: tuple[float, str, Slots] | None = None

    def key(self, frame: float) -> str:
        return self._staged(frame)[1]

    def slots(self, frame: float) -> Slots:
        return self._staged(frame)[2]

    def unarranged(self, frame: float) -> Slots:
        """The slots before this cue's offset, rotation and other settings."""
        return self._base.slots(frame) if self._base else self._laid(frame)[1]

    def _staged(self, frame: float) -> tuple[float, str, Slots]:
        if self._last is None or not (self.static or self._last[0] == frame):
            source_key, source = self._base._staged(frame)[1:] if self._base else self._laid(frame)
            key = digest(source_key, self._arrangement.key_at(frame))
            slots = SHAPES.get(
                key, lambda: arranged(source, self._arrangement.at(frame), source_key)
            )
            self._last = (frame, key, slots)
        return self._last

    def solutions(self) -> dict[str, Array]:
        """The slots to save with the file, if another machine might pick others."""
        if not self._is_kept:
            return {}
        values = self._values(self._rest_frame)
        prefix, slots = (
            f"slots-{digest(self.cue.kind, self._count, values)}-",
            self._made(values)[1],
        )
        return {prefix + name: rows for name, rows in slots.arrays().items()}

    def _values(self, frame: float) -> dict[str, Any]:
        kind, params = self.cue.kind, self.cue.params
        values = {
            name: params.value(name, frame if param.keyable else self._rest_frame)
            for name, param in kind.params.items()
        }
        return values | {"seconds": self._clock.seconds(frame)} if kind.plays else values

    def _made(self, values: Mapping[str, Any]) -> tuple[str, Slots]:
        key = digest(self.cue.kind, self._count, values)
        if self._saved and (arrays := saved_under(self._saved, f"slots-{key}-")):
            key = digest(key, self._saved)
            return key, SHAPES.get(key, lambda: Slots.from_arrays(arrays))
        return key, SHAPES.get(key, lambda: self._run_layout(values))

    def _laid(self, frame: float) -> tuple[str, Slots]:
        values = self._values(frame)
        key, slots = self._made(values)
        source = self.cue.params.get("source")
        if slots.binding is None or not isinstance(source, Signal):
            return key, slots
        moved = source(frame)
        try:
            return digest(key, moved), moved.carry(slots, values["source"])
        except MusterError as error:
            raise MusterError(f"{self.cue.label}, frame {frame:g}: {error}") from None

    def _run_layout(self, values: Mapping[str, Any]) -> Slots:
        TALLY["layout"] += 1
        if self._count == 0:
            return Slots(np.empty((0, 3)))
        try:
            values = dict(values)
            timing = [values.pop("seconds")] if self.cue.kind.plays else []
            slots: Slots = self.cue.kind.function(self._count, *timing, **values)
        except MusterError as error:
            raise MusterError(f"{self.cue.label}: {error}") from None
        return slots


def arranged(slots: Slots, cue: Mapping[str, Any], key: str) -> Slots:
    """The slots after the settings that every cue has. `key` identifies `slots`."""
    if not len(slots):
        return slots
    positions = slots.positions
    if cue["jitter"]:
        positions = positions + _jitter(positions, cue["cue_seed"]) * cue["jitter"]
    scale = cue["scale"]
    if cue["min_spacing"]:
        spacing_key = ("spacing", key, cue["jitter"], cue["cue_seed"])
        spacing, first, second = SHAPES.get(spacing_key, lambda: closest_pair(positions))
        if spacing < 1e-9:
            raise MusterError(f"min_spacing cannot part slots {first} and {second}: they coincide")
        scale = max(scale, cue["min_spacing"] / spacing)
    rotation = quaternions.from_euler(cue["rotation"])

    def placed(points: Array) -> Array:
        return quaternions.rotate(rotation, points * scale) + cue["offset"]

    def turned(vectors: Array | None) -> Array | None:
        return None if vectors is None else quaternions.rotate(rotation, vectors)

    positions = placed(positions)
    return replace(
        slots,
        positions=positions,
        pivot=placed(slots.pivot[None])[0],
        colors=_colors(slots, positions, cue),
        directions=turned(slots.directions),
        ups=turned(slots.ups),
    )


def _jitter(positions: Array, seed: int) -> Array:
    """Shifts of length up to 1. A flat layout stays flat, so walkers stay on the floor."""
    random = seeded.uniform(seed, len(positions), 4)
    free = np.ptp(positions, axis=0) > 1e-9
    if free.sum() < 2:
        free |= (True, not free[2], False)
    return normalized((random[:, :3] - 0.5) * free) * random[:, 3:] ** (1 / free.sum())


def _colors(slots: Slots, positions: Array, cue: Mapping[str, Any]) -> Array | None:
    if cue["coloring"] == "layout":
        return slots.colors
    start = np.array([cue["color"]])
    if cue["coloring"] == "color":
        return start
    along = ordering(positions, cue["gradient"], cue["cue_seed"])
    return lerp(start, np.array([cue["color_end"]]), along)


def ordering(positions: Array, order: str, seed: int) -> Array:
    """A value from 0 to 1 for each point: along an axis, outward, by index or at random."""
    if order in AXES:
        values = positions[:, AXES[order]]
    elif order == "center":
        values = lengths(positions - positions.mean(0))
    elif order == "index":
        values = np.arange(len(positions), dtype=float)
    else:
        values = seeded.uniform(seed, len(positions), stream=1)[:, 0]
    span = np.ptp(values)
    return (values - values.min()) / span if span > 1e-9 else np.zeros(len(values))


def parking(slots: Slots, count: int, least_spacing: float) -> Array:
    """A grid of `count` places on the ground: under a layout that flies, or else behind it."""
    spacing = closest_pair(slots.positions)[0]
    spacing = max(spacing if 1e-6 < spacing < np.inf else 1.0, least_spacing)
    side = int(np.ceil(np.sqrt(count)))
    rank, file = np.divmod(np.arange(count), side)
    x, y, _ = slots.middle
    if len(slots) and slots.positions[:, 2].min() < spacing:
        y = slots.positions[:, 1].max() + 2 * spacing
    else:
        y -= rank[-1] * spacing / 2
    return columns(x + (file - (side - 1) / 2) * spacing, y + rank * spacing, 0.0)

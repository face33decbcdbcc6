"""From format 1 to 2: results and bakes get keys that outlive releases."""

import json
from collections.abc import Mapping
from typing import Any

from ....core.base.arrays import Array
from ....core.base.digest import digest
from ....core.base.signals import Clock
from ....core.model.saved import MATCHES, Content, Results, SavedResults, slots_key
from ....core.model.sources import Picture
from ....core.motion.steering import storage
from ....core.motion.steering.agents import steers
from ....core.plan.plan import Plan
from ....core.schema.registry import Kind
from ...blender import artwork
from ...blender.scenes import clock_of
from ...stored import vault
from .. import snapshots
from ..bake_keys import bake_key
from ..reader import Reader
from . import format_1_keys


class _OldSlots(SavedResults):
    """Gives a plan the slots that format 1 saved, and notes them under their new keys."""

    def __init__(self, obj: Any, arrays: Mapping[str, Array]) -> None:
        super().__init__()
        self._cues, self._arrays = obj.muster.cue_list, arrays
        self.found: Results = {}

    def slots(
        self, kind: Kind, count: int | None, values: Mapping[str, Any]
    ) -> Mapping[str, Array]:
        for cue in self._cues:
            group = getattr(cue, kind.name)
            # Of all that the key needs, only an image's file is not among the values.
            if cue.kind == kind.name and _has_same_images(group, values):
                old_key = format_1_keys.slots_key(group, kind, count, values)
                if arrays := _under(self._arrays, old_key):
                    key = slots_key(kind, count, values)
                    self.found[key] = Content(digest(key, arrays), arrays)
                    return self.found[key]
        return {}


def _has_same_images(group: Any, values: Mapping[str, Any]) -> bool:
    return all(
        (image := getattr(group, name)) and artwork.read_picture(image).key == value.key
        for name, value in values.items()
        if isinstance(value, Picture)
    )


def _under(arrays: Mapping[str, Array], key: str) -> dict[str, Array]:
    prefix = f"{key}-"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _baked_frames(record: Any, clock: Clock) -> tuple[float, float]:
    first, last = json.loads(record.arguments)[:2]
    return clock.start if first is None else first, clock.end if last is None else last


def carry_results(obj: Any, scene: Any) -> None:
    """Put what still fits a formation under the new keys. Raises if it cannot be read."""
    arrays, collection = vault.raw_arrays(obj), obj.muster.bake_collection
    record = collection.muster if collection and collection.muster.owner == obj else None
    if not (arrays or record):
        return
    reader = Reader(clock_of(scene))
    snapshot, models, _ = snapshots.take(obj, scene, reader)
    for problem in reader.problems:
        raise problem.error
    old_slots = _OldSlots(obj, arrays)
    plan = Plan(snapshot, old_slots)
    plan.verify()
    results = {MATCHES: _under(arrays, "match"), **old_slots.found}
    if record or steers(snapshot):
        old_key = format_1_keys.SnapshotKeys(scene, reader.clock).of(obj)
        if simulation := _under(arrays, f"steering-{old_key}"):
            results |= storage.as_result(plan, simulation)
        if record:
            record.frames = _baked_frames(record, reader.clock)
            if record.digest == format_1_keys.bake_key(old_key, models):
                record.digest = bake_key(plan, models, *record.frames)
    vault.save(obj, results)

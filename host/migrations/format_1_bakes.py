"""A bake of format 1 kept no record of what it made, so that is told from its objects."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..baking.baked_units import BakedUnit, units_of
from ..baking.edits import state_of
from ..write.copies import Copier


def _could_have_made(copier: Copier, parts: Sequence[Any]) -> bool:
    """Whether some objects have the data and the modifiers that copies would."""
    model = copier.model
    if model.is_collection:
        if not model.gait and parts[0].instance_collection != model.source:
            return False
        parts = parts[1:]
    return len(parts) == len(copier.originals) and all(
        (part.data, part.instance_collection) == (source.data, source.instance_collection)
        and {*source.modifiers.keys()} <= {*part.modifiers.keys()}
        for part, source in zip(parts, copier.originals, strict=True)
    )


def _unrecorded(bake: Any) -> Iterator[BakedUnit]:
    """Each unit without a model. What the caller notes of it is stored."""
    roots = [
        m for at, m in enumerate(bake.muster.members) if not m.action and (m.unit >= 0 or not at)
    ]
    units = units_of(bake)
    for member in roots:
        if not (unit := units[member.unit]).original.model:
            yield unit
            member.original = json.dumps(vars(unit.original))


def record_parts(bake: Any) -> None:
    """All that copies never have is taken for an edit."""
    for unit in _unrecorded(bake):
        if not unit.original.parts:
            unit.original.parts = states = [state_of(part) if part else {} for part in unit.parts]
            if states[0]:
                states[0] |= {"name": "", "has_parent": False}
                states[0] |= {
                    n: [] for n in ("materials", "constraints", "properties", "animation")
                }


def record_models(bake: Any, copiers: Sequence[Copier]) -> None:
    """A unit that looks like a model's copy is one, and its other modifiers are the user's."""
    for unit in _unrecorded(bake) if bake.muster.mode == "keyframes" else ():
        alike = (each for each in copiers if unit.is_whole and _could_have_made(each, unit.parts))
        if copier := next(alike, None):
            unit.original.model = copier.key
            sources = () if copier.model.is_collection else copier.originals
            for state, source in zip(unit.original.parts, sources, strict=False):
                state["modifiers"] = source.modifiers.keys()

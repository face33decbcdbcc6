"""The settings of a model that each copy has for itself, so that edits of the model miss them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...core.base.digest import rounded
from ..blender import compat, modifiers
from ..blender.parts import constraints_of, curves_on, drivers_of, pointers, strips_of
from .carried import RENDER_DEFAULTS
from .models import Model


def _animated(part: Any) -> set[str]:
    played = (curve for strip in strips_of(part) for curve in compat.curves_in_use(strip))
    return {curve.data_path for curve in (*curves_on(part), *drivers_of(part), *played)}


def _of_stack(stack: Sequence[Any], animated: set[str]) -> Iterator[tuple[str, Any]]:
    for item in stack:
        prefix = item.path_from_id()
        moving = " ".join(path.removeprefix(prefix) for path in animated if path.startswith(prefix))
        for name, value in (modifiers.all_settings(item) | compat.modifier_values(item)).items():
            if not re.search(rf"\b{re.escape(name)}\b", moving):
                yield f"{prefix}.{name}", modifiers.plain(value)


def _of_part(part: Any, is_root: bool) -> Iterator[tuple[str, Any]]:
    animated = _animated(part)
    # A copy of the root drops its own constraints.
    stack = [*part.modifiers, *constraints_of(part)[len(part.constraints) * is_root :]]
    yield "stack", [item.path_from_id() for item in stack]
    yield from _of_stack(stack, animated)
    own = (name for name in part.keys() if f'["{name}"]' not in animated)  # noqa: SIM118
    yield "properties", {n: part[n] for n in own if isinstance(part[n], int | float | str)}
    flags = RENDER_DEFAULTS.keys() - animated - {"hide_render"}
    yield from ((name, getattr(part, name)) for name in sorted(flags))
    if part.pose and not part.animation_data:
        yield "pose", rounded([bone.matrix_basis for bone in part.pose.bones]).tolist()


def settings_copied(model: Model) -> dict[str, Any]:
    """By part and path, as plain data. Empty for a collection that is instanced."""
    if model.is_instanced:
        return {}
    found = {
        f"{at} {path}": value
        for at, part in enumerate(model.parts)
        for path, value in _of_part(part, part == model.source)
    }
    # Such as a mirror's object, of which each unit gets a hidden copy.
    named = (to for part in model.parts for each in part.modifiers for _, to in pointers(each))
    for helper in (each for each in named if each.id_type == "OBJECT" and each not in model.parts):
        if not helper.animation_data:
            found[f"helper {helper.name}"] = rounded(helper.matrix_basis).tolist()
    return found


def copied_by_bake(models: Sequence[Model], mode: str) -> str:
    """As JSON, what a bake has copies of. A cache has only the frozen poses of characters."""
    return json.dumps([settings_copied(m) if m.gait or mode != "cache" else {} for m in models])


def edited_since(stored: str, models: Sequence[Model]) -> list[bool]:
    """For each model, whether a bake's copies lack an edit. `stored` is what it had copied.

    A setting that only one version of Blender has is passed over.
    """
    before: list[dict[str, Any]] = [*json.loads(stored or "[]"), *[{}] * len(models)]
    return [
        any(old[name] != value for name, value in _as_stored(model) if name in old)
        if old
        else False
        for old, model in zip(before, models, strict=False)
    ]


def _as_stored(model: Model) -> Iterable[tuple[str, Any]]:
    return json.loads(json.dumps(settings_copied(model))).items()

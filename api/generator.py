"""Append cues from a seeded sequence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.kinds import generator
from ..core.kinds.generator import GeneratorSettings
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender.scenes import scene_of
from ..host.stored import store
from . import drill
from .changes import change
from .editor import end_of_morphs
from .handles import add_item

COUNT = p.whole(4, "Number of cues to add", low=1, high=1000).named("count")


def _stored_form(changes: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(changes)
    if "layouts" in values:
        chosen = values.pop("layouts")
        if not isinstance(chosen, list | tuple | set):
            raise validation.wrong("layouts", chosen, "a list of layout names")
        for name in chosen:
            if name not in generator.PROCEDURAL:
                raise validation.unknown("layout", name, generator.PROCEDURAL)
        values |= {f"use_{name}": name in chosen for name in generator.PROCEDURAL}
    if "spacing" in values:
        spacing = values.pop("spacing")
        ends = (
            spacing
            if isinstance(spacing, list | tuple) and len(spacing) == 2
            else (spacing, spacing)
        )
        values["spacing_min"], values["spacing_max"] = ends
    return values


def _timing(formation: Any, settings: GeneratorSettings, count: int) -> list[tuple[float, float]]:
    """The start and duration of each new cue, all after those that are there."""
    scene, free = scene_of(formation.id_data), end_of_morphs(formation.id_data)
    if not settings.on_markers:
        duration = min(settings.duration, settings.pace)
        return [(free + settings.pace * (at + 1) - duration, duration) for at in range(count)]
    frames = sorted(
        {marker.frame for marker in scene.timeline_markers if marker.frame >= free - 1e-3}
    )
    if len(frames) < count:
        raise MusterError(
            f"count is {count}, but only {len(frames)} markers come after the last cue"
        )
    gaps = np.diff(frames, append=np.inf)
    return [
        (frame, min(settings.duration, gap))
        for frame, gap in zip(frames[:count], gaps, strict=False)
    ]


def generate(obj: Any, count: int, changes: Mapping[str, Any]) -> None:
    count, formation = validation.checked(COUNT, count), obj.muster
    with change(obj) as edit:
        stored = formation.generator_settings
        edit.set(stored, _stored_form(changes))
        store.fill_defaults(stored)
        settings = GeneratorSettings(**store.plain_values(stored, GeneratorSettings.PARAMS))
        allowed = [name for name in generator.PROCEDURAL if getattr(stored, f"use_{name}")]
        first, origin = stored.made, np.array(formation.cue_list[-1].offset)
        layouts = generator.layouts(allowed, settings.seed, first + count)[first:]
        for at, (layout, (start, duration)) in enumerate(
            zip(layouts, _timing(formation, settings, count), strict=True)
        ):
            placed = {
                "start": start,
                "duration": duration,
                "offset": origin + np.multiply(settings.advance, at + 1),
            }
            is_counted = drill.is_drill(obj) and not (
                settings.on_markers or {"pace", "duration"} & changes.keys()
            )
            placed |= drill.cue_defaults(obj, {}) if is_counted else {}
            add_item(
                edit,
                formation,
                "cue",
                {
                    "layout": layout,
                    **placed,
                    **generator.cue_settings(settings, layout, first + at),
                },
            )
        edit.put(formation.generator_settings, "made", first + count)

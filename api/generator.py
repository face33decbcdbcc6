"""Append cues from a seeded sequence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.kinds import generator
from ..core.schema import params as p
from ..core.schema import validation
from ..host.live import runtime
from ..host.stored import store
from .changes import change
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


def _timing(formation: Any, settings: Mapping[str, Any], count: int) -> list[tuple[float, float]]:
    """The start and duration of each new cue, all after those that are there."""
    scene, timed = runtime.scene_of(formation.id_data), formation.cues[1:]
    plan = runtime.read(formation.id_data).player.plan
    free = max(
        [
            scene.frame_start,
            *(end for end in plan.timeline.ends[1 : len(timed) + 1] if end < np.inf),
        ]
    )
    if not settings["on_markers"]:
        duration = min(settings["duration"], settings["pace"])
        return [(free + settings["pace"] * (at + 1) - duration, duration) for at in range(count)]
    frames = sorted(
        {marker.frame for marker in scene.timeline_markers if marker.frame >= free - 1e-3}
    )
    if len(frames) < count:
        raise MusterError(
            f"count is {count}, but only {len(frames)} markers come after the last cue"
        )
    gaps = np.diff(frames, append=np.inf)
    return [
        (frame, min(settings["duration"], gap))
        for frame, gap in zip(frames[:count], gaps, strict=False)
    ]


def generate(obj: Any, count: int, changes: Mapping[str, Any]) -> None:
    count, formation = validation.checked(COUNT, count), obj.muster
    with change(obj) as edit:
        stored = formation.generator_settings
        edit.set(stored, _stored_form(changes))
        store.fill_defaults(stored)
        settings = {
            name: store.read(*setting) for name, setting in store.own_settings(stored).items()
        }
        first, origin = stored.made, np.array(formation.cue_list[-1].offset)
        layouts = generator.layouts(settings, first + count)[first:]
        for at, (layout, (start, duration)) in enumerate(
            zip(layouts, _timing(formation, settings, count), strict=True)
        ):
            placed = {
                "start": start,
                "duration": duration,
                "offset": origin + np.multiply(settings["advance"], at + 1),
            }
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

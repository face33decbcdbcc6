"""Analyse the sound of a falloff when it is picked, and follow its strip."""

from typing import Any

from ...core.base.errors import MusterError
from ...core.schema.validation import unknown
from ..blender import sound
from ..blender.scenes import scene_of
from ..stored import links, store


def with_strip(item: Any, values: dict[str, Any]) -> dict[str, Any]:
    """The values, in which a strip that is given as the sound goes by its name."""
    if "falloff_sound" not in values or "falloff_sound" not in item.PARAMS:
        return values
    if hasattr(given := values["falloff_sound"], "sound"):
        return values | {"falloff_sound": given.sound, "falloff_strip": given.name}
    return {"falloff_strip": ""} | values


def fit(edit: store.Edit, item: Any, names: set[str]) -> None:
    if not names & {"falloff_sound", "falloff_strip"}:
        return
    scene, span = scene_of(edit.obj), []
    if name := item.falloff_strip:
        if not (strip := sound.strip_named(scene, name)):
            raise unknown("sound strip", name, [each[0] for each in sound.spans_in(scene)])
        edit.put(item, "falloff_sound", strip.sound)
        span = sound.span_of(strip, scene)
    levels = sound.analysis_of(item.falloff_sound) if item.falloff_sound else ""
    edit.set(item, {"falloff_levels": levels, "falloff_span": span, "falloff_error": ""})


def after_edit(item: Any, names: set[str]) -> None:
    if names & {"falloff_sound", "falloff_strip"}:
        with store.editing(item.id_data) as edit:
            if "falloff_sound" in names:
                edit.put(item, "falloff_strip", "")
            try:
                fit(edit, item, names)
            except MusterError as error:
                edit.set(item, {"falloff_levels": "", "falloff_error": str(error)})


def catch_up(obj: Any) -> None:
    """A strip's times are stored too, so that the show stays as it is once the strip is gone."""
    if store.writing or store.why_read_only(obj):
        return
    for item in (each for each in links.falloffs_in(obj.muster) if each.falloff_strip):
        strip = sound.strip_named(scene := scene_of(obj), item.falloff_strip)
        if not strip and (strip := sound.strip_playing(scene, item.falloff_sound)):
            # It was renamed.
            with store.editing(obj) as edit:
                edit.put(item, "falloff_strip", strip.name)
        if strip and item.falloff_sound != strip.sound:
            after_edit(item, {"falloff_strip"})
        elif strip:
            span = sound.span_of(strip, scene)
            if span != store.read(item, item.PARAMS["falloff_span"]).tolist():
                with store.editing(obj) as edit:
                    edit.set(item, {"falloff_span": span})

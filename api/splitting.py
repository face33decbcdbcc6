"""Make a formation of an object's pieces, and have those assemble and scatter."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.schema import validation
from ..core.schema.params import REFERENCES
from ..core.schema.registry import LAYOUTS
from ..host.blender import selection
from ..host.blender.scenes import play_at_least_to, playback_of, scene_of
from ..host.read.reader import Reader
from ..host.read.reading import player_of
from ..host.stored import references
from ..host.stored.references import is_object
from . import editor
from .creation import with_first_cue

_SOURCE = LAYOUTS["pieces"].params["source"].named("obj")
# In radii of the whole: how far its pieces fly.
_FAR = 2.2
_LONG_BEFORE = 510


def split(scene: Any, obj: Any, by: Any) -> Any:
    if obj is None or not is_object(references.checked(_SOURCE, None, obj)):
        raise validation.wrong("obj", obj, REFERENCES["pieces"])
    by = ("letters" if obj.type == "FONT" else "islands") if by is None else by
    by = validation.checked(LAYOUTS["pieces"].params["by"], by)
    places = Reader(scene).cut(obj, by, playback_of(scene).first).pieces.places
    middle = tuple(((places.min(0) + places.max(0)) / 2).astype(np.float32).tolist())
    cue = {"layout": "pieces", "source": obj, "by": by, "origin": middle}
    formation = with_first_cue(scene, f"{obj.name} {by.title()}", None, cue)
    formation.id_data.location = middle
    # Pieces touch each other.
    formation.set(unit_radius=0, show_slots=False)
    selection.hide(obj, scene, children=False)
    return formation


def _timing(formation: Any, start: Any, duration: Any) -> dict[str, Any]:
    usual_start, usual = editor.next_morph(formation)
    duration = usual if duration is None else duration
    stagger = 0.4 * (duration if validation.is_number(duration) else usual)
    start = usual_start if start is None else start
    return {"start": start, "duration": duration, "stagger": stagger, "stagger_order": "index"}


def _cloud(formation: Any, settings: Mapping[str, Any]) -> Any:
    slots = player_of(formation.id_data).view.listed[0].slots_at_rest
    radius = _FAR * (slots.radius or 1)
    stretch = tuple((0.5 + 0.5 * slots.extents / (slots.extents.max() or 1)).tolist())
    own = {"name": "Scatter", "radius": radius, "stretch": stretch, "seed": len(formation.cue_list)}
    if formation.cue_list[0].kind == "pieces" and "radius" not in settings:
        own["whole"] = slots.radius
    cue = formation.add_cue("cloud", **own | dict(settings))
    cue.add_behavior("random", name="Tumble", offset=(0, 0, 0), rotation=(3, 3, 3))
    return cue


def _played_out(formation: Any, cue: Any) -> Any:
    if (end := cue.ends.frame) is not None:
        play_at_least_to(scene_of(formation.id_data), end)
    formation.active_cue = cue.index
    return cue


def scatter(formation: Any, start: Any, duration: Any, settings: Mapping[str, Any]) -> Any:
    own = _timing(formation, start, duration) | {"easing": "ease_in"}
    return _played_out(formation, _cloud(formation, own | dict(settings)))


def assemble(formation: Any, start: Any, duration: Any, settings: Mapping[str, Any]) -> Any:
    is_whole = len(formation.cue_list) == 1
    first = min(playback_of(scene_of(formation.id_data)).first, formation.time_origin)
    own = _timing(formation, first if is_whole and start is None else start, duration)
    cue = formation.add_cue(
        "home", **own | {"name": "Assemble", "easing": "ease_out"} | dict(settings)
    )
    if is_whole:
        # The first cue stays the pieces' home, so they scatter before any trail reaches back.
        begins = min(first, first if cue.start_frame is None else cue.start_frame)
        _cloud(formation, {"name": "Scattered", "start": begins - _LONG_BEFORE, "duration": 1})
    return _played_out(formation, cue)

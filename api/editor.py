"""Edits for the sidebar, where an item is added first and given its file or object afterwards."""

from typing import Any

from ..core.plan.timeline import last_arrival
from ..core.plan.triggers import NEVER
from ..host.blender.scenes import (
    fps_of,
    markers_of,
    play_at_least_to,
    playback_of,
    scene_of,
    stretch_of,
)
from ..host.read.reading import read
from ..host.stored import lists, store
from .handles import add_item


def add_unfinished(owner: Any, noun: str, **values: Any) -> None:
    with store.editing(owner.id_data) as edit:
        add_item(edit, owner, noun, values)


def end_of_morphs(obj: Any) -> float:
    """The frame on which a formation's last morph is over, or with none the scene's start."""
    scene = scene_of(obj)
    if player := read(obj).partial_player:
        ends = [cue.end for cue in player.plan.timeline.cues]
    else:
        # While a cue waits for its file, only frames and markers are known.
        markers, ends = dict(markers_of(scene)), []
        for cue in obj.muster.cue_list[1:]:
            starts = {"frame": cue.start, "marker": markers.get(cue.marker, NEVER) - cue.lead}
            ends.append(starts.get(cue.trigger, NEVER) + cue.duration)
    return last_arrival(ends, playback_of(scene).first)


def next_morph(formation: Any) -> tuple[float, float]:
    """A start and duration: at the playhead, or else a second after the last morph has ended."""
    scene, free = scene_of(formation.id_data), end_of_morphs(formation.id_data)
    second = round(fps_of(scene))
    playhead = scene.frame_current * stretch_of(scene)
    return playhead if playhead > free else free + second, 2 * second


def add_cue(formation: Any, layout: str) -> None:
    start, duration = next_morph(formation)
    values = {"reuse": "home"} if layout == "home" else {"layout": layout}
    add_unfinished(formation, "cue", start=start, duration=duration, **values)


def add_role(formation: Any) -> None:
    taken = {role.name for role in formation.role_list}
    name = next(f"Role {n}" for n in range(1, len(taken) + 2) if f"Role {n}" not in taken)
    add_unfinished(formation, "role", name=name)


def shift(owner: Any, noun: str, by: int) -> None:
    """Move the selected item up or down its list."""
    index = getattr(owner, f"active_{noun}")
    if min(index, index + by) >= 0 and max(index, index + by) < len(getattr(owner, f"{noun}_list")):
        with store.editing(owner.id_data):
            lists.move(owner, noun, index, index + by)


def add_takeoff(formation: Any, height: float | None = None) -> None:
    """Add a takeoff before all other morphs, which move later as far as they must."""
    later = formation.cues[1:]
    first = min([playback_of(scene_of(formation.id_data)).first, *(cue.start - 1 for cue in later)])
    takeoff = formation.add_takeoff(first, height)
    delay = max(
        (first + takeoff.duration - cue.start for cue in later if cue.trigger == "frame"), default=0
    )
    for cue in later:
        if delay > 0 and cue.trigger == "frame":
            cue.set(start=cue.start + delay)


def add_landing(formation: Any, height: float | None = None, own_pads: bool = True) -> None:
    """Add a landing after all other morphs, and make the scene long enough for it."""
    landing = formation.add_landing(next_morph(formation)[0], height, own_pads=own_pads)[1]
    play_at_least_to(scene_of(formation.id_data), landing.start + landing.duration)

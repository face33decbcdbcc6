"""Edits for the sidebar, where an item is added first and given its file or object afterwards."""

from typing import Any

from ..host.live import runtime
from ..host.read.reader import clock_of
from ..host.stored import lists, store
from .handles import add_item


def add_unfinished(owner: Any, noun: str, **values: Any) -> None:
    with store.editing(owner.id_data) as edit:
        add_item(edit, owner, noun, values)


def next_morph(formation: Any) -> tuple[float, float]:
    """A start and duration: at the playhead, or else a second after the last morph has ended."""
    scene = runtime.scene_of(formation.id_data)
    second = round(clock_of(scene).fps)
    ends = [cue.start + cue.duration for cue in formation.cue_list[1:]]
    free = max(ends, default=scene.frame_start)
    return scene.frame_current if scene.frame_current > free else free + second, 2 * second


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


def add_takeoff(formation: Any, height: float) -> None:
    """Before all other morphs, which move later as far as they must to make room."""
    later = formation.cues[1:]
    first = min(
        [runtime.scene_of(formation.id_data).frame_start, *(cue.start - 1 for cue in later)]
    )
    takeoff = formation.add_takeoff(first, height)
    delay = max(
        (first + takeoff.duration - cue.start for cue in later if cue.trigger == "frame"), default=0
    )
    for cue in later if delay > 0 else ():
        if cue.trigger == "frame":
            cue.set(start=cue.start + delay)

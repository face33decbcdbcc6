"""The sidebar's choice of what a start or an end follows."""

from typing import Any

from ..core.base.errors import MusterError
from ..core.model.when import EDGES
from ..host.blender.scenes import markers_of, scene_of
from ..host.read.moments import label_of, last_frame
from ..host.read.reading import read
from ..host.stored import links
from ..host.stored.links import Link
from ..host.stored.references import is_formation
from ..host.stored.tempos import tempo_of
from . import moments
from .changes import change
from .handles import set_values

_A_FRAME, _A_BEAT = "A Frame", "A Beat"


def _setting(obj: Any, path: str) -> tuple[Any, Any, str]:
    """The item, its group and the name of a setting that can follow."""
    owner, _, name = path.rpartition(".")
    for item in links.items_in(obj.muster):
        if (holder := links.holder_of(item, name)) and holder.path_from_id() == owner:
            return item, holder, name
    raise MusterError(f"There is no start or end at {path!r}")


def _has(item: Any, event: str) -> bool:
    if item.NOUN == "route":
        return bool(item.kind not in ("none", "orders"))
    if item.NOUN == "clip" and event == "ends":
        return bool(item.use_end or not item.loop)
    is_first = item.NOUN == "cue" and item == item.id_data.muster.cue_list[0]
    return "start" in item.PARAMS and getattr(item, "use_range", not is_first)


def _label(item: Any, event: str, follower: Any) -> str:
    whose = "" if item.id_data == follower else f"{item.id_data.name}: "
    return f"{whose}{label_of(item)} {event}"


def moments_for(obj: Any, path: str) -> dict[str, moments.Moment | None]:
    """By label: what a setting can follow, its own formation's first. None is a frame."""
    (own, holder, name), scene = _setting(obj, path), scene_of(obj)
    found: dict[str, moments.Moment | None] = {_A_FRAME: None}
    beat = tempo_of(scene).beat_at(last_frame(holder, name))
    found[_A_BEAT] = moments.of_beat(scene, max(round(beat), 1))
    found |= {f"Marker {each}": moments.of_marker(scene, each) for each, _ in markers_of(scene)}
    for each in dict.fromkeys((obj, *filter(is_formation, scene.objects))):
        for item in (item for item in links.items_in(each.muster) if item != own):
            for event in (event for event in EDGES if _has(item, event)):
                label = _label(item, event, obj)
                while label in found:
                    label += " "
                found[label] = moments.of_item(item, event)
    return found


def follow(obj: Any, path: str, label: str) -> None:
    """Have a setting follow one of `moments_for`, or stay on the frame where it now falls."""
    (item, holder, name), moment = _setting(obj, path), moments_for(obj, path)[label]
    frame = read(obj, alone=True).frame_of(holder, name)
    frame = frame if abs(frame) < holder.PARAMS[name].high else getattr(holder, name)
    with change(obj) as edit:
        set_values(edit, item, {name: moment or frame})


def described(holder: Any, link: Link) -> str:
    """What a link follows, in a few words."""
    when, obj = link.when, link.formation or holder.id_data
    if when.event == "marker":
        return f"Marker {when.marker}"
    if when.event == "beat":
        return "Bar {}, count {}".format(*tempo_of(scene_of(obj)).bar_of(when.beats + 1))
    if link.is_to_own_cue:
        return f"This cue {when.event}"
    items = links.items_in(obj.muster) if is_formation(obj) else ()
    item = next((each for each in items if links.named(each) == (when.noun, when.uid)), None)
    return _label(item, when.event, holder.id_data) if item else "Something that was removed"

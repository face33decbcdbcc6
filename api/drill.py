"""What a drill has that other formations lack: counts, step-offs, and places in words."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.base.work import finish
from ..core.drill.venue import Venue
from ..core.model.step_offs import as_pairs, step_offs_in
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking.shown import shown_objects
from ..host.blender import probe
from ..host.blender.scenes import metres_of, scene_of
from ..host.edits import timing
from ..host.read.reading import player_of
from ..host.stored import store
from ..host.stored.tempos import tempo_of
from ..host.stored.venues import venue_of
from ..host.write import name_labels
from . import moments, selections, touch_ups
from .handles import Listed, planned

COUNTS, _MOST_NAMES = 16, 2000
_SIZE = p.number(1, "", low=1e-4).named("size")
WAIT = p.number(0, "The counts that they wait. 0 takes a step-off back", low=0, high=1e6).named(
    "counts"
)


def is_drill(obj: Any) -> bool:
    return bool(obj.muster.limits_settings.drill)


def next_count(obj: Any, frame: float = -math.inf) -> moments.Moment:
    """The first beat on which all morphs are over, and that is not before a frame."""
    tempo, ends = tempo_of(scene_of(obj)), (span.end for span in timing.read_spans(obj))
    free = max([tempo.first, frame, *filter(math.isfinite, ends)])
    return moments.of_beat(scene_of(obj), tempo.next_beat(free))


def cue_defaults(obj: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The timing of a new cue, as far as its settings leave that open."""
    if not is_drill(obj):
        return {"duration": 48}
    is_timed = given.keys() & {"start", "trigger", "marker", "order", "waypoint", "trigger_object"}
    duration = 48 if given.keys() & {"speed", "duration_beats"} else moments.Beats.of(COUNTS)
    return {"easing": "linear", "duration": duration} | (
        {} if is_timed else {"start": next_count(obj)}
    )


def _stored(cue: Listed) -> dict[int, float]:
    item = cue.id_data.muster.cue_list[cue.index]
    return step_offs_in(store.read(item, item.PARAMS["step_offs"]))


def step_offs(cue: Listed) -> dict[int, float]:
    return {unit: counts for unit, counts in _stored(cue).items() if counts}


def step_off(edit: store.Edit, cue: Listed, units: Any, counts: Any) -> None:
    player, laid = planned(cue)
    chosen, counts = selections.units_of(edit.obj, player, units), validation.checked(WAIT, counts)
    if not math.isfinite(laid.start):
        raise MusterError(f"{laid.label} has no morph to step off in")
    if counts and not np.isin(chosen, laid.units).all():
        raise validation.wrong("units", units, f"some of those that {laid.label} moves")
    most = player.snapshot.tempo.beats_between(laid.start, laid.start + laid.settings.duration)
    if counts >= most:
        raise validation.wrong("counts", counts, f"fewer than the {most:g} of {laid.label}")
    # Partners take the images of these.
    partners = [] if laid.partners is None else np.setdiff1d(laid.partners[chosen], -1).tolist()
    own = {unit: k for unit, k in _stored(cue).items() if unit not in {*partners, *chosen}}
    own |= dict.fromkeys(chosen.tolist() if counts else (), counts)
    item = edit.obj.muster.cue_list[cue.index]
    edit.set(item, {"step_offs": as_pairs(own)})


def needed_venue(scene: Any) -> Venue:
    if venue := venue_of(scene):
        return venue
    raise MusterError("The scene has no venue. Call set_venue first")


def _dot(cue: Listed, unit: Any) -> tuple[int, Array]:
    """A unit's number, and its (3,) place in real metres when a cue is complete."""
    player, laid = planned(cue)
    if len(units := selections.units_of(cue.id_data, player, unit)) != 1:
        raise validation.wrong("unit", unit, "one unit's number or name")
    finish(player.prepare(laid.rest_frame))
    place = player.frame_at(laid.rest_frame).positions[units[0]]
    return int(units[0]), place * metres_of(scene_of(cue.id_data))


def dot_of(cue: Listed, unit: int) -> Array:
    """In the world."""
    with probe.session():
        return np.asarray(_dot(cue, unit)[1] / metres_of(scene_of(cue.id_data)))


def place_of(cue: Listed, unit: Any) -> str:
    return str(needed_venue(scene_of(cue.id_data)).place(*_dot(cue, unit)[1][:2].tolist()))


def place(edit: store.Edit, cue: Listed, unit: Any, words: Any) -> tuple[int, int | None]:
    """Returns the unit's number, and its slot if a match has given it that."""
    scene, (number, now), laid = scene_of(edit.obj), _dot(cue, unit), planned(cue)[1]
    goal = needed_venue(scene).point(validation.checked(p.text("", "").named("place"), words))
    if number not in laid.units:
        raise validation.wrong("unit", unit, f"one of those that {laid.label} moves")
    is_matched = laid.number and not (laid.reuses or laid.keeps_dots or laid.settings.mirror)
    own = (
        laid.slots_of(np.array([number]))
        if is_matched and laid.settings.assignment != "index"
        else None
    )
    slot = int(own[0][0]) if own else None
    shift = [0 if to is None else to - at for at, to in zip(now, (*goal, None), strict=True)]
    back = laid.anchor(laid.rest_frame, at_hand=False).inverted.matrix[:3, :3]
    touch_ups.touch_up(edit, cue, [number], offset=tuple(back @ shift / metres_of(scene)))
    return number, slot


def add_name_labels(obj: Any, size: Any) -> Any:
    player, metre = player_of(obj), 1 / metres_of(scene_of(obj))
    size = 0.7 * metre if size is None else validation.checked(_SIZE, size)
    if not 0 < player.count <= _MOST_NAMES:
        raise MusterError(f"Names are for 1 to {_MOST_NAMES:,} units, not {player.count:,}")
    names = [each.removeprefix(f"{obj.name} ") for each in player.unit_names(obj.name)]
    shown = {unit: each for unit, each in shown_objects(obj).items() if unit >= 0}
    return name_labels.add(obj, names, shown, size, obj.muster.unit_height + 0.3 * size)

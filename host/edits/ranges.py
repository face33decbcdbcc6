"""Links that are made without being asked for, and the frames that links fall back on.

The frame range of a cue's own behavior is tied to that cue, and so moves with it.
"""

import math
from collections.abc import Iterable
from typing import Any

from ...core.model.when import EDGE_SETTINGS
from ..blender import probe
from ..read.reading import read
from ..stored import links, store
from ..stored.links import OWN_CUE, Link


def _start_of(cue: Any) -> float:
    if cue.trigger == "frame" and cue.easing != "keyed":
        return float(cue.start)
    probe.expire()
    player, index = (
        read(cue.id_data, alone=True, upgrade=False).partial_player,
        links.cue_index_in(cue.path_from_id()),
    )
    return player.view.listed[index].start if player and index else math.inf


def tie(edit: store.Edit, cues: Iterable[Any] | None = None) -> None:
    """Tie the ends that are still frames, in some cues or all. The first cue has no start."""
    every = edit.obj.muster.cue_list
    for cue in (each for each in (every if cues is None else cues) if each != every[0]):
        ends = (
            (each, name) for each in cue.behavior_list if each.use_range for name in EDGE_SETTINGS
        )
        loose = [(each, name) for each, name in ends if not links.stored_link(each, name)]
        if loose and math.isfinite(start := _start_of(cue)):
            for behavior, name in loose:
                edit.set(behavior, {name: Link(OWN_CUE + (getattr(behavior, name) - start))})


def after_edit(holder: Any, names: set[str]) -> None:
    if (
        holder.NOUN == "behavior"
        and names & {"use_range", *EDGE_SETTINGS}
        and (cue := links.cue_of(holder))
    ):
        with probe.session(), store.editing(holder.id_data) as edit:
            tie(edit, [cue])


def note_frames(edit: store.Edit) -> None:
    """Store where all that follows another item falls now, to fall back on if that goes."""
    following = [each for each in links.links_in(edit.obj.muster) if not each[2].is_to_own_cue]
    reading = read(edit.obj, alone=True) if following else None
    for holder, param, _ in following:
        if reading and abs(frame := reading.frame_of(holder, param.name)) < param.high:
            edit.put(holder, param.name, frame)

"""What a formation takes from its scene: the frame rate, and the markers that its cues wait for."""

import json
from typing import Any, NamedTuple

from ..blender.scenes import fps_of, markers_of
from ..stored.references import own_bake


class Timing(NamedTuple):
    """A frame rate, and the frames of some markers by name."""

    fps: float
    markers: dict[str, float]


def timing_in(obj: Any, scene: Any) -> Timing:
    waited_for = {cue.marker for cue in obj.muster.cue_list if cue.trigger == "marker"}
    markers = markers_of(scene) if waited_for else []
    return Timing(fps_of(scene), {name: frame for name, frame in markers if name in waited_for})


def timing_of(obj: Any, scene: Any) -> Timing:
    """A formation's timing. A linked one plays its bake, and so keeps that of its own file."""
    bake = own_bake(obj) if obj.library else None
    if bake and bake.muster.timing:
        return Timing(*json.loads(bake.muster.timing))
    return timing_in(obj, scene)

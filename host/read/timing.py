"""What a formation takes from its scene: the frame rate, units, and its cues' markers."""

import json
from typing import Any, NamedTuple

from ..blender.scenes import fps_of, markers_of, playback_of
from ..stored.references import own_bake


class Timing(NamedTuple):
    """A frame rate, and the frames of some markers by name."""

    fps: float
    markers: dict[str, float]
    # The frames that play in a real second, and the metres in a length, which limits are in.
    real_fps: float
    metres: float


def timing_in(obj: Any, scene: Any) -> Timing:
    waited_for = {cue.marker for cue in obj.muster.cue_list if cue.trigger == "marker"}
    waits = (order.wait for order in obj.muster.order_list if order.kind == "wait")
    waited_for |= {wait.marker for wait in waits if wait.until == "marker"}
    markers = markers_of(scene) if waited_for else []
    frames: dict[str, float] = {name: at for name, at in markers if name in waited_for}
    playback = playback_of(scene)
    return Timing(fps_of(scene), frames, playback.fps, playback.metres)


def timing_of(obj: Any, scene: Any) -> Timing:
    """A formation's timing. A linked one plays its bake, and so keeps that of its own file."""
    bake = own_bake(obj) if obj.library else None
    if bake and bake.muster.timing:
        return Timing(*json.loads(bake.muster.timing))
    return timing_in(obj, scene)

"""What a formation takes from its scene: the frame rate, units, tempo, and its cues' markers."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.base.tempo import Tempo
from ..blender.scenes import fps_of, markers_of, playback_of
from ..stored import tempos
from ..stored.links import links_in
from ..stored.references import own_bake
from .reader import Reader


class Timing(NamedTuple):
    """A frame rate, and the frames of some markers by name."""

    fps: float
    markers: dict[str, float]
    # The frames that play in a real second, and the metres in a length, which limits are in.
    real_fps: float
    metres: float
    # The name and frame of every marker, if a behavior flashes on them.
    flashes: Sequence[tuple[str, float]] = ()
    # The tempo map as it is stored. Bakes of earlier formats have none.
    tempo_text: str = ""

    @property
    def tempo(self) -> Tempo:
        return tempos.from_text(self.tempo_text or tempos.as_text(Tempo()), self.real_fps)


def _waited_for(formation: Any) -> set[str]:
    names = {cue.marker for cue in formation.cue_list if cue.trigger == "marker"}
    waits = (order.wait for order in formation.order_list if order.kind == "wait")
    names |= {link.when.marker for *_, link in links_in(formation) if link.when.event == "marker"}
    return names | {wait.marker for wait in waits if wait.until == "marker"}


def _flashes(formation: Any) -> bool:
    behaviors = (each for owner in (formation, *formation.cue_list) for each in owner.behavior_list)
    return any(
        (each.kind == "strobe" and each.strobe.on == "markers")
        or (each.kind == "project" and each.project.motion == "markers")
        for each in behaviors
    )


def timing_in(obj: Any, scene: Any, reader: Reader | None = None) -> Timing:
    """The `reader` is told whether it depends on the markers."""
    waited_for, flashes = _waited_for(obj.muster), _flashes(obj.muster)
    if reader and (waited_for or flashes):
        reader.reads_markers = True
    markers = markers_of(scene) if waited_for or flashes else []
    frames: dict[str, float] = {name: at for name, at in markers if name in waited_for}
    playback = playback_of(scene)
    return Timing(
        fps_of(scene),
        frames,
        playback.fps,
        playback.metres,
        sorted(markers) if flashes else (),
        tempos.text_of(scene) or tempos.as_text(tempos.tempo_of(scene)),
    )


def timing_of(obj: Any, scene: Any, reader: Reader | None = None) -> Timing:
    """A formation's timing. A linked one plays its bake, and so keeps that of its own file."""
    bake = own_bake(obj) if obj.library else None
    if bake and bake.muster.timing:
        return Timing(*json.loads(bake.muster.timing))
    return timing_in(obj, scene, reader)

"""The tempo map that a scene stores."""

import json
from functools import lru_cache
from typing import Any

from ...core.base.errors import MusterError
from ...core.base.tempo import Tempo, TempoChange
from ..blender.scenes import playback_of

# The map that the user has set. Without one, that of the beat markers counts.
OWN, OF_MARKERS = "tempo_text", "marker_tempo_text"


def text_of(scene: Any) -> str:
    """The map that counts, as it is stored. Empty while the scene has none."""
    return str(scene.muster.tempo_text or scene.muster.marker_tempo_text)


@lru_cache(maxsize=8)
def from_text(text: str, fps: float) -> Tempo:
    changes, first, meters, marks = json.loads(text)
    pairs: Any = (tuple(map(tuple, each)) for each in (meters, marks))
    return Tempo(tuple(TempoChange(*each) for each in changes), first, fps, *pairs)


def as_text(tempo: Tempo) -> str:
    return json.dumps([tempo.changes, tempo.first, tempo.meters, tempo.marks])


def tempo_of(scene: Any, which: str = "") -> Tempo:
    """One of the two maps, or the one that counts. Until it is set, 120 from the scene's start."""
    text, playback = getattr(scene.muster, which) if which else text_of(scene), playback_of(scene)
    return from_text(text, playback.fps) if text else Tempo(first=playback.first, fps=playback.fps)


def put(scene: Any, tempo: Tempo, which: str = OWN) -> None:
    if not scene.is_editable:
        raise MusterError(f"The scene {scene.name} is linked from another file. Edit it there")
    setattr(scene.muster, which, as_text(tempo))
    scene.update_tag()


def pin(scene: Any) -> None:
    """Once something is on beats, another range of frames must not move those."""
    if scene.is_editable and not text_of(scene):
        put(scene, tempo_of(scene), OF_MARKERS)

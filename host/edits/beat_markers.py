"""Timeline markers on the beats of the music."""

import math
import re
from typing import Any

from ...core.base.errors import MusterError
from ...core.base.tempo import Tempo
from ...core.schema import params as p
from ...core.schema.music import TEMPO
from ...core.schema.validation import checked
from ..blender.scenes import playback_of
from ..stored import tempos

EVERY = p.whole(1, "Beats from one marker to the next", low=1, high=1000).named("every")
_FIRST = p.frame(0, "").named("first")
_MOST_MARKERS = 5000


def _numbered(scene: Any) -> dict[int, Any]:
    found = ((re.fullmatch(r"Beat ([0-9]{1,6})", e.name), e) for e in scene.timeline_markers)
    return {int(name[1]): marker for name, marker in found if name}


def _going_on(scene: Any, first: float, tempo: float) -> tuple[int, Tempo]:
    """The number of the beat on `first`, after those of earlier markers, and the beats of all."""
    before = tempos.tempo_of(scene, tempos.OF_MARKERS)
    kept = [number for number, marker in _numbered(scene).items() if marker.frame < first - 0.5]
    is_known = kept and scene.muster.marker_tempo_text
    number = max(max(kept, default=0) + 1, before.next_beat(first) if is_known else 1)
    return number, before.continued(number, first, tempo)


def add_beat_markers(scene: Any, tempo: Any, first: Any, every: Any) -> list[Any]:
    every, playback = checked(EVERY, every), playback_of(scene)
    first = checked(_FIRST, playback.first if first is None else first)
    if tempo is None:
        number = max((beats := tempos.tempo_of(scene)).next_beat(first), 1)
    else:
        number, beats = _going_on(scene, first, checked(TEMPO, tempo))
    numbers = range(number, math.floor(beats.beat_at(playback.last) + 1e-9) + 1, every)
    if not numbers:
        raise MusterError(f"No beat falls between frame {first:g} and the scene's end")
    if len(numbers) > _MOST_MARKERS:
        raise MusterError(f"That makes {len(numbers):,} markers. The limit is {_MOST_MARKERS:,}")
    tempos.put(scene, beats, tempos.OF_MARKERS)
    known = _numbered(scene)
    known |= {at: scene.timeline_markers.new(f"Beat {at}") for at in numbers if at not in known}
    for at, marker in known.items():
        # Those of an earlier tempo move too, and their cues with them.
        if at >= number:
            marker.frame = math.floor(beats.frame_of(at) + 0.5)
    return [known[at] for at in numbers]

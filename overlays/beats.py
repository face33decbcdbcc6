"""Draw the music's bars and beats in the Timeline and the Dope Sheet."""

from typing import Any

from ..host.stored import tempos
from . import pens
from .lanes import x_of

_BAR, _BEAT, _MARK = (1.0, 0.8, 0.35, 0.45), (1.0, 0.8, 0.35, 0.14), (1.0, 0.8, 0.35, 1.0)
# In pixels: the least room for a line and for a number, and how far under the top numbers stand.
_LINE, _NUMBER, _DOWN = 5, 26, 36


def draw(region: Any, scene: Any) -> None:
    if not tempos.text_of(scene):
        return
    tempo, scale = tempos.tempo_of(scene), pens.ui_scale()
    beats = tempo.beats_in(*(region.view2d.region_to_view(x, 0)[0] for x in (0, region.width)))
    if not 0 < len(beats) < region.width:
        return
    marks, free, are_apart = dict(tempo.marks), 0.0, region.width > len(beats) * _LINE * scale
    lines: dict[Any, list[float]] = {_BAR: [], _BEAT: []}
    for beat in beats:
        (bar, count), x = tempo.bar_of(beat), x_of(region, tempo.frame_of(beat))
        if count == 1 or are_apart:
            lines[_BAR if count == 1 else _BEAT].append(x)
        if count == 1 and (x > free or bar in marks):
            words = f"{bar} {marks.get(bar, '')}".strip()
            free = x + max(_NUMBER, 8 * len(words)) * scale
            pens.text(words, x + 3 * scale, region.height - _DOWN * scale, 150 * scale, _MARK)
    for color, places in lines.items():
        pens.uprights(places, region.height, color)

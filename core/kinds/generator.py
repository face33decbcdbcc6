"""An endless, seeded sequence of cues."""

import colorsys
from collections.abc import Sequence
from typing import Any

from ..base import seeded
from ..base.errors import MusterError
from ..schema import params as p
from ..schema.registry import LAYOUTS
from ..schema.values import Settings, Vector

# Those that need nothing from the user.
PROCEDURAL = [name for name, kind in LAYOUTS.items() if not kind.needs_source]
_USUAL = {
    "grid",
    "wedge",
    "ring",
    "circle",
    "spiral",
    "phyllotaxis",
    "diamond",
    "polygon",
    "star",
    "sphere",
    "torus",
}
_PACED = {"on_markers": (False,)}


class GeneratorSettings(Settings):
    """What a sequence may vary, and how fast it goes."""

    seed: int = p.seed("Picks another sequence")
    on_markers: bool = p.toggle(False, "Start each cue on the next timeline marker")
    pace: float = p.frame(72, "Frames from one cue's start to the next", low=1, when=_PACED)
    duration: float = p.frame(48, "Frames that each morph takes, where there is room", low=1)
    spacing_min: float = p.size(1, "Smallest spacing", keyable=False, label="Spacing Min")
    spacing_max: float = p.size(1.5, "Largest spacing", keyable=False, label="Max")
    turn: float = p.angle(0, "Largest turn of a layout about its upright", low=0, keyable=False)
    tilt: float = p.angle(0, "Tilt of every layout. 90 degrees stands it up", keyable=False)
    advance: Vector = p.vector(
        (0.0, 0.0, 0.0),
        "How far each cue lies beyond the one before",
        unit="distance",
        keyable=False,
    )
    details: bool = p.toggle(True, "Vary sides, tips, arms and rings", label="Vary Details")
    colors: bool = p.toggle(False, "Give each cue a gradient of its own", label="Vary Colors")


# A switch for each layout that the sequence may use.
ALLOWED = p.table(
    **{
        f"use_{name}": p.toggle(name in _USUAL, LAYOUTS[name].tip, label=LAYOUTS[name].label)
        for name in PROCEDURAL
    }
)
GENERATOR = {**GeneratorSettings.PARAMS, **ALLOWED}


def layouts(allowed: Sequence[str], seed: int, count: int) -> list[str]:
    """The first `count` of the sequence. None comes twice running, where there is a choice."""
    if not allowed:
        raise MusterError("Allow at least one layout")
    chosen: list[str] = []
    for luck in seeded.uniform(seed, count)[:, 0].tolist():
        options = [name for name in allowed if [name] != chosen[-1:]] or allowed
        chosen.append(options[int(luck * len(options))])
    return chosen


def cue_settings(settings: GeneratorSettings, layout: str, number: int) -> dict[str, Any]:
    """The settings of the sequence's cue `number`, which depend on no other cue."""
    low, high = settings.spacing_min, settings.spacing_max
    if high < low:
        raise MusterError(f"spacing_max ({high:g}) must not be under spacing_min ({low:g})")
    size, turn, detail, hue = seeded.uniform(settings.seed, 1, 4, stream=number + 1)[0].tolist()
    values = {
        "spacing": low + size * (high - low),
        "rotation": (settings.tilt, 0, (2 * turn - 1) * settings.turn),
    }
    for name, param in LAYOUTS[layout].params.items():
        if settings.details and param.variety:
            least, most = param.variety
            values[name] = least + int(detail * (most - least + 1))
    if settings.colors:
        ends = [colorsys.hsv_to_rgb((hue + shift) % 1, 0.95, 1) for shift in (0, 0.15)]
        values |= {"color": ends[0], "color_end": ends[1], "gradient": "center"}
    return values

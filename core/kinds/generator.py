"""An endless, seeded sequence of cues."""

import colorsys
from collections.abc import Mapping
from typing import Any

from ..base import seeded
from ..base.errors import MusterError
from ..schema import params as p
from ..schema.registry import LAYOUTS

# Those that need nothing from the user.
PROCEDURAL = [name for name, kind in LAYOUTS.items() if "spacing" in kind.params]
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
# Whole-number settings that may vary, and between what.
_DETAILS = {
    "sides": (3, 8),
    "tips": (4, 8),
    "lobes": (3, 9),
    "arms": (1, 5),
    "rings": (1, 4),
    "strands": (1, 3),
}
_PACED = {"on_markers": (False,)}

GENERATOR = p.table(
    seed=p.seed("Picks another sequence"),
    on_markers=p.toggle(False, "Start each cue on the next timeline marker"),
    pace=p.frame(72, "Frames from one cue's start to the next", low=1, when=_PACED),
    duration=p.frame(48, "Frames that each morph takes, where there is room", low=1),
    spacing_min=p.size(1, "Smallest spacing", keyable=False, label="Spacing Min"),
    spacing_max=p.size(1.5, "Largest spacing", keyable=False, label="Max"),
    turn=p.angle(0, "Largest turn of a layout about its upright", low=0, keyable=False),
    tilt=p.angle(0, "Tilt of every layout. 90 degrees stands it up", keyable=False),
    advance=p.vector(
        (0.0, 0.0, 0.0),
        "How far each cue lies beyond the one before",
        unit="distance",
        keyable=False,
    ),
    details=p.toggle(True, "Vary sides, tips, arms and rings", label="Vary Details"),
    colors=p.toggle(False, "Give each cue a gradient of its own", label="Vary Colors"),
    **{
        f"use_{name}": p.toggle(name in _USUAL, LAYOUTS[name].tip, label=LAYOUTS[name].label)
        for name in PROCEDURAL
    },
)


def layouts(settings: Mapping[str, Any], count: int) -> list[str]:
    """The first `count` of the sequence. None comes twice running, where there is a choice."""
    allowed = [name for name in PROCEDURAL if settings[f"use_{name}"]]
    if not allowed:
        raise MusterError("Allow at least one layout")
    chosen: list[str] = []
    for luck in seeded.uniform(settings["seed"], count)[:, 0].tolist():
        options = [name for name in allowed if [name] != chosen[-1:]] or allowed
        chosen.append(options[int(luck * len(options))])
    return chosen


def cue_settings(settings: Mapping[str, Any], layout: str, number: int) -> dict[str, Any]:
    """Those of the sequence's cue `number`, which depend on no other cue."""
    low, high = settings["spacing_min"], settings["spacing_max"]
    if high < low:
        raise MusterError(f"spacing_max ({high:g}) must not be under spacing_min ({low:g})")
    size, turn, detail, hue = seeded.uniform(settings["seed"], 1, 4, stream=number + 1)[0].tolist()
    values = {
        "spacing": low + size * (high - low),
        "rotation": (settings["tilt"], 0, (2 * turn - 1) * settings["turn"]),
    }
    for name, (least, most) in _DETAILS.items() if settings["details"] else ():
        if name in LAYOUTS[layout].params and (layout, name) != ("tunnel", "rings"):
            values[name] = least + int(detail * (most - least + 1))
    if settings["colors"]:
        ends = [colorsys.hsv_to_rgb((hue + shift) % 1, 0.95, 1) for shift in (0, 0.15)]
        values |= {"color": ends[0], "color_end": ends[1], "gradient": "center"}
    return values

"""How much each unit is in flight, or in place, for what is tied to a morph or a hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arrays import clamped, smoothstep
from ..plan.cues.planned_cue import PlannedCue, Playing

# The seconds in which a light comes on or goes off.
SWITCH = 0.25


def _ends(cue: PlannedCue, frame: float, fade: float) -> tuple[Any, Any]:
    """How far each unit has left its old place, and how far it has arrived. One share or (n,).

    Each takes `fade` frames, and at most half the flight.
    """
    if cue.morph.is_over(frame):
        done, edge = 1.0, 0.5
    else:
        done = (
            cue.morph.progress(frame)
            if cue.settings.easing == "keyed"
            else cue.morph.elapsed(frame)
        )
        edge = np.minimum(fade / cue.morph.schedule[1], 0.5)
    moves = 1.0 if cue.seating.moves_all else cue.seating.moves
    return smoothstep(done / edge) * moves, smoothstep(1 - (1 - done) / edge) * moves


def in_flight(playing: Sequence[Playing], frame: float, fade: float) -> Any:
    """From 0 in place to 1 well into one of these cues' morphs. One share or (n,)."""
    flying: Any = 0.0
    for cue, _ in playing:
        left, arrived = _ends(cue, frame, fade)
        flying = np.maximum(flying, left - arrived)
    return flying


def tie(
    playing: Sequence[Playing], own: PlannedCue | None, during: str, frame: float, fade: float
) -> Any:
    """The strength of a cue's behavior, or with None the formation's. One share or (n,)."""
    if own is None:
        flying = 0.0 if during == "always" else in_flight(playing, frame, fade)
        return flying if during == "morph" else 1 - flying
    strength: Any = 0.0
    for cue, share in playing:
        left, arrived = (0.0, clamped(share)) if during == "always" else _ends(cue, frame, fade)
        if cue is own:
            strength = left - arrived if during == "morph" else arrived
        else:
            strength = strength * (1 - (arrived if during == "always" else left))
    return strength


def span_of(
    playing: Sequence[Playing], own: PlannedCue | None, during: str, frame: float
) -> tuple[Any, Any]:
    """The first and last frame of the morph or hold at hand. One or (n,), and maybe infinite."""
    if during == "morph":
        cue = own or playing[-1].cue
        return cue.start, cue.end
    span = _hold_of(own or playing[0].cue)
    for cue, _ in () if own else playing[1:]:
        # Halfway through its flight, a unit has left one hold behind and nears the next.
        nears = (cue.morph.elapsed(frame) >= 0.5) & cue.seating.moves
        first, last = (np.where(nears, *ends) for ends in zip(_hold_of(cue), span, strict=True))
        span = first, last
    return span


def _hold_of(cue: PlannedCue) -> tuple[Any, Any]:
    later = (each.start for each in cue.cues[cue.number + 1 :] if (each.moves & cue.moves).any())
    return cue.end if cue.number else cue.snapshot.clock.origin, next(later, np.inf)

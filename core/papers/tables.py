"""The coordinate sheet as one table."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..drill.routine import Move
from .score import Papers

_PLAIN = ("Name", "Role", "Cue", "Frame", "x [m]", "y [m]", "z [m]")
_OF_VENUE = (
    "Set",
    "Counts",
    "Side to side",
    "Front to back",
    "Step size",
    "Facing",
    "Step-off",
    "Vias",
)


def _in_words(papers: Papers, move: Move, unit: int) -> list[Any]:
    legs = papers.legs(move, unit)
    waits = legs[0].until if legs[0].what == "hold" else 0
    moving = [leg for leg in legs if leg.stride != "Hold"] or legs
    stops = legs[bool(waits) : -1]
    vias = (f"Count {leg.until:g}: {leg.across}, {leg.along}" for leg in stops)
    strides = dict.fromkeys(leg.stride for leg in moving)
    own = [move.into.number, f"{move.into.counts:g}", legs[-1].across, legs[-1].along]
    return [
        *own,
        ", ".join(strides),
        moving[-1].facing,
        f"{waits + 1:g}" * bool(waits),
        "; ".join(vias),
    ]


def rows(papers: Papers, cues: Mapping[int, str], first_frame: float) -> Iterator[list[Any]]:
    """One for each unit and cue. `cues` has their names by list index."""
    yield [*_PLAIN, *(_OF_VENUE if papers.venue else ())]
    places = [(np.round(move.places[-1], 4) + 0.0) for move in papers.moves]
    last_of = {index: at for at, move in enumerate(papers.moves) for index in move.into.cues}
    for unit, name in enumerate(papers.names):
        for at, move in enumerate(papers.moves):
            if not (papers.wanted[at, unit] and move.is_seen[-1, unit]):
                continue
            labels = [
                f"{e + 1} {cues[e]}" for e in move.into.cues if papers.venue or last_of[e] == at
            ]
            frame = move.into.frame if at else first_frame
            own = [
                round(frame, 3) if round(frame, 3) % 1 else round(frame),
                *places[at][unit].tolist(),
            ]
            own += _in_words(papers, move, unit) if papers.venue else []
            for label in labels or [""] * bool(papers.venue):
                yield [name, papers.sections[papers.roles[unit]], label, *own]

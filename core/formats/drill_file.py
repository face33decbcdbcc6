"""Someone else's drill, whatever file it came from."""

from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

MOST_SETS, MOST_DOTS = 2000, 1_000_000


@dataclass
class DrillFile:
    """The players' names and sections, and each set."""

    names: list[str]
    sections: list[str]
    # For each set: its name, its notes, and the counts that lead into it.
    set_names: list[str]
    set_notes: list[str]
    counts: list[float]
    # (s, n, 2) in metres from the venue's middle. NaN where the file has no place.
    places: Array
    venue: str = ""
    # Each beat on which the tempo changes, with that; and those on which bars begin, with marks.
    tempos: list[tuple[float, float]] = field(default_factory=list)
    bars: list[tuple[int, str]] = field(default_factory=list)
    # What it could not carry.
    notes: list[str] = field(default_factory=list)


def refuse_size(sets: int, players: int) -> None:
    if not (sets and players):
        raise MusterError(f"it has no {'sets' if players else 'players'}")
    if sets > MOST_SETS or sets * players > MOST_DOTS:
        raise MusterError(
            f"{sets:,} sets of {players:,} players are over the limit of {MOST_SETS:,} sets and "
            f"{MOST_DOTS:,} dots",
            "over_limit",
        )


def filled(drill: DrillFile) -> DrillFile:
    """With a place for everyone in every set. One who has none holds."""
    lacking: Array = np.asarray(~np.isfinite(drill.places).all(2))
    if lacking.all(0).any():
        raise MusterError(f"{drill.names[int(lacking.all(0).argmax())]} has no place in any set")
    known = np.maximum.accumulate(np.where(lacking, -1, np.arange(len(lacking))[:, None]))
    known = np.where(known < 0, lacking.argmin(0), known)
    drill.places = drill.places[known, np.arange(len(drill.names))]
    if lacking.any():
        at, unit = np.argwhere(lacking)[0]
        drill.notes.append(
            f"{drill.names[unit]} has no place in {drill.set_names[at]!r}, and so holds"
            + f". {lacking.sum() - 1:,} more are missing" * int(lacking.sum() > 1)
        )
    return drill

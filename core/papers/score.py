"""All that the papers say of one formation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.tempo import Tempo
from ..drill.routine import MarchedLeg, Move
from ..drill.venue import Venue, step_size
from .pages import minutes

# In steps of a venue, and in metres without one: how far a leg may be from the real way.
_STEPS_OFF, _METRES_OFF = 0.06, 0.03


class Told(NamedTuple):
    """One leg in words. `what` is "hold", "via" or "dot"."""

    what: str
    counts: str
    across: str
    along: str
    stride: str
    facing: str
    # The counts of its set that are over by its end.
    until: float


@dataclass(frozen=True)
class Papers:
    """A formation by the count. Without `is_counted`, moves have no rows between their ends."""

    title: str
    names: Sequence[str]
    # Each unit's role, as an index into `sections`.
    roles: Array
    sections: Sequence[str]
    moves: Sequence[Move]
    # For each set: the names of its cues, and their notes.
    set_names: Sequence[str]
    set_notes: Sequence[str]
    tempo: Tempo
    venue: Venue | None
    is_counted: bool
    # (sets, n): what is to be printed.
    wanted: Array
    # (sets,): those whose charts are wanted besides.
    charted: Array
    is_revision: bool

    def in_sections(self) -> list[int]:
        """The units that have something to print, section by section."""
        order = np.argsort(self.roles, kind="stable")
        return [int(each) for each in order if self.wanted[:, each].any()]

    def length_of(self, move: Move) -> str:
        if self.is_counted:
            return f"{move.into.counts:g}"
        return f"{round((move.into.frame - move.into.since) / self.tempo.fps, 2):g} s"

    def time_of(self, move: Move) -> str:
        """When a set is complete."""
        if not self.is_counted:
            seconds = (move.into.frame - self.tempo.first) / self.tempo.fps
            return f"Frame {round(move.into.frame, 2):g}, at {minutes(seconds)}"
        bar, count = self.tempo.bar_of(self.tempo.beat_at(move.into.frame) + 1e-3)
        mark = "".join(f" ({name})" for at, name in self.tempo.marks if at == bar)
        return f"{'Ends' if move.into.counts else 'Begins'} at bar {bar}{mark}, beat {count}"

    def place(self, point: Array) -> tuple[str, str]:
        x, y, z = (np.round(point, 2) + 0.0).tolist()
        if self.venue:
            return self.venue.place(*point[:2].tolist())[:2]
        return f"x {x:.2f} m", f"y {y:.2f} m" + f", z {z:.2f} m" * bool(z)

    def facing(self, turn: float) -> str:
        degrees = round(math.degrees(turn))
        side = (self.venue.sides if self.venue else ("-X", "+X"))[degrees > 0]
        return {0: "Front", 90: side, 180: "Back"}.get(abs(degrees), f"{abs(degrees)}° to {side}")

    def _stride(self, move: Move, unit: int, leg: MarchedLeg) -> str:
        if not self.is_counted:
            way = float(np.linalg.norm(move.places[-1, unit] - move.places[0, unit]))
            return f"{way:.2f} m" if way >= 0.005 else "Hold"
        if not leg.stride:
            return "Hold"
        is_marched = self.venue and self.venue.kind != "stage"
        return step_size(leg.stride) if is_marched else f"{leg.stride:.2f} m"

    def legs(self, move: Move, unit: int) -> list[Told]:
        """One unit's way into a set. The last leg ends on its dot."""
        tolerance = _STEPS_OFF * self.venue.step if self.venue else _METRES_OFF
        found, legs = [], move.legs(unit, tolerance)
        for leg in legs:
            first, last = move.counts[leg.first] + 1, move.counts[leg.last]
            counts = f"{first:g}-{last:g}" if first < last else f"{last:g}"
            what = "dot" if leg is legs[-1] else "via" if leg.stride else "hold"
            # On a set's last count, a unit may already turn for the next.
            turns = move.turns[leg.first + 1 : leg.last, unit][-2:]
            row = leg.last - int(len(turns) == 2 and abs(turns[1] - turns[0]) < 1e-3)
            is_seen = move.is_seen[leg.last, unit]
            found.append(
                Told(
                    what,
                    counts if len(legs) > 1 else "",
                    *(self.place(move.places[leg.last, unit]) if is_seen else ("Off", "")),
                    self._stride(move, unit, leg)
                    if move.into.counts and move.is_seen[[leg.first, leg.last], unit].all()
                    else "",
                    self.facing(move.turns[row, unit]),
                    float(last),
                )
            )
        return found

    @property
    def legend(self) -> str:
        if not (venue := self.venue):
            return "Places are in metres. The front is toward -Y."
        front, *others = venue.depth_lines
        lines = (f"{name} {round((at - front[1]) / venue.step, 2):g}" for name, at in others)
        return (
            f"A step is {venue.step:.4g} m. {venue.sides[0]} is the audience's left. "
            f"Steps behind the {front[0]}: {', '.join(lines)}."
        )

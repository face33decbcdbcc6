"""All that Keep Apart has solved for one group. It holds arrays only, and outlives the group."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Array
from .meetings import Meetings
from .piece import Piece, flattened, unflattened

# A file keeps the guess of one piece in so many, to go on from after an edit.
_KEPT_GUESSES = 8


@dataclass
class Solved:
    """One stretch's pieces, and the last frame that each depends on."""

    pieces: list[Piece] = field(default_factory=list)
    reads: list[float] = field(default_factory=list)
    # If all pieces so far are one lap over again, what its ways add up to at each point.
    lap_sums: Array | None = None

    def before(self, frame: float) -> "Solved":
        count = int(np.searchsorted(self.reads, frame))
        while count and not self.pieces[count - 1].can_go_on:
            count -= 1
        return Solved(self.pieces[:count], self.reads[:count])

    def arrays(self, keeps_guesses: bool) -> dict[str, Array]:
        last = len(self.pieces) - 1
        pieces = [
            piece
            if keeps_guesses or at == last or not at % _KEPT_GUESSES
            else piece.looking_ahead(0)
            for at, piece in enumerate(self.pieces)
        ]
        return flattened(pieces) | {"reads": np.array(self.reads)}


@dataclass
class Detours:
    """`stretches` has what is solved of each by its name. All before `until` is decided."""

    until: float
    meetings: Meetings
    # (members,): the frame from which each plays its frozen poses in place of its own detours.
    departed: Array
    stretches: dict[str, Solved] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return sum(piece.rows.nbytes for each in self.stretches.values() for piece in each.pieces)

    def arrays(self, keeps_guesses: bool) -> dict[str, Array]:
        """As named arrays, to store."""
        arrays = {
            "until": np.array([self.until]),
            "departed": self.departed,
            **{name: np.array(value) for name, value in vars(self.meetings).items()},
        }
        for name, solved in self.stretches.items():
            arrays |= {f"{name}/{part}": e for part, e in solved.arrays(keeps_guesses).items()}
        return arrays

    @staticmethod
    def of(arrays: Mapping[str, Array]) -> "Detours":
        parts: dict[str, dict[str, Array]] = {}
        for key in (key for key in arrays if "/" in key):
            name, _, part = key.partition("/")
            parts.setdefault(name, {})[part] = arrays[key]
        return Detours(
            float(arrays["until"][0]),
            Meetings(int(arrays["step"]), arrays["seen"], arrays["parted"]),
            arrays["departed"].copy(),
            {name: Solved(unflattened(e), e["reads"].tolist()) for name, e in parts.items()},
        )


def has_any(arrays: Mapping[str, Array]) -> bool:
    """Whether some unit leaves its way, in stored detours."""
    return any(len(rows) for name, rows in arrays.items() if name.endswith("/units"))

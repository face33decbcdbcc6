"""What else is known of each unit, for the user's own nodes and materials."""

from collections.abc import Callable, Iterable

import numpy as np

from ..base.arrays import Array
from ..base.cache import memoized
from ..plan.seating.roles import Membership
from .emitter import Emitter
from .live import Live
from .player import Player

_NONE = np.full(1, -1)


@memoized()
def _role_numbers(members: Membership, roles: int) -> Array:
    return np.where(members.role_of < roles, members.role_of, -1)


def _progress(player: Player, frame: float) -> Array:
    progress = np.ones(1)
    for cue, share in player.plan.timeline.in_play(frame)[1:]:
        progress = np.where(cue.seating.moves_all or cue.seating.moves, share, progress)
    return progress


def _letters(player: Player, frame: float) -> Array:
    letters = _NONE
    for at, (cue, _) in enumerate(player.plan.timeline.in_play(frame)):
        own = cue.text_parts("letter")
        # A unit that leaves a text keeps its letter until it is in another shape.
        if own is not None or cue.morph.is_over(frame):
            own = _NONE if own is None else own
            letters = np.where(cue.seating.moves, own, letters) if at else own
    seats = player.ways.seats(frame)
    return letters if seats is None or len(letters) == 1 else letters[seats]


ATTRIBUTES: dict[str, Callable[[Player, float], Array]] = {
    "id": lambda player, _: player.unit_numbers,
    "role": lambda player, _: _role_numbers(
        player.plan.timeline.members, len(player.snapshot.roles)
    ),
    "velocity": Player.velocities,
    "progress": _progress,
    "letter": _letters,
}


def _pooled(emitter: Emitter, frame: float, name: str) -> Array:
    if name in ("id", "velocity"):
        return (emitter.ids_on if name == "id" else emitter.velocities)(frame)
    return emitter.rows(frame, name, lambda *own: {name: ATTRIBUTES[name](*own)})[name]


def attributes_on(live: Live, frame: float, names: Iterable[str]) -> dict[str, Array]:
    """The (n or 1, ...) values of some attributes on a frame that has been played."""
    if isinstance(live, Emitter):
        return {name: _pooled(live, frame, name) for name in names if live.count}
    assert isinstance(live, Player)
    return {name: ATTRIBUTES[name](live, frame) for name in names if live.count}

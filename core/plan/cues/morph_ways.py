"""The ways into a cue that are not straight: a swing, single file, or a drive."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ...base.arrays import Array, lerp
from . import swing
from .driving import Drive
from .inertia import most_acceleration
from .single_file import SingleFile, files_of, files_of_pairs

if TYPE_CHECKING:
    from .planned_cue import PlannedCue

# In radii: how far before a bend in a file bodies that were given a speed begin to take it.
_ROUNDING = 3


def _rotation(cue: "PlannedCue", frame: float) -> Array:
    """(3,): the Euler angles of a cue's layout, with those of one that it reuses."""
    own = np.array(cue.settings.rotation(frame))
    return own + _rotation(cue.reuses, cue.reuses.rest_frame) if cue.reuses else own


def given_turn(cue: "PlannedCue", part: int = 0) -> Array:
    """(3,): the rotation vector from the cue before to one of a cue's shapes, by their settings."""
    earlier = cue.cues[cue.number - 1 :: -1]
    left = next(each for each in earlier if (each.moves & cue.moves).any() or not each.number)
    frame = cue.rest_frame
    own = (
        np.array(cue.spec.shapes[part].settings.rotation(frame)) if part else _rotation(cue, frame)
    )
    return swing.turn_between(_rotation(left, left.rest_frame), own)


def turn_into(cue: "PlannedCue") -> Array:
    """(3,): the rotation vector by which a cue's units swing. Those before must be seated."""
    arrivals = cue.arrivals()
    old = arrivals.positions[arrivals.present & cue.moves]
    return swing.turn_for(given_turn(cue), old, cue.slots_at_rest.positions)


class PartWays(NamedTuple):
    """The (n,) mask and the way of each part whose units do not go straight."""

    parts: list[tuple[Array, "Way"]]

    def __call__(self, old: Array, new: Array, share: Any, units: Any = slice(None)) -> Array:
        places = np.array(lerp(old, new, share))
        for mask, way in self.parts:
            own, numbers = mask[units], np.arange(len(mask))[units]
            places[own] = way(
                old[own], new[own], share[own] if np.ndim(share) else share, numbers[own]
            )
        return places


Way: TypeAlias = swing.Swing | SingleFile | Drive | PartWays


def _drive_into(cue: "PlannedCue") -> Drive | None:
    """On the march, a unit with a turn radius gets to its slot as it goes."""
    radius = cue.snapshot.settings.turn_radius
    if not (radius and cue.number and cue.start < np.inf and len(cue.slots_at_rest)):
        return None
    now, soon = (cue.anchor(cue.start + at * cue.snapshot.fps).position for at in (0, 1))
    if not np.allclose(now, soon, rtol=0, atol=1e-3):
        return None
    return Drive.between(cue.arrivals().positions[cue.moves], cue.goals()[cue.moves], radius)


def _file_into(cue: "PlannedCue", units: Array, slots: Array, first: int) -> SingleFile | None:
    """For some units in their old order, and (s, 3) slots of which the first has that number."""
    seating, old, new = cue.seating, cue.arrivals().positions[units], cue.goals()[units]
    is_body = (cue.spec.is_paced or cue.settings.speed) and most_acceleration(cue) < np.inf
    rounding = _ROUNDING * cue.snapshot.bodies.largest_radius * bool(is_body)
    old_of = np.zeros(len(seating.slot), np.intp)
    old_of[units] = np.arange(len(units))
    new_of = (seating.slot - first).clip(0, len(slots) - 1)
    file = SingleFile(old, slots, old_of, new_of, files_of(old, slots), rounding)
    if not cue.kept or file.keeps_order(np.intersect1d(units, seating.holders)):
        return file
    # It keeps its approved dots, though the cue before it has been edited.
    files = files_of_pairs(old, new)
    return files and SingleFile(old, new, old_of, old_of, files, rounding)


def _way_of_part(cue: "PlannedCue", part: int, moves: Array) -> Way | None:
    arrivals, slots = cue.arrivals(), cue.slots_at_rest
    own = np.flatnonzero(slots.parts == part) if cue.spec.parts else np.arange(len(slots))
    if not (len(units := arrivals.in_order(moves)) and len(own)):
        return None
    if cue.spec.shapes[part].settings.way == "follow":
        return _file_into(cue, units, slots.positions[own], int(own[0]))
    old, new = arrivals.positions[units], cue.goals()[units]
    turn = swing.turn_for(given_turn(cue, part), old, new) if cue.spec.parts else turn_into(cue)
    if not turn[:2].any() and (cue.repeats or cue.settings.assignment == "index"):
        turn = turn + swing.turn_of_pairs(swing.turned(old, turn), new)
    return swing.Swing(turn, old.mean(0), new.mean(0))


def way_into(cue: "PlannedCue") -> Way | None:
    """What gives the units' places on their way into a cue, unless they go straight."""
    bent = [at for at, each in enumerate(cue.spec.shapes) if each.settings.way != "straight"]
    if not (bent and cue.number):
        return _drive_into(cue)
    if not cue.spec.parts:
        return _way_of_part(cue, 0, cue.seating.moves)
    holds = np.isin(np.arange(len(cue.moves)), cue.seating.holders)
    masks = ((at, holds & (cue.part_of_units() == at)) for at in bent)
    return PartWays([(mask, way) for at, mask in masks if (way := _way_of_part(cue, at, mask))])

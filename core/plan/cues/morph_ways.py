"""The ways into a cue that are not straight: a swing, single file, or a drive."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Array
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


def turn_into(cue: "PlannedCue") -> Array:
    """(3,): the rotation vector by which a cue's units swing. Those before must be seated."""
    earlier = cue.cues[cue.number - 1 :: -1]
    left = next(each for each in earlier if (each.moves & cue.moves).any() or not each.number)
    turn = swing.turn_between(_rotation(left, left.rest_frame), _rotation(cue, cue.rest_frame))
    arrivals, slots = cue.arrivals(), cue.slots_at_rest.positions
    old = arrivals.positions[arrivals.present & cue.moves]
    return turn if turn.any() or not (len(old) and len(slots)) else swing.turn_of_shapes(old, slots)


def _drive_into(cue: "PlannedCue") -> Drive | None:
    """On the march, a unit with a turn radius gets to its slot as it goes."""
    radius = cue.snapshot.settings.turn_radius
    if not (radius and cue.number and cue.start < np.inf and len(cue.slots_at_rest)):
        return None
    now, soon = (cue.anchor(cue.start + at * cue.snapshot.fps).position for at in (0, 1))
    if not np.allclose(now, soon, rtol=0, atol=1e-3):
        return None
    return Drive.between(cue.arrivals().positions[cue.moves], cue.goals()[cue.moves], radius)


def way_into(cue: "PlannedCue") -> swing.Swing | SingleFile | Drive | None:
    """What gives the units' places on their way into a cue, unless they go straight."""
    if cue.settings.way == "straight" or not cue.number:
        return _drive_into(cue)
    arrivals, seating, slots = cue.arrivals(), cue.seating, cue.slots_at_rest.positions
    if not (len(units := arrivals.in_order(seating.moves)) and len(slots)):
        return None
    old, new = arrivals.positions[units], cue.goals()[units]
    if cue.settings.way == "follow":
        is_body = cue.spec.is_paced or cue.settings.speed
        rounding = (
            _ROUNDING
            * cue.snapshot.bodies.largest_radius
            * bool(is_body and most_acceleration(cue) < np.inf)
        )
        old_of = np.zeros(len(seating.slot), np.intp)
        old_of[units] = np.arange(len(units))
        new_of = np.minimum(seating.slot, len(slots) - 1)
        file = SingleFile(old, slots, old_of, new_of, files_of(old, slots), rounding)
        if not cue.kept or file.keeps_order(np.intersect1d(units, seating.holders)):
            return file
        # It keeps its approved dots, though the cue before it has been edited.
        files = files_of_pairs(old, new)
        return files and SingleFile(old, new, old_of, old_of, files, rounding)
    turn = turn_into(cue)
    if not turn[:2].any() and (cue.repeats or cue.settings.assignment == "index"):
        turn = turn + swing.turn_of_pairs(swing.turned(old, turn), new)
    return swing.Swing(turn, old.mean(0), new.mean(0))

"""Format 2 guessed where a formation can be. Its bakes' keys have the groups that this gave."""

import math

import numpy as np

from ...core.base.arrays import lengths
from ...core.motion.apart.formation import ApartFormation
from ...core.motion.reach import EVERYWHERE, Reach


def guessed_reach(formation: ApartFormation) -> Reach:
    plan, snapshot = formation.plan, formation.plan.snapshot
    cues, last = plan.timeline.started(), max(plan.course.rests_from, formation.first_frame)
    roams = snapshot.has_detachments or any(each.kind.roams for each in snapshot.moving_behaviors)
    if roams or last == math.inf or not all(cue.slots.static for cue in cues):
        return EVERYWHERE
    anchors = [
        plan.course.anchor(at) for at in np.linspace(formation.first_frame, last, 65).tolist()
    ]
    line = np.array([anchor.position for anchor in anchors])
    size = max(lengths(cue.slots_at_rest.positions).max(initial=0) for cue in cues)
    size *= max(np.abs(anchor.scale).max() for anchor in anchors)
    # For gaps that draw it out, parked spares, bows and behaviors.
    slack = 4 if plan.scenery else 3 if snapshot.moving_behaviors or cues[1:] else 1
    reach = slack * size + 8 * formation.distance + lengths(np.diff(line, axis=0)).max()
    reach += 10 * bool(snapshot.moving_behaviors or plan.scenery)
    low, high = line.min(0) - reach, line.max(0) + reach
    if formation.settings.ground or any(cue.settings.lift(cue.rest_frame) for cue in cues):
        low[2], high[2] = -np.inf, np.inf
    return Reach(low, high)

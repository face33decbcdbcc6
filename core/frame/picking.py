"""Pick units by where they are on a frame, and draw some of them."""

import numpy as np

from ..base import seeded
from ..base.arrays import UP, Array, spread
from ..base.streams import Stream
from ..geometry.triangles import OFF_EDGE, TriangleGrid
from ..model.poses import SOLID
from ..model.who import Who
from .footing import on_ground
from .targets import Targets

# The shares of a walker's height at which it may be inside a volume.
_FEET_TO_HEAD = (0.01, 0.5, 0.9)


def in_sight(who: Who, targets: Targets, frame: float, places: Array | None = None) -> Array:
    """(n,): the units that fit on a frame, and are not out of sight. None is drawn yet.

    (n, 2) `places` stand in for those of their slots.
    """
    plan, placed = targets.plan, targets.at(frame)
    chosen = plan.timeline.named(who)
    chosen &= spread(placed.poses.presence, plan.count) > SOLID
    if who.inside is None:
        return chosen
    mesh, feet = who.inside(frame), placed.poses.positions
    feet = feet if places is None else np.c_[places, feet[:, 2]]
    feet = on_ground(targets, feet, placed, frame) if plan.surroundings.follows_ground else feet
    solid, up = TriangleGrid(mesh.vertices[mesh.triangles]), UP * plan.bodies.height[:, None]
    shares = _FEET_TO_HEAD[: 1 if plan.flies else None]
    return chosen & np.any([solid.winds_round(feet + OFF_EDGE + up * s) for s in shares], axis=0)


def drawn(who: Who, chosen: Array, ids: Array, seed: int, stream: Stream) -> Array:
    """The numbers of its count or share of the units in an (n,) mask, which have lasting `ids`."""
    units = np.flatnonzero(chosen)
    return units[np.argsort(seeded.hashed(seed, ids[units], stream))][: who.drawn_from(len(units))]

"""Put the units that fight or flee where the fray has them."""

import numpy as np

from ..base.arrays import lerp
from ..geometry import quaternions
from ..model.poses import AIMS
from ..plan.fray import ALONG_WAY, AS_SLOT, Step
from .placed import Placed


def out_of_ranks(placed: Placed, step: Step | None) -> Placed:
    if step is None:
        return placed
    poses, is_out = placed.poses, (step.facings != AS_SLOT)[:, None]
    positions = poses.positions.copy(order="F")
    positions[:, :2] = lerp(positions[:, :2], step.places, step.shares)
    # A model's front is its -Y.
    rotations = np.where(is_out, quaternions.about(2, step.yaws + np.pi / 2), poses.rotations)
    aims = np.where(is_out, AIMS["travel"] * (step.facings == ALONG_WAY)[:, None], poses.aims)
    return placed._replace(
        poses=poses._replace(positions=positions, rotations=rotations, aims=aims)
    )

"""Flocking. It sits in the stack, but what it does is done by steering."""

from ...base.arrays import Array
from ...frame.behavior_context import BehaviorContext
from ...model.poses import Poses
from ...schema import params as p
from ...schema.registry import BEHAVIORS


@BEHAVIORS(18, group="Random", steers=True, roams=True)
def boids(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: float = p.speed(4, "Cruising speed", time="rate"),
    separation: float = p.number(1, "How hard units avoid crowding", low=0, soft=(0, 4)),
    alignment: float = p.number(
        1, "How hard they match their neighbors' heading", low=0, soft=(0, 4)
    ),
    cohesion: float = p.number(0.6, "How hard they keep to their neighbors", low=0, soft=(0, 4)),
    seek: float = p.number(0.8, "How hard they head for the target", low=0, soft=(0, 4)),
    wander: float = p.number(0.35, "How much each strays on a whim", low=0, soft=(0, 4)),
    target: Array = p.reference(
        "object", "An object or formation to follow. Empty is the slots' middle", optional=True
    ),
    gap: float = p.size(1.2, "Distance that they like to keep"),
    sight: float = p.size(3, "Distance within which others are neighbors"),
    seed: int = p.seed(),
) -> Poses:
    """Flock freely. The weight blends between the flock and the slots."""
    return poses

"""Behaviors that move the units through a smooth random field."""

import numpy as np

from ...base import seeded
from ...base.arrays import TAU, UP, columns, cross, dots, normalized, sine
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry.noise import PACES, lattice_noise
from ...model.poses import Poses
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Random"


@BEHAVIORS(3, group=_GROUP)
def noise(
    poses: Poses,
    context: BehaviorContext,
    *,
    amplitude: float = p.distance(0.4, "Farthest that a unit strays along each axis"),
    size: float = p.size(2, "Units nearer than this move alike"),
    frequency: Rate = p.rate(0.4, "Swings per second"),
    axes: tuple[float, ...] = p.vector((1.0, 1.0, 1.0), "Strength along each axis", low=0),
    seed: int = p.seed(),
) -> Poses:
    """Let the units drift at random, smoothly."""
    field = lattice_noise(poses.positions / size, frequency.cycles(PACES), seed)
    return poses.moved(poses.positions + field.T * (np.array(axes) * amplitude * context.weight))


_WAVES = 8


@BEHAVIORS(6, group=_GROUP)
def flow(
    poses: Poses,
    context: BehaviorContext,
    *,
    amplitude: float = p.distance(0.6, "Usual distance that a unit is carried"),
    size: float = p.size(12, "Width of the eddies"),
    frequency: Rate = p.rate(0.25, "Swings per second"),
    flat: bool = p.toggle(False, "Stay in the ground plane"),
    seed: int = p.seed(),
) -> Poses:
    """Carry the units on eddies that neither bunch nor spread them."""
    random = seeded.uniform(seed, _WAVES, 4)
    heading = TAU * (np.arange(_WAVES) + random[:, 0]) / _WAVES
    runs = normalized(columns(np.cos(heading), np.sin(heading), 0 if flat else random[:, 1] - 0.5))
    # A wave that moves things across the way that it runs has no divergence.
    level = normalized(cross(runs, UP))
    tilt = (0 if flat else 1.2) * (2 * random[:, 2:3] - 1)
    pushes = level * np.cos(tilt) + cross(runs, level) * np.sin(tilt)
    phases = random[:, 3] + frequency.cycles(np.resize(PACES, _WAVES))
    crests = runs * (np.linspace(0.7, 1.4, _WAVES) / size)[seeded.shuffled(seed, _WAVES), None]
    shift = np.zeros((3, len(poses.positions)), np.float32)
    for crest, phase, push in zip(crests, phases, pushes.astype(np.float32), strict=True):
        shift += push[:, None] * sine(dots(poses.positions, crest) + phase)
    return poses.moved(
        poses.positions + shift.T * (amplitude * context.weight * np.sqrt(2 / _WAVES))
    )

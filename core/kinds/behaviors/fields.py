"""Behaviors that move the units through a smooth random field."""

import itertools

import numpy as np

from ...base import seeded
from ...base.arrays import TAU, UP, Array, columns, cross, dots, normalized, sine
from ...base.cache import memoized
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry import quaternions
from ...model.poses import Poses
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Random"
_PERIOD = 32
# Tilted against the formation's axes, so that ranks do not line up with the lattice.
_TILT = quaternions.to_matrix(quaternions.from_euler((0.61, 0.43, 0.27)))
# Lattice nodes swing at these multiples of the frequency, so the pattern does not visibly repeat.
_PACES = np.array([0.62, 0.79, 1.0, 1.17, 1.41])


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
    field = _lattice_noise(_TILT @ poses.positions.T / size, frequency.cycles(_PACES), seed)
    return poses.moved(poses.positions + field.T * (np.array(axes) * amplitude * context.weight))


def _lattice_noise(places: Array, cycles: Array, seed: int) -> Array:
    """(3, n) values in [-1, 1] at (3, n) places: swinging lattice nodes, smoothly blended."""
    corner = np.floor(places)
    within = (places - corner).astype(np.float32)
    within *= within * (3 - 2 * within)
    low = corner.min(1, keepdims=True)
    cell = (corner - low).astype(np.int64) & (_PERIOD - 1)
    # Only the part of the lattice that the units cover is worked out.
    shape = cell.max(1) + 2
    nodes = _nodes(low[:, 0].astype(np.int64), shape, cycles, seed)
    first = (cell[0] * shape[1] + cell[1]) * shape[2] + cell[2]
    values = [
        nodes.take(first + ((x * shape[1] + y) * shape[2] + z), axis=1)
        for x, y, z in itertools.product((0, 1), repeat=3)
    ]
    for share in within[::-1]:
        values = [a + (b - a) * share for a, b in zip(values[::2], values[1::2], strict=True)]
    return values[0]


@memoized()
def _swings(seed: int) -> tuple[Array, Array]:
    """(3, nodes) phases, and indices into the paces, for one period of the lattice."""
    random = seeded.uniform(seed, 2, 3 * _PERIOD**3).reshape(2, 3, -1)
    return random[0], (random[1] * len(_PACES)).astype(np.uint8)


def _nodes(low: Array, shape: Array, cycles: Array, seed: int) -> Array:

    phases, paces = _swings(seed)
    x, y, z = ((start + np.arange(size)) % _PERIOD for start, size in zip(low, shape, strict=True))
    index = ((x[:, None, None] * _PERIOD + y[:, None]) * _PERIOD + z).ravel()
    return sine(phases.take(index, axis=1) + cycles.take(paces.take(index, axis=1)))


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
    phases = random[:, 3] + frequency.cycles(np.resize(_PACES, _WAVES))
    crests = runs * (np.linspace(0.7, 1.4, _WAVES) / size)[seeded.shuffled(seed, _WAVES), None]
    shift = np.zeros((3, len(poses.positions)), np.float32)
    for crest, phase, push in zip(crests, phases, pushes.astype(np.float32), strict=True):
        shift += push[:, None] * sine(dots(poses.positions, crest) + phase)
    return poses.moved(
        poses.positions + shift.T * (amplitude * context.weight * np.sqrt(2 / _WAVES))
    )

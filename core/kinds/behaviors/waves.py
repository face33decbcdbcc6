"""Behaviors that swing the units to and fro."""

from typing import Any

import numpy as np

from ...base.arrays import AXES, TAU, Array, lengths, sine, take
from ...base.blocks import blocks_of, each
from ...base.cache import memoized
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry.partition import even_groups, group_centers
from ...model.poses import Poses
from ...model.slots import Shape
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Swing"


@BEHAVIORS(2, group=_GROUP)
def wave(
    poses: Poses,
    context: BehaviorContext,
    *,
    amplitude: float = p.distance(0.5, "Height of a crest"),
    wavelength: float = p.size(6, "Distance from one crest to the next"),
    frequency: Rate = p.rate(0.5, "Crests that pass per second"),
    along: str = p.choice(
        "x",
        "The way the wave runs",
        {**{a: f"Along {a.upper()}" for a in "xyz"}, "radial": "Outward from the middle"},
    ),
    axis: str = p.axis("z", "The way the units move"),
) -> Poses:
    """Send a wave through the formation."""
    positions, cycles = np.empty_like(poses.positions, order="F"), frequency.cycles()
    middle = context.middle if along == "radial" else None

    def swing(part: slice) -> None:
        positions[part] = own = poses.positions[part]
        reach = own[:, AXES[along]] if middle is None else lengths(own - middle)
        positions[part, AXES[axis]] += sine(reach / wavelength - cycles) * (
            amplitude * context.weight
        )

    each(swing, blocks_of(len(positions)))
    return poses.moved(positions)


@BEHAVIORS(4, group=_GROUP)
def pulse(
    poses: Poses,
    context: BehaviorContext,
    *,
    amount: float = p.factor(0.2, "How far it breathes in and out"),
    frequency: Rate = p.rate(0.5, "Breaths per second"),
    ripple: float = p.distance(0, "Length of a ripple from the middle. 0 breathes as a whole"),
) -> Poses:
    """Breathe in and out."""
    outward = poses.positions - context.middle
    swell: Any = np.sin(TAU * frequency.cycles())
    if ripple:
        reach = lengths(outward) / ripple
        # Far out, the swing stays within a ripple, so that rings do not pass through each other.
        swell = sine(frequency.cycles() - reach) / np.maximum(2 * reach, 1)
    return poses.moved(poses.positions + (outward.T * (swell * (amount * context.weight))).T)


@memoized()
def _clusters(shape: Shape, clusters: int) -> Array:
    """(n,): the cluster of each slot."""
    return even_groups(shape.positions, min(clusters, len(shape.positions)))


@BEHAVIORS(10, group=_GROUP, by_slot=True)
def split(
    poses: Poses,
    context: BehaviorContext,
    *,
    clusters: int = p.whole(4, "Number of clusters", low=1, soft=(2, 32)),
    amount: float = p.number(
        0.8, "How far they part, as a share of their distance from the middle", soft=(0, 3)
    ),
    huddle: float = p.factor(0, "How much each cluster draws together"),
    cycle: bool = p.toggle(True, "Part and rejoin over and over. Off stays parted, by the weight"),
    frequency: Rate = p.rate(0.25, "Partings per second", when={"cycle": (True,)}),
) -> Poses:
    """Part into local clusters, and rejoin."""
    group = _clusters(context.slots.shape, clusters)
    centers = take(np.asfortranarray(group_centers(poses.positions, group)), group)
    parted = context.weight * (np.sin(np.pi * frequency.cycles()) ** 2 if cycle else 1)
    shift = (centers - poses.positions.mean(0)) * (amount * parted)
    if huddle:
        shift = shift + (centers - poses.positions) * (huddle * parted)
    return poses.moved(poses.positions + shift)

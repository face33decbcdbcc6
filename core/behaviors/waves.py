"""Behaviors that swing the units to and fro."""

from .. import params as p
from ..arrays import AXES, lengths, sine
from ..moment import Moment, Rate
from ..poses import Poses
from ..registry import BEHAVIORS

_GROUP = "Swing"


@BEHAVIORS(2, group=_GROUP)
def wave(
    poses: Poses,
    moment: Moment,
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
    positions = poses.positions.copy(order="F")
    reach = lengths(positions - moment.middle) if along == "radial" else positions[:, AXES[along]]
    swing = sine(reach / wavelength - frequency.cycles())
    positions[:, AXES[axis]] += swing * (amplitude * moment.weight)
    return poses.moved(positions)

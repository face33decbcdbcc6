"""Behaviors that turn the units about an axis."""

from .. import params as p
from ..arrays import AXES, TAU
from ..geometry import quaternions
from ..moment import Moment, Rate
from ..poses import Poses
from ..registry import BEHAVIORS

_GROUP = "Turn"


@BEHAVIORS(1, group=_GROUP)
def rotate(
    poses: Poses,
    moment: Moment,
    *,
    speed: Rate = p.rate(TAU / 8, "Turn per second", period=TAU, unit="angle"),
    axis: str = p.axis("z", "The axis to turn about"),
    about: str = p.choice(
        "pivot",
        "The point to turn about",
        {"pivot": "The layout's origin", "middle": "The middle of the slots"},
    ),
    turn_units: bool = p.toggle(True, "Turn each unit with the formation"),
) -> Poses:
    """Spin the whole formation."""
    turn = quaternions.about(AXES[axis], TAU * moment.laps(speed))
    turned = poses.turned(turn, moment.pivot if about == "pivot" else moment.middle)
    return turned if turn_units else poses.moved(turned.positions)

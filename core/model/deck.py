"""A moving thing that a formation is aboard."""

from dataclasses import dataclass, field

from ..base.arrays import Array
from ..base.signals import Signal
from ..geometry.transform import Transform


@dataclass(frozen=True)
class Deck:
    """All else in its snapshot is as it would be if the deck stayed where it is at the origin."""

    # The (4, 4) matrix that takes things from there to where it is on a frame.
    motion: Signal[Array]
    # The same for formations on one deck.
    uid: int = field(default=0, compare=False)

    def on(self, frame: float) -> Transform:
        return Transform(self.motion(frame))

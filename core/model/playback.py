"""How a scene plays its animation, which no pose depends on."""

from typing import NamedTuple


class Playback(NamedTuple):
    """The frames that a scene plays, and what its frames and lengths are in the real world.

    Frames are those of keys and cues. With time stretching, the scene's own are others.
    """

    first: float
    last: float
    # Frames in a real second.
    fps: float = 24.0
    # Frames from one picture to the next.
    step: float = 1.0
    # Metres in one of the scene's lengths.
    metres: float = 1.0

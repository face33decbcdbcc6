"""What can take the effect of a setting away. The sidebar then grays that setting out."""

from enum import Enum


class Override(Enum):
    """Each value ends the sentence "No effect while" in the setting's tooltip."""

    MIN_SPACING = "Min Spacing makes the layout larger"
    GROUND = "units stand on a ground"
    FLYING = "units fly"
    AIRCRAFT = "the limits are those of aircraft, whose spares hover"
    MARCHING = "the limits are those of a drill"
    CUES_FACE = "every cue has a Facing of its own"
    NOT_APART = "Keep Apart is off"
    SNAKES = "units have a Turn Radius, and so follow each other"
    SELECTION = "a selection gives the role its units"

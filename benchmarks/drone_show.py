"""A drone show without Blender: twelve cues over a range of frames."""

from muster.core.base.work import finish
from muster.core.model.snapshot import CueSpec, Snapshot
from muster.core.motion.player import Player
from muster.core.schema.registry import LAYOUTS
from muster.core.schema.settings import CueSettings
from muster.core.schema.values import Values

SHAPES = (
    "grid",
    "circle",
    "sphere",
    "diamond",
    "cube",
    "hex_grid",
    "torus",
    "wedge",
    "phyllotaxis",
    "spiral",
    "poisson",
    "wall",
)


def drone_show(count, frames, **settings):
    """The drones are on the move for 80% of the time. All matches are solved."""
    span = frames / len(SHAPES)
    common = {
        "count": count,
        "auto_count": False,
        "duration": 0.8 * span,
        "min_spacing": 4.25,
        "offset": (0, 0, 70),
    }
    cues = tuple(
        CueSpec(
            LAYOUTS[name],
            CueSettings(start=at * span, **common),
            Values(LAYOUTS[name].params),
        )
        for at, name in enumerate(SHAPES)
    )
    show = Player(Snapshot(cues, 25, **settings))
    finish(show.results(frames))
    return show

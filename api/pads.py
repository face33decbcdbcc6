"""Vertical takeoff and landing."""

import math
from typing import Any

from ..core.base.work import finish
from ..core.geometry.transform import Transform
from ..core.safety.morph_limits import shortest_duration
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender.scenes import metres_of, scene_of
from ..host.read.reading import player_of
from .cue import Cue
from .moments import Moment

_HEIGHT = p.size(6, "Height of the climb").named("height")
OWN_PADS = p.toggle(True, "Land each unit on the pad that it left, not the nearest").named(
    "own_pads"
)


def timed_cue(
    obj: Any, start: float | Moment, duration: float | None, layout: str = "grid", **settings: Any
) -> Cue:
    """A new cue. Without a duration it takes the shortest within the limits, or four seconds."""
    fps = player_of(obj).snapshot.clock.fps
    cue: Cue = obj.muster.add_cue(
        layout, start, round(4 * fps) if duration is None else duration, **settings
    )
    if duration is None and (needed := finish(shortest_duration(player_of(obj), cue.index))):
        cue.set(duration=needed)
    return cue


def checked_height(obj: Any, height: float | None) -> float:
    """The height of the lowest layer. Unless it is given, it leaves room under a low ceiling."""
    if height is None:
        limits = player_of(obj).snapshot.limits
        height = _HEIGHT.default / metres_of(scene_of(obj))
        height = min(height, limits.max_altitude / 4 or height)
        height = max(height, (limits.floor + limits.min_distance) * limits.use_floor)
    return float(validation.checked(_HEIGHT, height))


def takeoff(obj: Any, start: float | Moment, height: float | None, duration: float | None) -> Cue:
    up = (0, 0, checked_height(obj, height))
    return timed_cue(obj, start, duration, name="Takeoff", phase="takeoff", reuse="home", offset=up)


def landing(
    obj: Any,
    start: float | Moment,
    height: float | None,
    duration: float | None,
    own_pads: bool,
    pads: Transform | None = None,
) -> tuple[Cue, Cue]:
    """`pads` is where the first cue stood, in the formation's own space as it is then."""
    height = checked_height(obj, height)
    reuse = "home" if validation.checked(OWN_PADS, own_pads) else "first"
    up, down = (0, 0, height), (0, 0, -height)
    over: dict[str, Any] = {"offset": up}
    if pads:
        turn = math.atan2(pads.matrix[1, 0], pads.matrix[0, 0])
        over = {"offset": tuple(pads.position + up), "rotation": (0, 0, turn)}
    back = timed_cue(obj, start, duration, name="Return", phase="return", reuse=reuse, **over)
    start = back.ends if isinstance(start, Moment) or back.duration_beats else start + back.duration
    return back, timed_cue(
        obj, start, duration, name="Landing", phase="landing", reuse="previous", offset=down
    )

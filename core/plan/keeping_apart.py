"""Whether a formation keeps its units apart, and why."""

import math
from collections.abc import Sequence

from ..model.snapshot import Snapshot

MOST_BY_ITSELF = 20_000
# In seconds: how long before the item that switches it on it begins.
_EARLY = 4.0


def first_loss(snapshot: Snapshot) -> float:
    """The frame on which its first casualties begin. Those that were frozen count too."""
    starts, frozen = [lot.settings.start for lot in snapshot.casualties], snapshot.frozen
    return float(min([*starts, frozen.falls["hit"].min(initial=math.inf) if frozen else math.inf]))


def _lasting_signs(snapshot: Snapshot) -> dict[str, object]:
    settings, route = snapshot.settings, snapshot.route
    return {
        "it has a limit on distance": snapshot.limits.min_distance,
        "its units are characters": snapshot.models.has_characters,
        "its units have a turn radius": settings.turn_radius,
        "it has obstacles": snapshot.obstacles,
        "it has a ground": settings.ground,
        "it steers": snapshot.steering.enabled,
        "its route snakes": route and route.settings.turn == "snake",
    }


def are_bodies_all_along(snapshot: Snapshot) -> bool:
    """Whether something says so that has no start. What comes later leaves the past as it is."""
    chosen = snapshot.settings.keep_apart
    return chosen == "on" or (chosen == "auto" and any(_lasting_signs(snapshot).values()))


def verdict(snapshot: Snapshot, count: int) -> tuple[bool, str]:
    """Whether Keep Apart is on for so many units, and the reason in a few words."""
    if snapshot.limits.drill:
        return False, "it is a drill, and detours cannot be marched"
    if snapshot.settings.keep_apart != "auto":
        return snapshot.settings.keep_apart == "on", "you have set it so"
    if any(cue.kind.plays for cue in snapshot.cues):
        return False, "it is an imported show"
    signs = _lasting_signs(snapshot) | {
        "it has orders": snapshot.orders,
        "it is in a fight": snapshot.foes,
        "it has casualties": first_loss(snapshot) < math.inf,
        "it has a detachment": snapshot.has_detachments,
        "a morph follows the leader": any(cue.follows for cue in snapshot.cues[1:]),
    }
    reason = next((reason for reason, holds in signs.items() if holds), None)
    if reason is None:
        return False, "nothing says that units are bodies"
    if count > MOST_BY_ITSELF:
        return False, f"it has over {MOST_BY_ITSELF:,} units"
    return True, reason


def apart_from(snapshot: Snapshot, starts: Sequence[float], first_order: float) -> float:
    """The frame from which it is on. An item that switches it on leaves the past as it was.

    `starts` are those of the listed cues.
    """
    own = snapshot.settings
    if own.loop or are_bodies_all_along(snapshot):
        return -math.inf
    cues = zip(starts[1:], snapshot.cues[1:], strict=True)
    frames = [start for start, cue in cues if cue.route or cue.follows]
    frames += [first_order, first_loss(snapshot)]
    first = min(frames) - _EARLY * snapshot.fps
    return first if first > min(own.time_origin, *starts[1:], math.inf) else -math.inf

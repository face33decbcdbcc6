"""Whether a formation keeps its units apart, and why."""

from ..model.snapshot import Snapshot

MOST_BY_ITSELF = 20_000


def verdict(snapshot: Snapshot, count: int) -> tuple[bool, str]:
    """Whether Keep Apart is on for so many units, and the reason in a few words."""
    settings, route = snapshot.settings, snapshot.route
    if settings.keep_apart != "auto":
        return settings.keep_apart == "on", "you have set it so"
    if any(cue.kind.plays for cue in snapshot.cues):
        return False, "it is an imported show"
    signs = {
        "it has a limit on distance": snapshot.limits.min_distance,
        "its units are characters": snapshot.models.has_characters,
        "it has obstacles": snapshot.obstacles,
        "it has a ground": settings.ground,
        "it steers": snapshot.steering.enabled,
        "it has orders": snapshot.orders,
        "it has casualties": snapshot.casualties,
        "it has a detachment": snapshot.has_detachments,
        "a morph follows the leader": any(
            cue.settings.way == "follow" for cue in snapshot.cues[1:]
        ),
        "its route snakes": route and route.settings.turn == "snake",
    }
    reason = next((reason for reason, holds in signs.items() if holds), None)
    if reason is None:
        return False, "nothing says that units are bodies"
    if count > MOST_BY_ITSELF:
        return False, f"it has over {MOST_BY_ITSELF:,} units"
    return True, reason

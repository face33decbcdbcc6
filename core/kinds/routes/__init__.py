"""Routes: `kind(context, **params) -> Course`. Keyable and object parameters arrive as Signals."""

from . import chasing, ordered, path, waypoints

__all__ = ["chasing", "ordered", "path", "waypoints"]

"""Routes: `kind(context, **params) -> Course`. Keyable and object parameters arrive as Signals."""

from . import chasing, path, waypoints

__all__ = ["chasing", "path", "waypoints"]

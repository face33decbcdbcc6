"""Routes: `kind(trip, **params) -> Course`. Keyable and object parameters arrive as Signals."""

from . import path

__all__ = ["path"]

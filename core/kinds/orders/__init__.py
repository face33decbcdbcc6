"""Orders: `kind(command, **params) -> RunningOrder`. Objects and formations arrive as Signals."""

from . import drill, following

__all__ = ["drill", "following"]

"""Orders: `kind(command, **params) -> Conduct`. Objects and formations arrive as Signals."""

from . import drill, following

__all__ = ["drill", "following"]

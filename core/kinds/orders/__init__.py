"""Orders: `kind(command, **params) -> RunningOrder`. Objects and formations arrive as Signals."""

from . import breaking, drill, following

__all__ = ["breaking", "drill", "following"]

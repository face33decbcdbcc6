"""Layouts: `kind(count, **params) -> Slots`, for a count of at least one."""

from . import listed, ranks, rings

__all__ = ["listed", "ranks", "rings"]

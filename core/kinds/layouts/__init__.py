"""Layouts: `kind(count, **params) -> Slots`, for a count of at least one."""

from . import drawn, listed, meshes, outlines, ranks, rings, solids

__all__ = ["drawn", "listed", "meshes", "outlines", "ranks", "rings", "solids"]

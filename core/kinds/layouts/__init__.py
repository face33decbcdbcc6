"""Layouts: `kind(count, **params) -> Slots`, for a count of at least one."""

from . import codes, drawn, listed, meshes, outlines, pieces, ranks, rings, solids

__all__ = ["codes", "drawn", "listed", "meshes", "outlines", "pieces", "ranks", "rings", "solids"]

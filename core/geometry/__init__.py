"""Geometry that knows nothing of formations."""

"""Blender's curves and meshes as plain arrays, in the object's own space."""

from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.geometry import splines
from ..core.geometry.splines import Curve, Polyline


def rows(items: Any, name: str, width: int, dtype: Any = np.float32) -> Array:
    """A property of every item of a Blender collection, as (n, width)."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width).astype(float if dtype == np.float32 else dtype)


def read_spline(spline: Any, steps: int = 0) -> Polyline:
    closed = spline.use_cyclic_u
    if spline.type == "BEZIER":
        knots, left, right = (
            rows(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right")
        )
        return splines.bezier(knots, left, right, closed, steps)
    points = rows(spline.points, "co", 4)
    if spline.type == "POLY":
        return Polyline(points[:, :3], closed)
    return splines.nurbs(points, spline.order_u, closed, spline.use_endpoint_u, spline.use_bezier_u)


def read_curve(data: Any) -> Curve:
    return Curve(
        tuple(read_spline(s) for s in data.splines if len(s.points) + len(s.bezier_points))
    )


def read_deformed_curve(evaluated: Any, depsgraph: Any) -> Curve:
    """With shape keys and hooks applied to the control points."""
    try:
        return read_curve(evaluated.to_curve(depsgraph, apply_modifiers=True))
    finally:
        evaluated.to_curve_clear()

"""The outlines of SVG's shapes, and how its transforms and view boxes stretch them."""

import math
import re
from xml.etree.ElementTree import Element

import numpy as np

from ..base.arrays import Array
from .svg import length_of, numbers_in, tag_of

_ACROSS, _DOWN = ("x", "cx", "x1", "x2", "rx", "width"), ("y", "cy", "y1", "y2", "ry", "height")
# The attributes that give a shape its outline.
KEYS = (*_ACROSS, *_DOWN, "r", "d", "points")


def _length(element: Element, key: str, viewport: Array, missing: str = "0") -> float:
    diagonal = math.hypot(*viewport) / math.sqrt(2)
    whole = viewport[0] if key in _ACROSS else viewport[1] if key in _DOWN else diagonal
    return length_of(element.get(key, missing), float(whole))


def outline(shape: Element, viewport: Array) -> str:
    """A shape as path data that starts where its dashes do. Empty for what is no shape."""

    def lengths(*keys: str) -> list[float]:
        return [_length(shape, key, viewport) for key in keys]

    kind, (rx, ry) = tag_of(shape), lengths("rx", "ry")
    rx, ry = (rx if "rx" in shape.attrib else ry), (ry if "ry" in shape.attrib else rx)
    if kind == "line":
        return "M{} {}L{} {}".format(*lengths("x1", "y1", "x2", "y2"))
    if kind in ("polyline", "polygon"):
        points = numbers_in(shape.get("points", ""))
        listed = " ".join(map(str, points[: len(points) // 2 * 2]))
        return f"M{listed}{'Z' * (kind == 'polygon')}" if len(points) > 3 else ""
    if kind in ("circle", "ellipse"):
        (x, y), (rx, ry) = lengths("cx", "cy"), lengths("r", "r") if kind == "circle" else (rx, ry)
        arc = f"A{rx} {ry} 0 0 1"
        return f"M{x + rx} {y}{arc} {x - rx} {y}{arc} {x + rx} {y}Z" if min(rx, ry) > 0 else ""
    if kind == "rect":
        x, y, width, height = lengths("x", "y", "width", "height")
        return _rectangle(x, y, width, height, min(rx, width / 2), min(ry, height / 2))
    return shape.get("d", "") if kind == "path" else ""


def _rectangle(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    right, bottom, arc = x + width, y + height, f"A{rx} {ry} 0 0 1"
    if min(width, height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{x} {y}H{right}V{bottom}H{x}Z"
    return (
        f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        f"H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}Z"
    )


def linear_part(element: Element) -> Array:
    """(2, 2): an element's transform without its shift."""
    matrix = np.eye(2)
    for name, inside in re.findall(r"(\w+)\s*\(([^)]*)\)", element.get("transform", "")):
        values = numbers_in(inside)
        if not values or not np.isfinite(values).all():
            return np.eye(2)
        angle = math.radians(values[0])
        cos, sin, tan = math.cos(angle), math.sin(angle), math.tan(angle)
        columns = {
            "matrix": [*values, 0, 0, 0][:4],
            "scale": (values[0], 0, 0, values[-1]),
            "rotate": (cos, sin, -sin, cos),
            "skewX": (1, 0, tan, 1),
            "skewY": (1, tan, 0, 1),
        }
        matrix = matrix @ np.reshape(columns.get(name, (1, 0, 0, 1)), (2, 2)).T
    return matrix


def view(element: Element, user: Element, viewport: Array) -> tuple[Array, Array]:
    """The (2,) scale that an `svg` or a `symbol` gives its content, and the (2,) viewport there.

    The width and height of its `user` come before its own.
    """
    holders = {key: user if key in user.attrib else element for key in ("width", "height")}
    size = np.array([_length(each, key, viewport, "100%") for key, each in holders.items()])
    box = np.array(numbers_in(element.get("viewBox", ""))[2:])
    if len(box) != 2 or box.min() <= 0:
        return np.ones(2), size
    scale, fit = size / box, element.get("preserveAspectRatio", "")
    if "none" not in fit:
        scale[:] = scale.max() if "slice" in fit else scale.min()
    return scale, box

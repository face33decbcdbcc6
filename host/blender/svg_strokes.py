"""Strokes that keep their width under any transform, which the renderer does not know."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ...core.base.arrays import Array
from ...core.formats import svg_geometry
from ...core.formats.svg import HREFS, MARKERS, NUMBER, named, tag_of
from .libraries import library

_LENGTHS = ("stroke-width", "stroke-dasharray", "stroke-dashoffset")
_AT_FIRST = {"stroke": "none", "stroke-width": "1", "paint-order": "normal"}
_INHERITED = {*_AT_FIRST, *_LENGTHS, *MARKERS}
# What these hold is drawn elsewhere, if at all.
_NOT_IN_PLACE = ("defs", "symbol", "clipPath", "mask", "marker", "pattern")
_NO_PATH_DATA = re.compile(r"[^-+.,\s\deachlmqstvz]", re.I)


class _Place(NamedTuple):
    """How an element's space lies in the page's pixels, and what it inherits."""

    # (2, 2). No shift changes a stroke.
    matrix: Array
    # The width and height that its percentages are of.
    viewport: Array
    inherited: Mapping[str, str]


def keep_widths(root: Element, copies: Mapping[Element, Element], unit: float) -> None:
    """Redraw each non-scaling stroke as a plain one. `copies` has what each `use` draws.

    `unit` is the page's pixels in one of the file's own lengths.
    """
    if not any(_is_non_scaling(each) for each in root.iter()):
        return
    _copy_text_paths(root)
    waiting = [(root, root, _Place(np.eye(2), np.full(2, 100.0), _AT_FIRST))]
    for number, (element, parent, above) in enumerate(waiting):
        if tag_of(element) in _NOT_IN_PLACE and copies.get(parent) is not element:
            continue
        place = _place_of(element, parent if parent in copies else element, above)
        children = [copies[element]] if element in copies else element
        waiting += ((child, element, place) for child in children)
        if element.get("vector-effect") == "inherit":
            element.set("vector-effect", parent.get("vector-effect", "none"))
        has_stroke = place.inherited["stroke"] != "none" and np.linalg.det(place.matrix) != 0
        if not (_is_non_scaling(element) and has_stroke):
            continue
        if tag_of(element) in ("text", "tspan", "textPath"):
            element.attrib |= _lengths(place, _mean_scale(place))
        elif outline := svg_geometry.outline(element, place.viewport):
            _split(element, outline, place, unit, f"muster-stroke-{number}")


def _copy_text_paths(root: Element) -> None:
    """Text can run only along a shape, and one with such a stroke becomes a group."""
    shapes = {f"#{each.get('id')}": each for each in root.iter() if _is_non_scaling(each)}
    for number, text in enumerate([each for each in root.iter() if tag_of(each) == "textPath"]):
        for href in HREFS:
            if (shape := shapes.get(text.get(href, ""))) is not None:
                name = f"muster-path-{number}"
                SubElement(SubElement(root, named("defs")), shape.tag, shape.attrib, id=name)
                text.set(href, f"#{name}")


def _is_non_scaling(element: Element) -> bool:
    return "non-scaling-stroke" in element.get("vector-effect", "").lower()


def _place_of(element: Element, sizer: Element, above: _Place) -> _Place:
    matrix, viewport = above.matrix @ svg_geometry.linear_part(element), above.viewport
    if tag_of(element) in ("svg", "symbol"):
        scale, viewport = svg_geometry.view(element, sizer, viewport)
        matrix = matrix * scale
    own = {key: value for key, value in element.items() if key in _INHERITED and value != "inherit"}
    return _Place(matrix, viewport, {**above.inherited, **own})


def _mean_scale(place: _Place) -> float:
    return float(np.sqrt((place.matrix**2).sum() / 2))


def _lengths(place: _Place, scale: float) -> dict[str, str]:
    """A stroke's width and dashes, for a space that the page shows `scale` times as large."""
    return {
        key: re.sub(NUMBER, lambda found: repr(float(found[0]) / scale), value)
        for key, value in place.inherited.items()
        if key in _LENGTHS
    }


def _transformed(outline: str, matrix: Array) -> str:
    pen = library("fontTools.pens.svgPathPen").SVGPathPen(None)
    moved = library("fontTools.pens.transformPen").TransformPen(
        pen, (*matrix.T.ravel().tolist(), 0, 0)
    )
    # A viewer draws a path up to its first fault.
    with suppress(ValueError, IndexError):
        library("fontTools.svgLib.path").parse_path(_NO_PATH_DATA.split(outline)[0], moved)
    return str(pen.getCommands())


def _split(shape: Element, outline: str, place: _Place, unit: float, name: str) -> None:
    """Make a shape a group of its fill, its stroke and its markers.

    The stroke lies in a space that is as the file's own, where its width is the same all round.
    """
    geometry = {key: shape.attrib.pop(key) for key in svg_geometry.KEYS if key in shape.attrib}
    tag, shape.tag, inherited = shape.tag, named("g"), place.inherited
    unmarked = dict.fromkeys(MARKERS, "none")
    parts = {"fill": Element(tag, geometry | unmarked, stroke="none")}
    back = " ".join(map(repr, np.linalg.inv(place.matrix / unit).T.ravel().tolist()))
    parts["stroke"] = stroke = Element(named("path"), unmarked | _lengths(place, unit), fill="none")
    stroke.attrib |= {
        "d": _transformed(outline, place.matrix / unit),
        "transform": f"matrix({back} 0 0)",
    }
    if inherited["stroke"].startswith("url"):
        # Handed down by a `use`, a gradient or a pattern stays in the shape's own space.
        stroke.attrib |= {"id": name, "stroke": "context-stroke"}
        SubElement(shape, named("defs")).append(stroke)
        parts["stroke"] = Element(named("use"), href=f"#{name}")
    if any(inherited.get(key, "none") != "none" for key in MARKERS):
        widths = _lengths(place, _mean_scale(place))
        parts["markers"] = Element(tag, geometry | widths, fill="none", stroke="none")
    order = dict.fromkeys([*inherited["paint-order"].lower().split(), *parts])
    shape.extend(parts[each] for each in order if each in parts)

"""Prepare an SVG for Blender's importer, which reads geometry well but little of the styling."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..base.errors import MusterError
from .colors import HEX, srgb_to_linear

_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
_UNDRAWN = {"clipPath", "mask", "pattern", "marker", "metadata", "text", "image", "style"}
_HREF = "{http://www.w3.org/1999/xlink}href"
_PAINTING = (
    "fill",
    "stroke",
    "color",
    "visibility",
    "display",
    "opacity",
    "fill-opacity",
    "stop-color",
)
MAX_SHAPES = 20_000


class Paint(NamedTuple):
    """Whether a shape is filled or only stroked, and its linear RGBA color."""

    filled: bool
    color: tuple[float, ...]


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _declarations(text: str) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in re.findall(r"([\w-]+)\s*:([^;]+)", text)}


class Prepared:
    """An SVG with its styles resolved. `text` names each shape `muster<n>`, for `paints[n]`."""

    def __init__(self, data: bytes, name: str, named_colors: dict[str, tuple[int, ...]]) -> None:
        self._name, self._named_colors = name, named_colors
        try:
            root = ElementTree.fromstring(data)
        except ElementTree.ParseError as error:
            raise MusterError(
                f"{name}, line {error.position[0]}: this is not a readable SVG file"
            ) from None
        if _tag(root) != "svg":
            raise MusterError(f"{name} is not an SVG file")
        self._by_id = {element.get("id"): element for element in root.iter() if element.get("id")}
        sheet = "".join(element.text or "" for element in root.iter() if _tag(element) == "style")
        self._rules = [
            (selector.strip(), _declarations(body))
            for selectors, body in re.findall(
                r"([^{}]+)\{([^}]*)\}", re.sub(r"/\*.*?\*/", "", sheet, flags=re.S)
            )
            for selector in selectors.split(",")
        ]
        self.paints: list[Paint] = []
        self._visited = 0
        flattened = self._flattened(root, {"fill": "currentColor", "stroke": "none"}, 0)
        self.text = ElementTree.tostring(flattened, "unicode") if flattened is not None else ""

    def _style(self, element: ElementTree.Element) -> dict[str, str]:
        """An element's own style, from its attributes, the style sheet and its `style`."""
        style = {name: element.attrib[name] for name in _PAINTING if name in element.attrib}
        classes = [f".{name}" for name in element.get("class", "").split()]
        for names in ([_tag(element)], classes, [f"#{element.get('id')}"]):
            for selector, declarations in self._rules:
                style |= declarations if selector in names else {}
        style |= _declarations(element.get("style", ""))
        return {name: value for name, value in style.items() if value != "inherit"}

    def _flattened(
        self, element: ElementTree.Element, inherited: dict[str, str], depth: int
    ) -> ElementTree.Element | None:
        """A copy with references expanded, hidden parts dropped and all styles resolved."""
        self._visited += 1
        if self._visited > 5 * MAX_SHAPES or len(self.paints) > MAX_SHAPES or depth > 100:
            raise MusterError(f"{self._name} is over the limit of {MAX_SHAPES:,} shapes")
        tag, own = _tag(element), self._style(element)
        style = inherited | own
        if tag in _UNDRAWN or own.get("display") == "none" or own.get("opacity") == "0":
            return None
        kept = {
            k: v
            for k, v in element.attrib.items()
            if "}" not in k and k not in (*_PAINTING, "style", "class", "id")
        }
        if tag in _SHAPES:
            return self._shape(ElementTree.Element(tag, kept), style)
        children = [child for child in element if _tag(child) not in ("defs", "symbol")]
        if tag == "use":
            target = self._by_id.get(element.get(_HREF, element.get("href", ""))[1:])
            children = [] if target is None else [target]
            x, y = (re.sub(r"[a-z%]+$", "", kept.get(axis, "0")) for axis in "xy")
            kept = {"transform": f"{kept.get('transform', '')} translate({x},{y})".strip()}
        copy = ElementTree.Element("svg" if tag == "svg" else "g", kept)
        copy.extend(
            c for child in children if (c := self._flattened(child, style, depth + 1)) is not None
        )
        return copy

    def _shape(
        self, copy: ElementTree.Element, style: dict[str, str]
    ) -> ElementTree.Element | None:
        """The shape with its name set and its paint recorded, or None if it is invisible."""
        clear = ("none", "transparent")
        filled = (
            style["fill"] not in clear and style.get("fill-opacity") != "0" and copy.tag != "line"
        )
        if style.get("visibility") == "hidden" or not (filled or style["stroke"] not in clear):
            return None
        paint = style["fill" if filled else "stroke"]
        paint = style.get("color", "") if paint == "currentColor" else paint
        copy.attrib |= {
            "id": f"muster{len(self.paints)}",
            "style": f"fill:{'#000' if filled else 'none'}",
        }
        self.paints.append(Paint(filled, self._color(paint)))
        return copy

    def _color(self, paint: str) -> tuple[float, ...]:
        """A paint's linear RGBA: white where the file gives none, and a gradient's first color."""
        if gradient := re.match(r"url\(['\"]?#([^)'\"]+)", paint):
            stops = [self._style(stop) for stop in self._by_id.get(gradient[1], ())]
            paint = stops[0].get("stop-color", "") if stops else ""
        if paint.startswith("#") and (found := HEX.fullmatch(paint)):
            digits = found[1] if len(found[1]) > 3 else "".join(2 * digit for digit in found[1])
            channels = list(map(float, bytes.fromhex(digits[:6])))
        elif paint.startswith("rgb") and len(parts := re.findall(r"(\d+\.?\d*)(%?)", paint)) >= 3:
            channels = [float(number) * (2.55 if percent else 1) for number, percent in parts[:3]]
        else:
            channels = list(self._named_colors.get(paint.lower(), (255, 255, 255)))
        return (*srgb_to_linear(np.array(channels) / 255).tolist(), 1.0)

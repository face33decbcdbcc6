"""Make an SVG file safe for the renderer, and frame any part of it. The renderer does the rest."""

import re
from xml.etree import ElementTree

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

MAX_SHAPES = 20_000
_MAX_DEPTH = 200
_NAMESPACE = "http://www.w3.org/2000/svg"
_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image"}
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_PIXELS |= {"em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SQUARE = f'data:image/svg+xml,<svg xmlns="{_NAMESPACE}" width="99" height="99">'
_SQUARE += '<rect width="99" height="99" fill="rgb(1,254,77)"/></svg>'
_EMBEDDED = re.compile(
    r"\s*data:(image/(png|jpe?g|gif|webp|svg\+xml)|text/plain|)(;[^,#]*)?,", re.I
)
_WIDE_COLOR = re.compile(r"[\w-]+\s*:\s*(color|(ok)?l(ab|ch))\([^)]*\)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")

ElementTree.register_namespace("", _NAMESPACE)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _length(text: str) -> float:
    """A width or height in pixels. 0 for one that is a share of something else."""
    found = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", text)
    return max(float(found[1]) * _PIXELS.get(found[2], 0), 0) if found else 0.0


def _use_fallbacks(elements: list[ElementTree.Element]) -> None:
    """Puts plain values in place of CSS that the renderer would paint black."""
    sheets = [each for each in elements if _tag(each) == "style" and each.text]
    styles = [each.text or "" for each in sheets] + [each.get("style", "") for each in elements]
    known = dict(re.findall(r"(?<![\w-])(--[\w-]+)\s*:([^;}]+)", ";".join(styles)))

    def plain(css: str) -> str:
        css = _VARIABLE.sub(lambda found: (known.get(found[1]) or found[2] or "").strip(), css)
        # A color of a wide gamut follows one of sRGB, as Figma writes them.
        css = re.sub(r"(?<![\w-])--[\w-]+\s*:[^;}]+", "", _WIDE_COLOR.sub("", css))
        return re.sub(r"(^|[;{])(\s*;)+", r"\1", css)

    for sheet in sheets:
        sheet.text = plain(sheet.text or "")
    for element in elements:
        for key in element.attrib.keys() & {"style", "fill", "stroke", "stop-color", "color"}:
            element.attrib[key] = plain(element.attrib[key])


def _effort(elements: list[ElementTree.Element]) -> float:
    """About how many times as long as plain art its filters take to draw."""
    uses = sum("filter" in each.attrib or "filter" in each.get("style", "") for each in elements)
    wide = sum(_tag(each) in ("feMorphology", "feConvolveMatrix") for each in elements)
    return 1 + uses / 4 + 4 * wide


def framed(markup: str, box: Array, size: tuple[int, int]) -> str:
    """A document of `size` pixels that shows the left, top, width and height `box` of a markup."""
    view = " ".join(map(str, box.tolist()))
    frame = f'width="{size[0]}" height="{size[1]}" viewBox="{view}" preserveAspectRatio="none"'
    return f'<svg xmlns="{_NAMESPACE}" {frame}>{markup}</svg>'


class Document:
    """A file within the limits. Its markup names no other file."""

    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        try:
            self._root = root = ElementTree.fromstring(data.lstrip())
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            line = f", line {error.position[0]}" if hasattr(error, "position") else ""
            cause = "unpack it first" if data[:2] == b"\x1f\x8b" else str(error).partition(":")[0]
            raise MusterError(f"{name}{line}: this is not a readable SVG file: {cause}") from None
        if _tag(root) != "svg":
            raise MusterError(f"{name} is not an SVG file")
        elements = list(root.iter())
        self._by_id = {f"#{each.get('id')}": each for each in elements}
        self._counts: dict[ElementTree.Element, int] = {}
        self._count(root, 0)
        self.text = "".join("".join(e.itertext()) for e in elements if _tag(e) == "text")
        if any(_tag(each) == "flowRoot" and "".join(each.itertext()).strip() for each in elements):
            raise MusterError(f"{name} has flowed text. In Inkscape, use Text > Convert to Text")
        _use_fallbacks(elements)
        self.effort = _effort(elements)
        self._links = []
        for element in elements:
            if "}" not in element.tag:
                element.tag = f"{{{_NAMESPACE}}}{element.tag}"
            self._links += [(element, link) for link in self._unlinked(element)]
        # Each box is one that the art may lie in.
        self.boxes, self.unit = self._page()

    def _count(self, element: ElementTree.Element, depth: int) -> int:
        """How many shapes an element draws, with those that it uses."""
        if element not in self._counts and depth <= _MAX_DEPTH:
            used = [self._by_id.get(element.get(href, "")) for href in _HREFS]
            parts = [*element, *(e for e in used if e is not None and _tag(element) == "use")]
            own = max(_tag(element) in _SHAPES, 0 if parts else _tag(element) in ("g", "use"))
            self._counts[element] = own + sum(self._count(part, depth + 1) for part in parts)
        if depth > _MAX_DEPTH:
            raise MusterError(f"{self._name} is over the limit of {_MAX_DEPTH} nested groups")
        if self._counts[element] > MAX_SHAPES:
            raise MusterError(f"{self._name} is over the limit of {MAX_SHAPES:,} shapes")
        return self._counts[element]

    def _unlinked(self, element: ElementTree.Element) -> list[str]:
        """Takes a picture's links to files and addresses away, and gives them."""
        if _tag(element) not in ("image", "feImage"):
            return []
        links = {key: link for key, link in element.items() if key.rpartition("}")[2] == "href"}
        for key, link in list(links.items()):
            is_part = _tag(element) == "feImage" and link in self._by_id
            if is_part or _EMBEDDED.match(link):
                del links[key]
            else:
                del element.attrib[key]
        return list(links.values())

    def _page(self) -> tuple[list[Array], float]:
        """Boxes to look in, and the length of one of the file's own units there."""
        root = self._root
        view = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))][2:]
        width, height = _length(root.get("width", "")), _length(root.get("height", ""))
        root.attrib |= {"x": "0", "y": "0"}
        if len(view) == 2 and min(view) > 0:
            if not (width and height):
                width, height = view
            unit = min(width / view[0], height / view[1])
        elif width and height:
            unit = 1.0
        else:
            root.attrib |= {"width": "100", "height": "100", "overflow": "visible"}
            return [np.array([-1, -1, 2, 2]) * 8.0**power for power in range(1, 6)], 1.0
        if not np.isfinite([width, height, unit]).all():
            raise MusterError(f"{self._name} has no finite size")
        root.attrib |= {"width": str(width), "height": str(height)}
        return [np.array([0, 0, width, height], float)], unit

    def markup(self) -> str:
        return ElementTree.tostring(self._root, "unicode")

    def with_stand_ins(self) -> tuple[str, str] | None:
        """The first link to a picture, if any, and the markup with a square for each."""
        if not self._links:
            return None
        for element, _ in self._links:
            element.set("href", _SQUARE)
        markup = self.markup()
        for element, _ in self._links:
            element.attrib.pop("href", None)
        return self._links[0][1], markup

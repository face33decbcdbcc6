"""Make an SVG file safe for the renderer, and frame any part of it. The renderer does the rest."""

import base64
import binascii
import copy
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

MAX_SHAPES = 20_000
_MAX_DEPTH = 200
_MAX_COPIES = 200_000
_NAMESPACE = "http://www.w3.org/2000/svg"
_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image"}
HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
MARKERS = ("marker-start", "marker-mid", "marker-end")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_PIXELS |= {"em": 16, "ex": 8}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SQUARE = f'data:image/svg+xml,<svg xmlns="{_NAMESPACE}" width="99" height="99">'
_SQUARE += '<rect width="99" height="99" fill="rgb(1,254,77)"/></svg>'
_EMBEDDED = re.compile(
    r"\s*data:(image/(png|jpe?g|gif|webp|svg\+xml)|text/plain|)(;[^,#]*)?,", re.I
)

Simplifier = Callable[[Element, float], None]

ElementTree.register_namespace("", _NAMESPACE)


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def named(tag: str) -> str:
    return f"{{{_NAMESPACE}}}{tag}"


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]


def length_of(text: str, whole: float = 0) -> float:
    """A length in pixels, which may be a percentage of a `whole`. 0 for what is no length."""
    found = re.fullmatch(rf"\s*({NUMBER})\s*([a-z%]*)\s*", text)
    return float(found[1]) * (_PIXELS | {"%": whole / 100}).get(found[2], 0) if found else 0.0


def with_own_copies(root: Element) -> tuple[dict[Element, Element], dict[Element, Element]]:
    """Point each `use` at a copy of its own. Gives those, and the original of each copied part."""
    by_id = {f"#{each.get('id')}": each for each in root.iter()}
    copies: dict[Element, Element] = {}
    originals: dict[Element, Element] = {}
    uses = [each for each in root.iter() if tag_of(each) == "use"]
    for use in uses:
        if (used := by_id.get(use.get(HREFS[0]) or use.get(HREFS[1], ""))) is None:
            continue
        copies[use] = made = copy.deepcopy(used)
        for part, original in zip(made.iter(), used.iter(), strict=True):
            originals[part] = original
            part.attrib.pop("id", None)
            if tag_of(part) == "use":
                uses.append(part)
        if len(originals) > _MAX_COPIES:
            raise MusterError(f"its uses are over the limit of {_MAX_COPIES:,} elements")
    for number, (use, made) in enumerate(copies.items()):
        made.set("id", name := f"muster-copy-{number}")
        use.attrib.pop(HREFS[1], None)
        use.set(HREFS[0], f"#{name}")
    ElementTree.SubElement(root, named("defs")).extend(copies.values())
    return copies, originals


def _effort(elements: list[Element]) -> float:
    """About how many times as long as plain art its filters take to draw."""
    uses = sum("filter" in each.attrib or "filter" in each.get("style", "") for each in elements)
    wide = sum(tag_of(each) in ("feMorphology", "feConvolveMatrix") for each in elements)
    return 1 + uses / 4 + 4 * wide


def framed(markup: str, box: Array, size: tuple[int, int]) -> str:
    """A document of `size` pixels that shows the left, top, width and height `box` of a markup."""
    view = " ".join(map(str, box.tolist()))
    frame = f'width="{size[0]}" height="{size[1]}" viewBox="{view}" preserveAspectRatio="none"'
    return f'<svg xmlns="{_NAMESPACE}" {frame}>{markup}</svg>'


class Document:
    """A file within the limits. Its markup names no other file.

    `simplify` rewrites what the renderer does not know. It gets the root and the page's `unit`.
    """

    def __init__(self, data: bytes, name: str, simplify: Simplifier) -> None:
        self._name = name
        try:
            self._root = root = ElementTree.fromstring(data.lstrip())
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            line = f", line {error.position[0]}" if hasattr(error, "position") else ""
            cause = "unpack it first" if data[:2] == b"\x1f\x8b" else str(error).partition(":")[0]
            raise MusterError(f"{name}{line}: this is not a readable SVG file: {cause}") from None
        if tag_of(root) != "svg":
            raise MusterError(f"{name} is not an SVG file")
        elements = list(root.iter())
        self._by_id = {f"#{each.get('id')}": each for each in elements}
        self._counts: dict[Element, int] = {}
        self._count(root, 0)
        self.text = "".join("".join(e.itertext()) for e in elements if tag_of(e) == "text")
        if any(
            tag_of(each) == "flowRoot" and "".join(each.itertext()).strip() for each in elements
        ):
            raise MusterError(f"{name} has flowed text. In Inkscape, use Text > Convert to Text")
        for element in elements:
            if "}" not in element.tag:
                element.tag = named(element.tag)
            if tag_of(element) == "image":
                self._simplify_embedded(element, simplify)
        # Each box is one that the art may lie in.
        self.boxes, self.unit = self._page()
        try:
            simplify(root, self.unit)
        except MusterError as error:
            raise error.about(name) from None
        except RecursionError:
            raise MusterError(f"{name} has CSS that is nested too deeply") from None
        self.effort = _effort(list(root.iter()))
        self._links = [(each, link) for each in root.iter() for link in self._unlinked(each)]

    def _simplify_embedded(self, image: Element, simplify: Simplifier) -> None:
        """An SVG file that is embedded as a picture has styles of its own."""
        for href in HREFS:
            kind, _, content = image.get(href, "").strip().partition(",")
            if not kind.lower().startswith("data:image/svg+xml"):
                continue
            data = unquote_to_bytes(content)
            with suppress(binascii.Error):
                data = base64.b64decode(data + b"==") if kind.endswith(";base64") else data
            # One that is packed, or has no size of its own, is left to the renderer.
            if b"<svg" in data and len((inner := Document(data, self._name, simplify)).boxes) == 1:
                packed = base64.b64encode(inner.markup().encode()).decode()
                image.set(href, f"data:image/svg+xml;base64,{packed}")

    def _count(self, element: Element, depth: int) -> int:
        """How many shapes an element draws, with those that it uses."""
        if element not in self._counts and depth <= _MAX_DEPTH:
            used = [self._by_id.get(element.get(href, "")) for href in HREFS]
            parts = [*element, *(e for e in used if e is not None and tag_of(element) == "use")]
            own = max(tag_of(element) in _SHAPES, 0 if parts else tag_of(element) in ("g", "use"))
            self._counts[element] = own + sum(self._count(part, depth + 1) for part in parts)
        if depth > _MAX_DEPTH:
            raise MusterError(f"{self._name} is over the limit of {_MAX_DEPTH} nested groups")
        if self._counts[element] > MAX_SHAPES:
            raise MusterError(f"{self._name} is over the limit of {MAX_SHAPES:,} shapes")
        return self._counts[element]

    def _unlinked(self, element: Element) -> list[str]:
        """Takes a picture's links to files and addresses away, and gives them."""
        if tag_of(element) not in ("image", "feImage"):
            return []
        links = {key: link for key, link in element.items() if key.rpartition("}")[2] == "href"}
        for key, link in list(links.items()):
            is_part = tag_of(element) == "feImage" and link in self._by_id
            if is_part or _EMBEDDED.match(link):
                del links[key]
            else:
                del element.attrib[key]
        return list(links.values())

    def _page(self) -> tuple[list[Array], float]:
        """Boxes to look in, and the length of one of the file's own units there."""
        root = self._root
        view = numbers_in(root.get("viewBox", ""))[2:]
        width, height = (max(length_of(root.get(key, "")), 0) for key in ("width", "height"))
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

"""An SVG file as ink."""

from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.formats.svg import Document
from ...core.model.ink import Ink
from ...core.sampling.pixels import differs, grown, width_of
from . import fonts
from .renderer import USUAL_PIXELS, Renderer, renderer, size_for
from .svg_strokes import keep_widths
from .svg_styles import apply_styles

# Without soft edges every pixel has the color of one shape, and shapes that abut have no seam.
_CRISP = "shape-rendering: crispEdges; text-rendering: optimizeSpeed;"
_GENERIC_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")
_LINE_PIXELS = 2.2
# Slow filters are drawn with up to this many times fewer pixels.
_MOST_SAVING = 5


def _simplify(root: Element, unit: float) -> None:
    keep_widths(root, apply_styles(root), unit)


def read_svg(data: bytes, name: str) -> dict[str, Array]:
    """The `Ink` of a file, as arrays to store."""
    document = Document(data, name, _simplify)
    characters = sorted(filter(fonts.needs_glyph, set(document.text)))
    found = {character: fonts.fallback_for({character}) for character in characters}
    faces = (
        list(dict.fromkeys(filter(None, [next(fonts.fallbacks()), *found.values()])))
        if found
        else []
    )
    usual = {f"{kind}_family": faces[0].family for kind in _GENERIC_FAMILIES if faces}
    try:
        with renderer([face.data for face in faces], skip_system_fonts=not faces, **usual) as pen:
            _refuse_boxes(pen, [character for character, face in found.items() if not face])
            _refuse_links(pen, document)
            ink = _ink(pen, document)
    except MusterError as error:
        raise error.about(name) from None
    if ink is None:
        raise MusterError(f"{name} has no visible shapes on its page")
    return ink.arrays()


def _refuse_boxes(pen: Renderer, characters: list[str]) -> None:
    """Raises for a character that the system's fonts lack too."""

    def look(character: str) -> Array:
        return pen.draw(
            f'<text y="12">{escape(character)}</text>', np.array([0, 0, 16, 16]), (32, 32)
        )

    for character in characters[:20]:
        if np.array_equal(look(character), look("\U0010fffd")):
            raise fonts.lacking(character)


def _refuse_links(pen: Renderer, document: Document) -> None:
    """Raises if the art would look different with the pictures that it links to."""
    if linked := document.with_stand_ins():
        for box in document.boxes:
            without = pen.draw(document.markup(), box, (256, 256))
            if not np.array_equal(pen.draw(linked[1], box, (256, 256)), without):
                link = linked[0][:80].partition(",")[0]
                raise MusterError(f"it links to the picture {link!r}. Embed that as a PNG or JPEG")


def _ink(pen: Renderer, document: Document) -> Ink | None:
    markup = document.markup()
    if (box := pen.inked_box(markup, document.boxes)) is None:
        return None
    box, size = size_for(box, USUAL_PIXELS / min(document.effort, _MOST_SAVING))
    crisp = pen.draw(markup, box, size, _CRISP)
    # Art that is translucent all over is still art. A faint shadow beside solid ink is not.
    faintest = max(int(crisp[..., 3].max()) // 2, 1)
    colors, shown = crisp[..., :3], crisp[..., 3] >= faintest
    filled, stroked = shown, np.zeros_like(shown)
    middle = stroked
    if "stroke" in markup:
        whole = pen.draw(markup, box, size, "filter: none;")
        fills = pen.draw(markup, box, size, "filter: none; stroke: none;")
        width = _LINE_PIXELS * box[2] / size[0] / document.unit
        for _ in range(3):
            lines = pen.draw(markup, box, size, f"filter: none; stroke-width: {width:.12f};")
            # A transform scales the strokes' width too.
            if (found := width_of(differs(lines, fills, 127))) < 2 * _LINE_PIXELS:
                break
            width *= _LINE_PIXELS / found
        stroked = differs(whole, fills, 0) & (shown | (lines[..., 3] >= faintest) | grown(shown, 1))
        middle = stroked & differs(lines, fills, 0)
        # A stroke that is thinner than a pixel would break up.
        hairline = middle & ~shown & (lines[..., 3] >= faintest)
        colors = np.where(hairline[..., None], lines[..., :3], colors)
        shown = shown | hairline
        filled, stroked, middle = (
            shown & (fills[..., 3] >= faintest),
            stroked & shown,
            middle & shown,
        )
    return Ink(colors * shown[..., None], shown, filled, stroked, middle) if shown.any() else None

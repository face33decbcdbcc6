"""Pages as a PDF file, in Blender's own fonts. Text stays text, in any script."""

import tempfile
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from ...core.base.errors import MusterError
from ...core.formats.files import written_whole
from ...core.papers.pages import Band, Page, Spot, Trace, Words
from . import fonts
from .libraries import library

# Below this are Latin, Greek and Cyrillic, whose letters need no shaping.
_PLAIN_END = "\u0530"


def _printable(text: str) -> str:
    kept = (each for each in text if unicodedata.category(each) not in ("Cc", "Cs"))
    return unicodedata.normalize("NFC", "".join(kept))


class PdfFile:
    """It takes a font in when a text first needs that."""

    def __init__(self, title: str, folder: Path) -> None:
        library("fontTools")
        with warnings.catch_warnings():
            # It asks for Pillow, which only pictures need.
            warnings.simplefilter("ignore")
            self._pdf = library("fpdf").FPDF(unit="pt")
        self._pdf.set_auto_page_break(False)
        self._pdf.set_margin(0)
        self._pdf.c_margin = 0
        self._pdf.alias_nb_pages(None)
        self._pdf.set_title(_printable(title))
        self._pdf.set_creator("Muster")
        self._folder, self._faces = folder, [own := next(fonts.fallbacks())]
        self._parts: dict[tuple[fonts.Face, str], fonts.Face] = {}
        self._take_in(own)
        self.width = lru_cache(maxsize=100_000)(self._width)

    def _take_in(self, face: fonts.Face) -> None:
        (path := self._folder / f"{face.family}.ttf").write_bytes(face.data)
        self._pdf.add_font(face.family, fname=path)
        self._pdf.set_fallback_fonts([each.family for each in self._faces])

    def _face_of(self, text: str) -> fonts.Face:
        """The font of its first letter that the usual one lacks. Others come in as fallbacks."""
        found = self._faces[0]
        for letter in filter(fonts.needs_glyph, reversed(text)):
            if letter not in self._faces[0].characters:
                if not (face := fonts.fallback_for({letter})):
                    raise MusterError(
                        f"{text!r} cannot be printed: no font has U+{ord(letter):04X}"
                    )
                if face.has_cubic_outlines:
                    # Not every reader can take the text of such a font out of a PDF again.
                    if (face, text) not in self._parts:
                        self._parts[face, text] = face.part({*text}, f"Part{len(self._parts)}")
                    face = self._parts[face, text]
                if (found := face) not in self._faces:
                    self._faces.append(face)
                    self._take_in(face)
        return found

    def _set(self, text: str, size: float) -> bool:
        """Pick the font for a text. Returns whether that is plain."""
        face = self._faces[0] if text.isascii() else self._face_of(text)
        is_marked = not text.isascii() and any(map(unicodedata.combining, text))
        is_plain = face is self._faces[0] and max(text, default="") < _PLAIN_END and not is_marked
        is_shaped = is_marked or not (is_plain or fonts.is_unshaped(text))
        if is_shaped:
            library("uharfbuzz")
        if is_shaped or self._pdf.text_shaping:
            self._pdf.set_text_shaping(is_shaped)
        self._pdf.set_font(face.family, size=size)
        return is_plain

    def _width(self, text: str) -> float:
        self._set(text := _printable(text), 10)
        return float(self._pdf.get_string_width(text)) / 10

    def _write(self, words: Words) -> None:
        pdf, text = self._pdf, _printable(words.text)
        is_plain = self._set(text, words.size)
        pdf.set_text_color(*words.ink)
        if is_plain:
            pdf.text(words.x, words.y, text)
        else:
            # A cell has its baseline at 0.8 of its height.
            pdf.set_xy(words.x, words.y - 0.8 * words.size)
            pdf.cell(h=words.size, text=text)

    def add(self, page: Page) -> None:
        pdf = self._pdf
        pdf.add_page(format=page.size)
        for mark in page.marks:
            if isinstance(mark, Words):
                self._write(mark)
            elif isinstance(mark, Trace):
                pdf.set_draw_color(*mark.ink)
                pdf.set_line_width(mark.width)
                pdf.polyline(mark.points.tolist())
            elif isinstance(mark, Spot):
                pdf.set_fill_color(*mark.ink)
                pdf.circle(mark.x, mark.y, mark.radius, style="F")
            elif isinstance(mark, Band):
                pdf.set_fill_color(*mark.ink)
                pdf.rect(*mark[:4], style="F")

    def save(self, path: Path, pages: Iterable[Page]) -> None:
        for page in pages:
            self.add(page)
        with written_whole(path) as temporary:
            temporary.write_bytes(self._pdf.output())


@contextmanager
def document(title: str) -> Iterator[PdfFile]:
    with tempfile.TemporaryDirectory() as folder:
        yield PdfFile(title, Path(folder))

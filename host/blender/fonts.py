"""Fonts as files that the renderer reads. It takes no WOFF2, which all of Blender's own are."""

import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from .libraries import library

_EM = 2048
_UNSHAPED = ("", "Latin", "Greek", "Cyrillic", "Han", "Hiragana", "Katakana", "Hangul")
# The colors of glyphs would hide which letter a pixel belongs to.
_COLOR_TABLES = ("COLR", "CPAL", "CBDT", "CBLC", "sbix", "SVG ")


class Face:
    """A TrueType, OpenType or WOFF font. `family` is its name for the renderer."""

    def __init__(self, data: bytes, family: str) -> None:
        self.family = family
        self._font = font = library("fontTools.ttLib").TTFont(
            io.BytesIO(data), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False
        )
        self.characters = frozenset(map(chr, font.getBestCmap() or ()))
        self.weight = font["OS/2"].usWeightClass if "OS/2" in font else 400
        # In ems. Blender sets lines this far apart too.
        self.height = (font["head"].yMax - font["head"].yMin) / font["head"].unitsPerEm

    @cached_property
    def data(self) -> bytes:
        font, written = self._font, io.BytesIO()
        for tag in set(_COLOR_TABLES) & set(font.keys()):
            del font[tag]
        font["name"].names = []
        for number in (1, 6):
            font["name"].setName(self.family, number, 3, 1, 0x409)
        # Tables that were only looked at are copied. Packing a large one again takes a minute.
        font.tables = {tag: font[tag] for tag in ("name", "GlyphOrder")}
        font.flavor = None
        font.save(written, reorderTables=None)
        return written.getvalue()

    @property
    def has_cubic_outlines(self) -> bool:
        return "glyf" not in self._font

    def part(self, characters: set[str], family: str) -> "Face":
        """A TrueType font of some of its characters, without shaping."""
        font, shapes = self._font, {}
        glyphs, names = font.getGlyphSet(), font.getBestCmap()
        own = {ord(each): names[ord(each)] for each in sorted(characters & self.characters)}
        for name in dict.fromkeys([".notdef", *own.values()]):
            pen = library("fontTools.pens.ttGlyphPen").TTGlyphPen(None)
            glyphs[name].draw(library("fontTools.pens.cu2quPen").Cu2QuPen(pen, 1, True))
            shapes[name] = pen.glyph()
        metrics = {name: font["hmtx"][name] for name in shapes}
        return _built(font["head"].unitsPerEm, own, shapes, metrics, family)


def _built(
    em: int,
    names: Mapping[int, str],
    shapes: Mapping[str, Any],
    metrics: Mapping[str, tuple[int, int]],
    family: str,
) -> Face:
    builder = library("fontTools.fontBuilder").FontBuilder(em, isTTF=True)
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap(names)
    builder.setupGlyf(shapes)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=em, descent=-em // 4)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost(keepGlyphNames=False)
    builder.save(written := io.BytesIO())
    return Face(written.getvalue(), family)


def face_of(data: bytes, family: str) -> Face | None:
    """None for a font that only Blender reads, such as one of Type 1."""
    library("fontTools.ttLib")
    try:
        face = Face(data, family)
        return face if face.characters and face.data else None
    except Exception:
        return None


def face_from(glyphs: Mapping[str, tuple[Sequence[Array], float]], family: str) -> Face:
    """A font of these characters, each with its (n, 3) outlines and its advance, in ems."""
    shapes, metrics = {}, {}
    for character, (loops, advance) in {"\0": ((), 0.5), **glyphs}.items():
        pen = library("fontTools.pens.ttGlyphPen").TTGlyphPen(None)
        for loop in loops:
            first, *others = map(tuple, (loop[:, :2] * _EM).tolist())
            pen.moveTo(first)
            for point in others:
                pen.lineTo(point)
            pen.closePath()
        name, left = f"u{ord(character):X}", min((loop[:, 0].min() for loop in loops), default=0)
        shapes[name], metrics[name] = pen.glyph(), (max(round(advance * _EM), 0), round(left * _EM))
    names = {ord(character): f"u{ord(character):X}" for character in glyphs}
    face = _built(_EM, names, shapes, metrics, family)
    face.height = 1.0
    return face


@cache
def _bundled(path: Path) -> Face:
    library("brotli")
    return Face(path.read_bytes(), f"Muster{''.join(filter(str.isalnum, path.stem))}")


def fallbacks(script: str = "") -> Iterator[Face]:
    """Blender's fonts, that of a script first. The last resort is left out: it draws boxes."""

    def rank(path: Path) -> Any:
        is_own = bool(script) and script in path.stem
        is_general = "Mono" in path.stem or "Math" in path.stem
        return (
            not is_own,
            path.stem != "Inter",
            is_general,
            "Emoji" not in path.stem,
            path.stat().st_size,
        )

    library("fontTools")
    folder = Path(bpy.utils.system_resource("DATAFILES", path="fonts"))  # type: ignore[attr-defined]
    paths = (path for path in folder.glob("*.woff2") if path.stem != "lastresort")
    return map(_bundled, sorted(paths, key=rank))


def script_of(character: str) -> str:
    """The name of a character's script. Empty for those that all scripts share."""
    data = library("fontTools.unicodedata")
    name = data.script_name(data.script(character))
    return "" if name in ("Common", "Inherited", "Unknown") else str(name)


def is_unshaped(text: str) -> bool:
    """Whether its letters keep their forms, whatever stands beside them."""
    return all(script_of(each) in _UNSHAPED for each in text)


def needs_glyph(character: str) -> bool:
    is_selector = unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    return not (
        is_selector or character.isspace() or unicodedata.category(character) in ("Cf", "Cc")
    )


def fallback_for(characters: set[str]) -> Face | None:
    script = max(map(script_of, characters), default="")
    return next((face for face in fallbacks(script) if characters <= face.characters), None)


def lacking(character: str) -> MusterError:
    name = unicodedata.name(character, "").lower() or "the character"
    return MusterError(f"no font has {name} (U+{ord(character):04X}). Pick a font that has it")

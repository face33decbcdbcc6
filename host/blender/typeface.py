"""Text in any font and script. Each letter gets a font that has it, and the renderer shapes it."""

import itertools
import unicodedata
import zlib
from collections.abc import Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import digest
from ...core.base.errors import MusterError
from ...core.formats import directions
from ...core.model.ink import MOST_PIXELS, Ink
from ...core.model.sources import letter_numbers
from . import fonts, lettering, probe
from .fonts import Face
from .renderer import USUAL_PIXELS, renderer, size_for

_MAX_TEXT = 5000
# Blender's own font has all characters below this, and they need no shaping.
_LATIN_1_END = "\u0100"
_EM, _LEAST_PIXELS_PER_EM = 100, 48
# Shaped scripts have tall letters. Their lines are at least this many ems apart.
_TALL = 1.4
_SHIFTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_RUNS_LEFT = "\N{RIGHT-TO-LEFT MARK}"


class _Cluster(NamedTuple):
    """A letter with its marks, or a blank. `number` is the place of its first character."""

    text: str
    number: int


class _TextRun(NamedTuple):
    """Clusters that are shaped together. At an odd `level` they run to the left."""

    face: Face
    level: int
    clusters: list[_Cluster]


def _lines(text: str, numbers: Array) -> list[list[_Cluster]]:
    lines: list[list[_Cluster]] = [[]]
    for at, character in enumerate(text):
        line = lines[-1]
        if character == "\n":
            lines.append([])
        elif character.isspace():
            line.append(_Cluster(" ", at))
        elif unicodedata.category(character) == "Cc":
            continue
        elif line and line[-1].text != " " and numbers[at, 0] == numbers[at - 1, 0]:
            line[-1] = _Cluster(line[-1].text + character, line[-1].number)
        else:
            line.append(_Cluster(character, at))
    return lines


def _runs(line: list[_Cluster], faces: Mapping[str, Face]) -> list[_TextRun]:
    """The parts of a line that have one font, script and direction, from left to right."""
    starts = "".join(cluster.text[0] for cluster in line)
    scripts = [fonts.script_of(character) for character in starts]
    for at in range(1, len(scripts)):
        scripts[at] = scripts[at] or scripts[at - 1]
    kinds = zip(
        (faces[each.text] for each in line), directions.levels(starts), scripts, strict=True
    )
    runs = [
        _TextRun(face, level, [cluster for _, cluster in run])
        for (face, level, _), run in itertools.groupby(zip(kinds, line, strict=True), itemgetter(0))
    ]
    return [runs[at] for at in directions.left_to_right([run.level for run in runs])]


def _markup(run: _TextRun, y: float, gap: float, numbered: bool) -> str:
    """A run, with each letter's number as its color. With a `y` of its own it is shaped alone."""
    texts = [escape(cluster.text) for cluster in run.clusters]
    if run.level % 2:
        # The marks take room between letters too.
        texts[0], gap = _RUNS_LEFT + texts[0], -gap
        texts[-1] += _RUNS_LEFT
    if numbered:
        pairs = zip(run.clusters, texts, strict=True)
        texts = [f'<tspan fill="#{each.number:04x}00">{text}</tspan>' for each, text in pairs]
    font = f'font-family="{run.face.family}" font-weight="{run.face.weight}"'
    return f'<tspan y="{y}" dx="{gap:.6f}" {font}>{"".join(texts)}</tspan>'


def _aligned(pixels: Array, numbers: Array, share: float) -> Array:
    """A text's pixels, with each line moved by a share of the room that it has to its right."""
    row, column = np.nonzero(pixels[..., 3] == 255)
    inked = pixels[row, column]
    line = numbers[inked[:, 0].astype(np.intp) * 256 + inked[:, 1], 2]
    left, right = np.full(line.max(initial=0) + 1, pixels.shape[1]), np.zeros(len(numbers), np.intp)
    np.minimum.at(left, line, column)
    np.maximum.at(right, line, column)
    room = pixels.shape[1] - 1 - (right[line] - left[line])
    moved = np.zeros_like(pixels)
    moved[row, column - left[line] + (share * room).astype(np.intp)] = inked
    return moved


def _face_for(cluster: str, own: Face) -> Face:
    needed = set(filter(fonts.needs_glyph, cluster))
    if needed <= own.characters:
        return own
    if face := fonts.fallback_for(needed):
        return face
    lacking = (each for each in cluster if each in needed and not fonts.fallback_for({each}))
    raise fonts.lacking(next(lacking, cluster[-1]))


class BlenderFont:
    """A font of Blender's, or with None its own."""

    def __init__(self, font: Any) -> None:
        self._font = None if font and font.filepath == "<builtin>" else font
        packed = font and font.packed_file
        self.key = digest(zlib.crc32(packed.data) if packed else font.filepath) if font else ""

    def draw(
        self, text: str, align: str, tracking: float, leading: float
    ) -> Ink | Mapping[str, Array]:
        if len(text) > _MAX_TEXT:
            raise MusterError(f"the text is over the limit of {_MAX_TEXT:,} characters")
        if not probe.in_session():
            raise MusterError("the text has not been drawn yet")
        text = unicodedata.normalize("NFC", text)
        if not self._font and max(text) < _LATIN_1_END:
            return lettering.drawn(text, align, tracking, leading)
        return self._shaped(text, align, tracking, leading) or {}

    def _own_face(self, text: str) -> Face:
        """The font itself, or one made of the glyphs that Blender draws with it."""
        if font := self._font:
            path = Path(bpy.path.abspath(font.filepath, library=font.library))
            data = font.packed_file.data if font.packed_file else path.read_bytes()
            if face := fonts.face_of(data, "MusterOwn"):
                return face
        # Brackets are turned round in lines that run to the left.
        plain = {*text, *" ()[]{}<>«»"} & next(fonts.fallbacks()).characters
        letters = (each for each in plain if not unicodedata.category(each).startswith("M"))
        return fonts.face_from(lettering.glyphs(self._font, sorted(letters)), "MusterOwn")

    def _shaped(self, text: str, align: str, tracking: float, leading: float) -> Ink | None:
        numbers, own = letter_numbers(text), self._own_face(text)
        lines = _lines(text, numbers)
        faces = {each: _face_for(each, own) for each in {c.text: 0 for line in lines for c in line}}
        is_tall = not all(fonts.is_unshaped(each[0]) for each in faces)
        pitch = _EM * leading * max(own.height, _TALL * is_tall)
        gap = _EM * own.height * (tracking - 1) / 2

        rows = [_runs(line, faces) for line in lines]

        def markup(numbered: bool) -> str:
            texts = "".join(
                f"<text>{''.join(_markup(run, at * pitch, gap, numbered) for run in runs)}</text>"
                for at, runs in enumerate(rows)
            )
            size = f'font-size="{_EM}" style="font-optical-sizing: none"'
            return f'<g {size} letter-spacing="{gap:.6f}" xml:space="preserve">{texts}</g>'

        reach = (max(map(len, lines)) + 6) * (2 * _EM + abs(gap))
        page = np.array([-reach / 4, -3 * _EM, 1.25 * reach, len(lines) * pitch + 6 * _EM])
        with renderer([face.data for face in dict.fromkeys([own, *faces.values()])]) as pen:
            if (box := pen.inked_box(markup(False), [page])) is None:
                return None
            sharp = box[2:].prod() * (_LEAST_PIXELS_PER_EM / _EM) ** 2
            box, size = size_for(box, np.clip(sharp, USUAL_PIXELS, MOST_PIXELS))
            pixels = pen.draw(markup(True), box, size, "text-rendering: optimizeSpeed;")
        pixels = _aligned(pixels, numbers, _SHIFTS[align])
        shown = pixels[..., 3] == 255
        nothing = np.zeros_like(shown)
        return Ink(pixels[..., :3], shown, shown, nothing, nothing, numbers)

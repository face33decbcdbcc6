"""A field, a floor or a stage, and places in its words. Its middle is the world's origin."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError

INCH = 0.0254
_FOOT, _STEP = 12 * INCH, 22.5 * INCH
# Each line's name, and its metres from the middle: to either side, or toward the back.
Lines: TypeAlias = tuple[tuple[str, float], ...]
_ACROSS, _ALONG = {"inside": -1, "outside": 1}, {"in front of": -1, "behind": 1}
_STEPS = r"(?:(?P<whole>\d*[.]?\d+)(?![\d/]))? ?(?:(?P<over>\d+)/(?P<under>[1-9]\d*))?"
# Other ways to say the same.
_WORDINGS = {
    r"(?<=\d),(?=\d)": ".",
    r"\bthe ": "",
    r"\b(?:yards?|yds?)\.?(?: (?:line|ln))?(?!\w)": "yd ln",
    r"\bgoal ?line\b": "0 yd ln",
    r"\bside line\b": "sideline",
    r"\bupstage of\b": "behind",
    r"\bdownstage of\b": "in front of",
    r"\b(stage \w+) of (center line)": r"outside \2 \1",
    r"\b(on|inside|outside) (\d+)(?=\s*(?:[,;]|$))": r"\1 \2 yd ln",
}


class Place(NamedTuple):
    """Two phrases, and the point in metres that they stand for."""

    across: str
    along: str
    point: tuple[float, float]

    def __str__(self) -> str:
        return f"{self.across}, {self.along}"


@dataclass(frozen=True)
class Venue:
    """All lengths are in real metres. The front is toward -Y."""

    kind: str
    step: float
    # The names of the audience's left and right.
    sides: tuple[str, str]
    side_lines: Lines
    depth_lines: Lines
    # Left, front, right and back.
    bounds: tuple[float, float, float, float]
    # In steps.
    rounding: float = 0.25
    # The y of hash marks as they are painted, which may lie off the lines that bands count from.
    hashes: tuple[float, ...] = ()

    def _rounded(self, metres: float) -> float:
        return float(np.floor(metres / self.step / self.rounding + 0.5 + 1e-6) * self.rounding)

    def _phrase(self, lines: Lines, metres: float, ways: tuple[str, str]) -> tuple[str, float]:
        """In a tie, the line toward the middle or the front."""
        first = min(at for _, at in lines)
        near = first + self._rounded(metres - first) * self.step
        name, at = min(lines, key=lambda line: (round(abs(near - line[1]), 5), line[1]))
        steps = self._rounded(metres - at)
        size = f"{abs(steps):.10g} step{'s' * (abs(steps) != 1)}"
        return f"{size} {ways[steps > 0]} {name}" if steps else f"On {name}", at + steps * self.step

    def place(self, x: float, y: float) -> Place:
        across, aside = self._phrase(self.side_lines, abs(x), ("inside", "outside"))
        along, depth = self._phrase(self.depth_lines, y, ("in front of", "behind"))
        side = f"{self.sides[x > 0]}: " * (abs(aside) > 1e-6)
        return Place(side + across, along, (aside if x > 0 else -aside, depth))

    def _read(self, words: str, lines: Lines, ways: dict[str, int]) -> tuple[float | None, str]:
        """The metres of one phrase, and the other words."""
        known = {_plain(name): at for name, at in lines}
        names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        off = rf"(?=[.\d]){_STEPS} ?(?:steps? )?(?P<way>{'|'.join(ways)})"
        if not (found := re.search(rf"(?:\bon|{off}) (?P<line>{names})(?!\w)", words)):
            return None, words
        steps = float(found["whole"] or 0) + int(found["over"] or 0) / int(found["under"] or 1)
        metres = known[found["line"]] + steps * ways.get(found["way"], 0) * self.step
        return metres, f"{words[: found.start()]} {words[found.end() :]}"

    def point(self, words: str) -> tuple[float | None, float | None]:
        """The x and y that some words give. Either may be left out."""
        rest, side = _plain(words), None
        for at in sorted((0, 1), key=lambda at: -len(self.sides[at])):
            less = re.sub(rf"(?<!\w){re.escape(_plain(self.sides[at]))}(?!\w)", ";", rest, count=1)
            rest, side = (less, at) if side is None and less != rest else (rest, side)
        x, rest = self._read(rest, self.side_lines, _ACROSS)
        y, rest = self._read(rest, self.depth_lines, _ALONG)
        if (rest := rest.strip(" ,;:.")) or x is y is None:
            example = self.place(-2.5 * self.step, self.depth_lines[0][1] + 4 * self.step)
            lines = ", ".join(name for name, _ in (*self.depth_lines, *self.side_lines))
            raise MusterError(
                f"{rest or words!r} is no place of this venue. Write it as '{example}'. "
                f"Its lines are: {lines}"
            )
        if x and side is None:
            raise MusterError(f"{words!r} needs a side: {' or '.join(self.sides)}")
        return (-x if x and side == 0 else x), y

    def snapped(self, point: Array, steps: float = 1) -> Array:
        """The nearest (2,) point that is a multiple of so many steps from the middle and front."""
        origin = np.array([0, min(at for _, at in self.depth_lines)])
        return np.asarray(
            origin + np.rint((point - origin) / (steps * self.step)) * steps * self.step
        )

    def beyond(self, points: Array) -> Array:
        """How far each of some (..., 2) points is outside the bounds."""
        outside = np.maximum(np.subtract(self.bounds[:2], points), points - self.bounds[2:])
        return np.asarray(np.linalg.norm(outside.clip(0), axis=-1))

    def markings(self) -> Array:
        """(s, 2, 2): the ends of all that is painted on it."""
        left, front, right, back = self.bounds
        xs = {way * at for _, at in self.side_lines for way in (-1, 1)}
        found = [((x, front), (x, back)) for x in sorted({*xs, left, right})]
        ys = () if self.hashes else (at for _, at in self.depth_lines)
        found += [((left, y), (right, y)) for y in sorted({*ys, front, back})]
        found += [((x - _FOOT, y), (x + _FOOT, y)) for x in xs for y in self.hashes]
        return np.array(found)


def _plain(words: str) -> str:
    words = unicodedata.normalize("NFKC", re.sub("([¼-¾⅐-⅞])", r" \1", words))
    words = " ".join(words.casefold().replace("\N{FRACTION SLASH}", "/").split())
    for pattern, plain in _WORDINGS.items():
        words = re.sub(pattern, plain, words)
    return words


def _field(kind: str, feet: float, grid: tuple[int, int]) -> Venue:
    front = -80 * _FOOT
    depths = {"front sideline": 0, "front hash": grid[0], "back hash": grid[1], "back sideline": 85}
    return Venue(
        kind,
        _STEP,
        ("Side 1", "Side 2"),
        tuple((f"{50 - 5 * at} yd ln", 8 * at * _STEP) for at in range(11)),
        tuple((name, front + steps * _STEP) for name, steps in depths.items()),
        (-96 * _STEP, front, 96 * _STEP, -front),
        hashes=(front + feet * _FOOT, -front - feet * _FOOT),
    )


def floor(kind: str, width: float, depth: float) -> Venue:
    sides = ("Stage right", "Stage left") if kind == "stage" else ("Side 1", "Side 2")
    return Venue(
        kind,
        24 * INCH,
        sides,
        (("center line", 0), ("quarter line", width / 4), ("side edge", width / 2)),
        (("front edge", -depth / 2), ("middle line", 0), ("back edge", depth / 2)),
        (-width / 2, -depth / 2, width / 2, depth / 2),
    )


def with_true_hashes(field: Venue) -> Venue:
    depths = (field.bounds[1], *field.hashes, field.bounds[3])
    names = (name for name, _ in field.depth_lines)
    return replace(field, depth_lines=tuple(zip(names, depths, strict=True)))


VENUES = {
    "high_school": _field("high_school", 160 / 3, (28, 56)),
    "college": _field("college", 60, (32, 52)),
    "nfl": _field("nfl", 70.75, (38, 48)),
    "gym": floor("gym", 90 * _FOOT, 50 * _FOOT),
    "stage": floor("stage", 40 * _FOOT, 28 * _FOOT),
}


def step_size(metres: float) -> str:
    """A stride as the steps that five yards take."""
    return f"{180 * INCH / metres:.1f} to 5"

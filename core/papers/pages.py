"""What is on a page. Lengths are in points from its top left corner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ..base.arrays import Array

PAPERS = {"letter": (612.0, 792.0), "a4": (595.28, 841.89)}
MARGIN = 30.0
Ink: TypeAlias = tuple[int, int, int]
BLACK, GRAY, PALE, TINT = (0, 0, 0), (120, 120, 120), (195, 195, 195), (232, 232, 232)
# The width of some text that is one point tall.
TextWidth: TypeAlias = Callable[[str], float]


class Words(NamedTuple):
    """One line of text, from its left end and its baseline."""

    x: float
    y: float
    text: str
    size: float
    ink: Ink = BLACK


class Trace(NamedTuple):
    """A line through (p, 2) points."""

    points: Array
    width: float
    ink: Ink


class Spot(NamedTuple):
    """A filled circle."""

    x: float
    y: float
    radius: float
    ink: Ink


class Band(NamedTuple):
    """A filled rectangle, behind all else."""

    x: float
    y: float
    width: float
    height: float
    ink: Ink = TINT


@dataclass
class Page:
    """Its marks are drawn in the order of their list."""

    size: tuple[float, float]
    marks: list[Words | Trace | Spot | Band] = field(default_factory=list)


def fitted(x: float, y: float, text: str, size: float, room: float, width: TextWidth) -> Words:
    """Text on one line, made smaller where it needs more than some room."""
    text = " ".join(text.split())
    return Words(x, y, text, min(size, room / max(width(text), 1e-9)))


def wrapped(text: str, room: float, width: TextWidth) -> list[str]:
    """Lines of text one point tall. A word that is too long has a line of its own."""
    lines = list[str]()
    for word in text.split():
        if lines and width(longer := f"{lines[-1]} {word}") <= room:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines


def minutes(seconds: float) -> str:
    whole, rest = divmod(round(abs(seconds), 1), 60)
    return f"{'-' if seconds < -0.05 else ''}{whole:.0f}:{rest:04.1f}"

"""The list of demos."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .stage import Stage

Builder = Callable[[Stage], Any]


class Demo(NamedTuple):
    """A gallery entry: its texts, the function that builds it, and how to show it."""

    label: str
    tip: str
    # Returns the main formation.
    build: Builder
    seconds: float
    # How far it reaches to the left of its origin.
    reach: float
    # Where a camera looks from, and the second that its thumbnail shows.
    view: tuple[float, float, float]
    highlight: float
    # How much more than the units is in view then.
    margin: float


DEMOS: dict[str, Demo] = {}


def demo(
    label: str,
    seconds: float,
    reach: float,
    highlight: float,
    view: tuple[float, float, float] = (0.25, -1, 0.9),
    margin: float = 1.08,
) -> Callable[[Builder], Builder]:
    """A decorator that lists a builder in `DEMOS`. Its docstring becomes the tooltip."""

    def add(build: Builder) -> Builder:
        DEMOS[build.__name__] = Demo(
            label, (build.__doc__ or "").rstrip("."), build, seconds, reach, view, highlight, margin
        )
        return build

    return add

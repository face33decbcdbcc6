"""Easings: progress in [0, 1] to a share of the way, 0 at the start and 1 at the end."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .arrays import clamped


class Easing(NamedTuple):
    """An easing's tooltip, and its curve from progress to the share of the way."""

    tip: str
    curve: Callable[[Any], Any]


def _bounce(t: Any) -> Any:
    return 1 - np.abs(np.cos(3.5 * np.pi * t * t)) * (1 - t) ** 1.5


# Files store a choice by its position: add new easings at the end.
EASINGS = {
    "smooth": Easing("Start and stop gently", lambda t: t * t * (3 - 2 * t)),
    "linear": Easing("Keep one speed", lambda t: t),
    "smoother": Easing(
        "Start and stop with no jolt in acceleration", lambda t: t**3 * (t * (6 * t - 15) + 10)
    ),
    "ease_in": Easing("Start gently and arrive at speed", lambda t: t * t),
    "ease_out": Easing("Start at speed and arrive gently", lambda t: t * (2 - t)),
    "overshoot": Easing(
        "Pass the goal and settle back. Units may come closer than usual",
        lambda t: t * t * (3 - 2 * t) + 10 * t**3 * (1 - t) ** 2,
    ),
    "bounce": Easing("Reach the goal early and rebound from it", _bounce),
}


def ease(name: str, progress: Any) -> Any:
    """The share of the way at `progress`, a number or array that is first limited to 0 to 1."""
    return EASINGS[name].curve(clamped(progress))

"""Easings: progress in [0, 1] to a share of the way, 0 at the start and 1 at the end."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from .arrays import Array, clamped


class Easing(NamedTuple):
    """An easing's tooltip, and its curve from progress to the share of the way."""

    tip: str
    curve: Callable[[Any], Any]


def _bounce(t: Any) -> Any:
    return 1 - np.abs(np.cos(3.5 * np.pi * t * t)) * (1 - t) ** 1.5


def _overshoot(t: Any, push: float = 10.0) -> Any:
    return t * t * (3 - 2 * t) + push * t**3 * (1 - t) ** 2


# The share of the way by which `overshoot` passes the goal, unless it is given another.
OVERSHOOT = 0.11


@cache
def _pushes() -> tuple[Array, Array]:
    """Rising shares by which the goal is passed, and the push that gives each."""
    pushes = np.r_[np.linspace(3, 9.5, 66), np.linspace(10.5, 45, 70)]
    passes = _overshoot(np.linspace(0.5, 1, 2001)[:, None], cast(Any, pushes)).max(0) - 1
    return np.insert(passes, 66, OVERSHOOT), np.insert(pushes, 66, 10)


# Files store a choice by its position, and a cue's choices go on after these: add none.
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
        _overshoot,
    ),
    "bounce": Easing("Reach the goal early and rebound from it", _bounce),
}


def ease(name: str, progress: Any, overshoot: float = OVERSHOOT) -> Any:
    """The share of the way at `progress`, a number or array that is first limited to 0 to 1."""
    if name == "overshoot":
        return _overshoot(clamped(progress), float(np.interp(overshoot, *_pushes())))
    return EASINGS[name].curve(clamped(progress))


CRUISE = {"cruise": "Speed up, hold one speed and brake, as hard as the units can"}


def cruise(progress: Any, ramp: float) -> Any:
    """As `ease`, for one that speeds up in a share of its time, and brakes in as much."""
    progress, ramp = clamped(progress), max(ramp, 1e-9)
    nearer = 0.5 - np.abs(progress - 0.5)
    rising = np.minimum(nearer, ramp)
    way = rising * (nearer - rising / 2) / (ramp * (1 - ramp))
    return 0.5 + np.sign(progress - 0.5) * (0.5 - way)


def cruising_seconds(way: float, speed: float, acceleration: float) -> float:
    """The time that a way takes from a halt to a halt. On a short one the speed is not reached."""
    if way * acceleration < speed * speed:
        return 2 * math.sqrt(way / acceleration)
    return way / speed + speed / acceleration


def ramp_in(seconds: float, way: float, acceleration: float) -> float:
    """The `ramp` with which a way takes a time. Half, if that takes more acceleration."""
    return (1 - math.sqrt(max(1 - 4 * way / (acceleration * seconds**2), 0))) / 2

"""A small rigged figure with a walk whose feet stay planted, and an idle."""

import math
from typing import Any, NamedTuple

import numpy as np

from .rigs import action_of, rig_of, skin
from .stage import Stage

STRIDE = 1.4
_HIP, _ANKLE = 0.85, 0.05


class Walker(NamedTuple):
    """A figure's armature object, and its walk and idle actions."""

    rig: Any
    walk: Any
    idle: Any


def _foot(phase: float) -> tuple[float, float, float]:
    """A foot's offset: moving back with the ground for half the cycle, then swinging forward."""
    y = np.interp(phase % 1, (0, 0.5, 1), (-STRIDE / 4, STRIDE / 4, -STRIDE / 4))
    return 0, float(y), 0.16 * max(-math.sin(math.tau * phase), 0)


def _bone_of(vertex: Any) -> str:
    x, y, z = vertex.co
    if z > 0.3:
        return "Sword" if y < -0.3 else "Body"
    return "Foot.L" if x > 0 else "Foot.R"


def blows(rig: Any) -> list[Any]:
    """Two actions of one who is armed: a chop and a thrust."""

    def blow(name: str, rise: float, reach: float) -> Any:
        def pose(t: float) -> dict[str, Any]:
            swing = math.sin(math.tau * t)
            lunge = (1 - math.cos(math.tau * t)) / 2
            feet = {"Foot.L": (0, -0.15, 0), "Foot.R": (0, 0.15, 0), "Body": (0, -0.12 * lunge, 0)}
            return feet | {"Sword": (0, 0.2 - reach * lunge, rise * swing)}

        return action_of(rig, name, pose)

    return [blow("Chop", 0.6, 0.3), blow("Thrust", 0.05, 0.6)]


def make(stage: Stage, name: str = "Walker", armed: bool = False) -> Walker:
    """A new figure on the stage, with its actions. Each leg stretches from its hip to its foot."""
    heads = {"Body": (0, 0, _HIP), "Foot.L": (0.11, 0, _ANKLE), "Foot.R": (-0.11, 0, _ANKLE)}
    rig = rig_of(stage, name, heads | ({"Sword": (0, -0.4, 1.2)} if armed else {}))
    parts: list[Any] = [((0, 0, 1.15), (0.42, 0.24, 0.62)), ((0, -0.02, 1.62), (0.22, 0.24, 0.26))]
    for x in (0.11, -0.11):
        parts += [((x, 0, 0.47), (0.15, 0.15, 0.76)), ((x, -0.04, 0.045), (0.15, 0.28, 0.09))]
    skin(stage, rig, parts + [((-0.24, -0.25, 1.2), (0.04, 0.5, 0.07))] * armed, _bone_of)

    def walking(t: float) -> dict[str, Any]:
        return {
            "Foot.L": _foot(t),
            "Foot.R": _foot(t + 0.5),
            "Body": (0, 0, -0.025 * math.cos(2 * math.tau * t)),
        }

    def standing(t: float) -> dict[str, Any]:
        return {
            "Foot.L": (0, 0, 0),
            "Foot.R": (0, 0, 0),
            "Body": (0.015 * math.sin(math.tau * t), 0, 0),
        }

    return Walker(rig, action_of(rig, "Walk", walking), action_of(rig, "Idle", standing))

"""Declare a parameter once: its type, default, range, unit and tooltip.

The constructors return `Any`, so that they can stand as the defaults of a typed function.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, TypeAlias

from ..base.easing import EASINGS, OVERSHOOT
from ..base.limits import MAX_FRAME
from .overrides import Override

# A place from 0 to 1 along a ramp, and its RGBA color.
Stop: TypeAlias = tuple[float, tuple[float, ...]]

HUGE = 1e9
# The `when` of a duration that can be given in beats.
IN_FRAMES = {"duration_beats": (0.0,)}
MAX_SEED = 2**31 - 1

# Types that point at Blender data, and what each accepts.
REFERENCES = {
    "object": "an object",
    "curve": "a curve object",
    "mesh": "a mesh or curve object",
    "collection": "a collection",
    "font": "a font",
    "image": "an image",
    "action": "an action",
    "volume": "a mesh object or an empty",
    "formation": "a formation",
    "projector": "an object or a camera",
    "sound": "a sound, or a sound strip",
    "pieces": "a text, mesh or curve object",
}
# Those of them that are objects, which can move.
OBJECTS = ("object", "curve", "mesh", "volume", "formation", "projector", "pieces")
# Types that are stored as one array.
ARRAYS = ("points", "numbers")
# Types whose value is a path, and whose content is stored in the .blend.
FILES = ("table", "svg", "trajectories")


# A "rate" is left alone. The others give the power of the factor by which they stretch.
TIMES = {"moment": None, "length": 1, "speed": -1, "acceleration": -2, "rate": 0}


class Affects(IntEnum):
    """What a setting can change. Each includes those after it."""

    # Where units are, and so what steering does.
    PLACES = 0
    # The detours that keep them apart.
    DETOURS = 1
    # Which way they face.
    FACING = 2
    # Their colors, names and models.
    LOOK = 3


@dataclass(frozen=True)
class Param:
    """One setting: its type, default, range, unit and tooltip."""

    type: str
    default: Any
    tip: str
    name: str = ""
    label: str = ""
    low: float = -HUGE
    high: float = HUGE
    # The slider's range, where it is narrower than what may be typed.
    soft: tuple[float, float] | None = None
    # "distance", "angle", "factor", "frame", "beats", "speed", "acceleration" or "".
    unit: str = ""
    # What it is in time, which says how retiming changes it: one of `TIMES`, or "".
    time: str = ""
    # On a length: the moment that it begins on, or with a "-" before that, ends on.
    since: str = ""
    # On a moment: it may follow a marker or another item, in place of a frame.
    follows: bool = False
    # In real metres, whatever the scene's unit scale is.
    real: bool = False
    # A dimension that, when set, sizes a layout in place of its spacing.
    sizes: bool = False
    # A dimension that only scales a layout, so that its keys pick no other slots.
    scales: bool = False
    keyable: bool = False
    # Where the default has changed: the value that the keys of saved results leave out.
    first_default: Any = None
    # Files store a choice by its position: add new choices at the end.
    choices: Mapping[str, str] = field(default_factory=dict)
    # Set on rates: how much of the integral is one full cycle.
    period: float = 0.0
    # The parameter has an effect only while these others have one of these values.
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    # What else takes its effect away.
    overridden_by: Override | None = None
    optional: bool = False
    # Data that goes with another parameter, and has no row in a panel.
    hidden: bool = False
    # Few need it, so its row is under More.
    rare: bool = False
    # The first thing that it changes. A stage is keyed only on the settings that reach it.
    affects: Affects = Affects.PLACES
    # On a mesh: the setting that names the vertex group to read with it.
    weighted_by: str = ""
    # On a mesh: slots that have a binding follow it as it moves.
    carries: bool = False
    # On a text: the file setting whose groups are offered as its values.
    groups_of: str = ""
    # On a point: the setting that takes an object, if one is given in its place.
    or_object: str = ""
    # On an object: a formation is read as a `Peer`, whose orders may depend on this one's.
    peer: bool = False
    # On a whole number: the range within which the generator may vary it.
    variety: tuple[int, int] | None = None

    @property
    def varies(self) -> bool:
        """Whether its value may change with time, and so is read through a Signal."""
        return self.keyable or self.type in OBJECTS

    @property
    def full_tip(self) -> str:
        unless = self.overridden_by
        return f"{self.tip}. No effect while {unless.value}" if unless else self.tip

    def named(self, name: str) -> "Param":
        return replace(self, name=name, label=self.label or title(name))

    def applies(self, values: Any) -> bool:
        """Whether it has an effect, given a function from names to current values."""
        return all(values(name) in allowed for name, allowed in self.when.items())


def title(name: str) -> str:
    return name.replace("_", " ").title()


def table(**params: Param) -> dict[str, Param]:
    return {name: param.named(name) for name, param in params.items()}


def number(default: float, tip: str, **more: Any) -> Any:
    return Param("float", float(default), tip, **{"keyable": True, **more})


def distance(default: float, tip: str, **more: Any) -> Any:
    return number(default, tip, **{"unit": "distance", "low": 0.0, **more})


def size(default: float, tip: str, **more: Any) -> Any:
    """A distance that cannot be zero."""
    return distance(default, tip, **{"low": 1e-4, **more})


def angle(default: float, tip: str, **more: Any) -> Any:
    return number(default, tip, unit="angle", **more)


def factor(default: float, tip: str, **more: Any) -> Any:
    return number(default, tip, **{"unit": "factor", "low": 0.0, "high": 1.0, **more})


def speed(default: float, tip: str, **more: Any) -> Any:
    return number(default, tip, **{"unit": "speed", "time": "speed", "low": 0.0, **more})


def rate(default: float, tip: str, period: float = 1.0, **more: Any) -> Any:
    """A speed or frequency. A behavior receives its integral, so keys never jolt the phase."""
    return number(default, tip, period=period, time="rate", **more)


def frame(default: float, tip: str, **more: Any) -> Any:
    limits = {"low": -MAX_FRAME, "high": MAX_FRAME}
    return number(default, tip, **{"unit": "frame", "keyable": False, **limits, **more})


def moment(default: float, tip: str, **more: Any) -> Any:
    """A frame on the timeline."""
    return frame(default, tip, **{"time": "moment", "follows": True, **more})


def length(default: float, tip: str, **more: Any) -> Any:
    """A number of frames."""
    return frame(default, tip, **{"time": "length", "low": 0, **more})


def beats(tip: str, **more: Any) -> Any:
    """A length in beats. Named after one in frames, with "_beats", it takes the place of that."""
    own = {"unit": "beats", "keyable": False, "low": 0, "high": 1e6, "label": "Beats"}
    return number(0, f"{tip}. 0 goes by frames", **{**own, **more})


def whole(default: int, tip: str, **more: Any) -> Any:
    return Param("int", default, tip, **{"keyable": True, "low": 0, "high": 1_000_000, **more})


def seed(tip: str = "Picks another random result", **more: Any) -> Any:
    return whole(0, tip, high=MAX_SEED, keyable=False, **more)


def toggle(default: bool, tip: str, **more: Any) -> Any:
    return Param("bool", default, tip, **more)


def choice(default: str, tip: str, choices: Mapping[str, str], **more: Any) -> Any:
    return Param("choice", default, tip, choices=choices, **more)


def axis(default: str, tip: str, **more: Any) -> Any:
    return choice(default, tip, {a: f"The formation's {a.upper()} axis" for a in "xyz"}, **more)


def easing(default: str, tip: str, **more: Any) -> Any:
    return choice(default, tip, {name: e.tip for name, e in EASINGS.items()}, **more)


def overshoot() -> Any:
    tip = "Share of the way by which the goal is passed"
    return factor(OVERSHOOT, tip, keyable=False, when={"easing": ("overshoot",)})


def text(default: str, tip: str, **more: Any) -> Any:
    return Param("text", default, tip, **more)


def vector(default: tuple[float, float, float], tip: str, **more: Any) -> Any:
    return Param("vector", default, tip, **{"keyable": True, **more})


def color(default: tuple[float, float, float, float], tip: str, **more: Any) -> Any:
    return Param("color", default, tip, low=0.0, **{"keyable": True, **more})


def stops(default: tuple[Stop, ...], tip: str, **more: Any) -> Any:
    return Param("stops", default, tip, **more)


def points(tip: str, **more: Any) -> Any:
    return Param("points", (), tip, hidden=True, **more)


def numbers(tip: str, **more: Any) -> Any:
    return Param("numbers", (), tip, hidden=True, **more)


def file(type: str, tip: str, **more: Any) -> Any:
    return Param(type, "", tip, **more)


def reference(type: str, tip: str, **more: Any) -> Any:
    return Param(type, None, tip, **more)

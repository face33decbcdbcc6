"""Color behaviors: `kind(canvas, **params) -> Paint`. The stack blends that over the units."""

import math
from functools import partial
from typing import Any

import numpy as np

from ...base import seeded
from ...base.arrays import TAU, Array, columns, dots, lerp, normalized, sine, smoothstep
from ...base.cache import memoized
from ...base.streams import Stream
from ...frame.behavior_context import Rate
from ...frame.blending import MODES
from ...frame.canvas import Canvas, Paint
from ...plan.seating.roster import Roster
from ...schema import params as p
from ...schema.registry import BEHAVIORS
from ...schema.settings import TEXT_PARTS, WHITE
from ...schema.values import Vector

color_behavior = partial(BEHAVIORS, group="Color", paints=True, affects=p.Affects.LOOK)
_AXES = {"auto": "Across the figure", **{a: f"Along {a.upper()}" for a in "xyz"}}
_WAYS = {
    **_AXES,
    "distance": "Outward from an object, or from the middle",
    "index": "In the layout's own order",
    **TEXT_PARTS,
}


def blend_mode(default: str = "mix") -> Any:
    return p.choice(default, "How it meets the color below", {n: m.tip for n, m in MODES.items()})


def _center(**more: Any) -> Any:
    return p.reference("object", "The center. Empty is the figure's middle", optional=True, **more)


def hues(turns: Array) -> Array:
    """(n, 4) full colors, for (n,) turns round the color wheel from red."""
    sixths = ((turns - np.floor(turns)) * 6).astype(np.float32)
    colors = np.ones((4, len(sixths)), np.float32)
    colors[0] = np.abs(sixths - 3) - 1
    colors[1], colors[2] = 2 - np.abs(sixths - 2), 2 - np.abs(sixths - 4)
    return colors.clip(0, 1, out=colors).T


@color_behavior(16)
def tint(
    canvas: Canvas,
    *,
    color: Vector = p.color((1.0, 0.1, 0.05, 1.0), "The color to blend toward"),
    blend: str = blend_mode(),
) -> Paint:
    """Color the units that the falloff selects."""
    return Paint(np.array([color]))


@color_behavior(19)
def ramp(
    canvas: Canvas,
    *,
    stops: tuple[p.Stop, ...] = p.stops(
        ((0.0, (0.02, 0.1, 1.0, 1.0)), (0.5, (1.0, 0.03, 0.35, 1.0)), (1.0, (1.0, 0.7, 0.03, 1.0))),
        "Colors, spread evenly, or pairs of a place from 0 to 1 and a color",
    ),
    along: str = p.choice(
        "auto",
        "What picks the color",
        {**_WAYS, "speed": "How fast a unit goes", "time": "Time: all units alike"},
    ),
    center: Array | None = _center(when={"along": ("distance",)}),
    length: float = p.distance(
        0, "The distance that it spans. 0 fits the figure", when={"along": (*_AXES, "distance")}
    ),
    top_speed: float = p.speed(5, "The speed at its end", low=1e-3, when={"along": ("speed",)}),
    scroll: Rate = p.rate(0, "Lengths of the ramp that pass per second", period=2),
    frequency: Rate = p.rate(
        0.25,
        "Times through the ramp per second. With a frame range or a tie, it plays once",
        period=2,
        when={"along": ("time",)},
    ),
    mirror: bool = p.toggle(True, "As it repeats, run back. Off jumps to the start"),
    blend: str = blend_mode(),
) -> Paint:
    """Any number of colors, along an axis, a distance, the slots' order, speed or time."""
    if along != "time":
        length = top_speed if along == "speed" else length
        values, repeats = canvas.along(along, center, length), not scroll.is_idle
    elif (done := _share_of_span(canvas, frequency)) is None:
        values, repeats = np.array([2 * frequency.cycles()]), True
    else:
        values, repeats = done.clip(0, 1), not scroll.is_idle
    if repeats:
        values = values - 2 * scroll.cycles()
        values = np.abs(values - 2 * np.rint(values / 2)) if mirror else values - np.floor(values)
    places, colors = zip(*sorted(stops, key=lambda stop: stop[0]), strict=True)
    return Paint(columns(*(np.interp(values, places, each) for each in zip(*colors, strict=True))))


def _share_of_span(canvas: Canvas, rate: Rate) -> Array | None:
    """(n or 1,): how much of the behavior's range, morph or hold has passed, if it has one.

    One that has no end takes half a cycle of the rate.
    """
    first, last = map(np.atleast_1d, canvas.span)
    if np.isinf(first).any():
        return None
    pace = 2 * abs(rate.signal(canvas.frame)) / (rate.period * rate.clock.fps)
    paces = np.where(last < np.inf, 1 / np.maximum(last - first, 1e-9), pace)
    return np.asarray((canvas.frame - first) * paces)


@color_behavior(20)
def rainbow(
    canvas: Canvas,
    *,
    along: str = p.choice("auto", "The way the hues run", _WAYS),
    center: Array | None = _center(when={"along": ("distance",)}),
    turns: float = p.number(0.85, "Times round the color wheel, across the figure", soft=(0, 4)),
    frequency: Rate = p.rate(0.2, "Times round the color wheel per second"),
    saturation: float = p.factor(1, "How full the colors are"),
    brightness: float = p.number(1, "How bright they are", low=0, soft=(0, 1)),
    blend: str = blend_mode(),
) -> Paint:
    """Run the hue across the formation."""
    colors = hues(canvas.along(along, center) * turns - frequency.cycles())
    if (saturation, brightness) != (1, 1):
        colors[:, :3] = (1 + (colors[:, :3] - 1) * saturation) * brightness
    return Paint(colors)


@color_behavior(21)
def wipe(
    canvas: Canvas,
    *,
    color: Vector = p.color((0.05, 0.4, 1.0, 1.0), "The color that sweeps across"),
    shape: str = p.choice(
        "plane",
        "The shape of its front",
        {
            "plane": "Flat",
            "sphere": "Outward from a center",
            "clock": "Round a center, from the top",
        },
    ),
    along: str = p.choice("auto", "The way it goes", _AXES, when={"shape": ("plane",)}),
    center: Array | None = _center(when={"shape": ("sphere", "clock")}),
    reverse: bool = p.toggle(False, "Go the other way"),
    softness: float = p.factor(0.1, "Share of the figure over which its front fades"),
    width: float = p.factor(
        0, "Share of the figure that a band covers. 0 is no band: all behind it"
    ),
    timing: str = p.choice(
        "auto",
        "What moves it",
        {
            "auto": "Once through its frame range, morph or hold. Without one, over and over",
            "repeat": "Over and over: it fills, and then clears",
            "keyed": "The keys of its progress",
        },
    ),
    frequency: Rate = p.rate(0.25, "Repeats per second", when={"timing": ("auto", "repeat")}),
    progress: float = p.factor(0.5, "How far it has come", when={"timing": ("keyed",)}),
    blend: str = blend_mode(),
) -> Paint:
    """Sweep a color across, as a plane, a sphere or a clock hand."""
    if shape == "clock":
        across, up = canvas.plane @ canvas.around(center).T
        values = np.arctan2(-across, -up, dtype=np.float32) / TAU + 0.5
    else:
        values = canvas.along("distance" if shape == "sphere" else along, center).clip(0, 1)
    values, softness = 1 - values if reverse else values, max(softness, 1e-6)
    done: Any = progress if timing == "keyed" else None
    if timing == "auto":
        done = _share_of_span(canvas, frequency)

    def behind(share: Any, lag: float = 0) -> Array:
        return np.asarray(smoothstep((share * (1 + softness + width) - lag - values) / softness))

    if width:
        done = frequency.cycles() % 1 if done is None else done
        cover = behind(done) - behind(done, width)
    elif done is None:
        clears, done = divmod(2 * frequency.cycles() % 2, 1)
        cover = 1 - behind(done) if clears else behind(done)
    else:
        cover = behind(done)
    return Paint(np.array([color]), cover)


@memoized()
def _phases(seed: int, roster: Roster) -> Array:
    return seeded.hashed(seed, roster.ids, Stream.SPARKLE)


@color_behavior(22)
def sparkle(
    canvas: Canvas,
    *,
    color: Vector = p.color((1.0, 0.65, 0.15, 1.0), "The color of a twinkle"),
    share: float = p.factor(0.2, "Share of the units that twinkle at a time"),
    frequency: Rate = p.rate(2.5, "Twinkles per second, one after another"),
    seed: int = p.seed(),
    blend: str = blend_mode(),
) -> Paint:
    """Twinkle a share of the units."""
    roster = canvas.plan.timeline.roster
    times = _phases(seed, roster) + frequency.cycles()
    beats = np.floor(times).astype(np.int64)
    beats = beats % frequency.per_loop if frequency.per_loop else beats
    lit = seeded.hashed(seed, beats * (1 << 21) + roster.ids, Stream.TWINKLE) < share
    return Paint(np.array([color]), lit * (0.5 - 0.5 * sine(times + 0.25)))


@color_behavior(23)
def strobe(
    canvas: Canvas,
    *,
    color: Vector = p.color(WHITE, "The color of a flash. Between flashes it is black"),
    on: str = p.choice(
        "rate", "When it flashes", {"rate": "At a rate", "markers": "On the timeline's markers"}
    ),
    frequency: Rate = p.rate(2, "Flashes per second", when={"on": ("rate",)}),
    share: float = p.factor(0.35, "Share of the time that it is on", when={"on": ("rate",)}),
    prefix: str = p.text("", "Only markers whose names begin so", when={"on": ("markers",)}),
    duration: float = p.length(4, "Frames that a flash lasts", low=0.01, when={"on": ("markers",)}),
    decay: bool = p.toggle(False, "Let each flash die away"),
    blend: str = blend_mode("multiply"),
) -> Paint:
    """Flash the units' own colors. With the blend Add, flash another on top."""
    if on == "rate":
        age = (frequency.cycles() + 1e-9) % 1 / max(share, 1e-12)
    else:
        marked = canvas.plan.snapshot.flashes_of(prefix)
        latest = max((at for at in marked if at <= canvas.frame + 1e-6), default=-math.inf)
        age = max(canvas.frame - latest, 0) / duration
    lit = max(1 - age, 0) ** 2 if decay else float(age < 1 - 1e-6)
    return Paint(lerp(np.array([[0, 0, 0, color[3]]]), np.array([color]), lit))


@color_behavior(28, "Dim Far Side")
def far_side(
    canvas: Canvas,
    *,
    level: float = p.factor(0.05, "How bright the far side stays"),
    softness: float = p.factor(0.15, "How wide the edge between the sides is"),
    blend: str = blend_mode("multiply"),
) -> Paint:
    """Dim the units that are on a solid's far side, as the audience sees it."""
    offsets, eye = canvas.around(None), canvas.eye
    toward = np.array([[0, -1.0, 0]]) if eye is None else normalized(eye - canvas.local)
    facing = dots(normalized(offsets), toward)
    return Paint(
        np.array([[level, level, level, 1]]), smoothstep(0.5 - facing / (2 * softness + 1e-9))
    )

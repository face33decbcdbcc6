"""Formations without Blender, for the core tests."""

from dataclasses import replace

import numpy as np

from muster.core.base.signals import Constant, Signal
from muster.core.base.work import finish
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.geometry.splines import Curve, Polyline
from muster.core.model.ink import Ink
from muster.core.model.limits import Limits
from muster.core.model.peers import Peer
from muster.core.model.playback import Playback
from muster.core.model.saved import NOTHING_SAVED
from muster.core.model.snapshot import (
    CasualtySpec,
    CueSpec,
    Foe,
    Gait,
    ItemSpec,
    Models,
    PartSpec,
    RoleSpec,
    Snapshot,
)
from muster.core.model.sources import Figure, MeshShape, Picture, Pieces, drawing, joined
from muster.core.motion.player import Player
from muster.core.schema.parts import PartSettings
from muster.core.schema.registry import BEHAVIORS, LAYOUTS, ORDERS, ROUTES
from muster.core.schema.settings import (
    CasualtySettings,
    FormationSettings,
    RoleSettings,
    SteeringSettings,
)
from muster.core.schema.values import Values


def _parts(registry, name, values):
    kind = registry[name]
    shared = {key: values.pop(key) for key in list(values) if key in registry.shared.PARAMS}
    return (
        kind,
        registry.shared(**shared),
        Values(kind.params, **values),
        name,
    )


def cue(
    layout,
    start=0,
    duration=10,
    behaviors=(),
    pins=(),
    swaps=(),
    route=None,
    uid=0,
    parts=(),
    **values,
):
    values = {"start": start, "duration": duration, "auto_count": "count" not in values, **values}
    return CueSpec(
        *_parts(LAYOUTS, layout, values),
        tuple(behaviors),
        tuple(pins),
        tuple(swaps),
        route,
        uid=uid,
        parts=tuple(parts),
    )


def part(layout, name="Part 2", **values):
    shared = {key: values.pop(key) for key in list(values) if key in PartSettings.PARAMS}
    kind = LAYOUTS[layout]
    return PartSpec(kind, PartSettings(**shared), Values(kind.params, **values), name, name)


def behavior(kind, **values):
    return ItemSpec(*_parts(BEHAVIORS, kind, values))


def route(kind, **values):
    return ItemSpec(*_parts(ROUTES, kind, values))


def order(kind, start=None, **values):
    timing = {} if start is None else {"start": start, "use_start": True}
    return ItemSpec(*_parts(ORDERS, kind, timing | values))


def casualties(start, duration=48, **values):
    return CasualtySpec(CasualtySettings(start=start, duration=duration, **values))


def peer(snapshot=None):
    """Another formation, for an order. Where two name each other, set its snapshot afterwards."""
    made = Peer(NOTHING_SAVED)
    made.snapshot = snapshot
    return made


def role(name, **values):
    return RoleSpec(name, RoleSettings(**values))


def show(*cues, **values):
    return Player(snapshot(*cues, **values))


def snapshot(*cues, fps=24, obstacles=(), **values):
    """Its time starts on frame 0."""
    if values.get("orders"):
        values.setdefault("route", route("orders"))
    values["anchor"] = values.get("anchor") or Constant(
        placed(points3([values.pop("at", (0, 0))])[0])
    )
    signals = tuple(each if isinstance(each, Signal) else Constant(each) for each in obstacles)
    own = {key: values.pop(key) for key in list(values) if key in FormationSettings.PARAMS}
    return Snapshot(
        cues,
        fps,
        FormationSettings(**{"time_origin": 0, **own}),
        obstacles=signals,
        **values,
    )


def sample(formation, frames):
    return finish(formation.sample(np.atleast_1d(frames)))


def positions(formation, frame):
    return sample(formation, frame).positions[0]


def points3(points):
    points = np.array(points, float)
    return np.pad(points, ((0, 0), (0, 3 - points.shape[1])))


def curve(points, closed=False):
    return Curve((Polyline(points3(points), closed),))


def keyed(*keys):
    """Linear keys, each (frame, value)."""
    frames, values = zip(*keys, strict=True)
    signal = Signal(
        lambda frame: float(np.interp(frame, frames, values)), lambda _: repr(keys), frames[-1]
    )
    signal.keyed_span = (frames[0], frames[-1])
    return signal


def block(low, high):
    """A box between two corners. Two numbers each make it a wall 3 m high."""
    low, high = (np.array([*corner, height][:3], float) for corner, height in ((low, 0), (high, 3)))
    corners = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
    faces = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    return MeshShape(
        low + corners * (high - low), np.r_[faces[:, :3], faces[:, [0, 2, 3]]], faces.reshape(-1, 2)
    )


def pillar(radius, center=(0, 0), sides=32):
    turns, index = np.arange(sides) * 2 * np.pi / sides, np.arange(sides)
    ring = np.c_[np.cos(turns), np.sin(turns)] * radius + center
    following, fan = (index + 1) % sides, np.c_[0 * index, index, index + 1][1:-1]
    triangles = np.r_[
        np.c_[index, following, index + sides],
        np.c_[following, following + sides, index + sides],
        fan,
        fan + sides,
    ]
    return MeshShape(
        np.r_[np.c_[ring, 0 * index - 1], np.c_[ring, 0 * index + 3]], triangles, triangles[:, :2]
    )


def doorway(width, y=0, x=0, length=40, thickness=0.5):
    """A wall along X, with a gap."""
    return [
        block((-length, y - thickness / 2), (x - width / 2, y + thickness / 2)),
        block((x + width / 2, y - thickness / 2), (length, y + thickness / 2)),
    ]


def terrain(height, size=60, cells=30):
    x, y = np.meshgrid(*[np.linspace(-size, size, cells + 1)] * 2, indexing="ij")
    first = np.arange((cells + 1) ** 2).reshape(x.shape)[:-1, :-1].ravel()
    triangles = np.r_[
        np.c_[first, first + cells + 1, first + 1],
        np.c_[first + 1, first + cells + 1, first + cells + 2],
    ]
    return MeshShape(np.c_[x.ravel(), y.ravel(), height(x, y).ravel()], triangles, triangles[:, :2])


def ramp(low, high, heights, thickness=0.3):
    """A slab between two corners, whose top goes from one height to another along Y."""
    slab = block((*low, -thickness), (*high, 0))
    rise = np.interp(slab.vertices[:, 1], (low[1], high[1]), heights)
    return replace(slab, vertices=slab.vertices + np.outer(rise, (0, 0, 1)))


def overpass(half_width=3, height=4, x=0, y=0, span=8, run=14):
    """A deck along Y, with a ramp at each end."""
    ys, heights = np.array([-span - run, -span, span, span + run]) + y, (0, height, height, 0)
    sides = (x - half_width, x + half_width)
    return joined(
        *(ramp((sides[0], ys[at]), (sides[1], ys[at + 1]), heights[at : at + 2]) for at in range(3))
    )


def steering(**values):
    return SteeringSettings(enabled=True, **values)


def placed(position, scale=1.0):
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = position
    return matrix


def moving(*keys):
    """An object's matrix from linear keys, each (frame, position)."""
    frames, places = [key[0] for key in keys], points3([key[1] for key in keys])
    return Signal(
        lambda frame: placed([np.interp(frame, frames, axis) for axis in places.T]),
        lambda _: repr(keys),
        frames[-1],
    )


POINTS = np.random.default_rng(0).random((1000, 3)) * 30
CUBE = block((0, 0, 0), (9, 9, 9)).vertices
SQUARE = drawing(
    [
        Figure(
            [Polyline(CUBE[[0, 4, 6, 2]], True)],
            CUBE[::2],
            np.array([(0, 1, 2), (1, 3, 2)]),
            (1, 0, 0, 1),
        )
    ]
)


_INKED = np.pad(np.ones((300, 300), bool), 4)
_RED_SQUARE = Ink(_INKED[..., None] * np.uint8((255, 0, 0)), _INKED, _INKED, *[_INKED & False] * 2)


def picture(*rows):
    """A picture from rows of RGB or RGBA colors, top row first."""
    pixels = np.array(rows[::-1], np.float32)
    return Picture(np.pad(pixels, ((0, 0), (0, 0), (0, 4 - pixels.shape[2])), constant_values=1))


class Blocks:
    """A typeface that draws any text as one square."""

    key = "blocks"

    def draw(self, *_):
        return SQUARE | {
            "triangle_letters": np.zeros((2, 3), int),
            "line_letters": np.zeros((1, 3), int),
        }


# For each layout that needs something of the user's, a small such thing.
SOURCES = {
    "recording": {
        "path": {
            "names": np.arange(1000).astype(str),
            "sizes": np.ones(1000, int),
            "times": np.full(1000, 5.0),
            "positions": POINTS,
            "colors": np.zeros((1000, 3)),
        }
    },
    "pieces": {"source": Pieces(POINTS, np.zeros((1000, 3), int))},
    "text": {"font": Blocks()},
    "svg": {"path": _RED_SQUARE.arrays()},
    "path": {"source": curve([(0, 0), (9, 0), (9, 9)])},
    "image": {"image": Picture(np.pad(np.ones((9, 9, 4)), ((2, 2), (2, 2), (0, 0))))},
    "mesh": {"source": block((0, 0, 0), (9, 9, 9))},
    "custom": {"points": POINTS},
    "table": {"path": {"positions": POINTS}},
}


def together(*players):
    """Have formations keep apart from each other, as those of one scene do."""
    for player in players:
        player.keep_apart_from(dict.fromkeys(players, ""))
    return players


def walker():
    """The models of a character with a walk and an idle."""
    return Models(gaits=(Gait(1.4, 0, True, 16, 8, 2.0),))


def body(dice):
    """The settings of a random kind of unit, the spacing that it needs, and its name."""
    kind = dice.choice(("point", "point", "person", "person", "person", "horse", "car"))
    radius = {"point": 0.25, "person": dice.uniform(0.28, 0.42), "horse": 0.4, "car": 1}[kind]
    own = {
        "point": {},
        "person": {"models": walker(), "facing": "travel"},
        "horse": {"unit_length": dice.uniform(1.8, 2.4)},
        "car": {"unit_length": 4, "turn_radius": dice.choice((0, 5))},
    }[kind]
    least = max(2 * radius + 0.4, 1.25 * own.get("unit_length", 0))
    return own | {"unit_radius": radius}, least * dice.uniform(1, 1.6), kind


def findings(formation, end=20, **limits):
    report = Report("A")
    subject = Subject("A", formation, Limits(**limits), report, Playback(0, end))
    finish(check_motion([subject], 0, end))
    return report.findings


def with_foes(*snapshots):
    """Players of formations that are all in one fray."""
    foes = [Foe(each, NOTHING_SAVED) for each in snapshots]
    return together(
        *(Player(replace(e, foes=tuple(f for f in foes if f.snapshot is not e))) for e in snapshots)
    )

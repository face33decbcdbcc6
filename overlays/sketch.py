"""The lines of each overlay, in world space."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..core.base.arrays import FORWARD, TAU, Array, spread, take
from ..core.base.errors import MusterError
from ..core.geometry import quaternions
from ..core.geometry.neighbors import typical_spacing
from ..core.motion.player import Player
from ..core.motion.pyro import salvos_of
from ..core.motion.view import PlanView

# More than this many of anything is clutter, so larger formations show an even sample.
MOST, _MOST_SLOTS = 2000, 300

_SLOT = np.array([0.25, 0.75, 1.0, 0.8])
_AFFECTED = np.array([1.0, 0.25, 0.55, 1.0])
MARKED = (1.0, 0.95, 0.2, 1.0)
BROKEN = (1.0, 0.12, 0.1, 1.0)
PICKED = (1.0, 0.6, 0.1, 1.0)
_GHOST = (1.0, 1.0, 1.0, 0.55)
_ANCHOR = (1.0, 1.0, 1.0, 1.0)
_ROUTE = (0.35, 1.0, 0.5, 0.9)
_DETACHED = (0.4, 0.85, 1.0, 0.9)
_DETOUR = (1.0, 0.5, 0.1, 0.9)
_WAY = np.array([[1.0, 0.85, 0.3, 0.1], [1.0, 0.85, 0.3, 0.9]])


class Lines(NamedTuple):
    """Segments to draw, with their colors and width."""

    # (n, 2, 3)
    segments: Array
    # Anything that broadcasts to (n, 2, 4).
    colors: Any
    width: float


def chain(points: Array) -> Array:
    return np.stack((points[:-1], points[1:]), axis=1)


def _circle(sides: int) -> Array:
    angles = np.arange(sides + 1) * TAU / sides
    return chain(np.stack((np.sin(angles), -np.cos(angles), 0 * angles), axis=1))


RING = _circle(12)
_SLOT_SHAPE = np.concatenate(
    (RING, chain(np.array([[-0.5, -0.87, 0], [0, -1.55, 0], [0.5, -0.87, 0]])))
)
_SPRAY = np.stack((0 * RING[::2, 0], 0.3 * RING[::2, 0] - (0, 0, 1.3)), axis=1)
_SPARK = np.array([[1.0, 0.95, 0.6, 1.0], [1.0, 0.4, 0.05, 0.15]])
_ARROW = np.array([[0, -0.25, 0], [0, -1.5, 0], [-0.2, -1.15, 0], [0.2, -1.15, 0], [0, -1.5, 0]])
_ANCHOR_SHAPE = np.concatenate((_circle(24) * 0.25, chain(_ARROW)))


def sampled(count: int, most: int = MOST) -> Array:
    """At most so many indices. Golden-ratio steps do not fall into step with a grid's ranks."""
    if count <= most:
        return np.arange(count)
    return np.unique((np.arange(most) * 0.6180339887 % 1 * count).astype(int))


def stamped(shape: Array, positions: Array, rotations: Array) -> Array:
    """A copy of a shape's segments at each position."""
    corners = shape.reshape(-1, 3)
    turned = quaternions.rotate(
        np.repeat(spread(rotations, len(positions)), len(corners), axis=0),
        np.tile(corners, (len(positions), 1)),
    )
    return (turned + np.repeat(positions, len(corners), axis=0)).reshape(-1, 2, 3)


def marks(positions: Array, radius: float, color: Any) -> Lines:
    """A ball of three rings around each position."""
    ball = np.concatenate([np.roll(RING, turn, axis=2) for turn in range(3)]) * max(
        2.2 * radius, 0.1
    )
    return Lines(stamped(ball, positions[:MOST], quaternions.IDENTITY), color, 2.5)


def unit_size(formation: Any, positions: Array) -> float:
    """The radius to draw a unit with: a little more than its own, but clear of its neighbors."""
    spacing = typical_spacing(positions[sampled(len(positions), 5000)])
    return float(
        max(min(1.4 * (formation.unit_radius or formation.fitted_width / 2), 0.45 * spacing), 1e-3)
    )


def _ghost(formation: Any, player: Player, frame: float) -> Iterator[Lines]:
    """A small cross at each slot of the selected cue, unless the units stand there."""
    index, cues = formation.active_cue, player.view.listed
    if index < len(cues) and not (cue := cues[index]).is_on_screen(frame):
        slots = cue.in_world(cue.slots_at_rest.positions, frame)
        cross = np.stack((-np.eye(3), np.eye(3)), axis=1) * 0.6 * unit_size(formation, slots)
        yield Lines(stamped(cross, slots[sampled(len(slots))], quaternions.IDENTITY), _GHOST, 1.3)


def arrow(start: Array, end: Array, color: Any) -> Lines:
    """A level arrow between two (3,) points."""
    way = end - start
    barb = np.cross(way, (0, 0, 0.15))
    points = np.array([start, end, end - 0.3 * way + barb, end - 0.3 * way - barb, end])
    return Lines(chain(points), color, 2.5)


def _routes(formation: Any, view: PlanView, frame: float) -> Iterator[Lines]:
    detached = ((line, _DETACHED) for line in view.detachment_lines(frame))
    for line, color in ((view.route_line(frame), _ROUTE), *detached):
        if line is not None and len(line) > 1:
            yield Lines(chain(line), color, 2.5)
    size = max(1.5, 0.6 * view.cues[0].slots_at_rest.radius)
    for at, order in enumerate(view.orders):
        if len(order.line):
            color, line = PICKED if at == formation.active_order else _ROUTE, view.on_ground(order)
            ahead = quaternions.rotate(order.stand.transform.rotation, FORWARD)[0]
            yield Lines(chain(line), color, 2.5)
            yield arrow(line[-1], line[-1] + size * ahead, color)


def sketch(formation: Any, player: Player, frame: float, units: Any) -> Iterator[Lines]:
    """`units` is the frame's poses, where the preview has them."""
    view = player.view
    if formation.show_route:
        yield from _routes(formation, view, frame)
    if formation.show_assignment and 0 < formation.active_cue < len(player.snapshot.cues):
        ways = view.listed[formation.active_cue].ways(frame)
        yield Lines(ways[sampled(len(ways))], _WAY, 1.5)
    if formation.show_ghost:
        # Drawing may not probe for where a later cue's source will be.
        with suppress(MusterError):
            yield from _ghost(formation, player, frame)
    if formation.show_slots and units and player.count:
        yield _slots(formation, player, frame, units)
    if player.snapshot.pyro and units:
        with suppress(MusterError):
            yield from _sparks(player, frame, units.positions)
    if formation.show_detours and units and player.has_solved(frame):
        yield from _detours(player, frame, units)
    if formation.show_anchor:
        anchor = view.anchor(frame)
        size = max(1.0, 0.2 * view.cue_on(frame).slots(frame).radius)
        yield Lines(
            stamped(_ANCHOR_SHAPE * size, anchor.position[None], anchor.rotation), _ANCHOR, 2.5
        )


def _sparks(player: Player, frame: float, positions: Array) -> Iterator[Lines]:
    """A spray under each drone whose pyro burns."""
    for own, units, frames in salvos_of(player):
        burns = (frames <= frame) & (frame <= frames + own.burn_time * player.snapshot.fps)
        tops = positions[units[burns][:MOST]]
        spray = _SPRAY * (player.snapshot.limits.min_distance or 1)
        yield Lines(stamped(spray, tops, quaternions.IDENTITY), _SPARK, 2)


def _detours(player: Player, frame: float, units: Any) -> Iterator[Lines]:
    """For each unit that is off its way: how far, and where it goes in the seconds around."""
    if (offsets := player.detours(frame)) is None:
        return
    shown = np.flatnonzero(offsets.any(1))
    shown = shown[sampled(len(shown))]
    places = units.positions[shown]
    yield Lines(np.stack((places - offsets[shown], places), axis=1), _DETOUR, 2.5)
    frames = frame + np.linspace(-2, 2, 17) * player.snapshot.clock.fps
    # Drawing may neither solve nor probe.
    with suppress(MusterError):
        ways = [
            player.snapshot.carried(player.standing(at).poses.positions[shown], frame)
            for at in frames.tolist()
            if player.has_solved(at)
        ]
        yield Lines(np.stack((ways[:-1], ways[1:]), axis=2).reshape(-1, 2, 3), _DETOUR, 1.2)


def _slots(formation: Any, player: Player, frame: float, units: Any) -> Lines:
    present = np.flatnonzero(spread(units.presence, player.count) > 0.5)
    shown = present[sampled(len(present), _MOST_SLOTS)]
    shape = _SLOT_SHAPE * unit_size(formation, units.targets[present])
    strength = player.view.falloff(formation.active_behavior, frame)
    cue = min(formation.active_cue, len(formation.cue_list) - 1)
    if strength is None:
        strength = player.view.falloff(formation.cue_list[cue].active_behavior, frame, cue)
    colors = _SLOT
    if strength is not None:
        colors = np.repeat(_SLOT + (_AFFECTED - _SLOT) * strength[shown, None], len(shape), axis=0)[
            :, None
        ]
    return Lines(stamped(shape, units.targets[shown], take(units.headings, shown)), colors, 1.3)

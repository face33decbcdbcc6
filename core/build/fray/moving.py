"""One step of a fray: units head for their goals, and foresee whom they would run into."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import TAU, Array, columns, dots, lengths, lerp, limited, normalized
from ...geometry.neighbors import nearest_within, pairs_within
from ...world.clearance_grid import ClearanceGrid
from .crowd import FALLS_IN, FIGHTS, FLEES, IS_DOWN, RETURNS, STEP, Fighters, directions, yaws_of

# In metres: the room between two who pass, how near its goal one stands, and may be shoved.
ROOM, _THERE, _SHOVED = 0.1, 0.04, 0.25
# In seconds: how far ahead a unit looks, and the least that it plans to get out of the way in.
_FORESIGHT, _SOONEST = 1.0, 0.3
# How far one that stands gives way, against one that goes.
_FIRM = 0.08
# In radians a second.
_SPIN = 3.5


def lying(crowd: Fighters) -> tuple[Array, Array]:
    """The (k, 2) middles and (k,) radii of discs that cover the fallen."""
    down = np.flatnonzero(crowd.doing == IS_DOWN)
    ahead, (back, front) = directions(crowd.yaws[down]), crowd.reaches[down].T
    along = (lerp(-back, front, share)[:, None] for share in (0, 1 / 3, 2 / 3, 1))
    places = np.concatenate([crowd.places[down] + ahead * each for each in along])
    return places, np.tile(crowd.radii[down], 4)


def make_way(crowd: Fighters) -> None:
    """Have those step aside who stand where one has fallen, or mean to."""
    bodies, sizes = lying(crowd)
    units = np.flatnonzero(np.isin(crowd.doing, (FIGHTS, FLEES)))
    room = crowd.radii.max() + sizes.max()
    units = units[nearest_within(crowd.goals[units], bodies, room) >= 0] if len(units) else units
    if len(units):
        spots = crowd.goals[units, None] + 2 * room * directions(TAU * np.arange(12) / 12)
        others = np.r_[bodies, crowd.goals[crowd.doing != IS_DOWN]]
        others = others[nearest_within(others, crowd.goals[units], 4 * room) >= 0]
        rooms = np.array([lengths(own[:, None] - others).min(1) for own in spots])
        crowd.part(units)
        crowd.send(units, spots[np.arange(len(units)), rooms.argmax(1)])


def _turned(ways: Array, angles: Array) -> Array:
    (x, y), cos, sin = ways.T, np.cos(angles), np.sin(angles)
    return columns(x * cos - y * sin, x * sin + y * cos)


def headed(crowd: Fighters) -> Array:
    """(n, 2) velocities toward the goals, no faster than lets each halt there."""
    left = lengths(ways := crowd.goals - crowd.places)
    speeds = np.minimum(np.sqrt(0.9 * crowd.pushes * left), np.maximum(2.5 * left, 0.15))
    speeds = np.minimum(speeds, np.minimum(crowd.speeds, left / STEP))
    from_threat = crowd.places - crowd.threats[:, :2]
    fear = np.clip((crowd.threats[:, 2] - lengths(from_threat)) / 5, 0, 1.3)
    fear *= (crowd.doing == FLEES) * np.minimum(left / 5, 1)
    return np.asarray(
        normalized(normalized(ways) + normalized(from_threat) * fear[:, None]) * speeds[:, None]
    )


def _off_walls(wanted: Array, places: Array, radii: Array, grid: ClearanceGrid) -> Array:
    steps = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) * grid.cell
    room, right, left, up, down = grid.room_at(places + steps[:, None])
    away = normalized(columns(right - left, up - down)) * (room < 0.95 * grid.wanted)[:, None]
    excess = -dots(wanted, away) - (room - 1.15 * radii - ROOM) / (2 * _SOONEST)
    return np.asarray(wanted + away * excess.clip(0)[:, None])


def _past_others(
    crowd: Fighters, wanted: Array, gives: Array, walls: Sequence[tuple[slice, ClearanceGrid]]
) -> Array:
    """`wanted`, changed so that all pass each other. Each of a pair does its share by `gives`."""
    bodies, sizes = lying(crowd)
    count, solid = len(wanted), np.flatnonzero(np.r_[crowd.solid, sizes > 0])
    places, radii = np.r_[crowd.places, bodies], np.r_[crowd.radii, sizes]
    wanted, gives = np.r_[wanted, 0 * bodies], np.r_[gives, 0 * sizes]
    speeds = lengths(wanted)
    ahead = places + wanted * (_FORESIGHT / 2)
    reach = 2 * radii.max() + ROOM + _FORESIGHT * speeds.max()
    first, second = solid[np.array(pairs_within(ahead[solid], reach))]
    both = gives[first] + gives[second]
    counts = (both > 0) & (speeds[first] + speeds[second] > 0)
    first, second, both = first[counts], second[counts], both[counts]
    # Nobody goes on past their goal.
    left = np.r_[lengths(crowd.goals - crowd.places), 0 * sizes]
    looks = np.where((gives == 1) & (left > 0), left / np.maximum(speeds, 1e-9), np.inf)
    looks = np.minimum(np.minimum(looks[first], looks[second]), _FORESIGHT)
    gaps, touch = places[second] - places[first], radii[first] + radii[second]
    needs = np.minimum(touch + ROOM, np.maximum(lengths(gaps), touch))
    for turn in range(9):
        closing = wanted[second] - wanted[first]
        when = np.clip(-dots(gaps, closing) / np.maximum(dots(closing, closing), 1e-9), 0, looks)
        # Two that meet head on pass on the right.
        nearest = gaps + closing * when[:, None] + 0.01 * closing[:, ::-1] * (1, -1)
        if turn < 4:
            changes = (needs - lengths(nearest)).clip(0) / np.maximum(when, _SOONEST)
            changes = normalized(nearest) * changes[:, None]
        else:
            # Who still finds no way past brakes.
            ways, room = normalized(gaps), (lengths(gaps) - touch).clip(0)
            excess = (-dots(closing, ways) - np.sqrt(3 * room) + 0.2).clip(0)
            changes = ways * np.minimum(excess, -dots(closing, ways)).clip(0)[:, None]
            changes *= (lengths(nearest) < touch + 0.8 * ROOM)[:, None]
        ends, acts = np.r_[first, second], np.tile(changes.any(1), 2)
        changes = np.r_[-changes, changes] * (gives[ends] / np.tile(both, 2))[:, None]
        crowded = np.sqrt(np.maximum(np.bincount(ends, acts, len(wanted)), 1))
        moves = columns(*(np.bincount(ends, axis, len(wanted)) / crowded for axis in changes.T))
        wanted = limited(wanted + moves, np.maximum(speeds, 0.3))
        for rows, grid in walls if turn > 2 else ():
            goes = np.flatnonzero(gives[rows] == 1) + rows.start
            wanted[goes] = _off_walls(wanted[goes], places[goes], radii[goes], grid)
    return wanted[:count]


def move(
    crowd: Fighters, wanted: Array, slots: Array, walls: Sequence[tuple[slice, ClearanceGrid]]
) -> None:
    """Go one step. `slots` has the (n, 2) places that the ranks then have."""
    is_free = np.isin(crowd.doing, (FIGHTS, FLEES, RETURNS))
    goes = is_free & ~crowd.stands & (crowd.waits <= 0)
    # One that is stuck feels its way round, to one side and then to the other.
    sides = np.where((crowd.stuck > 3.5) == (crowd.luck > 0.5), 1, -1)
    angles = sides * np.clip(1.5 * (crowd.stuck % 3.5 - 0.6), 0, 1.6) * is_free
    turns = is_free & (crowd.waits > 0) & (lengths(crowd.goals - crowd.places) > 2 * _SHOVED)
    crowd.yaws[turns] = yaws_of(wanted[turns])
    wanted = _turned(wanted, angles) * (goes | (crowd.doing == FALLS_IN))[:, None]
    is_slot = ~is_free & (crowd.doing != FALLS_IN) & (crowd.doing != IS_DOWN)
    wanted[is_slot] = (slots - crowd.places)[is_slot] / STEP
    # Others are passed with a velocity that it can soon have.
    soon = crowd.velocities + limited(wanted - crowd.velocities, crowd.pushes * 3 * STEP)
    wanted = np.where(goes[:, None], soon, wanted)
    wanted = _past_others(crowd, wanted, np.where(goes, 1, _FIRM * is_free), walls)
    changes = wanted - crowd.velocities
    # It takes up a change gently, but for the last of its speed.
    changes *= np.where(goes & (lengths(changes) > 0.05), 0.6, 1)[:, None]
    # A body cannot swerve faster than it turns.
    ahead, speeds = normalized(crowd.velocities), lengths(crowd.velocities)
    along = ahead * dots(changes, ahead)[:, None]
    swerves = np.where(speeds > 0.1, _SPIN * speeds * STEP, 1e9)
    changes = along + limited(changes - along, swerves)
    velocities = crowd.velocities + limited(changes, crowd.pushes * STEP)
    velocities *= (lengths(velocities) > 1e-3)[:, None]
    # Rounded, so that another machine's last digits change nothing.
    places = np.where(is_slot[:, None], slots, (crowd.places + velocities * STEP).round(5))
    crowd.velocities, crowd.places = ((places - crowd.places) / STEP).round(5), places
    crowd.waits -= STEP
    _take_stock(crowd, is_free, goes)


def _take_stock(crowd: Fighters, is_free: Array, goes: Array) -> None:
    left, speeds = lengths(crowd.goals - crowd.places), lengths(crowd.velocities)
    turns = goes & (speeds > 0.3)
    crowd.yaws[turns] = yaws_of(crowd.velocities[turns])
    gains = left < crowd.nearest - np.minimum(0.1, 0.3 * left)
    crowd.nearest = np.where(gains, left, crowd.nearest)
    crowd.stuck = (crowd.stuck + STEP) * (goes & ~gains)
    stays = is_free & (crowd.doing != RETURNS)
    is_near = left < np.where(crowd.stuck > 0.5, 0.8 * _SHOVED, _THERE)
    shoved = np.flatnonzero(stays & crowd.stands & (left > _SHOVED))
    crowd.stands |= stays & is_near & (speeds < 0.25)
    crowd.send(shoved, crowd.goals[shoved])
    looks = np.flatnonzero(crowd.stands & (crowd.partners >= 0))
    others = crowd.partners[looks]
    there = np.where(crowd.stands[others, None], crowd.places[others], crowd.goals[others])
    crowd.yaws[looks] = yaws_of(there - crowd.places[looks])

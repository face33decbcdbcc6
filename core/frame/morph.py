"""Blend the cues that are in play into one set of local poses."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import UP, Array, columns, dots, lerp, normalized, spread, take
from ..base.cache import SHAPES
from ..base.easing import ease
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..model.poses import AIMS, NO_AIM, ONE, WHITE, Poses
from ..model.slots import Slots
from ..plan.cue_slots import ordering
from ..plan.timeline import Timeline

# The most of a morph that stagger may take. More would leave each unit next to no time to move.
MAX_STAGGER = 0.8
_DARK = (0.0, 0.0, 0.0, 1.0)


def facing_of(timeline: Timeline, number: int) -> str:
    facing: str = timeline.cues[number].shared["facing"]
    return timeline.snapshot.settings["facing"] if facing == "inherit" else facing


def seated(timeline: Timeline, number: int, frame: float) -> Poses:
    """The units in one cue's slots, in unit order."""
    facing = facing_of(timeline, number)
    role_colors = tuple(role.settings.value("color", frame) for role in timeline.snapshot.roles)
    key = (
        timeline.seating_key(number),
        timeline.cue_slots[number].key(frame),
        facing,
        role_colors,
        timeline.snapshot.models.key,
    )
    return SHAPES.get(key, lambda: _seated(timeline, number, frame, facing, role_colors))


def _seated(
    timeline: Timeline, number: int, frame: float, facing: str, role_colors: tuple[Any, ...]
) -> Poses:
    slots, seating = timeline.cue_slots[number].slots(frame), timeline.seating(number)
    positions = take(timeline.places(number, frame), seating.slot)
    parked = (seating.slot >= len(slots)) & seating.present
    slot = np.minimum(seating.slot, max(len(slots) - 1, 0))
    rotations = take(_slot_rotations(slots, facing), slot)
    models = timeline.snapshot.models
    if len(models.own_rotations) and facing in ("formation", *AIMS):
        rotations = quaternions.multiply(rotations, models.own_headings(timeline.count))
    if slots.colors is not None and len(slots):
        colors = take(slots.colors, slot)
    else:
        colors = (
            take(np.array([*role_colors, WHITE[0]]), timeline.role_of) if role_colors else WHITE
        )
    if parked.any():
        colors = lerp(colors, np.array([_DARK]), parked * 1.0)
        rotations = quaternions.blend(rotations, IDENTITY, parked * 1.0)
    return Poses(
        np.asfortranarray(spread(positions, timeline.count)),
        rotations,
        colors=colors,
        presence=ONE if seating.present.all() else seating.present * 1.0,
        activity=1.0 - parked if parked.any() else ONE,
        aims=AIMS.get(facing, NO_AIM),
    )


def _slot_rotations(slots: Slots, facing: str) -> Array:
    if not len(slots):
        return IDENTITY
    if facing in ("outward", "inward"):
        outward = slots.positions - slots.middle
        return quaternions.looking(outward if facing == "outward" else -outward)
    if facing == "slot" and slots.directions is not None:
        return quaternions.looking(slots.directions)
    return IDENTITY if slots.ups is None else quaternions.between(UP, slots.ups)


def in_play(timeline: Timeline, frame: float) -> list[tuple[int, Any]]:
    """The cues that shape this frame, oldest first, each with how far units have come into it."""
    playing: list[tuple[int, Any]] = []
    settled: Any = False
    for number in reversed(range(timeline.begun(frame))):
        complete = frame >= timeline.ends[number]
        share = 1.0 if complete else _progress(timeline, number, frame)
        seating = timeline.seating(number)
        playing.append((number, share if seating.moves_all else share * seating.moves))
        if complete and (seating.moves_all or (settled := settled | seating.moves).all()):
            break
    return playing[::-1]


def stagger_of(cue: Mapping[str, Any]) -> float:
    """The frames of a cue's morph that its stagger really takes."""
    frames: float = min(cue["stagger"], MAX_STAGGER * cue["duration"])
    return frames


def _progress(timeline: Timeline, number: int, frame: float) -> Any:
    cue = timeline.cues[number].shared
    elapsed = frame - timeline.starts[number]
    stagger = stagger_of(cue)
    if stagger:
        order = (cue["stagger_order"], cue["cue_seed"])
        key = ("stagger", timeline.seating_key(number), order)
        turn = SHAPES.get(key, lambda: _stagger_turns(timeline, number, *order))
        elapsed = elapsed - stagger * (1 - turn if cue["stagger_reverse"] else turn)
    return ease(cue["easing"], elapsed / (cue["duration"] - stagger))


def _stagger_turns(timeline: Timeline, number: int, order: str, seed: int) -> Array:
    """When each unit leaves, from 0 to 1, going by the slot that it is bound for."""
    seating = timeline.seating(number)
    goals = timeline.places(number, timeline.rest_frame(number))[seating.slot[seating.moves]]
    turns = np.zeros(timeline.count)
    if len(goals):
        turns[seating.moves] = ordering(goals, order, seed)
    return turns


def morphed(
    timeline: Timeline, number: int, frame: float, old: Poses, new: Poses, share: Any
) -> Poses:
    """From the poses so far toward those of cue `number`."""
    cue = timeline.cues[number].shared
    # An easing that overshoots must not make sizes or colors negative.
    within = np.minimum(share, 1.0) if cue["easing"] == "overshoot" else share
    blend = old.blended(Poses(old.positions, old.rotations, *new[2:]), within)
    positions, rotations = lerp(old.positions, new.positions, share), old.rotations
    if new.rotations is not rotations:
        rotations = normalized(lerp(rotations, new.rotations * _way_round(timeline, number), share))
    lift, bow = cue.value("lift", frame), cue.value("bow", frame)
    if lift or bow:
        dx, dy, _ = (new.positions - old.positions).T
        arch = 4 * share * (1 - share)
        positions = positions + columns(bow * dy * arch, -bow * dx * arch, lift * arch)
    return Poses(positions, rotations, *blend[2:])


def _way_round(timeline: Timeline, number: int) -> Array:
    """Which way each unit turns in a morph. Fixed once, or a half turn could flip midway."""
    frame = (timeline.starts[number] + timeline.ends[number]) / 2

    def decide() -> Array:
        before, after = (seated(timeline, n, frame).rotations for n in (number - 1, number))
        return np.where(dots(before, after) < -1e-9, -1.0, 1.0)[:, None]

    facings = (facing_of(timeline, number - 1), facing_of(timeline, number))
    return SHAPES.get(("way", timeline.seating_key(number), facings), decide)

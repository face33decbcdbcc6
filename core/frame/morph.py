"""Put the units in a cue's slots, and blend from one cue's poses to the next."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import UP, Array, clamped, columns, dots, lerp, normalized, spread, take
from ..base.blocks import block, blocks_of
from ..base.blocks import each as for_each
from ..base.cache import memoized
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..geometry.transform import UNSCALED
from ..model.poses import AIMS, NO_AIM, ONE, WHITE, Poses
from ..model.slots import Slots
from ..model.snapshot import Snapshot, own_headings
from ..model.touch_ups import TouchUps
from ..plan.cues.fitted import fitted_scales, scales_in
from ..plan.cues.planned_cue import PlannedCue
from ..plan.seating.roles import Membership
from ..plan.seating.seater import Seating
from ..schema.values import Vector

_DARK = (0.0, 0.0, 0.0, 1.0)


def seated(snapshot: Snapshot, cue: PlannedCue, frame: float) -> Poses:
    """The units in one cue's slots, in unit order and in the formation's own space."""
    return _seated(
        cue.slots.at(frame),
        cue.places(frame),
        cue.seating,
        cue.members,
        [(snapshot.facing_of(each), snapshot.facing_angle_of(each)) for each in cue.spec.shapes],
        [role.settings.color(frame) for role in snapshot.roles],
        snapshot.models.own_rotations if snapshot.models.adopts else None,
        [(each.touch_ups, each.settings.rotation(frame)) for each in cue.touched],
        snapshot.limits.aircraft,
        cue.is_reversed,
        cue.settings.unit_scale(frame),
        fitted_scales(cue, frame),
    )


@memoized()
def _seated(
    slots: Slots,
    places: Slots,
    seating: Seating,
    members: Membership,
    facings: Sequence[tuple[str, float]],
    role_colors: Sequence[Vector],
    own_rotations: Array | None,
    touch_ups: Sequence[tuple[TouchUps, Vector]],
    are_aircraft: bool,
    is_reversed: bool,
    unit_scale: float,
    fit: tuple[Slots, float] | None,
) -> Poses:
    count = len(seating.slot)
    parked = (seating.slot >= len(slots)) & seating.present
    slot = np.minimum(seating.slot, max(len(slots) - 1, 0))
    rotations, aims = _facing(slots, slot, facings, is_reversed, own_rotations)
    colors = take(np.array([*role_colors, WHITE[0]]), members.role_of) if role_colors else WHITE
    if slots.colors is not None and len(slots):
        own = take(slots.colors, slot)
        colors = own if slots.uncolored is None else lerp(own, colors, slots.uncolored[slot] * 1.0)
    if parked.any():
        colors = lerp(colors, np.array([_DARK]), parked * 1.0)
        rotations = quaternions.blend(rotations, IDENTITY, parked * 1.0)
    positions, present = spread(take(places.positions, seating.slot), count), seating.present
    dark = parked
    for each, turn in touch_ups:
        positions = positions + quaternions.rotate(quaternions.from_euler(turn), each.offsets)
        if are_aircraft:
            colors = lerp(colors, np.array([_DARK]), each.hidden * 1.0)
            dark = dark | each.hidden
        else:
            present = present & ~each.hidden
    scales = UNSCALED if unit_scale == 1 else np.full((1, 3), unit_scale)
    return Poses(
        np.asfortranarray(positions),
        rotations,
        scales=scales * scales_in(*fit, slot) if fit else scales,
        colors=colors,
        presence=ONE if present.all() else present * 1.0,
        activity=1.0 - parked if parked.any() else ONE,
        aims=aims,
        light=1.0 - dark if dark.any() else ONE,
    )


def _facing(
    slots: Slots,
    slot: Array,
    facings: Sequence[tuple[str, float]],
    is_reversed: bool,
    own_rotations: Array | None,
) -> tuple[Array, Array]:
    """The rotations and aims of the units in some (n,) slots. Each part has a facing."""

    def of(own: Slots, index: Array, facing: str, angle: float) -> Array:
        rotations = take(_slot_rotations(own, facing, angle), index)
        follows_layout = facing == "slot" and own.directions is not None
        if is_reversed and (facing in ("outward", "inward") or follows_layout):
            # The about-face turns every unit once more.
            rotations = quaternions.multiply(rotations, quaternions.about(2, np.pi))
        if own_rotations is not None and facing in ("formation", *AIMS):
            rotations = quaternions.multiply(rotations, own_headings(own_rotations, len(slot)))
        return rotations

    if len(facings) == 1 or slots.parts is None or not len(slots):
        return of(slots, slot, *facings[0]), AIMS.get(facings[0][0], NO_AIM)
    rotations, part = np.repeat(IDENTITY, len(slot), 0), slots.parts[slot]
    for at in np.unique(part).tolist():
        own = np.flatnonzero(slots.parts == at)
        turned = of(
            slots.subset(own) if len(own) < len(slots) else slots,
            (slot - own[0]).clip(0, len(own) - 1),
            *facings[at],
        )
        rotations[part == at] = spread(turned, len(slot))[part == at]
    aims = [AIMS.get(facing, NO_AIM) for facing, _ in facings]
    is_one = all(each is aims[0] for each in aims)
    return np.asfortranarray(rotations), aims[0] if is_one else take(np.concatenate(aims), part)


def _slot_rotations(slots: Slots, facing: str, angle: float) -> Array:
    if not len(slots):
        return IDENTITY
    if facing == "angle":
        return quaternions.about(2, angle)
    if facing in ("outward", "inward"):
        outward = slots.positions - slots.middle
        return quaternions.looking(outward if facing == "outward" else -outward)
    if facing == "slot" and slots.directions is not None:
        return quaternions.looking(slots.directions)
    return IDENTITY if slots.ups is None else quaternions.between(UP, slots.ups)


def _straight(before: Array, after: Array, share: Any) -> Array:
    """As `lerp` of two (n, 3) arrays, in place and on all cores."""
    if before is after or len(parts := blocks_of(len(before))) == 1:
        return lerp(before, after, share)
    blend = np.empty(before.shape, order="F")

    def fill(part: slice) -> None:
        own = np.subtract(after[part].T, before[part].T, out=blend[part].T)
        own *= block(share, part)
        own += before[part].T

    for_each(fill, parts)
    return blend


class Morph:
    """The blend from the poses so far into those of one cue."""

    def __init__(self, snapshot: Snapshot, cue: PlannedCue) -> None:
        self._snapshot, self._cue = snapshot, cue

    def __call__(self, old: Poses, new: Poses, share: Any, frame: float) -> Poses:
        """The poses at one share of the way, or at an (n,) share for each unit."""
        cue = self._cue.settings
        # An easing that overshoots must not make sizes or colors negative.
        within = clamped(share) if cue.easing in ("overshoot", "keyed") else share
        blend = old.blended(new.placed(old.positions, old.rotations, new.scales), within)
        if new.aims is not old.aims:
            # Units take on their facing as they step off.
            blend = blend._replace(aims=lerp(old.aims, new.aims, (share > 0) * 1.0))
        ends = self._ends(old, new, frame)
        positions, rotations = (self._cue.way or _straight)(*ends, share), old.rotations
        if new.rotations is not rotations:
            rotations = normalized(lerp(rotations, new.rotations * self._way_round, share))
        lift, bow = cue.lift(frame), cue.bow(frame)
        if lift or bow:
            dx, dy, _ = (new.positions - old.positions).T
            arch = 4 * share * (1 - share)
            positions = positions + columns(bow * dy * arch, -bow * dx * arch, lift * arch)
        if self._cue.vias:
            positions = self._cue.vias.led(positions, *ends, frame)
        return blend.placed(positions, rotations, blend.scales)

    def _ends(self, old: Poses, new: Poses, frame: float) -> tuple[Array, Array]:
        cue, before, after = self._cue, old.positions, new.positions
        opening, closing = cue.flight.widenings
        if opening:
            before = opening.of(
                before, (frame - cue.start) / cue.flight.widening_frames[0] * cue.moves
            )
        if closing:
            after = closing.of(after, (cue.end - frame) / cue.flight.widening_frames[1])
        return before, after

    @cached_property
    def _way_round(self) -> Array:
        """(n or 1, 1) signs for the short way. Fixed once, or a half turn could flip midway."""
        cue, frame = self._cue, (self._cue.start + self._cue.end) / 2
        assert cue.previous is not None
        before, after = (seated(self._snapshot, c, frame).rotations for c in (cue.previous, cue))
        return np.where(dots(before, after) < -1e-9, -1.0, 1.0)[:, None]

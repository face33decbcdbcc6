"""A formation with detachments: each course places its own cues, and units blend between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arrays import Array, clamped, columns, lerp
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.plan import Plan
from .placed import Placed

# The seconds in which those who leave lose the speed of the others.
_HANDOVER = 2.0


def _part(share: Array, whole: Array) -> Array:
    return np.asarray(share / np.where(np.abs(whole) < 1e-12, 1, whole))


def by_course(playing: Sequence[Playing], count: int) -> list[tuple[list[Playing], Array]]:
    """For each course in play: its cues with their shares of it, and its (n,) share of all."""
    own: dict[PlannedCue | None, list[Playing]] = {}
    weights: dict[PlannedCue | None, Array] = {}
    for cue, progress in playing:
        share, course = progress * np.ones(count) if own else np.ones(count), cue.detached_by
        weights = {each: weight * (1 - share) for each, weight in weights.items()}
        weights[course] = weights.get(course, 0.0) + share
        part = _part(share, weights[course]) if course in own else 1.0
        own.setdefault(course, []).append(Playing(cue, part))
    return [(own[each], weights[each]) for each in own if weights[each].any() or not count]


def in_world(playing: Sequence[Playing]) -> Any:
    """How far units have come into cues that stay in the world: one share, or (n,)."""
    found: Any = 0.0
    for cue, share in playing:
        found = found + (cue.is_in_world - found) * share
    return clamped(found)


def setting_off(plan: Plan, playing: Sequence[Playing], frame: float) -> Array | None:
    """(n, 3) shifts with which bodies that leave for a detachment go at its pace, if any do.

    A plain blend would have them lag behind it at first, and then rush to catch up.
    """
    shifts, frames = None, _HANDOVER * plan.snapshot.own_clock.fps
    for cue, share in playing[1:]:
        if cue.spec.route and cue.previous and frame < cue.end and plan.course_of(cue).cruises:
            done = min(max(frame - cue.start, 0) / frames, 1)
            halting = cue.start + frames * (done - done * done / 2)
            way = cue.anchor(frame).position - cue.anchor(cue.start).position
            way += cue.previous.anchor(halting).position - cue.previous.anchor(frame).position
            left = cue.moves * (1 - share) * ~np.asarray(cue.previous.on_route_of(cue))
            shifts = np.outer(left, way * (1, 1, plan.flies)) + (0 if shifts is None else shifts)
    return shifts


def joined(
    parts: Sequence[tuple[Placed, Array]],
    playing: list[Playing],
    frame: float,
    shifts: Array | None,
) -> Placed:
    """One result from that of each course, with its (n,) share, moved by any (n, 3) `shifts`."""
    whole, total = parts[0]
    for part, weight in parts[1:]:
        total = total + weight
        share = _part(weight, total)
        morphed, local, poses = (
            a.blended(b, share) for a, b in zip(whole[1:4], part[1:4], strict=True)
        )
        if part.poses.aims is not whole.poses.aims:
            # Units face as their new course says from their first step.
            poses = poses._replace(aims=lerp(whole.poses.aims, part.poses.aims, (share > 0) * 1.0))
        heights, levels = whole.heights, whole.levels
        if heights is not None and part.heights is not None:
            heights = lerp(heights, part.heights, share)
        if levels is not None and part.levels is not None:
            levels = np.where(share > 0.5, part.levels, levels)
        whole = Placed(playing, morphed, local, poses, heights, levels)
    if shifts is not None:
        whole = whole._replace(poses=whole.poses.moved(whole.poses.positions + shifts))
    for cue, share in playing[1:]:
        if (lift := cue.settings.lift(frame)) and cue.previous:
            # A morph within one course has its lift already.
            changes = ~np.asarray(cue.previous.on_route_of(cue))
            rise = lift * 4 * share * (1 - share) * changes
            whole = whole._replace(
                poses=whole.poses.moved(whole.poses.positions + columns(0, 0, rise)),
                heights=None if whole.heights is None else whole.heights + rise,
            )
    return whole._replace(playing=playing)

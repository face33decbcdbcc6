"""The least spacing and the shortest durations that keep morphs within limits."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array, columns, lengths
from ..base.easing import ease
from ..frame.targets import Plan
from ..geometry.neighbors import closest_pair
from ..model.poses import Poses
from .approach import closest_approaches
from .measures import floor_of
from .report import Finding

_MARGIN = 1.002
_SAMPLES = 2000


def morph_ends(plan: Plan, number: int) -> tuple[Array, Array, Array]:
    """Where units stand before and after a morph, as the anchor is then, and which are there."""
    timeline, frame = plan.timeline, plan.timeline.rest_frame(number)
    (after, there), arrivals = timeline.standing(number), timeline.arrivals(number)
    before = arrivals.positions if number else after
    there = there & (arrivals.present | (number == 0))
    anchor = plan.course.anchor(frame)
    return (
        Poses(before).transformed(anchor).positions,
        Poses(after).transformed(anchor).positions,
        there,
    )


def approach(plan: Plan, number: int, floor: float) -> float:
    """The least distance in a cue's plain morph, among units that come above the floor."""
    before, after, there = morph_ends(plan, number)
    path = np.array([(before + (after - before) * share).T for share in np.linspace(0, 1, 17)])
    high = np.maximum(path[:-1, 2], path[1:, 2]) >= floor - 1e-6
    return float(closest_approaches(path, high & there).distance.min())


def wider_spacings(plan: Plan, limits: Mapping[str, Any]) -> dict[int, float]:
    """A larger `min_spacing` for the cues, by their place in time, whose morphs come too close.

    An optimal morph keeps its cues' spacing / sqrt(2), so nothing is gained by going past that.
    """
    timeline, wanted = (
        plan.timeline,
        limits["min_distance"] or 2 * plan.snapshot.settings["unit_radius"],
    )
    wider: dict[int, float] = {}
    for number in range(timeline.begun(np.inf) if wanted else 0):
        closest = approach(plan, number, floor_of(limits))
        if closest >= wanted:
            continue
        scale = float(np.abs(plan.course.anchor(timeline.rest_frame(number)).scale).min()) or 1.0
        spacings = {}
        for cue in {number, max(number - 1, 0)}:
            while (base := timeline.reused(cue)) is not None:
                cue = base
            # A recording's closest pair changes from frame to frame, and so would its scale.
            if not timeline.cues[cue].kind.plays:
                slots = timeline.cue_slots[cue].slots(timeline.rest_frame(cue))
                spacings[cue] = closest_pair(slots.positions)[0] * scale
        tight = {cue: spacing for cue, spacing in spacings.items() if 1e-6 < spacing < wanted}
        for cue, spacing in (tight or spacings).items():
            goal = _MARGIN * (
                wanted
                if tight
                else min(spacing * wanted / max(closest, 1e-9), wanted * math.sqrt(2))
            )
            if 1e-6 < spacing < goal / 1.0005:
                wider[cue] = max(wider.get(cue, 0), goal / scale)
    return wider


def shortest_seconds(plan: Plan, number: int, limits: Mapping[str, Any]) -> float:
    """How long each unit needs for a cue's morph. 0 where nothing limits it."""
    cue, frame = plan.timeline.cues[number].shared, plan.timeline.rest_frame(number)
    before, after, _ = morph_ends(plan, number)
    ways = (after - before)[plan.timeline.seating(number).moves]
    if not len(ways):
        return 0.0
    extremes = (lengths(ways[:, :2]), ways[:, 2], -ways[:, 2], lengths(ways))
    ways = ways[np.unique([np.argsort(values)[-20:] for values in extremes])]
    share = ease(cue["easing"], np.linspace(0, 1, _SAMPLES + 1))[:, None, None]
    bow = cue.value("bow", frame)
    arch = columns(bow * ways[:, 1], -bow * ways[:, 0], cue.value("lift", frame))
    velocities = np.diff(ways * share + arch * (4 * share * (1 - share)), axis=0) * _SAMPLES
    peaks = {
        "max_speed_xy": (lengths(velocities[..., :2]).max(), 1),
        "max_speed_z": (np.abs(velocities[..., 2]).max(), 1),
        "max_acceleration": (lengths(np.diff(velocities, axis=0)).max() * _SAMPLES * 1.001, 0.5),
    }
    return max(
        (
            float(peak / limits[name]) ** power
            for name, (peak, power) in peaks.items()
            if limits[name]
        ),
        default=0.0,
    )


def causes(plan: Plan, finding: Finding) -> list[str]:
    """What, around a finding, can break a limit although spacing and durations are right."""
    assert finding.frame is not None
    timeline, frame, code, found = plan.timeline, finding.frame, finding.code, []
    number = timeline.begun(frame + 1e-6) - 1
    cue, about_distance = timeline.cues[number], code in ("distance", "overlap")
    if about_distance and len(finding.units) == 1:
        return ["the other formation"]
    if frame <= timeline.ends[number] and about_distance:
        reasons = {
            "its stagger": cue.shared["stagger"],
            f"its {cue.shared['assignment']} assignment": cue.shared["assignment"] != "optimal",
            "the return home, which is not matched": cue.shared["reuse"] == "home",
            "its pins and swaps": cue.pins or cue.swaps or cue.shared["keep_within"],
            "its bow or overshoot": cue.shared["bow"] or cue.shared["easing"] == "overshoot",
            "roles": cue.shared["roles"]
            or any(r.settings["place"] != "any" for r in timeline.snapshot.roles),
        }
        found += [reason for reason, applies in reasons.items() if applies]
    for stack in (plan.stack, *plan.cue_stacks[max(number - 1, 0) : number + 1]):
        found += [
            f"the {b.kind.name} behavior"
            for at, b in enumerate(stack.behaviors)
            if stack.weight(at, frame)
        ]
    moves = plan.course.state(frame) != plan.course.state(frame + 0.5)
    others = {
        "the anchor's own motion": moves,
        "steering": plan.snapshot.steering["enabled"],
        "keyed or imported slots": not timeline.cue_slots[number].static,
    }
    found += [reason for reason, applies in others.items() if applies]
    fallback = {
        "altitude": "the height of the cue",
        "obstacle": "the obstacles",
        "turn_rate": "the turn speed",
    }
    return [fallback[code]] if code in fallback else found or ["slots on one spot"]

"""Make Safe, and vertical takeoff and landing."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.work import Work, finish
from ..core.checks.make_safe import causes as causes_of
from ..core.checks.make_safe import shortest_seconds, wider_spacings
from ..core.checks.measures import floor_of
from ..core.checks.report import ERROR
from ..core.frame.targets import Plan
from ..core.schema import params as p
from ..core.schema import validation
from ..host.live import runtime
from ..host.stored import store
from . import checking
from .cue import Cue
from .handles import placed

_ROUNDS = 12
_HEIGHT = p.size(6, "Height of the climb").named("height")
# Their speed starts or ends at once, which no limit on acceleration allows.
_ABRUPT = ("linear", "ease_in", "ease_out", "bounce")


def _cast(obj: Any) -> Work[Plan]:
    plan = runtime.read(obj).player.plan
    yield from plan.timeline.cast(plan.timeline.begun(np.inf))
    return plan


def _lowest(plan: Plan, number: int) -> float:
    frame = plan.timeline.rest_frame(number)
    slots = plan.timeline.cue_slots[number].slots(frame).positions
    return float(plan.course.anchor(frame).apply(slots)[:, 2].min(initial=np.inf))


def _skyward(plan: Plan, number: int) -> Array:
    """The offset that lifts a cue by one metre in the world."""
    return plan.course.anchor(plan.timeline.rest_frame(number)).inverted.matrix[:3, 2]


def _spread(obj: Any, plan: Plan, limits: Mapping[str, Any], notes: list[str]) -> Plan:
    widened: dict[str, float] = {}
    for _ in range(_ROUNDS):
        if not (wider := wider_spacings(plan, limits)):
            break
        cues = {number: obj.muster.cues[plan.timeline.order[number]] for number in wider}
        lowest = {number: _lowest(plan, number) for number in wider}
        _set_all(
            obj, {cues[number].index: {"min_spacing": spacing} for number, spacing in wider.items()}
        )
        plan = runtime.read(obj).player.plan
        # A shape grows about its origin, which must not sink it into the floor.
        sunk = {n: min(lowest[n], max(floor_of(limits), 0)) - _lowest(plan, n) for n in wider}
        _set_all(
            obj,
            {
                cues[n].index: {"offset": cues[n].offset + by * _skyward(plan, n)}
                for n, by in sunk.items()
                if by > 1e-6
            },
        )
        plan = runtime.read(obj).player.plan
        widened |= {plan.timeline.cues[number].label: spacing for number, spacing in wider.items()}
    notes += [
        f"{label} is scaled to a spacing of {spacing:.4g} m" for label, spacing in widened.items()
    ]
    return plan


def _set_all(obj: Any, changes: Mapping[int, Mapping[str, Any]]) -> None:
    with store.editing(obj) as edit:
        for index, values in changes.items():
            edit.set(obj.muster.cue_list[index], values)


def _frames_needed(plan: Plan, number: int, limits: Mapping[str, Any]) -> float:
    """0 where nothing limits the morph."""
    needed = shortest_seconds(plan, number, limits) * plan.snapshot.clock.fps
    return needed and math.ceil(needed + plan.timeline.cues[number].shared["stagger"] - 1e-6)


def _retime(obj: Any, plan: Plan, limits: Mapping[str, Any], notes: list[str]) -> None:
    timeline, changes = plan.timeline, {}
    old_end = new_end = -np.inf
    for number in range(1, timeline.begun(np.inf)):
        cue, start = timeline.cues[number], timeline.starts[number]
        duration = _frames_needed(plan, number, limits) or cue.shared["duration"]
        changes[timeline.order[number]] = values = {"duration": duration}
        if cue.shared["trigger"] == "frame" and number > 1:
            # The hold before it stays as long as it was.
            start = values["start"] = new_end + max(start - old_end, 0)
        old_end, new_end = max(old_end, timeline.ends[number]), max(new_end, start + duration)
        if (start, duration) != (timeline.starts[number], cue.shared["duration"]):
            notes.append(f"{cue.label} now runs from frame {start:g} to {start + duration:g}")
    _set_all(obj, changes)
    scene = runtime.scene_of(obj)
    if scene.frame_end < new_end:
        last_hold = np.clip(scene.frame_end - old_end, 0, plan.snapshot.clock.fps)
        scene.frame_end = math.ceil(new_end + last_hold)
        notes.append(f"The scene now ends on frame {scene.frame_end}")


def make_safe(obj: Any, changes: Mapping[str, Any]) -> Work[checking.Checked]:
    """Nothing is changed until the slow matching is done, so that stopping early loses nothing."""
    limits, notes = checking.limits_of(obj, changes), list[str]()
    plan = yield from _cast(obj)
    abrupt = [
        at
        for at, cue in enumerate(plan.snapshot.cues)
        if at and cue.shared["easing"] in _ABRUPT and limits["max_acceleration"]
    ]
    notes += [
        f"{plan.snapshot.cues[at].label} now eases smoothly, to limit acceleration" for at in abrupt
    ]
    _set_all(obj, {at: {"easing": "smooth"} for at in abrupt})
    _retime(obj, _spread(obj, runtime.read(obj).player.plan, limits, notes), limits, notes)
    (report,) = finish(checking.check(runtime.scene_of(obj), [obj], limits=limits))
    plan = runtime.read(obj).player.plan
    for finding in report.findings:
        if finding.severity == ERROR and finding.frame is not None:
            causes = " or ".join(causes_of(plan, finding))
            finding.message += f". Make Safe cannot mend this: it comes from {causes}"
            notes.append(finding.message)
    report.notes = notes
    return report


def _timed(obj: Any, start: float, duration: float | None, **settings: Any) -> Cue:
    """Without a duration, the shortest within the formation's limits, or else four seconds."""
    fps = runtime.read(obj).player.snapshot.clock.fps
    cue: Cue = obj.muster.add_cue(
        "grid", start, round(4 * fps) if duration is None else duration, **settings
    )
    player, number = placed(cue)
    if duration is None and (
        needed := _frames_needed(player.plan, number, checking.limits_of(obj))
    ):
        cue.set(duration=needed)
    return cue


def takeoff(obj: Any, start: float, height: float, duration: float | None) -> Cue:
    height = validation.checked(_HEIGHT, height)
    return _timed(obj, start, duration, name="Takeoff", reuse="home", offset=(0, 0, height))


def landing(obj: Any, start: float, height: float, duration: float | None) -> tuple[Cue, Cue]:
    height = validation.checked(_HEIGHT, height)
    back = _timed(obj, start, duration, name="Return", reuse="first", offset=(0, 0, height))
    return back, _timed(
        obj,
        start + back.duration,
        duration,
        name="Landing",
        reuse="previous",
        offset=(0, 0, -height),
    )

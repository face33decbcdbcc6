"""The edits that bring a formation's morphs within limits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.work import Work
from ..frame.targets import Targets
from ..model.keys import as_stored
from ..model.limits import Limits, floor_of
from ..model.playback import Playback
from ..plan.plan import Plan
from ..schema.values import Vector
from .morph_limits import frames_needed, wider_spacings

_ROUNDS = 12
# Their speed starts or ends at once, which no limit on acceleration allows.
_ABRUPT = ("linear", "ease_in", "ease_out", "bounce")


@dataclass
class Edits:
    """What Make Safe would change."""

    # New values of settings, by the cue's list index.
    cues: dict[int, dict[str, Any]] = field(default_factory=dict)
    # A later last frame for the scene, if it needs one.
    scene_end: int | None = None
    # The same in words.
    notes: list[str] = field(default_factory=list)


class _Trial:
    """A plan with the edits so far."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.edits = plan, Edits()

    def change(self, changes: Mapping[int, Mapping[str, Any]]) -> Work[None]:
        """Add edits, and plan and seat all cues with them. Keys overrule an edit, as in Blender."""
        cues = list(self.plan.snapshot.cues)
        for index, values in changes.items():
            self.edits.cues.setdefault(index, {}).update(values)
            settings = cues[index].settings
            keyed = {n for n, old in settings.values.items() if not getattr(old, "static", True)}
            # As they will be stored, or the last digits could break a tie in a match another way.
            free = {name: as_stored(value) for name, value in values.items() if name not in keyed}
            cues[index] = replace(cues[index], settings=settings.replace(**free))
        if changes:
            snapshot = replace(self.plan.snapshot, cues=tuple(cues))
            # Through the frame stage, which tells the plan how cues turn.
            self.plan = Targets(Plan(snapshot, self.plan.saved)).plan
        yield from self.plan.timeline.seat(self.plan.timeline.started()[-1])

    def lowest(self, index: int) -> float:
        """The height in the world of a cue's lowest slot."""
        cue = self.plan.timeline.listed[index]
        slots = self.plan.course.anchor(cue.rest_frame).apply(cue.slots_at_rest.positions)
        return float(slots[:, 2].min(initial=np.inf))

    def lifted(self, index: int, metres: float) -> Vector:
        """The offset that puts a cue this much higher in the world."""
        cue = self.plan.timeline.listed[index]
        skyward = self.plan.course.anchor(cue.rest_frame).inverted.matrix[:3, 2]
        return tuple((cue.settings.offset(cue.rest_frame) + metres * skyward).tolist())


def make_safe(plan: Plan, limits: Limits, playback: Playback) -> Work[Edits]:
    """The edits that soften easings, spread layouts and time morphs to fit the limits."""
    trial, limits = _Trial(plan), limits.in_scene(playback, plan.snapshot.fps)
    yield from _soften(trial, limits)
    yield from _spread(trial, limits, playback.metres)
    _retime(trial, limits, playback)
    return trial.edits


def _soften(trial: _Trial, limits: Limits) -> Work[None]:
    morphs = trial.plan.timeline.listed[1:] if limits.max_acceleration else []
    abrupt = [cue for cue in morphs if cue.settings.easing in _ABRUPT]
    trial.edits.notes += [
        f"{cue.label} now eases smoothly, to limit acceleration" for cue in abrupt
    ]
    yield from trial.change({cue.index: {"easing": "smooth"} for cue in abrupt})


def _spread(trial: _Trial, limits: Limits, metres: float) -> Work[None]:
    widened: dict[int, float] = {}
    floor = max(floor_of(limits), 0)
    for _ in range(_ROUNDS):
        if not (wider := wider_spacings(trial.plan, limits)):
            break
        lowest = {index: min(trial.lowest(index), floor) for index in wider}
        yield from trial.change({at: {"min_spacing": spacing} for at, spacing in wider.items()})
        # A shape grows about its origin, which must not sink it into the floor.
        sunk = {index: height - trial.lowest(index) for index, height in lowest.items()}
        yield from trial.change(
            {at: {"offset": trial.lifted(at, by)} for at, by in sunk.items() if by > 1e-6}
        )
        widened |= wider
    for index, spacing in widened.items():
        label = trial.plan.snapshot.cues[index].label
        trial.edits.notes.append(f"{label} is scaled to a spacing of {spacing * metres:.4g} m")


def _retime(trial: _Trial, limits: Limits, playback: Playback) -> None:
    plan, edits = trial.plan, trial.edits
    old_end = new_end = -np.inf
    for cue in plan.timeline.started()[1:]:
        start, values = cue.start, edits.cues.setdefault(cue.index, {})
        duration = values["duration"] = frames_needed(plan, cue, limits) or cue.settings.duration
        if cue.settings.trigger == "frame" and cue.number > 1:
            # The hold before it stays as long as it was.
            start = values["start"] = new_end + max(start - old_end, 0)
        old_end, new_end = max(old_end, cue.end), max(new_end, start + duration)
        if (start, duration) != (cue.start, cue.settings.duration):
            edits.notes.append(f"{cue.label} now runs from frame {start:g} to {start + duration:g}")
    if playback.last < new_end:
        last_hold = np.clip(playback.last - old_end, 0, playback.fps)
        edits.scene_end = math.ceil((new_end + last_hold) / playback.step)
        edits.notes.append(f"The scene now ends on frame {edits.scene_end}")

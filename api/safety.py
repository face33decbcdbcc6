"""Make Safe, and vertical takeoff and landing."""

from collections.abc import Mapping
from typing import Any

from ..core.base.work import Work, finish
from ..core.checks.causes import causes
from ..core.checks.make_safe import make_safe as safe_edits
from ..core.checks.morph_limits import frames_needed
from ..core.checks.report import ERROR
from ..core.model.limits import Limits
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender.scenes import metres_of, playback_of, scene_of
from ..host.read.reading import player_of
from ..host.stored import store
from . import checking
from .cue import Cue
from .handles import planned

_HEIGHT = p.size(6, "Height of the climb").named("height")


def make_safe(obj: Any, changes: Mapping[str, Any]) -> Work[checking.Checked]:
    """The check after the edits. Those are made last, so that stopping early loses nothing."""
    limits, scene = checking.limits_of(obj, changes), scene_of(obj)
    edits = yield from safe_edits(player_of(obj).plan, Limits(**limits), playback_of(scene))
    with store.editing(obj) as edit:
        for index, values in edits.cues.items():
            edit.set(obj.muster.cue_list[index], values)
    if edits.scene_end is not None:
        scene.frame_end = edits.scene_end
    (report,) = finish(checking.check(scene, [obj], limits=limits))
    report.notes, targets = edits.notes, player_of(obj).targets
    for finding in report.findings:
        if finding.severity == ERROR and finding.frame is not None:
            reasons = " or ".join(causes(targets, finding))
            finding.message += f". Make Safe cannot mend this: it comes from {reasons}"
            report.notes.append(finding.message)
    return report


def _timed(obj: Any, start: float, duration: float | None, **settings: Any) -> Cue:
    """A new cue. Without a duration it takes the shortest within the limits, or four seconds."""
    fps = player_of(obj).snapshot.clock.fps
    cue: Cue = obj.muster.add_cue(
        "grid", start, round(4 * fps) if duration is None else duration, **settings
    )
    if duration is None:
        player, laid = planned(cue)
        finish(player.plan.timeline.seat(laid))
        limits = Limits(**checking.limits_of(obj)).in_scene(playback_of(scene_of(obj)), fps)
        if needed := frames_needed(player.plan, laid, limits):
            cue.set(duration=needed)
    return cue


def _height(obj: Any, height: float | None) -> float:
    usual = _HEIGHT.default / metres_of(scene_of(obj))
    return float(validation.checked(_HEIGHT, usual if height is None else height))


def takeoff(obj: Any, start: float, height: float | None, duration: float | None) -> Cue:
    height = _height(obj, height)
    return _timed(obj, start, duration, name="Takeoff", reuse="home", offset=(0, 0, height))


def landing(
    obj: Any, start: float, height: float | None, duration: float | None
) -> tuple[Cue, Cue]:
    height = _height(obj, height)
    back = _timed(obj, start, duration, name="Return", reuse="first", offset=(0, 0, height))
    return back, _timed(
        obj,
        start + back.duration,
        duration,
        name="Landing",
        reuse="previous",
        offset=(0, 0, -height),
    )

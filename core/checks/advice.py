"""What would help where units collide or jump."""

from ..model.limits import Limits
from ..motion.player import Player
from .report import WARNING, Finding

_FOR_BODIES = {
    "momentum": "Give that move more room or more frames, or a speed with the easing Cruise",
    "fallen": "There is no way round the one who lies, so the other steps over",
    "sideways": "Give it more room or more time to turn in",
}


def are_bodies(player: Player) -> bool:
    return bool(player.apart or player.plan.scenery or player.snapshot.limits.min_distance)


def _detours(finding: Finding, player: Player) -> bool:
    offsets = player.detours(finding.frame or 0)
    return offsets is not None and bool(offsets[finding.units[0]].any())


def _cause(finding: Finding, player: Player) -> str:
    """Why Keep Apart, which is on, has not mended a finding."""
    assert player.apart is not None and finding.frame is not None
    if finding.code == "jump":
        return "Keep Apart cannot smooth a jump of the slots. Give that move more frames"
    if finding.code == "obstacle":
        return "Keep Apart finds no way round. Widen the gap, or move the route or the layout"
    if finding.path:
        return "Start the two clear of each other, and let them end so. One priority helps too"
    if player.apart.share(finding.frame) < 1:
        return "A layout is tighter than that, and is never spread. Raise its spacing"
    return "Keep Apart finds no room. Raise the spacing, or allow more time or speed"


def _for_aircraft(finding: Finding, player: Player) -> str:
    cues, frame = player.plan.timeline.started(), finding.frame or 0
    phases = {cue.settings.phase for cue in cues}
    if finding.code == "duration":
        return "Shorten the holds, or the morphs as Make Safe's Shorten does"
    plays_on = (c for c in cues[1:] if c.spec.kind.plays and not c.spec.params.get("in_point"))
    if finding.code == "not_landed" and cues[1:] and frame + 0.5 < cues[-1].played_until:
        finding.fix, finding.value = "extend_range", cues[-1].played_until
        return "The scene ends before the last cue does"
    if any(cue.start < frame <= cue.end for cue in plays_on):
        return "The recording plays on meanwhile. Give it an out point, and this an in point"
    if any(cue.spec.kind.plays for cue in cues):
        return ""
    if finding.code == "starts_in_air" and not cues[0].flight.is_grounded:
        return "The first cue must be the pads, on the ground"
    if finding.code == "not_landed" and frame + 0.5 < max(cue.end for cue in cues):
        finding.fix, finding.value = "extend_range", max(cue.end for cue in cues)
        return "The scene ends before the last cue does"
    if finding.code == "not_landed" and cues[-1].settings.phase == "landing":
        return f"The offset of {cues[-1].label} does not bring it to the ground"
    if (
        finding.code == "not_landed"
        and not cues[-1].flight.is_grounded
        and cues[0].flight.is_grounded
    ):
        finding.fix = "add_landing"
        return "The show has no landing"
    is_leaving = cues[1:] and cues[0].flight.is_grounded and cues[1].start <= frame <= cues[1].end
    if finding.code == "low_flight" and is_leaving and "takeoff" not in phases:
        finding.fix = "add_takeoff"
        return "The show has no takeoff"
    return ""


def advise(finding: Finding, player: Player, other: Player, limits: Limits) -> None:
    """Add what would help to a finding about the motion, which `other` may have a part in."""
    if limits.aircraft and (advice := _for_aircraft(finding, player)):
        finding.message += f". {advice}"
        return
    if finding.code in _FOR_BODIES:
        finding.severity = WARNING
        finding.message += f". {_FOR_BODIES[finding.code]}"
    off = [e for e in (player, other) if not (e.apart or e.snapshot.limits.drill)]
    if finding.code in ("speed_xy", "speed_z", "acceleration") and _detours(finding, player):
        finding.message += ". It is on a detour: raise the spacing, or allow more time"
    if finding.code not in ("distance", "overlap", "obstacle", "jump"):
        return
    if player.snapshot.limits.drill:
        return
    if finding.code in ("distance", "overlap") and (
        player.snapshot.emission or other.snapshot.emission
    ):
        finding.message += (
            ". An emitter's bursts do not dodge. Emit less often, or give units that may pass "
            "through each other a radius of 0"
        )
    elif other.snapshot.limits.drill:
        finding.message += ". The other is a drill, which nobody gives way to"
    elif not off:
        finding.message += f". {_cause(finding, player)}"
    elif finding.code == "jump" and not are_bodies(player):
        # Units that are no bodies may cut from one place to another.
        finding.severity = WARNING
    elif not any(all(cue.kind.plays for cue in each.snapshot.cues) for each in off):
        finding.message += ". Keep Apart is off" + " for the other" * (player not in off)
        finding.fix = "keep_apart"

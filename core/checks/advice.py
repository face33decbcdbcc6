"""What would help where units collide or jump."""

from ..motion.player import Player
from .report import WARNING, Finding


def _cause(finding: Finding, player: Player) -> str:
    """Why Keep Apart, which is on, has not mended a finding."""
    assert player.party is not None and finding.frame is not None
    if finding.code == "jump":
        return "Keep Apart cannot smooth a jump of the slots. Give that move more frames"
    if finding.code == "obstacle":
        return "Keep Apart finds no way round. Widen the gap, or move the route or the layout"
    if len(finding.units) == 1:
        return (
            "Turn Keep Apart on for both, start them clear of each other, and give them one "
            "priority or more spacing"
        )
    if player.party.share(finding.frame) < 1:
        return "A layout is tighter than that, and is never spread. Raise its spacing"
    return "Keep Apart finds no room. Raise the spacing, or allow more time or speed"


def advise(finding: Finding, player: Player) -> None:
    """Add what would help to a finding about the motion."""
    snapshot = player.snapshot
    if finding.code not in ("distance", "overlap", "obstacle", "jump"):
        return
    if player.party:
        finding.message += f". {_cause(finding, player)}"
    elif finding.code == "jump" and not (snapshot.obstacles or snapshot.limits.min_distance):
        # Units that are no bodies may cut from one place to another.
        finding.severity = WARNING
    elif not any(cue.kind.plays for cue in snapshot.cues):
        finding.message += ". Keep Apart is off"
        finding.fix = "keep_apart"

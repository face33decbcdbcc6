"""Why a limit is still broken after Make Safe."""

from ..frame.targets import Targets
from ..plan.plan import Plan
from ..plan.planned_cue import PlannedCue
from .report import Finding

_CAUSE_OF = {
    "altitude": "the height of the cue",
    "obstacle": "the obstacles",
    "turn_rate": "the turn speed",
}


def _in_morph(plan: Plan, cue: PlannedCue) -> dict[str, object]:
    """What gives up a plain morph's bound on distance, and whether this one has it."""
    spec, own = cue.spec, cue.settings
    bows = not own.bow.static or own.bow(0)
    return {
        "its stagger": own.stagger,
        f"its {own.assignment} assignment": own.assignment != "optimal",
        "the return home, which is not matched": own.reuse == "home",
        "its pins and swaps": spec.pins or spec.swaps or own.keep_within,
        "its bow or overshoot": bows or own.easing == "overshoot",
        "roles": own.roles or any(role.settings.place != "any" for role in plan.snapshot.roles),
    }


def causes(targets: Targets, finding: Finding) -> list[str]:
    """In words, what can break a limit around a finding although spacing and timing are right."""
    plan, frame = targets.plan, finding.frame
    assert frame is not None
    if finding.code in _CAUSE_OF:
        return [_CAUSE_OF[finding.code]]
    about_distance = finding.code in ("distance", "overlap")
    if about_distance and len(finding.units) == 1:
        return ["the other formation"]
    begun = plan.timeline.begun(frame + 1e-6)
    cue = begun[-1]
    reasons = _in_morph(plan, cue) if about_distance and frame <= cue.end else {}
    for stack in (targets.stack, *(targets.cue_stacks[each] for each in begun[-2:])):
        for index, behavior in enumerate(stack.behaviors):
            if stack.weight(index, frame):
                reasons[f"the {behavior.kind.name} behavior"] = True
    reasons |= {
        "the anchor's own motion": plan.course.state(frame) != plan.course.state(frame + 0.5),
        "the detours that keep units apart": plan.keeps_apart and frame <= cue.end,
        "steering": plan.snapshot.steering.enabled,
        "keyed or imported slots": not cue.slots.static,
    }
    return [reason for reason, applies in reasons.items() if applies] or ["slots on one spot"]

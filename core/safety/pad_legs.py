"""Ready a show's takeoff and landing for real flight."""

import math

import numpy as np

from ..checks.cues import too_large
from ..geometry.neighbors import closest_pair
from ..model.snapshot import BehaviorSpec
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue
from ..plan.flight.widening import TIGHT
from ..schema.params import Affects
from .editable import Changes, Editable


def _is_over_pads(cue: PlannedCue) -> bool:
    slots, pads = cue.slots_at_rest.positions, cue.root.slots_at_rest.positions
    return (
        not cue.root.number
        and not cue.is_for_some
        and np.allclose(slots[:, :2], pads[:, :2], atol=1e-4)
    )


def _legs(player: Player) -> dict[PlannedCue, str]:
    """The cues that are a takeoff, a return or a landing, whatever their settings call them."""
    pads, *cues = player.plan.timeline.started()
    legs = {}
    for cue in filter(_is_over_pads, cues if pads.flight.is_grounded else ()):
        before = cue.previous
        assert before is not None
        if _is_over_pads(before) and before.flight.is_grounded != cue.flight.is_grounded:
            if not cue.flight.is_grounded:
                legs[cue] = "takeoff"
            elif cue.settings.reuse == "previous":
                legs |= {before: legs.get(before, "return"), cue: "landing"}
    return legs


def lower_counts(show: Editable, changes: Changes) -> None:
    """Give no cue more slots than there are drones for it."""
    player = show.player()
    for cue, drones in too_large(player.plan) if player.snapshot.limits.aircraft else ():
        if cue.spec.kind.name == "qr":
            changes.refusals["count", cue.index] = f"{cue.label} needs a shorter text"
            continue
        show.set(cue.spec, count=drones)
        changes.notes["count", cue.index] = (
            f"{cue.label} now has {drones:,} slots, one for each drone"
        )


def name_legs(show: Editable, changes: Changes) -> None:
    """Have pads that are too near flown in layers."""
    player = show.player()
    cues, distance = player.plan.timeline.started(), player.snapshot.limits.min_distance
    are_tight = (
        closest_pair(cues[0].slots_at_rest.positions)[0] * cues[0].flight.airspace.scale
        < TIGHT * distance
    )
    for cue, phase in _legs(player).items() if are_tight else ():
        if cue.settings.phase == "show":
            show.set(cue.spec, phase=phase)
            changes.notes["phase", cue.index] = (
                f"{cue.label} is now flown as a {phase}, to part the drones"
            )


def _moves_between(player: Player, behavior: BehaviorSpec, first: float, last: float) -> bool:
    stack = player.targets.stack
    index = [each.uid for each in stack.behaviors].index(behavior.uid)
    frames = np.linspace(first, max(last, first), 65).tolist()
    return behavior.kind.affects == Affects.PLACES and any(stack.weight(index, at) for at in frames)


def ground_behaviors(show: Editable, changes: Changes) -> None:
    """Keep behaviors from moving aircraft on their pads, in the takeoff and in the landing."""
    player, playback = show.player(), show.playback()
    legs, cues = _legs(player), player.plan.timeline.started()
    if not legs or not player.snapshot.limits.aircraft:
        return
    for cue in (cues[0], *legs):
        for each in cue.spec.behaviors:
            if each.kind.affects == Affects.PLACES and not each.settings.mute(cue.rest_frame):
                show.set(each, mute=True)
                changes.notes["mute", each.uid] = f"{each.label} is muted, because it moves pads"
    leaving = cues[2] if len(cues) > 2 and legs.get(cues[1]) == "takeoff" else None
    back = cues[-2] if legs.get(cues[-1]) == "landing" else None
    for each in player.snapshot.behaviors:
        own, values = each.settings, dict[str, float]()
        if leaving and _moves_between(player, each, playback.first, cues[1].end - 1):
            values |= {"start": leaving.start, "fade_in": leaving.settings.duration}
        if back and _moves_between(player, each, back.end + 1, max(playback.last, cues[-1].end)):
            # Over before the drones draw together.
            fade = math.ceil(0.6 * back.settings.duration)
            values |= {"end": back.start + fade, "fade_out": fade}
        if values:
            always = {} if own.use_range else {"start": playback.first, "end": 1e6, "fade_in": 0}
            show.set(each, use_range=True, **always | values)
            changes.notes["range", each.uid] = f"{each.label} now acts only in the air"

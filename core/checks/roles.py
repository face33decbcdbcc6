"""Units that two roles claim."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..model.who import role_indices, selected
from ..motion.player import Player
from .report import ERROR, WARNING, Finding


def role_findings(player: Player, name: str) -> Iterator[Finding]:
    """A unit has the first role whose selection it is in, so what the second does leaves it out."""
    snapshot, timeline = player.snapshot, player.plan.timeline
    roles = [(at, role) for at, role in enumerate(snapshot.roles) if role.settings.selection]
    for (kept, first), (lost, second) in itertools.combinations(roles, 2):
        claimed = selected(snapshot.selections, second.settings.selection, player.count)
        if not (units := np.flatnonzero(claimed & (timeline.members.role_of == kept)).tolist()):
            continue
        names = player.unit_names(name)
        who = ", ".join(names[unit] for unit in units[:5])
        who += f" and {len(units) - 5:,} more" * (len(units) > 5)
        message = (
            f"The roles {first.name} and {second.name} both select {who}. Only the first counts"
        )
        cues = (
            (cue, role_indices(snapshot.roles, cue.settings.roles))
            for cue in timeline.started()[1:]
        )
        left = [cue for cue, named in cues if lost in named and kept not in named]
        if left:
            message += f", so {left[0].label} leaves that behind"
        frame = left[0].start if left else None
        yield Finding("shared_units", ERROR if left else WARNING, message, frame, tuple(units))

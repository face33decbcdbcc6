"""Before format 3, a show had as many drones as its largest cue had slots."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...core.base.errors import MusterError
from ...core.model.limits import Limits
from ...core.model.saved import NOTHING_SAVED
from ...core.plan.cues.cue_layouts import CueLayouts
from ..read import snapshots
from ..read.reader import Reader
from ..stored import store


def pads_as_flown(obj: Any, scene: Any) -> dict[str, Any]:
    """The settings by which the first cue has a pad for each of those drones, if it lacks any."""
    if not obj.muster.limits_settings.aircraft:
        return {}
    stored = obj.muster.cue_list
    own = (cue for cue in stored[1:] if not (cue.auto_count or cue.roles or cue.reuse != "none"))
    counts = [cue.count for cue in (*stored[:1], *own)]
    # A layout that counts itself is not known while its source is missing.
    with suppress(MusterError):
        snapshot = snapshots.take(obj, Reader(scene)).snapshot
        cues = CueLayouts(replace(snapshot, limits=Limits()), NOTHING_SAVED).cues
        counts = [cue.count for cue in cues if not cue.is_for_some]
    if not counts or max(counts) <= counts[0]:
        return {}
    kind = store.kind_of(stored[0])
    count = {} if kind and kind.counts_itself and stored[0].auto_count else {"count": max(counts)}
    return count | {"auto_count": stored[0].auto_count, "pads_behind": max(counts) - counts[0]}

"""Apply an edit only if it leaves the formation working."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.schema.validation import is_number
from ..host.blender import probe, shapes
from ..host.read.problems import Problem, new_among
from ..host.read.reading import read
from ..host.stored import store
from ..host.stored.references import is_formation

# The start of a cue that waits for a trigger, and has no count or slots of its own to hand on.
ANY_TIME = "any time"


def problems_of(obj: Any, without_cues: Set[int] = frozenset()) -> list[Problem]:
    """What stops the formation from working, short of solving anything."""
    return read(obj, without_cues=without_cues, alone=True).verified().problems


def _far_from_the_end(obj: Any, start: Any) -> set[int]:
    """The cues that bear neither on the last one, nor on one that follows it on `start`.

    Empty unless all cues start on frames, in their order, or their order changes no count.
    """
    cues = obj.muster.cue_list
    if (size := len(cues)) < 8 or not (is_number(start) or start == ANY_TIME):
        return set()
    starts = shapes.rows(cues, "start", 1).ravel()
    triggers, reuses = (
        shapes.rows(cues, name, 1, np.int32).ravel() for name in ("trigger", "reuse")
    )
    has_count = ~shapes.rows(cues, "auto_count", 1, bool).ravel()
    if start == ANY_TIME:
        return set() if (has_count | (reuses != 0))[1:].any() else set(range(1, size - 2))
    if (
        cues[-1].trigger != "frame"
        or np.ptp(triggers[1:])
        or (np.diff([*starts[1:], start]) < 0).any()
    ):
        return set()
    # It may take its count from one cue, and its slots from another.
    givers = [np.flatnonzero(np.r_[True, each[1:]])[-1] for each in (has_count, reuses == 0)]
    return set(range(1, size - 2)) - set(givers)


@contextmanager
def change(obj: Any, last_start: Any = None) -> Iterator[store.Edit]:
    """A fault that the edit brings is an error, and the edit is taken back.

    Faults that were there before do not count, or they could never be mended one at a time.
    An edit that only adds a cue on the frame `last_start`, or only changes the last cue, which
    starts then, is checked without the earlier ones. Or building a show would be quadratic.
    """
    if not is_formation(obj):
        raise MusterError(f"{obj.name} is not a formation")
    with probe.session(), store.editing(obj) as edit:
        skipped = _far_from_the_end(obj, last_start)
        if skipped and problems_of(obj, skipped):
            skipped = set()
        before = problems_of(obj) if obj.muster.cue_list and not skipped else []
        yield edit
        if skipped and not problems_of(obj, skipped):
            return
        # Physics is baked last, once the scene is set up.
        after = [each for each in problems_of(obj) if each.error.code != "unbaked_physics"]
        if skipped:
            causes = {each.cause for each in problems_of(obj, skipped)}
            before = [each for each in after if each.cause not in causes]
        if problem := new_among(after, before):
            raise problem.error

"""The pass that gives each cue its start, and each `When` its frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..base.limits import MAX_FRAME
from ..model.snapshot import CasualtySpec, Snapshot
from ..model.when import When, with_frames
from ..plan.courses.laying import Courses


def timed(source: Snapshot, courses: Courses) -> dict[str, Any]:
    """A plan's `unpaced` snapshot and its `starts`.

    A cue or an order that never comes starts at infinity, and all else on the last frame there is.
    """
    times = courses.layouts.times_on(courses.main)

    def within_frames(when: When) -> float:
        return min(times.frame_of(when), MAX_FRAME)

    cues = (
        replace(c, settings=with_frames(c.settings, times.frame_of))
        if isinstance(c.settings.start, When)
        else c
        for c in source.cues
    )
    first = replace(source, cues=tuple(cues), orders=with_frames(source.orders, times.frame_of))
    starts, unpaced = times.cue_starts(), with_frames(first, within_frames)
    return {"unpaced": _with_beats_in_frames(unpaced, starts), "starts": starts}


def _with_beats_in_frames(snapshot: Snapshot, starts: Sequence[float]) -> Snapshot:
    tempo = snapshot.tempo

    def lasting(lot: CasualtySpec) -> CasualtySpec:
        own = lot.settings
        frames = tempo.after(own.start, own.duration_beats) - own.start
        return replace(lot, settings=own.replace(duration=frames)) if own.duration_beats else lot

    cues = (cue.starting(start, tempo) for cue, start in zip(snapshot.cues, starts, strict=True))
    return replace(snapshot, cues=tuple(cues), casualties=tuple(map(lasting, snapshot.casualties)))

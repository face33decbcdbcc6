"""Faults in the timing and the slots of cues."""

from collections.abc import Iterator

import numpy as np

from ..geometry.neighbors import closest_pair
from ..plan.timeline import Timeline
from .report import WARNING, Finding


def cue_findings(timeline: Timeline) -> Iterator[Finding]:
    clock = timeline.snapshot.clock
    for number, cue in enumerate(timeline.cues):
        start, end = timeline.starts[number], timeline.ends[number]
        if start == np.inf:
            yield Finding(
                "cue_never_starts",
                WARNING,
                f"{cue.label} never starts: its {cue.shared['trigger']} trigger does not fire",
            )
        elif number and (end > clock.end or end <= clock.start):
            where = "ends after" if end > clock.end else "is over before"
            message = f"{cue.label} {where} the scene's frames, {clock.start:g} to {clock.end:g}"
            yield Finding(
                "cue_outside_range",
                WARNING,
                message,
                start,
                value=end,
                fix="extend_range" * (end > clock.end),
            )
        for earlier in range(1, number if start < np.inf else 0):
            if (
                start < timeline.ends[earlier] - 1e-3
                and (timeline.moves(number) & timeline.moves(earlier)).any()
            ):
                message = (
                    f"{cue.label} starts before {timeline.cues[earlier].label} has "
                    "arrived, so units may collide"
                )
                yield Finding(
                    "cue_overlap", WARNING, message, start, value=timeline.ends[earlier] - start
                )
                break
        frame = timeline.rest_frame(number)
        distance, first, second = closest_pair(timeline.cue_slots[number].slots(frame).positions)
        if distance < 1e-5 and timeline.reused(number) is None:
            message = (
                f"{cue.label} has slots on one spot, such as {min(first, second)} "
                f"and {max(first, second)}"
            )
            yield Finding("coincident_slots", WARNING, message, frame, value=distance)

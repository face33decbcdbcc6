"""Faults in the timing and the slots of cues."""

from collections.abc import Iterator

import numpy as np

from ..geometry.neighbors import closest_pair
from ..plan.timeline import Lineup
from .report import WARNING, Finding


def cue_findings(lineup: Lineup) -> Iterator[Finding]:
    clock = lineup.snapshot.clock
    for number, cue in enumerate(lineup.cues):
        start, end = lineup.starts[number], lineup.ends[number]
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
                start < lineup.ends[earlier] - 1e-3
                and (lineup.moves(number) & lineup.moves(earlier)).any()
            ):
                message = (
                    f"{cue.label} starts before {lineup.cues[earlier].label} has "
                    "arrived, so units may collide"
                )
                yield Finding(
                    "cue_overlap", WARNING, message, start, value=lineup.ends[earlier] - start
                )
                break
        frame = lineup.rest_frame(number)
        distance, first, second = closest_pair(lineup.stages[number].slots(frame).positions)
        if distance < 1e-5 and lineup.reused(number) is None:
            message = (
                f"{cue.label} has slots on one spot, such as {min(first, second)} "
                f"and {max(first, second)}"
            )
            yield Finding("coincident_slots", WARNING, message, frame, value=distance)

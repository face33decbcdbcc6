"""A show as a file has it: rounded places at a rate, with straight lines between them."""

import math
from collections.abc import Callable

import numpy as np

from ..base.arrays import Array
from ..base.limits import refuse_too_many_poses
from ..base.work import Work
from ..model.playback import Playback
from ..model.rows import Rows
from ..motion.motion import Motion
from ..motion.world_poses import WorldPoses
from .flight import early_takeoff
from .motion import check_frames, check_straight_ways
from .report import Report
from .subjects import Stretch, Subject

USUAL_RATE = 4


def _times(length: float, rate: float) -> Array:
    seconds = np.unique(np.round(np.append(np.arange(0, length, 1 / rate), length), 3))
    is_short = len(seconds) > 2 and seconds[-1] - seconds[-2] < 0.2 / rate
    # Over so short a step, rounding would read as acceleration.
    return np.delete(seconds, -2) if is_short else seconds


def rows_of(
    motion: Motion,
    playback: Playback,
    rate: float,
    lights: Callable[[WorldPoses, float], Array] | None = None,
) -> Work[Rows]:
    """A file of the scene's range, at so many rows a second. It is dark with no `lights`."""
    length = (playback.last - playback.first) / playback.fps
    refuse_too_many_poses(int(length * rate) + 2, motion.count)
    seconds = _times(length, rate)
    # Rounding reads as an acceleration, which grows with the square of the rate.
    digits = max(4, math.ceil(2 * math.log10(rate) + 2.5))
    positions = np.empty((len(seconds), 3, motion.count))
    colors = np.zeros((len(seconds), motion.count, 3), np.uint8)
    frames = playback.first + seconds * playback.fps

    def keep(at: int, now: WorldPoses) -> None:
        positions[at] = np.round(now.positions.T * playback.metres, digits) + 0.0
        if lights:
            colors[at] = lights(now, frames[at])

    yield from motion.play(frames, keep, "Computing poses")
    return Rows(seconds, positions, colors, digits)


class _Written(Subject):
    """A formation's rows. All units count, because a file cannot make one vanish."""

    row_stride = 0.0
    frames: Array
    positions: Array

    def sampled(self, frames: Array) -> Work[Stretch]:
        yield from ()
        place = np.interp(frames, self.frames, np.arange(len(self.frames)))
        before = np.floor(place + 1e-9).astype(np.intp)
        positions, share = self.positions[before], (place - before)[:, None, None]
        if (share > 1e-9).any():
            positions += (self.positions.take(before + 1, 0, mode="clip") - positions) * share
        return Stretch(positions, np.ones(positions.shape[::2]), None, self.heights(positions))


def check_rows(rows: Rows, of: Subject, report: Report) -> Work[None]:
    """Fill in a report on the rows that were taken of a subject."""
    playback = of.playback
    subject = _Written(of.name, of.player, of.limits, report, playback, of.motion)
    subject.frames, subject.positions = playback.first + rows.seconds * playback.fps, rows.positions
    subject.is_straight, subject.is_rounded, subject.pause = True, False, of.pause
    yield from check_frames(
        [subject], np.resize(subject.frames, max(len(rows.seconds), 2)), check_straight_ways
    )


def check_usual_file(subject: Subject) -> Work[None]:
    """Add to the report on aircraft that pass what only their exported file would break."""
    report = subject.report
    if report:
        report.findings += yield from early_takeoff(subject)
    if report and report.ok and subject.limits.aircraft:
        rows = yield from rows_of(subject.motion, subject.playback, USUAL_RATE)
        yield from check_rows(rows, subject, of_file := Report(report.formation))
        for finding in of_file.findings:
            finding.message = f"In a file of {USUAL_RATE} rows a second: {finding.message}"
        report.findings += of_file.findings

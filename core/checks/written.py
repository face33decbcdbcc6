"""A show as a file has it: curves, or rounded places at a rate with straight lines between."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..base.limits import refuse_too_many_poses
from ..base.work import Work
from ..geometry.tracks import Tracks
from ..model.curves import CRAZYFLIE_BYTES, Curves
from ..model.playback import Playback
from ..model.rows import Rows
from ..motion.motion import Motion
from ..motion.world_poses import WorldPoses
from .fitting import curves_of
from .flight import early_takeoff
from .motion import check_frames, check_straight_ways, frames_between
from .report import WARNING, Finding, Report
from .subjects import SampledFrames, Subject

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
    """A formation as a file has it. All units count, because a file cannot make one vanish."""

    def __init__(
        self, of: Subject, report: Report | None, places: Callable[[Array], Array]
    ) -> None:
        """`places` gives (k, 3, n) positions on (k,) frames."""
        super().__init__(of.name, of.player, of.limits, report, of.playback, of.motion)
        self._places, self.is_straight, self.is_rounded, self.pause = places, False, False, of.pause

    def sampled(self, frames: Array) -> Work[SampledFrames]:
        yield from ()
        positions = self._places(frames)
        return SampledFrames(
            positions, np.ones(positions.shape[::2]), None, self.heights(positions)
        )


def _between_rows(rows: Rows, playback: Playback, frames: Array) -> Array:
    own = playback.first + rows.seconds * playback.fps
    place = np.interp(frames, own, np.arange(len(own)))
    before = np.floor(place + 1e-9).astype(np.intp)
    positions, share = rows.positions[before], (place - before)[:, None, None]
    if (share > 1e-9).any():
        positions += (rows.positions.take(before + 1, 0, mode="clip") - positions) * share
    return np.asarray(positions)


def check_rows(rows: Rows, rate: float, fleets: Sequence[Subject], report: Report) -> Work[None]:
    """Fill in a report on the rows of the first fleet, among those that the others would have."""
    playback, written = fleets[0].playback, []
    for at, fleet in enumerate(fleets):
        own = (yield from rows_of(fleet.motion, playback, rate)) if at else rows
        written.append(
            _Written(fleet, None if at else report, partial(_between_rows, own, playback))
        )
        written[-1].is_straight, written[-1].row_stride = True, 0.0
    frames = np.resize(playback.first + rows.seconds * playback.fps, max(len(rows.seconds), 2))
    yield from check_frames(written, frames, check_straight_ways)


def check_curves(curves: Curves, fleets: Sequence[Subject], report: Report) -> Work[None]:
    """Fill in a report on the curves of the first fleet, among the others as they fly."""
    playback, tracks = fleets[0].playback, Tracks(curves._asdict())

    def places(frames: Array) -> Array:
        seconds = (frames[:, None] - playback.first) / playback.fps
        return np.ascontiguousarray(tracks.places(seconds).swapaxes(1, 2))

    frames = frames_between(playback.first, playback.last, playback.step)
    everyone = [_Written(fleets[0], report, places), *fleets[1:]]
    yield from check_frames(everyone, frames, check_straight_ways)
    for error in filter(None, (each.error for each in everyone)):
        raise error


def checked_curves(fleets: Sequence[Subject], report: Report) -> Work[Curves]:
    """The curves of the first fleet, and their check.

    Room to walls is slow to measure, so only the drones that have come too near are fitted anew.
    """
    curves = yield from curves_of(fleets)
    yield from check_curves(curves, fleets, first := Report(report.formation))
    if first.errors and all(
        each.code in ("geofence", "obstacle") and (each.value or 0) < 0.02 for each in first.errors
    ):
        numbers = [unit for each in first.errors for unit in each.units]
        tight = np.flatnonzero(np.isin(fleets[0].motion.unit_numbers, numbers)).tolist()
        curves = yield from curves_of(fleets, tight)
        yield from check_curves(curves, fleets, first := Report(report.formation))
    vars(report).update(vars(first) | {"findings": report.findings + first.findings})
    return curves


def crazyflie_findings(subject: Subject, curves: Curves) -> list[Finding]:
    sizes = curves.bytes_taken
    if not subject.limits.are_indoors or sizes.max() <= CRAZYFLIE_BYTES:
        return []
    units = np.argsort(-sizes, kind="stable")[: (sizes > CRAZYFLIE_BYTES).sum()]
    message = (
        f"The trajectory of {subject.name_of(units[0])} takes {sizes.max():,} bytes, and a "
        f"Crazyflie holds {CRAZYFLIE_BYTES:,}. Shorten the show, or calm its motion"
    )
    numbers = tuple(subject.motion.unit_numbers[units].tolist())
    return [Finding("too_long", WARNING, message, None, numbers, float(sizes.max()))]


def check_usual_file(subject: Subject, others: Sequence[Subject]) -> Work[None]:
    """Add to the report on aircraft what only their exported file would break."""
    report = subject.report
    if not (report and subject.limits.aircraft and subject.count):
        return
    report.findings += yield from early_takeoff(subject)
    if report.ok:
        rows = yield from rows_of(subject.motion, subject.playback, USUAL_RATE)
        of_file = Report(report.formation)
        yield from check_rows(rows, USUAL_RATE, [subject, *others], of_file)
        for finding in of_file.findings:
            finding.message = f"In a file of {USUAL_RATE} rows a second: {finding.message}"
        report.findings += of_file.findings
    if report.ok and subject.limits.are_indoors and not subject.pause:
        report.findings += crazyflie_findings(subject, (yield from curves_of([subject, *others])))

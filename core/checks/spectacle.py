"""What is wrong with what a drone show shows: dark figures, and pyro."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..base.arrays import spread
from ..base.work import Work
from ..motion.pyro import Salvo, salvos_of
from ..plan.cues.planned_cue import PlannedCue
from ..plan.cues.spreading import UNSEEN
from .report import ERROR, WARNING, Finding
from .subjects import Subject

_LOOKS = 5


def _is_dark(subject: Subject, cue: PlannedCue, first: float, last: float) -> Work[bool]:
    """Most cues are lit at the first look, and only a dark one costs a look at every frame."""
    glances = (first + (last - first) * (at * 0.618034 % 1) for at in range(1, _LOOKS))
    units = np.isin(subject.motion.unit_numbers, cue.seating.holders)
    for frame in itertools.chain(glances, np.arange(first, last, subject.playback.step).tolist()):
        yield from subject.motion.prepare(frame)
        colors = spread(subject.motion.frame_at(frame).colors, subject.count)
        if colors[units, :3].max(initial=0) >= UNSEEN:
            return False
    return bool(units.any())


def dark_cues(subject: Subject, frames: tuple[float, float]) -> Work[list[Finding]]:
    cues, found = subject.player.plan.timeline.started(), []
    for cue in cues[1:] if subject.limits.aircraft else ():
        later = (each.start for each in cues[cue.number + 1 :] if (each.moves & cue.moves).any())
        first, last = max(cue.end, frames[0]), min(next(later, frames[1]), frames[1])
        is_figure = cue.settings.phase == "show" and not (cue.reuses or cue.spec.kind.plays)
        if is_figure and first < last and not cue.flight.is_grounded:
            yield from subject.player.plan.timeline.seat(cue)
            if (yield from _is_dark(subject, cue, first, last)):
                message = f"{cue.label} is dark for as long as it holds, so nobody sees it"
                found.append(Finding("dark_cue", WARNING, message, first))
    return found


def _name(subject: Subject, units: list[int]) -> str:
    names = subject.player.unit_names(subject.name)
    return names[units[0]] + f", with {len(units) - 1:,} more," * (len(units) > 1)


def _fired_twice(subject: Subject, salvos: list[Salvo]) -> Iterator[Finding]:
    for (first, one), (second, other) in itertools.combinations(enumerate(salvos, 1), 2):
        both = np.intersect1d(one.units, other.units).tolist()
        if both and (channel := one.settings.channel) == other.settings.channel:
            message = f"{_name(subject, both)} fires channel {channel} in Pyro {first} and {second}"
            frame = max(one.settings.start, other.settings.start)
            yield Finding("pyro_twice", ERROR, message, frame, tuple(both))


def _fired_low(subject: Subject, number: int, salvo: Salvo) -> Work[list[Finding]]:
    """From its ignition until it has burnt out."""
    own, playback = salvo.settings, subject.playback
    first, last = (salvo.frames + at * playback.fps for at in (-own.lead_time, own.burn_time))
    steps = np.arange(first.min(), last.max(), playback.fps / 4)
    frames = np.unique(np.r_[steps, first, last.max()]).clip(playback.first, playback.last)
    columns = np.searchsorted(subject.motion.unit_numbers, salvo.units).clip(max=subject.count - 1)
    lowest, when = np.full(len(columns), np.inf), first.copy()
    for some in np.array_split(frames, 1 + len(frames) // 64):
        heights = (yield from subject.sampled(some)).heights[:, columns]
        burns = (some[:, None] >= first.clip(max=playback.last) - 1e-6) & (
            some[:, None] <= last.clip(playback.first) + 1e-6
        )
        heights = np.where(burns, heights, np.inf)
        when = np.where(heights.min(0) < lowest, some[heights.argmin(0)], when)
        lowest = np.minimum(lowest, heights.min(0))
    low = np.argsort(lowest, kind="stable")[: (lowest < own.min_height - 1e-4).sum()]
    if not len(low):
        return []
    units, value = salvo.units[low].tolist(), float(lowest[low[0]])
    message = (
        f"{_name(subject, units)} has Pyro {number} alight at a height of {value:.3g} m, under the "
        f"least of {own.min_height:g} m"
    )
    return [Finding("pyro_low", ERROR, message, float(when[low[0]]), tuple(units), value)]


def pyro_findings(subject: Subject) -> Work[list[Finding]]:
    salvos = salvos_of(subject.player)
    found = list(_fired_twice(subject, salvos))
    for number, salvo in enumerate(salvos, 1):
        first, last = subject.playback[:2]
        if len(outside := salvo.frames[(salvo.frames < first) | (salvo.frames > last)]):
            message = f"Pyro {number} fires outside the scene's frames, {first:g} to {last:g}"
            found.append(Finding("pyro_outside_range", ERROR, message, float(outside[0])))
        elif len(salvo.units) and subject.count:
            found += yield from _fired_low(subject, number, salvo)
        else:
            found.append(Finding("picks_nobody", WARNING, f"Pyro {number} picks nobody"))
    return found

"""What bodies cannot do: change their speed at once, slide, or turn too tightly."""

import numpy as np

from ..base.arrays import Array, lengths
from ..motion.ahead import SLIDING
from ..plan.given_speed import given_speed
from .measures import SLACK, shown
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others

# The most that a body has of its acceleration, of the speed that it was given, and of its turn.
_PUSH, _RUSH, _SPIN = 1.5, 2.0, 1.15
# In m/s: a turn that takes no more speed than this is none.
_CREEP = 0.2


def _note(
    subject: Subject, code: str, words: str, frames: Array, values: Array, broken: Array
) -> None:
    """`words` has a place for the value. The rows begin with the second interval."""

    def describe(breach: Breach) -> str:
        who = subject.name_of(breach.units[0])
        return f"{who} {words.format(shown(breach.value))}{and_others(breach)}"

    if broken.any():
        spans = np.c_[frames[1:-1], frames[2:]]
        subject.tracker(words, code, describe).add(spans, frames[1:-1], values, broken)


def check_momentum(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    """Note where bodies change their velocity too fast, rush, slide or turn too tightly."""
    player, plan, own = subject.player, subject.player.plan, subject.player.snapshot.settings
    most = plan.surroundings.acceleration
    if most == np.inf or subject.is_straight or not (player.apart or own.own_acceleration):
        return
    steps = np.diff(frames)
    seconds = (np.where(steps > 0, steps, steps[1] or 1) / plan.snapshot.fps)[:, None, None]
    axes = 3 if plan.flies else 2
    velocities = np.diff(stretch.positions[:, :axes], axis=0) / (seconds * subject.metres)
    falls = player.ways.falls(frames[-1])
    counts = (stretch.presence[2:] > 0) & (stretch.presence[:-2] > 0)
    counts &= frames[2:, None] < (falls.hit if falls else np.inf)
    counts &= (frames[:-2, None] >= plan.apart_from) | own.own_acceleration
    pushes = np.diff(velocities, axis=0) / (seconds[1:] + seconds[:-1]) * 2
    pushes, speeds = (lengths(each.swapaxes(1, 2)) for each in (pushes, velocities[1:]))
    pushes[0] *= steps[0] > 0
    words = f"changes speed by {{}} m/s\u00b2, where its acceleration is {most:.4g}"
    _note(
        subject, "momentum", words, frames, pushes, counts & (pushes > _PUSH * most * (1 + SLACK))
    )
    given = np.array([[given_speed(plan, at) or np.inf] for at in frames[1:].tolist()])
    rushes = speeds > _RUSH * np.maximum(given[1:], given[:-1]) * (1 + SLACK)
    words = "goes at {} m/s, over twice the speed that it was given"
    _note(subject, "momentum", words, frames, speeds, counts & rushes)
    if stretch.forward is not None and not plan.surroundings.is_airborne:
        _check_fronts(subject, stretch.forward[1:], velocities[1:], seconds[1:, 0], frames, counts)


def _check_fronts(
    subject: Subject,
    forward: Array,
    velocities: Array,
    seconds: Array,
    frames: Array,
    counts: Array,
) -> None:
    player, radius = subject.player, subject.player.snapshot.settings.turn_radius
    gaits = [each for each in player.snapshot.models.gaits if each]
    if gaits and all(each.sidesteps for each in gaits):
        return
    (x, y), (before, after) = (
        (forward[1:] + forward[:-1]).swapaxes(0, 1)[:2],
        (forward[:-1], forward[1:]),
    )
    slides = np.abs(velocities[:, 0] * y - velocities[:, 1] * x) / (np.hypot(x, y) + 1e-12)
    spins = lengths((after - before).swapaxes(1, 2)) / seconds
    is_tight = spins * radius > _SPIN * lengths(velocities.swapaxes(1, 2)) + _CREEP
    counts = counts & ((slides > SLIDING) | is_tight) * bool(
        gaits or player.plan.bodies.are_driven.any()
    )
    for at in np.flatnonzero(counts.any(1)).tolist():
        # One whose facing was set otherwise is meant to slide.
        ends = (
            player.targets.at(each).poses.aims[:, 0] > 0.5
            for each in frames[at + 1 : at + 3].tolist()
        )
        counts[at] &= next(ends) & next(ends)
    _note(
        subject,
        "sideways",
        "slides sideways at {} m/s",
        frames,
        slides,
        counts & (slides > SLIDING),
    )
    words = f"turns by {{}} rad/s, more tightly than its turn radius of {radius:.4g} m"
    _note(subject, "sideways", words, frames, spins, counts & is_tight)

"""What no body could do on its way: jump, or pass through an obstacle."""

import math

import numpy as np

from ..base.arrays import Array, lengths, places_in_runs
from ..base.work import finish
from ..frame.falloffs import plays
from ..frame.footing import by_level
from ..model.poses import SOLID
from ..world.obstacles import Mover, Obstacles
from ..world.scenery import Scenery
from .advice import are_bodies
from .measures import shown
from .spines import spines_of
from .subjects import SampledFrames, Subject
from .violations import Breach, and_others

_MOST_TESTS = 64
# In radii: the way from one disc of a long body to the next.
_DISCS, _MOST_DISCS = 0.6, 8
# A jump is a radius farther than so many times the moves before and after it.
_SUDDEN = 3


def _may_jump(subject: Subject) -> bool:
    """What follows a sound or a video is meant to be sudden, unless it has a body."""
    falloffs = (own for each in subject.player.snapshot.moving_behaviors for own in each.falloffs)
    is_played = any(plays(own) and own.falloff != "noise" for own in falloffs)
    return is_played and not are_bodies(subject.player)


def check_jumps(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    """Note each move between two samples that is far longer than those on both sides of it."""
    if _may_jump(subject):
        return

    def describe(breach: Breach) -> str:
        who = subject.name_of(breach.units[0])
        return f"{who} jumps {shown(breach.value)} m{and_others(breach)}"

    moves = np.diff(stretch.positions, axis=0)
    strides = np.sqrt((moves * moves).sum(1))
    least, there = np.maximum(subject.radii, 0.05), stretch.presence > SOLID
    # Units that are no bodies may flick about.
    least *= 1 if are_bodies(subject.player) else 4
    sudden = (strides[1:] > _SUDDEN * strides[:-1] + least) & there[1:-1] & there[2:]
    for at in (np.flatnonzero(sudden.any(1)) + 1).tolist():
        if at + 1 < len(strides):
            after = strides[at + 1]
        else:
            beyond = finish(subject.sampled(2 * frames[-1:] - frames[-2]))
            after = lengths((beyond.positions[0] - stretch.positions[-1]).T)
        jumps = sudden[at - 1] & (strides[at] > _SUDDEN * after + least)
        subject.tracker("jump", "jump", describe).add(
            frames[None, at : at + 2], frames[at + 1 : at + 2], strides[at : at + 1], jumps[None]
        )


def _touch(obstacles: Obstacles, start: Array, end: Array, radii: Array, between: float) -> Array:
    """An (n,) mask of the straight ways that touch. On the way they need only a share."""
    strides, hit = lengths(end - start), np.zeros(len(start), bool)
    near = np.flatnonzero(obstacles.may_touch(end, strides))
    tests = np.ceil(strides[near] / (0.8 * between * radii[near] + 1e-9)).clip(1, _MOST_TESTS)
    which, place = places_in_runs(tests.astype(np.intp))
    units, share = near[which], (place + 1) / tests[which]
    points = start[units] + (end - start)[units] * share[:, None]
    hit[units[~obstacles.are_free(points, radii[units] * np.where(share < 1, between, 1))]] = True
    return hit


def _hit_by_moving(scenery: Scenery, ends: Array, frames: Array, radii: Array) -> Array:
    """An (n,) mask of the (2, n, axes) straight ways that moving obstacles touch."""
    hit, axes = np.zeros(len(radii), bool), scenery.mover.axes
    low, high = ends.min(0) - radii[:, None], ends.max(0) + radii[:, None]
    for signal in scenery.moving_meshes:
        before, after = (signal(frame).vertices for frame in frames.tolist())
        swing = lengths(after - before).max() if before.shape == after.shape else 0.0
        corners = np.concatenate((before, after))[:, :axes]
        near = np.flatnonzero(
            ((low < corners.max(0) + swing) & (high > corners.min(0) - swing)).all(1)
        )
        if len(near):
            start, move = ends[0, near], ends[1, near] - ends[0, near]
            tests = math.ceil((swing + lengths(move).max()) / max(radii.min(), 0.01))
            for share in np.linspace(0, 1, min(max(tests, 1), _MOST_TESTS) + 1)[1:].tolist():
                if obstacles := scenery.of(signal(frames[0] + share * (frames[1] - frames[0]))):
                    needed = radii[near] * (1 if share == 1 else 0.8)
                    hit[near] |= ~obstacles.are_free(start + move * share, needed)
    return hit


def _climb(mover: Mover, ends: Array, max_slope: float) -> Array | bool:
    """An (n,) mask of (2, n, 2) ways up or down a cliff, which may go on past the ground's edge."""
    if mover.level is None:
        return False
    start, end = map(mover.ground_heights, ends)
    allowed = lengths(ends[1] - ends[0]) * math.tan(min(max_slope, 1.5707)) + 0.4 * mover.height
    return np.asarray(np.abs(end - start) > allowed)


def check_obstacles(subject: Subject, stretch: SampledFrames, frames: Array) -> None:
    """Note the units that touch an obstacle, on a sample or on the straight way to it."""
    plan = subject.player.plan
    if plan.scenery is None:
        return
    what = "an obstacle" + ", a ledge or too steep a slope" * bool(plan.surroundings.terrain)
    tracker = subject.tracker(
        "obstacle",
        "obstacle",
        lambda b: f"{subject.name_of(b.units[0])} touches or passes through {what}{and_others(b)}",
    )
    places = stretch.positions[:, : plan.scenery.mover.axes].transpose(0, 2, 1) / subject.metres
    there, goes_on = stretch.presence > 0, stretch.goes_on
    between = 0.5 if subject.is_pressed else 0.9
    is_long = subject.of_units(plan.bodies.half_spine) > 0
    noses = spines_of(subject, stretch)[:, 1, : places.shape[2]] * (is_long / subject.metres)
    discs = math.ceil((plan.bodies.half_spine / plan.bodies.radius).max(initial=0) / _DISCS)
    alongs = np.linspace(-1, 1, 2 * min(discs, _MOST_DISCS) + 1).tolist() if discs else [0.0]
    for at in range(2, len(frames)):
        radii = subject.radii / subject.metres * stretch.presence[at - 1 : at + 1].min(0).clip(0.1)
        # One that has just appeared has not come the straight way.
        was_there = there[at - 1] & goes_on[at - 1]
        ends = np.array([np.where(was_there[:, None], places[at - 1], places[at]), places[at]])
        hit, has_decks = np.zeros(len(radii), bool), plan.surroundings.has_decks
        if has_decks and subject.motion.is_pooled:
            return
        levels = subject.player.targets.at(frames[at]).levels if has_decks else None
        for level, units in by_level(None if levels is None else subject.of_units(levels)):
            scenery = plan.courses.scenery_on(level)
            assert scenery is not None
            hit[units] = _climb(scenery.mover, ends[:, units], plan.snapshot.settings.max_slope)
            for along in alongs:
                own = (ends + along * noses[at - 1 : at + 1].swapaxes(1, 2))[:, units]
                hit[units] |= _hit_by_moving(scenery, own, frames[at - 1 : at + 1], radii[units])
                if scenery.still:
                    hit[units] |= _touch(scenery.still, own[0], own[1], radii[units], between)
        if (hit := hit & there[at]).any():
            values = hit[None] * float(hit.sum())
            tracker.add(frames[None, at - 1 : at + 1], frames[at : at + 1], values, hit[None])

import math
import random

import numpy as np
import pytest
from building import behavior, cue, moving, order, route, sample, show, terrain, walker
from measures import close
from sweeps import seeds

from muster.core.base.errors import MusterError
from muster.core.base.signals import Constant
from muster.core.base.tempo import Tempo, TempoChange
from muster.core.base.work import finish
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.model.limits import Limits
from muster.core.model.playback import Playback
from muster.core.model.snapshot import Models
from muster.core.motion.emitter import live_of
from muster.core.motion.trails import Trails

RING = (cue("ring", count=6, radius=1), cue("ring", 0, 40, radius=9, easing="linear"))


def emitter(*cues, **values):
    names = {"every", "every_beats", "lifetime", "bursts", "turn", "aim"}
    return live_of(show(*cues, **{f"emit_{n}" if n in names else n: v for n, v in values.items()}))


def turned(points, angle):
    x, y, z = points.T
    return np.c_[x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle), z]


def seen(live, frame):
    played = sample(live, frame)
    return played.positions[0, played.visible[0]]


def same_points(found, expected, within=1e-5):
    assert len(found) == len(expected)
    gaps = np.linalg.norm(found[:, None] - expected, axis=2)
    assert (
        max(gaps.min(0, initial=9).max(initial=0), gaps.min(1, initial=9).max(initial=0)) < within
    )


@pytest.mark.parametrize("seed", seeds(8))
def test_each_burst_is_the_plain_formation_from_where_the_object_then_was(seed):
    dice = random.Random(seed)
    every, lifetime = dice.choice([3, 2.5, 7.3, 50]), dice.choice([30, 21.7, 6])
    bursts, turn = dice.choice([0, 0, 1, 4]), dice.uniform(-1, 1)
    place = moving((0, (0, 0, 0)), (90, (dice.uniform(-9, 9), 5, 2)))
    own = {"behaviors": (behavior("wave"),), "facing": dice.choice(["travel", "outward"])}
    own |= {"fps": dice.choice([24, 30, 60])}
    plain = show(*RING, **own)
    live = emitter(
        *RING, every=every, lifetime=lifetime, bursts=bursts, turn=turn, anchor=place, **own
    )
    starts = every * np.arange(bursts or 200)
    assert live.count == 6 * max(
        ((starts <= at) & (at - starts < lifetime - 1e-9)).sum() for at in starts
    )
    for frame in (*dice.sample(range(-3, 140), 12), dice.uniform(0, 99), 0, lifetime):
        expected = [
            turned(plain.frame_at(frame - start).positions, at * turn) + place(start)[:3, 3]
            for at, start in enumerate(starts)
            if -1e-9 < frame - start < lifetime - 1e-9
        ]
        same_points(seen(live, frame), np.reshape(expected, (-1, 3)))


@pytest.mark.parametrize("seed", seeds(6))
def test_a_loop_is_in_full_flow_and_closes_with_an_even_spiral(seed):
    dice = random.Random(seed)
    every, lifetime, loop = dice.uniform(2, 9), dice.uniform(10, 40), dice.choice([24, 60, 97])
    live = emitter(*RING, every=every, lifetime=lifetime, turn=dice.uniform(0.8, 2), loop=loop)
    played = sample(live, [0, 0.4, loop, loop + 0.4])
    close(played.positions[:2], played.positions[2:], 1e-5)
    assert played.visible[0].sum() >= live.count - 6
    places = seen(live, 5)
    places = places[np.argsort(np.hypot(*places.T[:2]))][::6]
    twists = np.exp(6j * np.diff(np.arctan2(places[:, 1], places[:, 0])))
    close(np.abs(twists - twists[:1]), 0, 1e-4)


@pytest.mark.parametrize("degrees", [10, 1])
def test_a_turn_that_closes_by_symmetry_or_is_far_from_closing_is_kept(degrees):
    live = emitter(*RING, every=4, lifetime=40, turn=math.radians(degrees), loop=48)
    places = seen(live, 4)
    newest = places[np.hypot(*places.T[:2]) < 1.01]
    same_points(newest, turned(show(*RING).frame_at(0).positions, math.radians(degrees)))


def test_bursts_on_beats_follow_the_tempo():
    tempo = Tempo((TempoChange(1, 60), TempoChange(9, 240, True)), first=0)
    live = emitter(cue("line", count=1), every_beats=0.5, lifetime=14, tempo=tempo)
    frames = np.arange(0, 200, 0.25)
    starts = np.array([tempo.frame_of(1 + at / 2) for at in range(99)])
    alive = ((starts <= frames[:, None] + 1e-6) & (frames[:, None] < starts + 14 - 1e-6)).sum(1)
    assert (sample(live, frames).visible.sum(1) == alive).all() and live.count == alive.max()


@pytest.mark.parametrize("way", [None, route("waypoints", points=((0, 0, 0), (9, 0, 0)), speed=9)])
def test_each_burst_is_aimed_at_where_the_target_is_as_it_starts(way):
    target = moving((0, (20, 5, 3)), (60, (-20, 9, 0)))
    shot = (cue("line", count=1), cue("line", 0, 20, offset=(0, -9, 0)))[: 1 if way else 2]
    live = emitter(*shot, every=10, lifetime=10, aim=target, route=way)
    for start in (0, 20, 50):
        place, goal = seen(live, start + 9)[0], target(start)[:3, 3]
        close(place / np.linalg.norm(place), goal / np.linalg.norm(goal), 1e-5)


def test_bursts_stand_on_the_ground_and_face_a_target_where_those_are():
    hill, target = terrain(lambda x, y: 0.2 * x), moving((0, (30, 0, 0)), (99, (30, 60, 0)))
    own = {"ground": Constant(hill), "facing": "target", "facing_target": target, "pitch": False}
    live = emitter(*RING, every=15, lifetime=40, turn=0.7, keep_apart="off", **own)
    played = sample(live, 70)
    places, (w, _, _, z) = played.positions[0], played.rotations[0].T
    close(places[:, 2], 0.2 * places[:, 0], 1e-4)
    ways, is_old = target(70)[:3, 3] - places, played.visible[0]
    off = np.exp(2j * np.arctan2(z, w)) - np.exp(1j * np.arctan2(ways[:, 0], -ways[:, 1]))
    close(np.abs(off[is_old]), 0, 0.05)


def test_walkers_have_the_stride_of_their_age():
    march = {"orders": (order("move", to=(0, -9, 0)),), "models": walker(), "facing": "travel"}
    plain, live = show(cue("line", count=3), **march), None
    live = emitter(cue("line", count=3), every=40, lifetime=120, **march)
    close(sample(live, 100).phases[0], sample(plain, [100, 60, 20]).phases.ravel())


def test_a_trail_never_leads_back_into_an_earlier_life():
    live = emitter(*RING, every=10, lifetime=40, turn=1, trail_frames=12, models=Models(width=1))
    for frame in (40, 43, 51):
        points = Trails(live).at(frame, live.frame_at(frame)).points
        assert 0.19 < np.linalg.norm(np.diff(points, axis=1), axis=2).max() < 0.21


@pytest.mark.parametrize(("every", "codes"), [(10, set()), (2, {"overlap"})])
def test_check_finds_bursts_that_meet_and_takes_no_birth_for_a_jump(every, codes):
    live, report = emitter(*RING, every=every, lifetime=40), Report("Waves")
    subject = Subject("Waves", live.burst, Limits(), report, Playback(0, 99, 24, 1, 1), live)
    finish(check_motion([subject], 0, 99))
    assert {each.code for each in report.findings} == codes
    (
        close(report.max_speed_xy, 8 / 40 * 24, 1e-6),
        close(report.min_distance, min(every / 5, 1), 1e-6),
    )


def test_too_large_a_pool_is_refused_at_once():
    with pytest.raises(MusterError, match="alive at once"):
        emitter(*RING, every=0.01, lifetime=1e5)

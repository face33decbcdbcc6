"""Under a falloff that changes, a unit turns while it is inside, at the stated speed."""

import numpy as np
import pytest
from building import behavior, cue, keyed, moving, role, route, sample, show
from measures import close
from sweeps import seeds

from muster.core.base.cache import SOLUTIONS

BOX = {"falloff": "box", "falloff_softness": 0}


def angles(positions):
    return np.unwrap(np.arctan2(positions[..., 1], positions[..., 0]), axis=0)


def box_on(*keys):
    """A box of 2 m that comes down on all slots of a ring, and rises again."""
    return moving(*((frame, (0, 0, height)) for frame, height in keys))


@pytest.mark.parametrize("seed", seeds(12))
def test_a_unit_turns_as_without_a_falloff_while_it_is_inside_and_else_stands(seed):
    random = np.random.default_rng(seed)
    kind, fps = ("rotate", "swirl", "orbit_rings")[seed % 3], int(random.choice([12, 24, 30, 60]))
    enters = int(random.integers(1, 20)) * fps
    leaves, ends = enters + 2 * fps, enters + 4 * fps
    speed = random.uniform(-2, 2) if seed % 4 else keyed((0, 0.2), (ends, 2))
    wand = box_on((enters - 1, 2), (enters + 1, 0), (leaves - 1, 0), (leaves + 1, 2))

    def turned(**falloff):
        own = (behavior(kind, speed=speed, **falloff),)
        ring = cue("ring", count=9, radius=0.8, behaviors=own * (seed % 2))
        formation = show(ring, behaviors=own * (1 - seed % 2), fps=fps)
        return angles(sample(formation, np.arange(ends + 1)).positions)

    plain, graded = turned(), turned(falloff_object=wand, **BOX)
    wanted = plain[np.arange(ends + 1).clip(enters, leaves)] - plain[enters]
    close(graded - graded[0], wanted, 1e-6)


def test_a_unit_that_is_carried_through_a_falloff_is_never_faster_than_stated():
    spin = behavior("rotate", speed=1, falloff="sphere", falloff_object=moving((0, (40, 0, 0))))
    anchor, frames = moving((0, (0, 0, 0)), (1200, (60, 0, 0))), np.arange(0, 1200, 2)
    poses = sample(show(cue("ring", count=5, radius=0.4), behaviors=(spin,), anchor=anchor), frames)
    rates = (
        np.diff(angles(poses.positions - np.outer(frames / 20, (1, 0, 0))[:, None]), axis=0) * 12
    )
    assert rates.min() > -1e-9 and 0.9 < rates.max() < 1 + 1e-5


def sweeping(**settings):
    wand = moving((0, (-4, 0, 0)), (48, (4, 0, 0)), (96, (-4, 0, 0)), (400, (4, 1, 0)))
    own = [behavior(kind, falloff="sphere", falloff_object=wand) for kind in ("rotate", "swirl")]
    return show(cue("grid", count=25), cue("circle", 30, 20), behaviors=tuple(own), **settings)


def test_a_frame_has_one_answer_in_any_order_of_asking():
    frames = np.array([390.5, 3, 200, -5, 77.25, 199])
    SOLUTIONS.clear()
    together = sample(sweeping(), frames).positions
    for frame, wanted in zip(frames, together, strict=True):
        assert np.array_equal(sample(sweeping(), frame).positions[0], wanted)
        SOLUTIONS.clear()
        assert np.array_equal(sample(sweeping(), frame).positions[0], wanted)


def test_a_loop_closes():
    wand = moving((0, (-3, 0, 0)), (48, (3, 0, 0)), (96, (-3, 0, 0)))
    spin = behavior("rotate", falloff="sphere", falloff_object=wand)
    poses = sample(show(cue("grid", count=25), behaviors=(spin,), loop=96), [0, 30, 95.999, 96])
    assert np.abs(poses.positions[1] - poses.positions[0]).max() > 0.5
    close(poses.positions[2:], poses.positions[[0, 0]], 1e-2)


def test_a_detachment_turns_by_where_it_is():
    spin = behavior("rotate", speed=1, falloff_object=moving((0, (30, 0, 0))), **BOX)
    away = route("waypoints", points=[(0, 0, 0), (30, 0, 0)], speed=15)
    formation = show(
        cue("custom", points=[(0.5, 0), (0, 3)]),
        cue("custom", 0, 5, points=[(0.5, 0)], roles="Few", route=away),
        roles=(role("Few", count=1),),
        behaviors=(spin,),
        keep_apart="off",
    )
    places = sample(formation, [200, 212]).positions
    close(places[0, 1], places[1, 1])
    close(np.diff(angles(places[:, 0] - (30, 0, 0))), 0.5, 1e-6)

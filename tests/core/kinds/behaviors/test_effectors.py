"""Random, step and spring, and turns and deformations at their edges."""

import itertools
import random

import numpy as np
import pytest
from building import behavior, cue, moving, placed, positions, role, sample, show
from measures import close, largest_step, largest_turn
from sweeps import seeds

from muster.core.geometry import quaternions


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def grid(*behaviors, count=400, **values):
    return show(cue("grid", count=count), behaviors=behaviors, **values)


def test_random_fills_the_range_of_each_axis_evenly():
    most = np.array([0.5, 0, 2])
    result = sample(
        grid(behavior("random", offset=tuple(most), scale=(0, 0.5, 0), color=1)), [0, 50]
    )
    moves = result.positions - positions(grid(), 0)
    close(moves[0], moves[1])
    close([np.abs(moves[0]).max(0), moves[0].std(0) * 3**0.5], [most, most], 0.12)
    close([result.scales[0].min(0), result.scales[0].max(0)], [(1, 0.5, 1), (1, 1.5, 1)], 0.02)
    assert result.colors[0, :, :3].std(0).min() > 0.3


@pytest.mark.parametrize("on_cue", [False, True])
def test_cubes_tumble_in_flight_and_land_square(dice, on_cue):
    layer = (
        behavior("random", rotation=(7, 7, 7), during="morph", frequency=dice.choice((0, 0.2))),
    )
    second = cue("ring", 10, 60, stagger=dice.choice((0, 20)), behaviors=layer * on_cue)
    formation = show(cue("grid", count=30), second, behaviors=layer * (not on_cue))
    result = sample(formation, np.arange(0, 80, 0.25))
    turned = quaternions.angles_between(result.rotations, np.array([1.0, 0, 0, 0]))
    assert turned[np.r_[:41, 280:320]].max() < 1e-6 and turned.max(0).min() > 1
    assert largest_turn(result.rotations) < 0.35
    close(result.positions[-1], positions(show(cue("grid", count=30), cue("ring")), 99))


@pytest.mark.parametrize("by", ["index", "x", "y"])
def test_step_ramps_each_channel(by):
    layer = behavior(
        "step", by=by, rotation=(0, 0, 2), scale=(3, 1, 1), use_color=True, color=(0, 1, 1, 1)
    )
    x, y, _ = positions(grid(count=25), 0).T
    share = {"index": np.arange(25) / 24, "x": x / 4 + 0.5, "y": y / 4 + 0.5}[by]
    result = sample(grid(layer, count=25), 3)
    close(result.positions[0, :, 2], 2 * share)
    close([result.scales[0, :, 0], result.colors[0, :, 0]], [1 + 2 * share, 1 - share])
    close(2 * np.arcsin(result.rotations[0, :, 3]), 2 * share, 1e-5)


def followed(slots, fps, frequency, damping):
    """A fine integration of springs behind (frames, ...) slots that are 50 to a frame."""
    pace, step = 2 * np.pi * frequency, 1 / (50 * fps)
    place, speed, found = slots[0], 0, [slots[0]]
    for before, now in itertools.pairwise(slots):
        speed = speed + step * (
            pace**2 * (before - place) + 2 * damping * pace * ((now - before) / step - speed)
        )
        found.append(place := place + step * speed)
    return np.array(found)


@pytest.mark.parametrize("mover", ["morph", "anchor", "falloff"])
def test_a_spring_follows_its_equation_whatever_moves_the_slots(dice, mover):
    fps, own = (
        dice.choice((24, 30, 12.5)),
        {"frequency": dice.uniform(0.5, 2), "damping": dice.uniform(0.1, 1)},
    )
    wand = {
        "falloff": "sphere",
        "falloff_object": moving((0, (-4, 0)), (2 * fps, (4, 0))),
        "falloff_softness": 1,
    }

    def made(*layers):
        return show(
            cue("line", count=3),
            *[cue("line", 5, fps, offset=(0, 3, 0), stagger=4)] * (mover == "morph"),
            behaviors=(*[behavior("transform", **wand)] * (mover == "falloff"), *layers),
            anchor=moving((fps / 2, (0, 0)), (fps * 1.5, (3, 0))) if mover == "anchor" else None,
            fps=fps,
        )

    frames = np.arange(0, 3 * fps, 1 / 50)
    coarse = sample(made(), frames[::10]).positions.reshape(-1, 9)
    slots = np.transpose([np.interp(frames, frames[::10], each) for each in coarse.T])
    sprung = sample(made(behavior("spring", **own)), frames[:-10:25]).positions.reshape(-1, 9)
    close(sprung, followed(slots, fps, **own)[:-10:25], 0.05)
    assert np.abs(sprung - slots[:-10:25]).max() > 0.06


def test_a_spring_overshoots_settles_and_has_one_answer_per_frame(dice):
    def made():
        cues = [cue("line", 10 + 150 * at, 30, offset=(0, 6 * (1 - at % 2), 0)) for at in range(4)]
        return show(cue("line", count=3), *cues, behaviors=(behavior("spring"),))

    frames = np.arange(0, 900, 0.5)
    played = sample(made(), frames).positions
    assert 6.3 < played[:300, 0, 1].max() < 8 and largest_step(played) < 0.25
    assert np.array_equal(played[-1], played[0])
    scrubbed = made()
    for at in dice.sample(range(len(frames)), 12):
        assert np.array_equal(positions(scrubbed, frames[at]), played[at])


def test_a_spring_is_smooth_between_steps_while_spares_shrink():
    formation = show(
        cue("line", count=30), cue("sphere", 5, 20, count=20), behaviors=(behavior("spring"),)
    )
    assert largest_step(sample(formation, np.arange(0, 40, 0.05)).positions) < 0.1


@pytest.mark.parametrize("kind", ["rotate", "swirl", "orbit_rings"])
@pytest.mark.parametrize("loop", [0, 96])
def test_a_falloff_scales_a_turn_so_units_keep_their_circles(dice, kind, loop):
    shape = {"falloff_object": placed((dice.uniform(-2, 2), 0, 0), 5), "falloff_softness": 1}
    layer = behavior(kind, falloff=dice.choice(("sphere", "linear")), **shape)
    places = sample(grid(layer, count=81, loop=loop), np.arange(0, 400, 2)).positions
    close(np.linalg.norm(places, axis=2), np.linalg.norm(places[:1], axis=2).repeat(200, 0), 1e-4)
    assert 0.05 < largest_step(places) < 1
    if loop:
        close(places[48], places[0], 1e-4)


def test_half_the_strength_is_half_the_angle():
    layer = behavior("rotate", falloff="linear", falloff_object=placed((0, 0, 0), 1))
    formation = show(cue("custom", points=np.array([(0, 2, 0), (3, 0, 0.0)])), behaviors=(layer,))
    close(positions(formation, 96), [(-2, 0, 0), (-3, 0, 0)], 1e-5)


@pytest.mark.parametrize("kind", ["twist", "taper"])
def test_twist_and_taper_move_lines_and_walls_and_morph_smoothly(kind):
    shapes = [
        ("line", {}),
        ("grid", {"rotation": (np.pi / 2, 0, 0)}),
        ("line", {"rotation": (0, 0, np.pi / 2)}),
        ("grid", {}),
    ]
    cues = [
        cue(layout, 40 * at - 30, 30, count=16, **own) for at, (layout, own) in enumerate(shapes)
    ]
    frames = np.arange(0, 125, 0.25)
    places = sample(show(*cues, behaviors=(behavior(kind, sway=0),)), frames).positions
    moves = np.linalg.norm(places - sample(show(*cues), frames).positions, axis=2).max(1)
    assert moves[::160].min() > 0.4 and largest_step(places) < 0.5


@pytest.mark.parametrize("spare", ["hide", "park"])
@pytest.mark.parametrize("assignment", ["optimal", "index", "random", "ranks"])
def test_a_smaller_cue_thins_roles_in_proportion(dice, spare, assignment):
    sizes = [dice.choice((1, 2, 9, 30, 45)) for _ in range(4)]
    slots = dice.randint(4, max(sum(sizes) - 1, 4))
    roles = tuple(
        role(str(at), count=size, place=dice.choice(("any", "any", "front")))
        for at, size in enumerate(sizes[:3])
    )
    small = {"count": slots, "spare": spare, "offset": (0, 0, 9)}
    later = cue("ring", assignment=assignment, **small)
    for cues in (
        (cue("grid", count=sum(sizes)), later),
        (cue("ring", **small), cue("grid", 99, count=sum(sizes))),
    ):
        result = sample(show(*cues, roles=roles), 50)
        seen = result.visible[0] & (result.positions[0, :, 2] > 8)
        kept = np.add.reduceat(seen, np.cumsum([0, *sizes[:3]]))
        assert kept.sum() == slots and kept.min() >= 1
        close(kept, np.multiply(sizes, slots / sum(sizes)), 3)

import itertools

import numpy as np
import pytest
from building import (
    behavior,
    block,
    cue,
    curve,
    doorway,
    keyed,
    moving,
    pillar,
    role,
    route,
    sample,
    show,
    steering,
)
from measures import close, closest_approach, largest_step, same_places, spacing
from sweeps import first_case

from muster.core.base.cache import SOLUTIONS
from muster.core.base.signals import Signal
from muster.core.kinds.layouts.ranks import grid
from muster.core.model.poses import Poses
from muster.core.motion.steering.simulation import Simulation

BLOCK = grid(100, spacing=1.2).positions


def steered(*cues, limits=None, **values):
    return show(*cues, steering=steering(**(limits or {})), **values)


def run(formation, frames):
    return sample(formation, np.arange(frames + 1)).positions


def least_gap(track):
    return min(closest_approach(a, b) for a, b in itertools.pairwise(track))


def test_units_keep_exactly_to_slots_that_they_can_follow():
    parts = {
        "route": route("path", curve=curve([(0, 0), (0, -20)]), start=0, end=240, easing="smooth")
    }
    cues = (cue("grid"), cue("circle", 20, 100))
    frames = np.arange(0, 250, 3.5)
    close(
        sample(steered(*cues, **parts), frames).positions,
        sample(show(*cues, **parts), frames).positions,
        0.01,
    )


def test_speed_and_acceleration_are_limited_and_stragglers_catch_up():
    formation = steered(
        cue("line", count=1),
        cue("line", 0, 1, offset=(20, 0, 0)),
        limits={"max_speed": 3, "acceleration": 2},
    )
    x = run(formation, 300)[:, 0, 0]
    close([np.diff(x).max() * 24, x.max(), x[-1]], [3, 20, 20], 1e-3)
    assert np.abs(np.diff(x, 2)[1:]).max() * 24**2 <= 2.01


def test_two_units_swap_head_on_the_same_way_every_time():
    def swap():
        SOLUTIONS.clear()
        cues = (
            cue("custom", points=[(-5, 0), (5, 0)]),
            cue("custom", 0, 24, points=[(5, 0), (-5, 0)], assignment="index"),
        )
        return run(steered(*cues, unit_radius=0.5), 200)

    track = swap()
    close(track[-1], [(5, 0, 0), (-5, 0, 0)], 0)
    assert least_gap(track) >= 0.95 and np.array_equal(track, swap())


@pytest.mark.parametrize("order", ["reverse", "mirror"])
@pytest.mark.parametrize("max_speed", [2, 4])
@first_case
def test_a_block_reverses_its_slots_and_comes_to_rest(order, max_speed):
    goals = BLOCK[::-1] if order == "reverse" else BLOCK * (1, -1, 1)
    cues = (cue("custom", points=BLOCK), cue("custom", 0, 48, points=goals, assignment="index"))
    track = run(steered(*cues, unit_radius=0.4, limits={"max_speed": max_speed}), 1200)
    close(track[-24:], goals, 0)
    assert least_gap(track) >= 0.95 * 0.8
    assert largest_step(track) <= max_speed / 24 + 1e-4


@pytest.mark.parametrize("how", ["destination", "morph"])
@first_case
def test_a_block_passes_a_doorway_and_re_forms(how):
    cues, way = (
        [cue("custom", points=BLOCK)],
        {"route": route("destination", goal=(0, -16, 0), speed=1.4)},
    )
    if how == "morph":
        cues, way = (
            [*cues, cue("custom", 0, 400, points=BLOCK, offset=(0, -32, 0), easing="linear")],
            {},
        )
    track = run(steered(*cues, obstacles=doorway(4), unit_radius=0.4, at=(0, 16), **way), 1300)
    assert same_places(track[-1], np.add(BLOCK, (0, -16, 0)), 0.05)
    close(track[-1], track[-24], 0)
    assert least_gap(track) >= 0.95 * 0.8
    x, y = np.abs(track[..., 0]), np.abs(track[..., 1])
    assert np.hypot(np.maximum(2 - x, 0), np.maximum(y - 0.25, 0)).min() >= 0.4


def test_roles_and_pins_hold_when_units_trade():
    roles = (role("Front", count=10, place="front"),)
    cues = (
        cue("custom", points=BLOCK),
        cue("custom", 0, 100, points=BLOCK, offset=(0, -32, 0), pins=[(55, 99)]),
    )
    end = run(steered(*cues, obstacles=doorway(3), unit_radius=0.4, at=(0, 16), roles=roles), 1500)[
        -1
    ] + (0, 16, 0)
    assert same_places(end, BLOCK) and same_places(end[:10], BLOCK[:10])
    close(end[55], BLOCK[99])


@pytest.mark.parametrize("frames", [120, 30])
def test_a_moving_obstacle_pushes_units_aside_and_they_re_form(frames):
    place, shape = moving((0, (-9, 0)), (frames, (9, 0))), pillar(0.5)
    obstacle = Signal(lambda frame: shape.transformed(place(frame)), place.describe)
    track = run(steered(cue("grid", spacing=2), obstacles=[obstacle], unit_radius=0.3), 240)
    centers = np.array([place(frame)[:3, 3] for frame in range(241)])
    assert np.linalg.norm(track - centers[:, None], axis=2).min() >= 0.8
    close(track[-1], track[0], 0)
    assert least_gap(track) >= 0.95 * 0.6


def test_fast_units_do_not_tunnel_through_a_thin_wall():
    cues = (cue("line", count=3, offset=(0, 30, 0)), cue("line", 0, 6, offset=(0, -30, 0)))
    track = run(
        steered(
            *cues,
            obstacles=[block((-15, 0), (15, 0))],
            limits={"max_speed": 90, "acceleration": 2000},
            unit_acceleration=2000,
        ),
        150,
    )
    crossing = np.nonzero(np.diff(np.sign(track[..., 1]), axis=0))
    assert (np.abs(track[1:][crossing][:, 0]) > 11).all()
    close(track[-1, :, 1], -30)


def test_units_on_one_spot_part_without_a_burst_and_then_stand_still():
    track = run(steered(cue("custom", points=np.zeros((60, 3)))), 600)
    assert largest_step(track) <= 4 / 24 + 1e-4
    assert spacing(track[-1]) >= 0.95 * 0.5
    close(track[-1], track[-30], 1e-6)


def test_flyers_pass_each_other_and_an_obstacle_in_three_dimensions():
    cues = (
        cue("sphere", count=40, offset=(0, 8, 0)),
        cue("sphere", 0, 60, offset=(0, -8, 0), assignment="random"),
    )
    formation = steered(*cues, obstacles=[block((-1, -1, -1), (1, 1, 1))])
    track = run(formation, 400)
    close(track[-1], sample(show(*cues), 400).positions[0], 0)
    assert least_gap(track) >= 0.95 * 0.5
    assert np.linalg.norm(np.maximum(np.abs(track) - 1, 0), axis=2).min() >= 0.25


def test_the_result_depends_on_neither_scrub_order_nor_frame_rate():
    def at(fps, seconds):
        SOLUTIONS.clear()
        formation = steered(cue("grid"), cue("ring", 0, fps, assignment="random"), fps=fps)
        return np.array([formation.frame_at(second * fps).positions for second in seconds])

    close(at(60, [2.01, 0.5, 1.25]), at(24, [0.5, 1.25, 2.01])[[2, 0, 1]], 1e-5)


def test_boids_flock_toward_a_target_and_settle_exactly_at_weight_zero():
    flock = behavior(
        "boids", weight=keyed((240, 1), (280, 0)), target=moving((0, (0, 0, 0)), (200, (25, 0, 8)))
    )
    track = run(show(cue("grid", count=100), behaviors=(flock,)), 700)
    velocities = (track[200] - track[199]) * 24
    close(np.median(np.linalg.norm(velocities, axis=1)), 4, 0.4)
    assert (
        np.linalg.norm(velocities.mean(0)) > 2
        and np.linalg.norm(track[240].mean(0) - (25, 0, 8)) < 10
    )
    assert least_gap(track) >= 0.95 * 0.5
    close(track[-1], grid(100).positions, 0)


def test_units_that_trade_slots_fade_into_each_others_colors():
    places = np.array([[(0, 0), (1, 0)]] * 32, np.float32)
    simulation = Simulation(
        {
            "positions": places,
            "in_slot": np.zeros((32, 2), bool),
            "seat_steps": np.array([5]),
            "seats": np.array([[1, 0]]),
        }
    )
    slots = Poses(np.zeros((2, 3)), colors=np.array([(1.0, 0, 0, 1), (0, 0, 1, 1)]))
    red = np.array([simulation.steered(slots, step)[0].colors[0, 0] for step in range(30)])
    assert (red[:6] == 1).all() and (red[17:] == 0).all()
    assert np.abs(np.diff(red)).max() < 0.15

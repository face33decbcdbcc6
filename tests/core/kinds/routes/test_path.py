import numpy as np
import pytest
from building import cue, curve, keyed, positions, route, sample, show
from measures import close, forwards, largest_step, largest_turn, ups

from muster.core.base.errors import MusterError

CORNER = curve([(0, 0), (10, 0), (10, 10)])


def circle(radius=10):
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    return curve(np.c_[np.cos(angles), np.sin(angles)] * radius, closed=True)


def test_a_column_snakes_round_a_corner():
    column = cue("column", count=5, spacing=2, pivot="front")
    formation = show(
        column, route=route("path", curve=CORNER, start=0, end=20, turn="snake", easing="linear")
    )
    close(positions(formation, 13)[:, :2], [(10, 3), (10, 1), (9, 0), (7, 0), (5, 0)])
    close(
        forwards(sample(formation, 13).rotations[0, [0, 1, 2, 4]]),
        [(0, 1, 0)] * 2 + [(1, 0, 0)] * 2,
    )
    close(positions(formation, 0)[:, 0], [0, -2, -4, -6, -8])


def test_rigid_keeps_the_shape_and_turns_through_a_corner_without_a_jump():
    formation = show(cue("grid", count=9), route=route("path", curve=CORNER, start=0, end=20))
    poses = sample(formation, np.arange(0, 20, 0.05))
    apart = np.linalg.norm(poses.positions - poses.positions[:, :1], axis=2)
    close(apart, apart[0])
    assert largest_step(poses.positions) < 0.12
    close(forwards(poses.rotations[[0, -1], 0]), [(1, 0, 0), (0, 1, 0)])


def test_wide_ranks_do_not_jump_at_a_corner():
    formation = show(
        cue("grid", count=25), route=route("path", curve=CORNER, start=0, end=20, turn="snake")
    )
    assert largest_step(sample(formation, np.arange(0, 20, 0.05)).positions) < 0.12


def test_frames_in_any_order_and_between_frames():
    formation = show(
        cue("line", count=1),
        route=route("path", curve=curve([(0, 0), (3, 0), (100, 0)]), start=0, end=100),
    )
    close(
        sample(formation, [50, 10, 50.5, 50, 10.5, -5, 130]).positions[:, 0, 0],
        [50, 10, 50.5, 50, 10.5, 0, 100],
    )


def test_a_closed_curve_goes_round_at_even_speed_facing_along_it():
    column = cue("column", count=8, pivot="front")
    formation = show(
        column,
        route=route(
            "path", curve=circle(), start=0, end=100, laps=2, turn="snake", easing="linear"
        ),
    )
    poses = sample(formation, np.arange(101))
    close(np.linalg.norm(poses.positions, axis=2), 10, 1e-3)
    close(np.linalg.norm(np.diff(poses.positions, axis=0), axis=2), 20 * np.sin(np.pi / 50), 1e-3)
    close(forwards(poses.rotations), np.cross((0, 0, 0.1), poses.positions), 1e-3)


def test_a_vertical_loop_does_not_flip():
    angles = np.linspace(0, 2 * np.pi, 400)
    loop = np.c_[0.3 * angles, -10 * np.sin(angles), 10 - 10 * np.cos(angles)]
    formation = show(cue("line", count=3), route=route("path", curve=curve(loop), start=0, end=100))
    poses = sample(formation, np.arange(101))
    assert largest_turn(poses.rotations) < 0.08
    close(ups(poses.rotations[[0, 50, 100], 0])[:, 2], [1, -1, 1], 0.01)


def test_a_helix_keeps_its_wings_level_and_level_keeps_it_flat():
    angles = np.linspace(0, 6 * np.pi, 900)
    helix = curve(np.c_[5 * np.cos(angles), 5 * np.sin(angles), 2 * angles])
    tilted, flat = (
        sample(
            show(
                cue("line", count=3), route=route("path", curve=helix, start=0, end=50, level=level)
            ),
            np.arange(51),
        )
        for level in (False, True)
    )
    close(np.ptp(tilted.positions[..., 2], axis=1), 0, 1e-3)
    close(ups(flat.rotations), (0, 0, 1))


def test_offset_reverse_and_easing():
    straight = curve([(0, 0), (10, 0)])
    way = route(
        "path",
        curve=straight,
        start=0,
        end=10,
        reverse=True,
        easing="smooth",
        offset=keyed((10, 0), (20, 3)),
    )
    close(
        sample(show(cue("line", count=1), route=way), [0, 2.5, 10, 20]).positions[:, 0, 0],
        [10, 8.4375, 0, -3],
    )


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"curve": curve([(1, 1), (1, 1)])}, "no length"),
        ({"curve": CORNER, "end": 1}, "must come after"),
        ({"curve": CORNER, "spline": 1}, "no spline 1"),
    ],
)
def test_a_useless_route_says_why(values, words):
    with pytest.raises(MusterError, match=words):
        positions(show(cue("grid"), route=route("path", **values)), 0)

"""Who stands where, and the settings that every cue has."""

import numpy as np
import pytest
from building import cue, positions, role, sample, show
from measures import close, closest_approach, largest_step, same_places, spacing

from muster.core.base.errors import MusterError
from muster.core.kinds.layouts.ranks import grid
from muster.core.kinds.layouts.rings import ring


def test_pins_and_swaps_keep_one_unit_to_a_slot():
    slots = ring(10, radius=4).positions
    plain = positions(show(cue("line", count=10), cue("ring", radius=4, pins=[(0, 9)])), 10)
    swapped = positions(
        show(cue("line", count=10), cue("ring", radius=4, pins=[(0, 9)], swaps=[(2, 7)])), 10
    )
    assert same_places(swapped, slots)
    close(swapped[0], slots[9])
    close(swapped[[2, 7]], plain[[7, 2]])


def test_a_pin_in_the_first_cue_moves_only_two_units():
    moved = positions(show(cue("line", count=10, pins=[(0, 9)])), 0)
    close(moved[:, 0] + 4.5, [9, *range(1, 9), 0])


def test_pins_and_swaps_that_no_longer_fit_are_passed_over():
    formation = show(cue("line", count=4), cue("ring", pins=[(0, 9), (7, 1)], swaps=[(1, 8)]))
    assert same_places(positions(formation, 10), ring(4).positions)


def test_one_role_morphs_while_the_other_holds():
    roles = (role("A", count=6), role("B", count=10))
    formation = show(
        cue("grid", count=16),
        cue("ring", roles="A", offset=(0, 0, 5)),
        cue("line", 20),
        roles=roles,
    )
    poses = sample(formation, [0, 4, 10, 30]).positions
    close(poses[:3, 6:], poses[0, 6:], 0)
    assert same_places(poses[2, :6], np.add(ring(6).positions, (0, 0, 5)))
    assert closest_approach(poses[2], poses[3]) > 0.7
    with pytest.raises(MusterError, match="9 slots, but only 6 units"):
        positions(show(cue("grid", count=16), cue("ring", roles="A", count=9), roles=roles), 5)


@pytest.mark.parametrize(
    ("place", "count", "holds"),
    [
        ("front", 7, lambda x, y: y == -3),
        ("rear", 7, lambda x, y: y == 3),
        ("center", 9, lambda x, y: np.maximum(abs(x), abs(y)) <= 1),
        ("border", 24, lambda x, y: np.maximum(abs(x), abs(y)) == 3),
        ("flanks", 14, lambda x, y: abs(x) == 3),
        ("section", 14, lambda x, y: y <= -2),
    ],
)
def test_a_role_takes_its_place_in_every_cue(place, count, holds):
    roles = (role("Guard", count=count, place=place),)
    formation = show(cue("grid", count=49), cue("ring"), cue("grid", 20), roles=roles)
    for frame in (0, 30):
        where = positions(formation, frame)
        assert same_places(where, grid(49).positions)
        assert holds(*where[:count, :2].T).all()


def test_shares_colors_and_a_small_role_in_a_smaller_cue():
    roles = (
        role("Chief", count=1, place="front", color=(1, 0, 0, 1)),
        role("Half", use_share=True, share=0.5, color=(0, 1, 0, 1)),
    )
    poses = sample(show(cue("grid", count=40), cue("wedge", count=6), roles=roles), [0, 10])
    close(poses.colors[0, :, :3], [(1, 0, 0)] + [(0, 1, 0)] * 20 + [(1, 1, 1)] * 19)
    assert poses.visible[1, 0] and poses.visible[1].sum() == 6
    assert poses.positions[1, 0, 1] == poses.positions[1, :, 1].min()


def test_home_returns_every_unit_to_its_own_start():
    starts = np.random.default_rng(0).random((16, 3)) * (9, 9, 3) + (0, 0, 5)
    formation = show(
        cue("custom", points=starts), cue("ring", count=12), cue("grid", 20, reuse="home")
    )
    close(positions(formation, 30), starts, 1e-9)
    assert sample(formation, 30).visible.all()


def test_index_random_and_ranks():
    def morphed(assignment, **values):
        return positions(
            show(
                cue("grid", count=24, columns=6),
                cue("grid", columns=3, assignment=assignment, **values),
            ),
            10,
        )

    slots = grid(24, columns=3).positions
    close(morphed("index"), slots)
    assert same_places(morphed("random"), slots) and not np.allclose(
        morphed("random"), morphed("random", cue_seed=1)
    )
    ranks = morphed("ranks", rotation=(0, 0, np.pi)).round(6).reshape(4, 6, 3)
    assert (ranks[:-1, :, 1].max(1) < ranks[1:, :, 1].min(1)).all()
    assert (np.diff(ranks.reshape(8, 3, 3)[..., 0]) > 0).all()


def test_units_that_are_already_there_keep_their_slots():
    formation = show(cue("line", count=5), cue("line", offset=(1, 0.01, 0), keep_within=0.1))
    close((positions(formation, 10) - positions(formation, 0))[:, 0], [5, 0, 0, 0, 0])


def test_parked_spares_wait_dark_in_a_grid_and_collide_with_nobody():
    formation = show(
        cue("grid", count=30, spacing=3),
        cue("ring", count=12, spacing=3, offset=(0, 0, 20), spare="park"),
    )
    poses = sample(formation, [0, 10])
    parked = poses.positions[1, :, 2] == 0
    assert poses.visible.all() and parked.sum() == 18
    close(poses.colors[1, parked, :3], 0)
    assert closest_approach(*poses.positions) >= 3 / np.sqrt(2) - 1e-6


def test_placement_spacing_and_jitter():
    upright = positions(
        show(cue("grid", count=9, rotation=(np.pi / 2, 0, 0), scale=2, offset=(0, 5, 9))), 0
    )
    close(upright, grid(9).positions[:, [0, 2, 1]] * 2 + (0, 5, 9))
    close(spacing(positions(show(cue("poisson", count=50, jitter=0.2, min_spacing=3)), 0)), 3)
    close(spacing(positions(show(cue("grid", spacing=5, min_spacing=3)), 0)), 5)
    shifts = positions(show(cue("grid", jitter=0.3, cue_seed=2147483647)), 0) - grid(25).positions
    assert 0.2 < np.linalg.norm(shifts, axis=1).max() <= 0.3 and not shifts[:, 2].any()
    with pytest.raises(MusterError, match="coincide"):
        positions(show(cue("custom", points=[(1, 1), (1, 1)], min_spacing=1)), 0)


@pytest.mark.parametrize(
    ("order", "reverse", "first"),
    [("x", False, [0]), ("x", True, [4]), ("center", False, [2]), ("index", False, [0])],
)
def test_stagger_orders_the_departures_within_the_duration(order, reverse, first):
    rise = cue(
        "line",
        offset=(0, 0, 1),
        stagger=4,
        stagger_order=order,
        stagger_reverse=reverse,
        easing="linear",
    )
    heights = sample(show(cue("line", count=5), rise), [0, 0.9, 4, 10]).positions[..., 2]
    assert np.flatnonzero(heights[1]).tolist() == first
    close(
        [heights[0].max(), heights[2].min(), heights[2].max(), heights[3].min()], [0, 0, 4 / 6, 1]
    )


def test_lift_and_bow_peak_halfway_and_colors_morph():
    goal = cue("line", offset=(10, 0, 0), lift=3, bow=0.2, coloring="color", color=(0, 0, 1, 1))
    poses = sample(show(cue("line", count=1), goal), np.linspace(0, 10, 41))
    close(poses.positions[[0, 20, 40], 0], [(0, 0, 0), (5, -2, 3), (10, 0, 0)])
    close(poses.colors[20], (0.5, 0.5, 1, 1))
    assert largest_step(poses.positions) < 0.5


def test_a_gradient_runs_across_the_slots():
    shaded = cue("line", count=3, coloring="gradient", color=(1, 0, 0, 1), color_end=(0, 0, 1, 1))
    close(sample(show(shaded), 0).colors[0, :, 0], [1, 0.5, 0])

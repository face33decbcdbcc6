"""Each behavior's own geometry."""

import numpy as np
import pytest
from building import behavior, cue, curve, moving, placed, positions, route, sample, show
from measures import close, forwards, largest_step, same_places, spacing, ups

from muster.core.base.signals import Constant
from muster.core.kinds.layouts.ranks import grid
from muster.core.kinds.layouts.rings import circle, ring

GRID = grid(81).positions


def on(layout, kind, frames, **values):
    return sample(show(layout, behaviors=(behavior(kind, **values),)), frames)


def on_grid(kind, frames, **values):
    return on(cue("grid", count=81), kind, frames, **values)


def angles(points):
    return np.arctan2(points[..., 1], points[..., 0])


def test_rotate_turns_positions_and_units_at_its_speed():
    poses = on_grid("rotate", 24, speed=np.pi / 2)
    close(poses.positions[0], np.cross((0, 0, 1), GRID))
    close(forwards(poses.rotations), (1, 0, 0))
    close(on_grid("rotate", 24, turn_units=False).rotations, (1, 0, 0, 0))


def test_wave_is_a_travelling_sine():
    poses = on_grid("wave", 6, amplitude=2, wavelength=8, frequency=1)
    close(
        poses.positions[0],
        GRID + np.outer(2 * np.sin(2 * np.pi * (GRID[:, 0] / 8 - 0.25)), (0, 0, 1)),
    )


def test_noise_is_bounded_smooth_seeded_and_local():
    shifts = on_grid("noise", np.arange(100), amplitude=1, size=4, axes=(1, 1, 0)).positions - GRID
    assert 0.6 < np.abs(shifts).max() <= 1 and not shifts[..., 2].any()
    assert largest_step(shifts) < 0.2
    assert (
        np.abs(shifts[:, 0] - shifts[:, 1]).mean()
        < 0.5 * np.abs(shifts[:, 0] - shifts[:, 80]).mean()
    )
    assert not np.allclose(
        on_grid("noise", 5, seed=2147483647).positions, on_grid("noise", 5).positions
    )
    # A unit's drift depends on its own place, not on who else is there.
    alone = on(cue("custom", points=np.r_[GRID[7:8], [(900, 0, 0)]]), "noise", 5).positions[0, 0]
    close(alone, on_grid("noise", 5).positions[0, 7])


def test_pulse_breathes_as_a_whole_or_ripples_outward():
    close(on_grid("pulse", [6, 18], amount=0.25, frequency=1).positions, [1.25 * GRID, 0.75 * GRID])
    line = cue("line", count=41)
    shifts = on(line, "pulse", [0, 6], ripple=4, frequency=1).positions[..., 0] - np.arange(-20, 21)
    close(shifts[1, 24:], shifts[0, 23:-1])
    assert np.ptp(shifts[0, 24:]) > 0.5


def test_phase_shift_carries_each_ring_round_its_own_order():
    slots = ring(60, rings=2)
    moved = on(cue("ring", count=60, rings=2), "phase_shift", [24, 12], speed=1).positions
    following = np.concatenate(
        [np.roll(slots.positions[slots.strands == r], -1, axis=0) for r in (0, 1)]
    )
    between = following + slots.positions
    between *= (np.linalg.norm(following, axis=1) / np.linalg.norm(between, axis=1))[:, None]
    close(moved, [following, between])
    returning = on(cue("line", count=6), "phase_shift", 12, speed=1)
    close(returning.scales[0, :, 0], [1, 1, 1, 1, 1, 0])


@pytest.mark.parametrize("flat", [False, True])
def test_flow_has_no_divergence(flat):
    centers = np.random.default_rng(0).random((30, 1, 3)) * 20
    probes = (centers + 0.02 * np.r_[np.eye(3), -np.eye(3)]).reshape(-1, 3)
    shifts = (on(cue("custom", points=probes), "flow", 9, flat=flat).positions[0] - probes).reshape(
        30, 2, 3, 3
    )
    gradients = (shifts[:, 0] - shifts[:, 1]) / 0.04
    assert np.abs(gradients).max() > 0.2 and shifts[..., 2].any() != flat
    close(np.trace(gradients, axis1=1, axis2=2), 0, 1e-3)


def test_swirl_turns_inner_units_further():
    rest = circle(61).positions[1:]
    moved = on(cue("circle", count=61), "swirl", 12).positions[0, 1:]
    turn, reach = (angles(moved) - angles(rest)) % (2 * np.pi), np.linalg.norm(rest, axis=1)
    close(np.linalg.norm(moved, axis=1), reach)
    close(turn, np.pi / 4 / (1 + (2 * reach / reach.max()) ** 2))


def test_orbit_rings_turn_rigidly_in_opposite_directions():
    slots = ring(90, rings=3)
    moved = on(cue("ring", count=90, rings=3), "orbit_rings", 24, speed=1, outer=0.5).positions[0]
    turn = (angles(moved) - angles(slots.positions) + np.pi) % (2 * np.pi) - np.pi
    close(turn, np.array([0.5, -0.75, 1])[slots.strands])


def test_shuffle_trades_neighbors_who_pass_beside_each_other():
    poses = on_grid("shuffle", np.arange(0, 73, 0.5)).positions
    for beat in (1, 2, 3):
        assert same_places(poses[48 * beat], GRID)
        ways = np.linalg.norm(poses[48 * beat] - poses[48 * beat - 48], axis=1)
        assert set(ways.round(5)) == {0, 1} and round(ways.sum()) == 40
    assert min(map(spacing, poses)) > 0.4
    assert np.linalg.norm(poses[-1] - GRID, axis=1).max() > 1.4


def test_split_parts_into_rigid_clusters_and_rejoins():
    rest = grid(64).positions
    poses = on(cue("grid", count=64), "split", [48, 96], amount=1, frequency=0.25).positions
    close(poses, [rest + 2 * np.sign(rest), rest])


def test_attract_works_in_world_space_and_never_overshoots():
    turned = np.array([[0, -2, 0, 5], [2, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1.0]])
    goal = np.array([6, 1, 0.5])

    def gaps(**values):
        behaviors = (behavior("attract", target=placed(goal), **values),)
        return goal - positions(show(cue("grid"), behaviors=behaviors, anchor=Constant(turned)), 0)

    rest = gaps(strength=0)
    for strength, nearer in ((3, True), (-3, False)):
        share = (gaps(strength=strength) * rest).sum(1) / (rest**2).sum(1)
        close(gaps(strength=strength), rest * share[:, None])
        assert ((share < 1) == nearer).all() and (share > 0).all()
    far = np.linalg.norm(rest, axis=1) > 3
    close(gaps(reach=3)[far], rest[far])


def test_bend_lays_the_formation_on_a_small_world_without_stretching_it():
    poses = on_grid("bend", 0, angle=np.pi / 2)
    radius = 2 * np.sqrt(32) / (np.pi / 2)
    outward = poses.positions[0] + (0, 0, radius)
    close(np.linalg.norm(outward, axis=1), radius)
    close(ups(poses.rotations[0]), outward / radius)
    close(
        radius * np.arccos(np.minimum(outward[:, 2] / radius, 1)),
        np.linalg.norm(GRID, axis=1),
        2e-3,
    )
    close(on_grid("bend", 0, along="x").positions[0, :, 1], GRID[:, 1])


def test_twist_and_taper():
    twisted = on_grid("twist", 0, angle=np.pi).positions[0]
    close(twisted[:, 2], -GRID[:, 0] * np.sin(GRID[:, 1] * np.pi / 8))
    close(on_grid("taper", 0, amount=0.5).positions[0, :, 0], GRID[:, 0] * (1 + GRID[:, 1] / 8))


def test_transform_and_tint():
    poses = on_grid("transform", 0, offset=(0, 2, 0), rotation=(0, 0, np.pi), scale=3, weight=0.5)
    close(poses.positions[0], np.add(GRID, (0, 1, 0)))
    close(forwards(poses.rotations), (1, 0, 0))
    close(poses.scales, 2)
    close(on_grid("tint", 0, color=(0, 0, 0, 1), weight=0.25).colors, (0.75, 0.75, 0.75, 1))


@pytest.mark.parametrize("turn", ["rigid", "snake", None])
def test_lag_holds_the_rear_back_and_catches_up(turn):
    way = {
        "route": route(
            "path", curve=curve([(0, 0), (0, -48)]), start=0, end=48, turn=turn, easing="linear"
        )
    }
    way = way if turn else {"anchor": moving((0, (0, 0)), (48, (0, -48)))}
    formation = show(
        cue("column", count=3, pivot="front"), behaviors=(behavior("lag", delay=0.5),), **way
    )
    close(
        sample(formation, [0, 30.5, 60]).positions[..., 1],
        [(0, 1, 2), (-30.5, -23.5, -16.5), (-48, -47, -46)],
    )
    assert largest_step(sample(formation, np.arange(70)).positions) < 1.001

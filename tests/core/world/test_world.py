"""Ground, obstacles and narrowing, without steering."""

import numpy as np
import pytest
from building import (
    behavior,
    block,
    cue,
    curve,
    doorway,
    pillar,
    positions,
    route,
    sample,
    show,
    terrain,
)
from measures import close, forwards, largest_step, spacing, ups
from sweeps import first_case

from muster.core.base.errors import MusterError
from muster.core.kinds.layouts.ranks import grid

STRAIGHT = curve([(0, 20), (0, -25)])


def test_units_stand_on_the_ground_upright_or_tilted():
    slope = terrain(lambda x, y: 0.5 * x + 3)
    way = route("path", curve=curve([(0, 0, 9), (20, 5, -4)]), turn="snake")
    for tilt, up in ((0, (0, 0, 1)), (1, np.array([-0.5, 0, 1]) / np.sqrt(1.25))):
        formation = show(
            cue("grid"),
            behaviors=(behavior("transform"),),
            ground=slope,
            tilt=tilt,
            route=way,
            facing="travel",
        )
        poses = sample(formation, [30, 100.5])
        close(poses.positions[..., 2], 0.5 * poses.positions[..., 0] + 4)
        close(ups(poses.rotations), up)


@pytest.mark.parametrize("turn", [0, 0.6])
def test_off_the_ground_units_keep_the_height_of_its_edge(turn):
    cos, sin = np.cos(turn), np.sin(turn)
    matrix = np.array([[cos, -sin, 0, 0], [sin, cos, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    ledge = terrain(lambda x, y: 0.1 * x + 5, size=10).transformed(matrix)
    way = route("path", curve=curve([(0, 0), (30 * cos, 30 * sin)]))
    heights = sample(show(cue("grid"), ground=ledge, route=way), range(251)).positions[..., 2]
    assert np.abs(np.diff(heights, axis=0)).max() < 0.03
    close(heights[-1], 6, 0.7 * turn + 1e-6)


def test_a_slot_inside_an_obstacle_moves_to_the_nearest_free_place():
    points = [(0.5, 0.1, 0), (0, 2.1, 0), (9, 9, 0)]
    close(
        positions(
            show(
                cue("custom", points=points),
                obstacles=[block((-3, -2), (1, 2))],
                unit_radius=0.3,
                keep_apart="off",
            ),
            0,
        ),
        [(1.33, 0.1, 0), (0, 2.33, 0), (9, 9, 0)],
    )
    overlapping = [block((-3, -2), (1, 2)), block((0.9, -2), (9, 2))]
    assert (
        abs(positions(show(cue("custom", points=points), obstacles=overlapping), 0)[0, 1]) >= 2.25
    )
    flying = positions(
        show(
            cue("custom", points=[(0, 0, 2.9)]),
            obstacles=[pillar(2)],
            movement="fly",
            keep_apart="off",
        ),
        0,
    )
    close(flying, (0, 0, 3.275))


def test_an_obstacle_is_measured_from_the_ground_under_it():
    hill = terrain(lambda x, y: 10 + 0 * x)
    assert (
        np.linalg.norm(
            positions(
                show(cue("line", count=1), ground=hill, obstacles=[block((-1, -2, 9), (1, 2, 12))]),
                0,
            )[0, :2]
        )
        > 1.25
    )
    close(
        positions(show(cue("line", count=1), ground=hill, obstacles=[block((-1, -2), (1, 2))]), 0),
        (0, 0, 10),
    )


@pytest.mark.parametrize("kind", ["path", "destination"])
@pytest.mark.parametrize(("gap", "files"), [(3, 4), (1.2, 1)])
@first_case
def test_eight_files_narrow_pass_and_are_eight_again(kind, gap, files):
    way = (
        route("path", curve=STRAIGHT, start=0, end=600)
        if kind == "path"
        else route("destination", goal=(0, -25, 0), speed=6 / files)
    )
    formation = show(
        cue("grid", count=48, columns=8),
        obstacles=doorway(gap),
        unit_radius=0.3,
        route=way,
        at=(0, 20),
    )
    poses = sample(formation, np.arange(0, max(800, formation.plan.course.arrival + 1), 0.5))
    x, y = poses.positions[..., 0], poses.positions[..., 1]
    in_gap = np.abs(y) < 0.25
    assert in_gap.any(0).all() and np.abs(x[in_gap]).max() <= gap / 2 - 0.3
    assert len(np.unique((x[in_gap] / 0.3).round())) == files
    assert min(map(spacing, poses.positions[::3])) >= 0.6
    assert largest_step(poses.positions) < 3 * 6 / 48
    close(poses.positions[-1], np.add(grid(48, columns=8).positions, (0, -25, 0)), 0.05)
    passing = (y < 0).argmax(0).reshape(6, 8)
    assert (passing[:-1].max(1) < passing[1:].min(1)).all()
    close(forwards(poses.rotations[-1]), (0, -1, 0), 0.01)


@pytest.mark.parametrize("gap", [0.5, 0.63])
def test_a_gap_that_no_unit_fits_is_an_error(gap):
    with pytest.raises(MusterError, match="no gap that a unit fits"):
        positions(
            show(
                cue("grid"),
                obstacles=doorway(gap),
                unit_radius=0.3,
                route=route("path", curve=STRAIGHT),
            ),
            0,
        )


def test_a_formation_that_has_already_thinned_is_left_alone():
    cues = (cue("line", count=12), cue("column", 0, 20))
    way = route("path", curve=STRAIGHT, start=0, end=200, easing="linear")
    frames = np.arange(30, 200)
    close(
        sample(show(*cues, obstacles=doorway(3), route=way), frames).positions,
        sample(show(*cues, route=way), frames).positions,
    )


@pytest.mark.parametrize("x", [2, -0.2, 3.5])
def test_a_tree_does_not_narrow_the_formation(x):
    def marched(*trees):
        way = route("path", curve=STRAIGHT, start=0, end=45, easing="linear")
        return sample(show(cue("grid", count=100), obstacles=trees, route=way), range(50)).positions

    free, passing = marched(), marched(pillar(0.3, (x, 0)))
    # Only the files that would touch it step aside, and the ranks keep their pace.
    moved = np.linalg.norm(passing - free, axis=2).max(0) > 1e-6
    assert moved[np.abs(free[0, :, 0] - x) < 0.55].all()
    assert not moved[np.abs(free[0, :, 0] - x) > 1.4].any()
    assert np.ptp(passing[..., 0], axis=1).min() > 9 - 1e-6
    close(passing[[0, -1]], free[[0, -1]])


def march(*cues, way, obstacles, **settings):
    """Positions on every other frame, and the top speed as a multiple of the route's."""
    formation = show(*cues, obstacles=obstacles, route=way, **settings)
    path = sample(formation, np.arange(0, formation.plan.course.arrival + 4, 2)).positions
    return path, largest_step(path) * 12 / 2


def by_waypoints(*points):
    return route("waypoints", points=np.pad(points, ((0, 0), (0, 1))), speed=2)


@pytest.mark.parametrize("gap", [1, 3])
@pytest.mark.parametrize("layout", ["hex_grid", "wedge", "circle", "ring", "poisson", "star"])
@first_case
def test_any_layout_files_through_a_gap_without_overlap_or_sprint(layout, gap):
    way = by_waypoints((0, 35), (0, -35))
    path, hurry = march(cue(layout, count=40), way=way, obstacles=doorway(gap))
    assert min(map(spacing, path)) > 0.5 and hurry < 2
    assert np.abs(path[..., 0][np.abs(path[..., 1]) < 0.25]).max() <= gap / 2 - 0.25
    close(path[-1] - path[0], (0, -70, 0), 1e-6)


def test_a_morph_in_a_gap_does_not_jump():
    cues = cue("grid", count=36), cue("ring", 400, 48)
    _, hurry = march(*cues, way=by_waypoints((0, 35), (0, -35)), obstacles=doorway(3))
    assert hurry < 4


@pytest.mark.parametrize("count", [36, 400])
def test_a_block_keeps_its_spacing_round_the_end_of_a_wall(count):
    way, wall = route("destination", goal=(0, -80, 0), speed=2), block((-10, -41), (10, -40))
    path, hurry = march(cue("grid", count=count), way=way, obstacles=[wall])
    assert min(map(spacing, path[::4])) > 0.5 and hurry < 2.6


@pytest.mark.parametrize("start", [(0, 0), (-8, 0)])
@pytest.mark.parametrize("count", [36, 400])
def test_a_block_halts_before_a_wall_just_past_its_goal(count, start):
    way, wall = by_waypoints(start, (0, -40)), block((-60, -43), (60, -42))
    path, _ = march(cue("grid", count=count), way=way, obstacles=[wall])
    assert -41.75 <= path[..., 1].min() < -41 and spacing(path[-1]) > 0.99


def test_a_wall_at_its_back_does_not_stop_a_block_from_leaving():
    way, wall = by_waypoints((0, 0), (0, -20)), block((-10, 2.7), (10, 3.7))
    path, _ = march(cue("grid", count=36), way=way, obstacles=[wall])
    close(path[-1], np.add(grid(36).positions, (0, -20, 0)))


@pytest.mark.parametrize("length", [30, 60, 200])
@pytest.mark.parametrize("count", [4, 40])
def test_a_gap_that_only_just_fits(count, length):
    way, walls = by_waypoints((0, 30), (0, -30)), doorway(0.7, length=length)
    path, hurry = march(cue("grid", count=count), way=way, obstacles=walls, unit_radius=0.3)
    assert min(map(spacing, path)) > 0.6 and hurry < 2

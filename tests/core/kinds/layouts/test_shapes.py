import numpy as np
import pytest
from building import curve
from measures import close, nearest_distances, same_places

from muster.core.geometry.splines import Curve, bezier
from muster.core.kinds.layouts import drawn, outlines, ranks, rings, solids


def radii(points):
    return np.linalg.norm(points[:, :2], axis=1)


def contains(points, wanted):
    return np.linalg.norm(points[:, None] - wanted, axis=2).min(0).max() < 1e-6


def test_hex_grid_has_six_neighbors_and_wall_stands_up_in_courses():
    slots = ranks.hex_grid(100, columns=10).positions
    assert (np.abs(np.linalg.norm(slots - slots[55], axis=1) - 1) < 1e-9).sum() == 6
    wall = ranks.wall(12, columns=4).positions
    close(wall[4:8] - wall[:4], (0.5, 0, 1))
    close(wall[:4, 1:], 0)


def test_v_shape_and_echelon():
    v = ranks.v_shape(9, angle=np.pi / 2, pivot="front").positions
    close(np.abs(v[:, 0]), v[:, 1])
    close(v[0], 0)
    close(np.diff(ranks.echelon(5, spacing=2**0.5).positions, axis=0), (1, 1, 0))


@pytest.mark.parametrize("count", [10, 23, 200])
def test_outlines_keep_their_corners(count):
    turns = np.arange(10) * np.pi / 5
    directions = np.c_[-np.sin(turns), np.cos(turns), 0 * turns]
    assert contains(
        outlines.star(count, radius=4, inner=0.5).positions,
        directions * np.tile([4, 2], 5)[:, None],
    )
    assert contains(outlines.polygon(count, radius=4).positions, -4 * directions[::2])
    assert contains(
        outlines.polygon(count + 20, radius=4, filled=True).positions, -4 * directions[::2]
    )
    box = outlines.box(count, width=8, depth=4).positions
    assert contains(box, [(x, y, 0) for x in (-4, 4) for y in (-2, 2)])
    close(np.abs(box[:, :2] / (4, 2)).max(1), 1)
    close(np.abs(outlines.diamond(count, radius=3, filled=False).positions).sum(1), 3)


def test_a_superformula_with_square_terms_is_a_circle():
    slots = outlines.superformula(40, radius=3, n1=2, n2=2, n3=2).positions
    close(radii(slots), 3, 1e-3)
    close(np.ptp(nearest_distances(slots)), 0, 1e-3)


def test_arc_spiral_and_radial():
    close(rings.arc(5, radius=2).positions[[0, 2, 4]], [(-2, 0, 0), (0, -2, 0), (2, 0, 0)])
    spiral = rings.spiral(300).positions
    assert (np.diff(radii(spiral)) > 0).all()
    close(np.linalg.norm(np.diff(spiral[10:], axis=0), axis=1), 1, 0.02)
    spokes = rings.radial(40, spokes=5).positions
    assert len(np.unique(np.arctan2(spokes[:, 1], spokes[:, 0]).round(6))) == 5


def test_solids_lie_on_their_surfaces():
    close(np.linalg.norm(solids.sphere(200, radius=3).positions, axis=1), 3)
    torus = solids.torus(400, radius=4, thickness=0.25).positions
    close(np.hypot(radii(torus) - 4, torus[:, 2]), 1)
    close(np.abs(solids.cube(333, size=4, filled=False).positions).max(1), 2)
    assert same_places(solids.cube(27).positions, np.indices((3, 3, 3)).reshape(3, -1).T - 1)
    helix = solids.helix(41, radius=2, height=5, turns=2).positions
    close(radii(helix), 2)
    close(helix[[0, 20, 40]], [(2, 0, 0), (2, 0, 2.5), (2, 0, 5)])


def test_a_tunnel_twists_and_tapers():
    slots = solids.tunnel(
        12, rings=3, sides=4, radius=2, length=10, twist=np.pi / 2, taper=0.5
    ).positions
    close(slots[[0, 8]], [(0, -5, 2), (1, 5, 0)])


def test_a_bezier_with_bunched_controls_is_evenly_spaced():
    knots = np.array([(0, 0, 0), (10, 0, 0.0)])
    source = Curve((bezier(knots, 0 * knots, 0 * knots, closed=False),))
    close(drawn.path(11, source=source).positions[:, 0], range(11))


@pytest.mark.parametrize("count", [4, 9, 41, 300])
def test_strokes_keep_clear_at_junctions_and_none_is_empty(count):
    strokes = [[(-9, 0), (9, 0)], [(0, -9), (0, 9)], [(-9, -3), (9, 3)], [(20, 0), (20, 0.2)]]
    source = Curve(tuple(curve(stroke).lines[0] for stroke in strokes))
    slots = drawn.path(count, source=source)
    gaps = nearest_distances(slots.positions)
    assert len(slots) == count and set(slots.strands) == {0, 1, 2, 3}
    assert gaps.min() >= 0.4 * np.median(gaps)


def test_a_closed_straight_line_is_walked_once():
    close(
        np.sort(drawn.path(5, source=curve([(0, 0), (4, 0)], closed=True)).positions[:, 0]),
        range(5),
    )

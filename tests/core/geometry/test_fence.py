import numpy as np
import pytest
from building import block, pillar
from measures import close
from sweeps import seeds

from muster.core.geometry.fence import Fence

NO_FACES = np.empty((0, 3), int)


def fence_of(mesh):
    return Fence(mesh.vertices, mesh.triangles, mesh.edges, "")


@pytest.mark.parametrize("seed", seeds(4))
def test_the_room_in_a_box_is_that_of_its_walls_and_top(seed):
    dice = np.random.default_rng(seed)
    size = dice.uniform(5, 200, 3)
    fence = fence_of(block((*-size[:2], 0), size))
    points = dice.uniform((-1.3, -1.3, 0), 1.3, (3000, 3)) * size
    # On the ground, and in line with the edges between faces.
    points[:900, 2], points[:300, 1], points[1000:1300, 1:] = 0, 0, (0, size[2] / 2)
    beyond = np.abs(points) - size
    wanted = np.where(beyond.max(1) < 0, -beyond.max(1), -np.linalg.norm(beyond.clip(0), axis=1))
    close(fence.room(points)[0], wanted)
    ((loop, is_inside),) = fence.outlines
    assert is_inside and np.allclose(np.abs(loop), size[:2]) and len(loop) == 4


def test_an_outline_with_a_hole_holds_all_above_the_ring():
    turns, index = np.arange(40) * np.pi / 20, np.arange(40)
    ring, edges = np.c_[np.cos(turns), np.sin(turns), 0 * turns], np.c_[index, np.roll(index, 1)]
    fence = Fence(np.r_[50 * ring, 9 * ring], NO_FACES, np.r_[edges, edges + 40], "")
    points = np.array([(0, 0, 5), (20, 0, 0), (0, 20, 900), (-60, 0, 5)], float)
    assert fence.holds(points).tolist() == [False, True, True, False]
    assert {(round(np.abs(loop).max()), holds) for loop, holds in fence.outlines} == {
        (50, True),
        (9, False),
    }


def test_a_wall_without_a_roof_has_no_top():
    wall = pillar(20)
    fence = Fence(wall.vertices, wall.triangles[:64], wall.edges, "")
    assert fence.holds(np.array([(0, 0, 99.0)]))[0] and fence.top == np.inf
    assert fence_of(wall).top == 3

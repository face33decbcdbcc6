import numpy as np
import pytest
from measures import close, nearest_distances

from muster.core.kinds.layouts.ranks import column, grid, line, wedge


def test_grid_slots_follow_the_documented_formula():
    index = np.arange(14)
    slots = grid(14, columns=4, spacing=1.5, pivot="front", center_last_row=False).positions
    close(slots, np.c_[(index % 4 - 1.5) * 1.5, index // 4 * 1.5, 0 * index])


def test_grid_is_centered_with_its_last_rank():
    slots = grid(14, columns=4).positions
    close(slots.min(0) + slots.max(0), 0)
    close(slots[-2:, 0], [-0.5, 0.5])


def test_dimensions_replace_spacing():
    close(np.ptp(grid(30, width=12, depth=3).positions, axis=0), (12, 3, 0))
    close(np.ptp(grid(25, width=12).positions, axis=0), (12, 12, 0))
    close(np.ptp(line(7, length=3).positions, axis=0), (3, 0, 0))


def test_line_runs_along_x_and_column_along_y():
    close(line(3, spacing=2).positions, [(-2, 0, 0), (0, 0, 0), (2, 0, 0)])
    close(column(3, spacing=2, pivot="front").positions, [(0, 0, 0), (0, 2, 0), (0, 4, 0)])


@pytest.mark.parametrize("count", [3, 10, 12, 13, 100])
def test_wedge_has_one_tip_in_front_and_is_symmetric(count):
    slots = wedge(count, pivot="front").positions
    close(slots[0], 0)
    assert (slots[1:, 1] > 0).all()
    close(np.sort(slots[:, 0]), -np.sort(slots[:, 0])[::-1])
    close(nearest_distances(slots).min(), 1)

import numpy as np
from measures import close, nearest_distances

from muster.core.kinds.layouts.rings import circle, ring


def test_ring_slots_are_radius_from_the_center_and_start_on_x():
    slots = ring(17, radius=3).positions
    close(np.linalg.norm(slots, axis=1), 3)
    close(slots[0], (3, 0, 0))
    close(nearest_distances(slots), 6 * np.sin(np.pi / 17))


def test_concentric_rings_are_one_spacing_apart_and_evenly_filled():
    slots = ring(200, rings=4, spacing=2).positions
    close(np.diff(np.unique(np.linalg.norm(slots, axis=1).round(6))), [2, 2, 2])
    assert 1.99 < nearest_distances(slots).min() <= nearest_distances(slots).max() < 2.2


def test_circle_fills_its_disc_evenly():
    radii = np.linalg.norm(circle(2000, radius=10).positions, axis=1)
    close(radii.max(), 10)
    close((radii < 10 / np.sqrt(2)).mean(), 0.5, 0.04)

"""The falloffs that go by noise, an image, a curve or a mesh."""

import itertools

import numpy as np
import pytest
from building import behavior, block, cue, curve, picture, pillar, placed, sample, show
from measures import close

from muster.core.base.arrays import smoothstep

POINTS = np.random.default_rng(3).uniform(-6, 6, (3000, 3))


def strengths(points=POINTS, frames=0, **values):
    layer = behavior("tint", color=(0, 0, 0, 1), **values)
    return 1 - sample(show(cue("custom", points=points), behaviors=(layer,)), frames).colors[..., 0]


@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.5, 0.8, 1])
def test_noise_takes_about_its_share_and_drifts_smoothly(share):
    found = strengths(frames=np.arange(0, 60), falloff="noise", falloff_share=share, falloff_size=1)
    assert found.mean() == pytest.approx(share, abs=0.05 * (0 < share < 1))
    assert (0.005 < np.abs(np.diff(found, axis=0)).max() < 0.3) == (0 < share < 1)


def test_an_image_acts_where_it_is_bright():
    image = picture([(1, 1, 1), (0, 0, 0)], [(0.25, 0.25, 0.25), (1, 1, 1)])
    points = np.array([(-2, 2, 0), (2, 2, 5), (-2, -2, 0), (2, -2, 0), (9, -2, 0.0)])
    own = {"falloff_image": image, "falloff_object": placed((0, 0, 0), 4)}
    close(strengths(points, falloff="image", **own)[0], [1, 0, 0.25, 1, 0], 1e-6)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("reach", [0.7, 3, 20])
def test_the_distance_to_a_curve(closed, reach):
    corners = np.array([(-4, -4, 0), (4, -3, 1), (3, 4, -2), (-3, 3, 0.0)])
    ends = np.r_[corners, corners[: int(closed)]]
    dense = np.concatenate([np.linspace(a, b, 400) for a, b in itertools.pairwise(ends)])
    gaps = np.linalg.norm(POINTS[:, None] - dense, axis=2).min(1)
    own = {
        "falloff_curve": curve(corners, closed),
        "falloff_distance": reach,
        "falloff_softness": 1,
    }
    close(strengths(falloff="curve", **own)[0], smoothstep(1 - gaps / reach), 0.03)


def test_the_inside_of_a_mesh_fades_from_its_surface():
    own, depths = (
        {"falloff": "mesh", "falloff_mesh": block((-4, -4, -4), (4, 4, 4))},
        4 - np.abs(POINTS).max(1),
    )
    close(strengths(falloff_softness=0, **own)[0], depths > 0)
    soft = strengths(falloff_softness=0.5, **own)[0]
    assert soft[depths < 0.1].max() < 0.03 and soft[depths > 2].min() == 1
    close(soft, smoothstep(depths / 2), 1e-4)


def test_a_mesh_of_many_faces_fades_about_the_same():
    own = {"falloff": "mesh", "falloff_mesh": pillar(4, sides=64), "falloff_softness": 0.8}
    depths = np.minimum(4 - np.hypot(*POINTS.T[:2]), 2 - np.abs(POINTS[:, 2] - 1))
    soft = strengths(**own)[0]
    assert soft[depths < 0.05].max() < 0.03 and soft[depths > 1.6].min() == 1
    close(soft, smoothstep(depths / 1.6), 0.35)

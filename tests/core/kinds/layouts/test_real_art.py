"""Pictures and meshes as users have them: codes with no margin, parts that overlap, dense poles."""

import numpy as np
import pytest
from building import block, cue, picture, sample, show
from measures import spacing
from sweeps import seeds

from muster.core.model.sources import MeshShape, joined


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("margin", [0, 3])
def test_a_black_code_lights_up_its_dark_modules(seed, margin):
    dark = np.random.default_rng(seed).random((21, 21)) < 0.5
    dark[:7, :7] = dark[:7, -7:] = dark[-7:, :7] = dark[-1, -1] = True
    pixels = ~np.pad(dark, margin).repeat(6, 0).repeat(6, 1)
    image = picture(*pixels[..., None].repeat(3, 2).tolist())
    result = sample(show(cue("image", count=900, image=image, size=21)), 0)
    column, row = (result.positions[0, :, :2] * (1, -1) + 10.5).clip(0, 20).astype(int).T
    assert dark[row, column].mean() > 0.85 and result.colors.min() == 1


def test_black_stays_black_within_colored_art():
    image = picture(
        *np.pad(
            [[(0, 0, 0)] * 8 + [(1, 0, 0)] * 4] * 9, ((2, 2), (2, 2), (0, 0)), constant_values=1
        )
    )
    reds = sample(show(cue("image", count=90, image=image)), 0).colors[0, :, 0]
    assert reds.mean() == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize("shift", [0.5, 1, 1.6])
def test_the_overlap_of_two_parts_is_filled_like_the_rest(shift):
    cubes = joined(block((0, 0, 0), (2, 2, 2)), block((shift, 0, 0), (2 + shift, 2, 2)))
    x = sample(show(cue("mesh", count=300, source=cubes, mode="volume")), 0).positions[0, :, 0]
    assert ((x > shift) & (x < 2)).mean() == pytest.approx((2 - shift) / (2 + shift), abs=0.07)


@pytest.mark.parametrize("count", [40, 150])
def test_some_vertices_are_spread_evenly_where_the_mesh_is_not(count):
    around, up = np.meshgrid(np.arange(48) * np.pi / 24, np.linspace(-1.5, 1.5, 25))
    points = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], 2)
    globe = MeshShape(points.reshape(-1, 3), np.array([(0, 1, 48)]), np.array([(0, 1)]))
    places = sample(show(cue("mesh", count=count, source=globe, mode="vertices")), 0).positions[0]
    assert spacing(places) > 0.55 * np.sqrt(4 * np.pi / count / 0.866)

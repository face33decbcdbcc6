"""Lay art out again for the widest least gap, with no slot on what is black."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...base import seeded
from ...base.arrays import Array, lengths
from ...base.cache import memoized
from ...base.errors import MusterError
from ...geometry.neighbors import closest_pair
from ...model.slots import Slots
from ...model.sources import MeshShape
from ...sampling import blue_noise, packing

# Candidates for each slot, and in all. On a line, fewer lie as close.
_EACH, _EACH_ON_LINES, _MOST, _LEAST_EACH = 40, 12, 24_000, 6
_MOST_POSES = 5
# Linear. A light under this is not seen.
UNSEEN = 0.02


def are_black(slots: Slots) -> Array:
    """(s,): those that the art itself leaves unlit, where it lights any."""
    if slots.colors is None or len(slots.colors) < len(slots):
        return np.zeros(len(slots), bool)
    black: Array = slots.colors[:, :3].max(1) < UNSEEN
    return black & ~black.all()


def most_different(meshes: Sequence[MeshShape]) -> list[MeshShape]:
    """The first, and a few whose shapes are least like it and each other."""
    if any(len(each.vertices) != len(meshes[0].vertices) for each in meshes):
        raise MusterError("slots cannot stick to a mesh whose vertex count changes")
    # Distances between far vertices tell a shape, wherever it is and however it is turned.
    pairs = (seeded.uniform(0, 400, 2) * len(meshes[0].vertices)).astype(np.intp).T
    shapes = np.array([lengths(e.vertices[pairs[0]] - e.vertices[pairs[1]]) for e in meshes])
    picked, apart = [0], np.full(len(meshes), np.inf)
    while len(picked) < _MOST_POSES:
        apart = np.minimum(apart, np.abs(shapes - shapes[picked[-1]]).max(1))
        if apart.max() < 2e-3 * shapes.max():
            break
        picked.append(int(apart.round(5).argmax()))
    return [meshes[at] for at in picked]


def _candidates(layout: Callable[..., Slots], plain: Slots, values: Mapping[str, Any]) -> Slots:
    count, is_on_lines = len(plain), plain.strands is not None and not values.get("depth")
    # Text that only follows its strokes for want of slots has more room on all of its ink.
    is_on_lines &= values.get("stroke", True) or not values["filled"]
    each = min(_EACH_ON_LINES if is_on_lines else _EACH, max(_MOST // count, _LEAST_EACH))
    own = (
        {"stroke": True} if is_on_lines else {"grid": not values.get("depth"), "auto_stroke": False}
    )
    values = {name: own.get(name, value) for name, value in values.items()}
    while True:
        try:
            return layout(each * count, **values)
        except MusterError:
            # As on the vertices of a mesh, of which there are only so many.
            if (each := each // 2) < 1:
                raise


@memoized()
def spread(
    layout: Callable[..., Slots],
    plain: Slots,
    values: Mapping[str, Any],
    meshes: Sequence[MeshShape],
    is_lit_by_art: bool,
) -> Slots:
    """As many slots as the `plain` ones. `meshes` are its source in some poses, its own first."""
    cloud = _candidates(layout, plain, values)
    is_black = are_black(cloud) & is_lit_by_art
    if is_black.any() and (~is_black).sum() >= len(plain):
        cloud = cloud.subset(np.flatnonzero(~is_black))
    moved = (each.carry(cloud, meshes[0]).positions for each in meshes[1:])
    chosen = packing.widest(np.array([cloud.positions, *moved]), len(plain))
    if cloud.strands is not None or cloud.letters is not None:
        options = [cloud.subset(np.sort(chosen))]
    else:
        options = [cloud.subset(chosen[blue_noise.reading_order(cloud.positions[chosen])])]
    if meshes or is_black.any():
        return options[0]
    # Upright strokes often suit a grid of pixels best.
    if "grid" in values and cloud.strands is None:
        options.append(layout(len(plain), **{**values, "grid": True}))
    return max([plain, *options], key=lambda each: closest_pair(each.positions)[0])

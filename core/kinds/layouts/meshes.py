"""Slots on or in a mesh."""

from typing import Any

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...base.errors import MusterError
from ...geometry.components import components
from ...geometry.triangles import TriangleGrid, areas
from ...model.slots import Slots
from ...model.sources import MeshShape
from ...sampling import blue_noise, clouds
from ...schema import params as p
from ...schema.registry import LAYOUTS

_ON_SURFACE = {"mode": ("surface", "vertices", "edges")}


@LAYOUTS(32, group="Your Own", samples=True)
def mesh(
    count: int,
    *,
    source: MeshShape = p.reference(
        "mesh",
        "A mesh with its modifiers applied, or a rig with all its meshes",
        weighted_by="vertex_group",
        carries=True,
        when={"use_collection": (False,)},
    ),
    collection: Any = p.reference(
        "collection", "All its meshes, as one", when={"use_collection": (True,)}
    ),
    use_collection: bool = p.toggle(
        False, "Take a collection in place of one object", label="Collection"
    ),
    mode: str = p.choice(
        "surface",
        "Where the slots go",
        {
            "surface": "On the faces",
            "vertices": "On the vertices",
            "edges": "Along the edges",
            "volume": "Inside a closed mesh",
        },
    ),
    vertex_group: str = p.text("", "Crowd the slots by this group's weights", when=_ON_SURFACE),
    align: bool = p.toggle(False, "Stand the units up along the normals", when=_ON_SURFACE),
    stick: bool = p.toggle(False, "Follow the mesh as it moves and deforms"),
    pace: float = p.number(
        1,
        "How fast the mesh's motion plays from the cue's start on",
        low=0.001,
        time="rate",
        high=1,
        keyable=False,
        when={"stick": (True,)},
    ),
    materials: bool = p.toggle(
        True,
        "Take the colors of its textures, and of its materials where it has no color attribute",
        first_default=False,
        when={"mode": ("surface", "vertices", "edges")},
    ),
    seed: int = p.seed(),
) -> Slots:
    """On the vertices, edges or surface of a mesh, or inside it."""
    if mode in ("surface", "volume") and not areas(source.vertices[source.triangles]).sum() > 0:
        raise MusterError("the mesh has no faces. Set mode to vertices or edges")
    if mode == "volume":
        unbound = (np.empty((count, 0), np.intp), np.empty((count, 0)))
        return Slots(_inside(source, count, seed), binding=unbound if stick else None)
    if vertex_group and source.weights is None:
        raise MusterError(f"the mesh has no vertex group {vertex_group!r}")
    weights = (
        source.weights
        if vertex_group and source.weights is not None
        else np.ones(len(source.vertices))
    )
    if mode == "vertices":
        corners, shares, face = (
            _on_vertices(source, weights, count, seed),
            np.tile([1.0, 0, 0], (count, 1)),
            None,
        )
    else:
        corners, shares, face = _spread(source, weights, count, seed, mode == "surface")
    colors = None
    if face is not None and source.corner_colors is not None:
        colors = clouds.mixed(source.corner_colors[face], shares)
    elif source.vertex_colors is not None:
        colors = clouds.mixed(source.vertex_colors[corners], shares)
    if materials and source.coat:
        colors = _coated(source, corners, shares, face, colors)
    normals = source.normals_at(corners, shares)
    return Slots(
        clouds.mixed(source.vertices[corners], shares),
        colors,
        directions=normals,
        ups=normals if align else None,
        binding=(corners, shares) if stick else None,
    )


def _coated(
    source: MeshShape, corners: Array, shares: Array, face: Array | None, painted: Array | None
) -> Array:
    """(count, 4): a texture's color, or else that which is `painted`, or else the material's."""
    coat = source.coat
    assert coat is not None
    if face is None:
        # A vertex has the color of one of its corners.
        corner = np.zeros(len(source.vertices), np.intp)
        corner[source.triangles.ravel()] = np.arange(source.triangles.size)
        face, at = np.divmod(corner[corners[np.arange(len(corners)), shares.argmax(1)]], 3)
        shares = np.eye(3)[at]
    which, places = coat.which[face], clouds.mixed(coat.places[face], shares) % 1
    colors = coat.colors[which] if painted is None else painted.copy()
    for number, picture in enumerate(coat.pictures):
        if picture:
            sizes = np.array(picture.pixels.shape[1::-1])
            x, y = np.minimum(places[which == number] * sizes, sizes - 1).astype(np.intp).T
            colors[which == number, :3] = picture.pixels[y, x, :3]
    return np.asarray(colors)


def _on_vertices(source: MeshShape, weights: Array, count: int, seed: int) -> Array:
    """(count, 3) indices of evenly spread vertices, each repeated as a triangle's corners."""
    usable = np.flatnonzero(weights > 0)
    usable = np.sort(usable[np.unique(source.vertices[usable], axis=0, return_index=True)[1]])
    if count > len(usable):
        raise MusterError(f"count is {count}, but the mesh has only {len(usable)} vertices to use")
    if count < len(usable):
        usable = usable[np.sort(blue_noise.pick(source.vertices[usable], count, seed))]
    return np.repeat(usable[:, None], 3, axis=1)


def _spread(
    source: MeshShape, weights: Array, count: int, seed: int, on_faces: bool
) -> tuple[Array, Array, Array | None]:
    """Each slot's (count, 3) vertex indices and shares, and on faces its (count,) triangle."""
    vertices = source.vertices
    cells = source.triangles if on_faces else source.edges[:, [0, 1, 1]]
    sizes = (
        areas(vertices[cells])
        if on_faces
        else lengths(vertices[cells[:, 0]] - vertices[cells[:, 1]])
    )
    heaviest = weights[cells].max(1, initial=0)
    if not (sizes * heaviest).sum() > 0:
        raise MusterError(
            "the vertex group is empty" if sizes.sum() > 0 else "the mesh has no edges"
        )
    parts = components(len(vertices), source.edges[:, 0], source.edges[:, 1])[cells[:, 0]]
    is_weighted = np.ptp(weights[cells[heaviest > 0]]) > 1e-3
    size = blue_noise.cloud_size(count) * (4 if is_weighted else 1)
    cell = clouds.strata(sizes * heaviest, size, parts)
    luck = blue_noise.even_sequence(len(cell), 3, seed)
    shares = (
        clouds.triangle_shares(len(cell), seed)
        if on_faces
        else columns(luck[:, 0], 1 - luck[:, 0], 0)
    )
    if is_weighted:
        kept = (weights[cells[cell]] * shares).sum(1) > luck[:, 2] * heaviest[cell]
        cell, shares = cell[kept], shares[kept]
    cloud = clouds.mixed(vertices[cells[cell]], shares)
    chosen = (
        blue_noise.pick_by_density(cloud, count)
        if is_weighted
        else blue_noise.pick(cloud, count, seed, parts[cell])
    )
    chosen = chosen[blue_noise.reading_order(cloud[chosen])]
    return cells[cell[chosen]], shares[chosen], cell[chosen] if on_faces else None


def _inside(source: MeshShape, count: int, seed: int) -> Array:
    """(count, 3) evenly spaced points inside a closed mesh, in the space of its vertices."""
    grid = TriangleGrid(source.vertices[source.triangles])
    low, span = source.vertices.min(0), np.ptp(source.vertices, axis=0)
    size, found = blue_noise.cloud_size(count), [np.empty((0, 3))]
    for attempt in range(64):
        trial = low + span * blue_noise.even_sequence(size, 3, seed, attempt * size)
        found.append(trial[grid.winds_round(trial)])
        if sum(map(len, found)) >= size or (attempt > 3 and not sum(map(len, found))):
            break
    cloud = np.concatenate(found)
    if len(cloud) < count:
        raise MusterError("the mesh encloses no volume. Close it, or set mode to surface")
    # Relaxing costs most in three dimensions, and shows least in a dense volume.
    points = cloud[blue_noise.pick(cloud, count, seed, relaxations=18 if count < 5000 else 3)]
    return points[blue_noise.reading_order(points)]

"""The files of an instanced export: each model once, its poses, and the units over time."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lengths, normalized
from ..base.errors import MusterError
from ..geometry import quaternions
from . import axes
from .unit_tracks import Recording, Track, thinned

VERSION = 1
PLAYERS = Path(__file__).with_name("players")
# What nearly every graphics card takes.
_WIDTH, _HEIGHT = 4096, 16_384
MOST_POSED_VERTICES = _WIDTH * _HEIGHT // 2
# How far a track may stray between its rows: in metres, and for a turn in half radians.
_PLACE_ERROR, _TURN_ERROR, _SIZE_ERROR, _COLOR_ERROR = 0.004, 0.002, 0.002, 0.004
_FORMATS = {"float32": "<f4", "float16": "<f2", "uint8": "u1"}


class Surface(NamedTuple):
    """The part of a model that has one material."""

    # As the file has it.
    material: dict[str, Any]
    # (v, 2) with the picture's bottom at 0, (v, 4) linear colors, and (t, 3) counterclockwise.
    uvs: Array
    colors: Array
    triangles: Array


class PosedModel(NamedTuple):
    """The vertices of all of a model's surfaces in a row, in each of its poses."""

    name: str
    surfaces: list[Surface]
    # (p, v, 3) each
    places: Array
    normals: Array
    # The (k,) units that wear it, and the (f, k) pose of each on every frame.
    units: Array
    poses: Array


class _Bytes:
    """One binary file, whose parts are known by where they begin."""

    def __init__(self) -> None:
        self.data = bytearray()

    def add(self, values: Array, dtype: str) -> int:
        start = len(self.data)
        self.data += np.ascontiguousarray(values, dtype).tobytes()
        return start

    def add_texture(self, texels: Array, kind: str) -> dict[str, Any]:
        """Of (k, 4) values, row by row."""
        width = max(min(len(texels), _WIDTH), 1)
        if (height := max(math.ceil(len(texels) / width), 1)) > _HEIGHT:
            raise MusterError("That is too much for one texture. Export fewer frames", "over_limit")
        start = self.add(
            np.pad(texels, ((0, width * height - len(texels)), (0, 0))), _FORMATS[kind]
        )
        return {"offset": start, "type": kind, "width": width, "height": height}


def _octahedral(normals: Array) -> Array:
    """(..., 2) numbers from 0 to 1 for (..., 3) directions."""
    flat = normals[..., :2] / np.maximum(np.abs(normals).sum(-1, keepdims=True), 1e-12)
    folded = (1 - np.abs(flat[..., ::-1])) * np.where(flat < 0, -1, 1)
    return np.asarray(np.where(normals[..., 2:] < 0, folded, flat) / 2 + 0.5)


def _pose_texels(model: PosedModel, metres: float) -> tuple[Array, Array, Array]:
    """(2 p v, 4) bytes, and the corners of the box that the places are shares of."""
    places = axes.y_up(model.places).reshape(-1, 3) * metres
    low, high = places.min(0, initial=0), places.max(0, initial=0)
    words = np.rint((places - low) / np.maximum(high - low, 1e-12) * 65_535).astype("<u2", "C")
    normals = np.rint(_octahedral(axes.y_up(model.normals)).reshape(-1, 2) * 255)
    return np.c_[words.view(np.uint8), normals.astype(np.uint8)].reshape(-1, 4), low, high


def _padded(values: Array) -> Array:
    return np.pad(values, ((0, 0), (0, 0), (0, 1)))


def _tracks(
    units: Recording, models: Sequence[PosedModel], metres: float, lead: float
) -> dict[str, tuple[Track, str]]:
    order, steps = np.concatenate([each.units for each in models]), bool(units.lives.any())
    poses = np.concatenate([each.poses for each in models], axis=1)
    leads = np.rint(units.leads[:, order] * metres / lead * 127) + 127
    acts = np.stack((poses % 256, poses // 256, leads, units.lives[:, order]), -1).astype(np.uint8)
    turns = axes.xyzw(quaternions.continuous(units.rotations[:, order]))
    sizes = _padded(axes.y_up_sizes(units.scales[:, order]))
    places = _padded(axes.y_up(units.positions[:, order]) * np.float32(metres))
    # A unit that appears must not show on the frame before.
    steps_in_size = steps or not (sizes.any(2) == sizes[:1].any(2)).all()
    return {
        "place": (thinned(places, _PLACE_ERROR, steps), "float32"),
        "turn": (thinned(turns, _TURN_ERROR, steps), "float16"),
        "size": (
            thinned(sizes, _SIZE_ERROR * float(np.abs(sizes).max()), steps_in_size),
            "float32",
        ),
        "color": (thinned(units.colors[:, order], _COLOR_ERROR, steps), "float16"),
        "pose": (thinned(acts.astype(np.int16), 0, True), "uint8"),
    }


def _surface(surface: Surface, first: int, file: _Bytes) -> dict[str, Any]:
    return {
        "material": surface.material,
        "first_vertex": first,
        "vertices": len(surface.uvs),
        "triangles": len(surface.triangles),
        "uvs": file.add(surface.uvs * (1, -1) + (0, 1), "<f4"),
        "colors": file.add(surface.colors, "<f4"),
        "indices": file.add(surface.triangles, "<u4"),
    }


def write(
    folder: Path,
    name: str,
    units: Recording,
    models: Sequence[PosedModel],
    seconds: float,
    loops: bool,
    metres: float,
) -> None:
    """The folder has the models' pictures already."""
    meshes, poses, tracks = _Bytes(), _Bytes(), _Bytes()
    lead, described, texels = float(np.abs(units.leads).max()) * metres or 1, [], list[Array]()
    reach = 0.0
    for at, model in enumerate(models):
        own, low, high = _pose_texels(model, metres)
        firsts = np.cumsum([0, *(len(each.uvs) for each in model.surfaces)]).tolist()
        forward = normalized(axes.y_up(units.forwards[model.units]).mean(0)[None])[0]
        described.append(
            {
                "name": model.name,
                "first_column": sum(len(each.units) for each in models[:at]),
                "units": model.units.tolist(),
                "first_texel": sum(map(len, texels)),
                "poses": len(model.places),
                "vertices": firsts[-1],
                "low": low.tolist(),
                "high": high.tolist(),
                "lead": (forward * lead).round(6).tolist(),
                "surfaces": [
                    _surface(e, v, meshes) for e, v in zip(model.surfaces, firsts, strict=False)
                ],
            }
        )
        texels.append(own)
        reach = max(reach, float(lengths(np.maximum(-low, high))))
    places = axes.y_up(units.positions).reshape(-1, 3) * metres
    reach = reach * float(np.abs(units.scales).max()) + lead * bool(units.leads.any())
    content = {
        "format": "muster-instanced",
        "version": VERSION,
        "name": name,
        "frames": len(units.positions),
        "duration": seconds,
        "loop": loops,
        "count": units.positions.shape[1],
        "low": (places.min(0) - reach).tolist(),
        "high": (places.max(0) + reach).tolist(),
        "poses": poses.add_texture(np.concatenate(texels), "uint8"),
        "tracks": {
            own: tracks.add_texture(values.reshape(-1, 4), kind)
            | {"every": every, "rows": len(values), "columns": values.shape[1]}
            for own, ((every, values), kind) in _tracks(units, models, metres, lead).items()
        },
        "models": described,
    }
    for file, own_bytes in (("model", meshes), ("poses", poses), ("units", tracks)):
        (folder / f"{file}.bin").write_bytes(own_bytes.data)
    (folder / "formation.json").write_text(json.dumps(content), "utf-8")
    for player in PLAYERS.iterdir():
        (folder / player.name).write_bytes(player.read_bytes())

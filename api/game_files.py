"""Files for games: a whole formation for one draw call, and its layouts as data."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.base.arrays import Array, spread
from ..core.base.errors import MusterError
from ..core.base.work import Progress, Work
from ..core.formats import instanced
from ..core.formats.files import cause_of, written_whole
from ..core.formats.layouts import LayoutsFile
from ..core.formats.unit_tracks import Recording
from ..core.motion.laps import closed_lap
from ..core.motion.pose_table import Pose
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking.posed_meshes import PosedMeshes
from ..host.baking.shown import STALE, Shown
from ..host.blender.marker import glows_as_balls
from ..host.blender.paths import as_path
from ..host.blender.plain_materials import PlainMaterials
from ..host.blender.scenes import playback_of, scene_of
from ..host.read.models import Model
from ..host.read.reading import Reading, read
from ..host.write.posed_copy import posed_copy
from .scene_files import notes_on_lap

UP = p.choice(
    "z", "The axis that points up", {"z": "Z, as in Blender", "y": "Y, as in Godot and three.js"}
).named("up")


def layouts(obj: Any, path: Any, up: Any) -> Work[list[str]]:
    """Returns what the file leaves out."""
    path, is_y_up = as_path(path), validation.checked(UP, up) == "y"
    file = LayoutsFile(read(obj).player, obj.name, playback_of(scene_of(obj)), is_y_up)
    content = yield from file.content()
    with written_whole(path) as temporary:
        temporary.write_text(json.dumps(content), "utf-8")
    return file.notes()


def _posed(
    reading: Reading, shown: Sequence[tuple[Model, list[Pose]]], materials: PlainMaterials
) -> Work[tuple[PosedMeshes, Array]]:
    """Of one model, with each of its sets of actions: its (2, p, v, 3) places and normals."""
    meshes, found, count = None, list[Array](), sum(len(poses) for _, poses in shown)
    for model, poses in shown:
        origin = reading.player.snapshot.clock.origin
        with posed_copy(model, reading.reader, origin) as copy, glows_as_balls(copy.parts):
            meshes = meshes or PosedMeshes(copy.put(poses[0]), materials, count > 1)
            if not meshes.count:
                raise MusterError("it has no faces")
            if count * meshes.count > instanced.MOST_POSED_VERTICES or count > 65_536:
                raise MusterError(
                    f"{count:,} poses of it are too many for one texture", "over_limit"
                )
            found += (meshes.vertices(copy.put(pose)) for pose in poses)
        yield Progress("Posing", len(found) / count)
    assert meshes is not None
    return meshes, np.stack(found, axis=1)


def _models(
    reading: Reading, units: Recording, materials: PlainMaterials
) -> Work[list[instanced.PosedModel]]:
    live, acting, found = reading.live, reading.player.acting, []
    tables = [each.poses for each in acting.tables] if acting else [[()] for _ in reading.models]
    firsts, worn = np.cumsum([0, *map(len, tables)]), spread(live.appearance.models, live.count)
    for source in dict.fromkeys(reading.models[at].source for at in np.unique(worn).tolist()):
        casts = [at for at, each in enumerate(reading.models) if each.source == source]
        own = np.flatnonzero(np.isin(worn, casts))
        used, poses = np.unique(units.poses[:, own], return_inverse=True)
        cast_of = np.searchsorted(firsts, used, "right") - 1
        shown = [
            (reading.models[at], [tables[at][each - firsts[at]] for each in used[cast_of == at]])
            for at in np.unique(cast_of).tolist()
        ]
        try:
            meshes, vertices = yield from _posed(reading, shown, materials)
        except MusterError as error:
            raise error.about(f"The model {source.name!r}") from None
        posed = (vertices[0], vertices[1], own, poses.reshape(-1, len(own)))
        found.append(instanced.PosedModel(source.name, meshes.surfaces, *posed))
    return found


def _refuse_others(reading: Reading, shown: Shown) -> None:
    if reading.members or reading.models[0].cut:
        raise MusterError(
            "Its units are objects or pieces of their own, and no copies of a model. "
            "Export it as an animation"
        )
    if not reading.live.count:
        raise MusterError("It has no units")
    for modifier in shown.modifiers:
        raise MusterError(
            f"An instanced export cannot follow the modifier {modifier.name!r} of "
            f"{modifier.id_data.name}. Switch it off in renders"
        )


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MusterError(f"Cannot make the folder {folder}: {cause_of(error)}") from None
    return folder


def instanced_files(obj: Any, folder: Any) -> Work[list[str]]:
    """Returns what the files cannot carry."""
    folder, reading, playback = as_path(folder), read(obj), playback_of(scene_of(obj))
    live, shown = reading.live, Shown(reading)
    _refuse_others(reading, shown)
    lap = yield from closed_lap(live, playback)
    first, last = (lap.first, lap.last) if lap else (playback.first, playback.last)
    frames = np.linspace(first, last, math.ceil((last - first) / playback.step - 1e-3) + 1)
    yield from (units := Recording(live, frames)).run()
    notes = notes_on_lap(reading, lap, "The export")
    if shown.bake and (
        shown.posed_by_hand or shown.is_cache_moved or shown.motion.count < live.count
    ):
        if shown.is_stale:
            raise MusterError(f"{STALE}, and has edits of yours. Bake again")
        edited = np.arange(live.count) if shown.is_cache_moved else np.array([*shown.posed_by_hand])
        yield from units.take_from(shown.motion, edited)
    elif shown.is_stale:
        notes.append(f"{STALE}, so the export has the live motion instead")
    if live.snapshot.has_lines:
        notes.append("The export has no trails or links")
    with written_whole(_made(folder) / "formation.json") as temporary:
        models = yield from _models(reading, units, materials := PlainMaterials(temporary.parent))
        seconds = (last - first) / playback.fps
        instanced.write(
            temporary.parent, obj.name, units, models, seconds, bool(lap), playback.metres
        )
    return [*notes, *materials.lost]

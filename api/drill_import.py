"""Make a formation of someone else's drill."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.base.tempo import Tempo, runs
from ..core.drill.venue import VENUES
from ..core.formats import calchart, drill_table, openmarch
from ..core.formats.drill_file import DrillFile, filled
from ..core.formats.files import read_bytes
from ..core.model.rows import numbered
from ..core.schema import music
from ..host.blender.paths import as_path
from ..host.blender.scenes import metres_of, play_at_least_to
from ..host.stored import store, tempos, venues
from . import checking, selections
from .creation import new_formation
from .handles import add_item
from .moments import Beats, of_beat


def _read(scene: Any, path: Any) -> DrillFile:
    data, name = read_bytes(path), path.name
    reader = next((each for each in (calchart, openmarch) if data.startswith(each.MAGIC)), None)
    if not reader and path.suffix.lower() in (".shw", ".dots"):
        raise MusterError(f"{name} is neither CalChart's nor OpenMarch's")
    try:
        return filled(
            reader.read(data) if reader else drill_table.read(data, name, venues.venue_of(scene))
        )
    except MusterError as error:
        raise error if name in str(error) else error.about(name) from None


def _music(scene: Any, drill: DrillFile) -> Tempo | None:
    if not drill.tempos:
        return None
    changes = music.checked_changes([(1, drill.tempos[0][1]), *drill.tempos[1:]])
    tempo, marks = replace(tempos.tempo_of(scene), changes=changes), dict(drill.bars)
    if len(starts := sorted({1, *marks} - {0})) < 2:
        return tempo
    meters = runs([(at, b - a) for at, (a, b) in enumerate(itertools.pairwise(starts), 1)])
    named = ((at, marks[beat]) for at, beat in enumerate(starts, 1) if marks.get(beat))
    return replace(tempo, meters=tuple(meters), marks=tuple(named))


def _take_over(edit: store.Edit, scene: Any, drill: DrillFile) -> None:
    """The tempo and the venue are the whole scene's, so those that it has stay."""
    for name in ("tempo_text", "marker_tempo_text", "venue_text"):
        edit.on_failure(partial(setattr, scene.muster, name, getattr(scene.muster, name)))
    tempo, now, venue = _music(scene, drill), tempos.tempo_of(scene), venues.venue_of(scene)
    has_others = len(checking.formations_in(scene)) > 1 and tempos.text_of(scene)
    if tempo and not (scene.muster.tempo_text or has_others):
        tempos.put(scene, tempo)
    elif tempo and tempo.changes != now.changes:
        drill.notes.append("The scene keeps its own tempo, and not the file's")
    elif not tempo:
        drill.notes.append("It has no tempo, so it goes by the scene's")
    if drill.venue and not venue:
        venues.put(scene, VENUES[drill.venue])
    elif drill.venue and venue and venue.kind != drill.venue and drill.tempos:
        drill.notes.append(f"The scene keeps its own venue. The file's is {drill.venue}")


def _add_sets(edit: store.Edit, scene: Any, drill: DrillFile) -> float:
    """Returns the beat on which the last one is complete."""
    points, beat = np.pad(drill.places / metres_of(scene), ((0, 0), (0, 0), (0, 1))), 1.0
    names = [" ".join(e.split()) or f"Player {at + 1}" for at, e in enumerate(drill.names)]
    if (distinct := numbered(names)) != names:
        drill.notes.append("Players who share a name are numbered")
    for at, (name, notes) in enumerate(zip(drill.set_names, drill.set_notes, strict=True)):
        own = {"layout": "custom", "points": points[at], "name": name or f"Set {at + 1}"}
        timing = {"start": of_beat(scene, beat), "easing": "linear", "assignment": "index"}
        timing |= {"duration": Beats.of(drill.counts[at])} if at else {}
        own |= timing if at else {"names": "\n".join(distinct)}
        add_item(edit, edit.obj.muster, "cue", own | {"notes": notes})
        beat += drill.counts[at]
    return beat


def import_drill(scene: Any, path: Any) -> Any:
    drill = _read(scene, path := as_path(path))
    with new_formation(scene, path.stem or "Drill") as edit:
        formation = edit.obj.muster
        _take_over(edit, scene, drill)
        checking.store_limits(edit, {"limits": "marching"})
        last = _add_sets(edit, scene, drill)
        # A comma parts the names of roles.
        sections = np.array([" ".join(each.replace(",", " ").split()) for each in drill.sections])
        for name in filter(None, dict.fromkeys(sections.tolist())):
            selections.put_units(edit, name, np.flatnonzero(sections == name))
            add_item(edit, formation, "role", {"name": name, "selection": name})
        formation.import_text = "\n".join(drill.notes)
    play_at_least_to(scene, tempos.tempo_of(scene).frame_of(last))
    for note in drill.notes:
        print(f"{path.name}: {note}")
    return formation

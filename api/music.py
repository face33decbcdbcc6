"""Set, import and tap a scene's tempo map."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..core.base.errors import MusterError
from ..core.base.tempo import Tempo, TempoChange, runs, tapped
from ..core.formats import midi, musicxml
from ..core.formats.files import read_bytes
from ..core.formats.scores import marks_off_bars, tempo_map
from ..core.schema import music
from ..core.schema import params as p
from ..core.schema.validation import checked
from ..host.blender.libraries import library
from ..host.blender.paths import as_path
from ..host.stored import links, store, tempos
from ..host.stored.references import is_formation

FIRST = p.frame(1, "The frame of beat 1").named("first")


def _first(scene: Any, first: Any) -> float:
    return float(checked(FIRST, tempos.tempo_of(scene).first if first is None else first))


def set_tempo(scene: Any, changes: Any, first: Any, meter: Any, marks: Any) -> None:
    now = tempos.tempo_of(scene)
    tempo = Tempo(
        music.checked_changes(changes),
        _first(scene, first),
        meters=now.meters if meter is None else music.checked_meters(meter),
        marks=now.marks if marks is None else music.checked_marks(marks),
    )
    tempos.put(scene, tempo)


def import_tempo(scene: Any, path: Any, first: Any) -> list[str]:
    first, data = _first(scene, first), read_bytes(path := as_path(path))
    try:
        is_midi = data[:4] == b"MThd"
        score = midi.score_of(data, library("mido")) if is_midi else musicxml.score_of(data)
        tempo = tempo_map(score)
    except MusterError as error:
        raise error.about(path.name) from None
    tempos.put(scene, replace(tempo, first=first))
    unsaid = f"{path.name} gives no tempo at its start, so that is 120 quarter notes a minute"
    return [unsaid] * (0 not in score.tempos) + score.notes + marks_off_bars(score)


def tap(scene: Any, frames: Sequence[float]) -> Tempo:
    """The map with the tempo of some taps from the first on. Earlier beats stay."""
    now = tempos.tempo_of(scene)
    first, tempo = tapped(frames, now.fps)
    beat = round(now.beat_at(first)) if scene.muster.tempo_text else 1
    return now.continued(beat, first, checked(music.TEMPO, round(tempo, 1)))


def change_tempo(scene: Any, old: float | None, new: TempoChange | None) -> None:
    """Take away the change on one beat, and put in another."""
    now = tempos.tempo_of(scene)
    others = (e for e in now.changes if e.beat != old and not (new and e.beat == new.beat))
    changes = sorted([*others, *([new] if new else [])])
    if not changes or changes[0].beat != 1:
        raise MusterError("The tempo map must begin on beat 1")
    tempos.put(scene, replace(now, changes=(changes[0]._replace(is_gradual=False), *changes[1:])))


def change_bar(scene: Any, bar: int, beats: int, mark: str) -> None:
    """Give the bars from one on a meter, and that one a rehearsal mark or none."""
    now = tempos.tempo_of(scene)
    meters = sorted((dict(now.meters) | {max(bar, now.meters[0][0]): beats}).items())
    marks = [each for each in now.marks if each[0] != bar] + [(bar, mark)] * bool(mark)
    tempos.put(scene, replace(now, meters=tuple(runs(meters)), marks=tuple(sorted(marks))))


def is_on_beats(formation: Any) -> bool:
    settings = (e for item in links.items_in(formation) for e in store.settings_of(item).values())
    return any(link.when.is_in_beats for *_, link in links.links_in(formation)) or any(
        store.is_in_beats(param, getattr(holder, param.name)) for holder, param in settings
    )


def clear_tempo(scene: Any) -> None:
    for obj in filter(is_formation, scene.objects if scene.muster.tempo_text else ()):
        if is_on_beats(obj.muster):
            raise MusterError(f"{obj.name} is timed by beats, and so needs the Music")
    scene.muster.tempo_text = ""

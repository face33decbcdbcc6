"""Coordinate sheets and charts."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.base.work import finish
from ..core.drill.routine import moves_of
from ..core.drill.sets import sets_of
from ..core.formats.files import write_csv
from ..core.motion.player import Player
from ..core.papers import tables
from ..core.papers.charts import chart_pages
from ..core.papers.pages import PAPERS, Page, TextWidth
from ..core.papers.revising import as_printed, changed_rows
from ..core.papers.score import Papers
from ..core.papers.sheets import sheet_pages
from ..core.papers.storyboard import stills_of, storyboard_pages
from ..core.schema import params as p
from ..core.schema import validation
from ..host.blender import pdf
from ..host.blender.paths import as_path
from ..host.blender.scenes import metres_of, playback_of, scene_of
from ..host.read.reading import Reading, read
from ..host.stored import store
from ..host.stored.tempos import tempo_of
from ..host.stored.venues import venue_of
from . import selections
from .exchange import motion_at
from .flight_files import viewpoint_of

CHANGED = p.toggle(False, "Only what differs from the approval").named("changed")
PAPER = p.choice("letter", "The size of the pages", {"letter": "US Letter", "a4": "A4"}).named(
    "paper"
)
_MOST_ROWS, MOST_PRINTED, _MOST_PAGES = 1_500_000, 100_000, 5000


def path_ending_in(path: Any, *endings: str) -> Path:
    if (path := as_path(path)).suffix.lower() not in endings:
        raise validation.wrong("path", path.name, f"a file that ends in {' or '.join(endings)}")
    return Path(path)


def _refuse_over(size: int, most: int, what: str) -> None:
    if size > most:
        raise MusterError(f"That makes {size:,} {what}, over the limit of {most:,}", "over_limit")


def printed(obj: Any, player: Player) -> dict[str, Any]:
    scene = scene_of(obj)
    return as_printed(player, obj.name, venue_of(scene), metres_of(scene))


def _papers(reading: Reading, changed: Any) -> Papers:
    obj, player, changed = reading.obj, reading.player, validation.checked(CHANGED, changed)
    if changed and not obj.muster.approval_vault:
        raise MusterError(f"{obj.name} has not been approved. Call approve() first")
    scene, sets, snapshot = scene_of(obj), sets_of(player), player.snapshot
    motion, cues = motion_at(reading, player.view.started), obj.muster.cue_list
    venue = None if snapshot.limits.aircraft else venue_of(scene)
    is_counted, tempo = bool(venue or snapshot.limits.drill), tempo_of(scene)
    wanted = np.ones((len(sets), motion.count), bool)
    charted = np.zeros(len(sets), bool)
    if changed:
        now = printed(obj, player)
        both = json.loads(obj.muster.printed_text or "null") or now, now
        wanted, charted = finish(changed_rows(player, sets, both, is_counted))
        wanted = wanted.take(motion.unit_numbers, 1, mode="clip")
    return Papers(
        obj.name,
        motion.unit_names(obj.name),
        player.view.role_of[motion.unit_numbers],
        [*(role.name for role in snapshot.roles), ""],
        finish(moves_of(motion, sets, tempo, metres_of(scene), is_counted)),
        [", ".join(store.display_name(cues[at]) for at in each.cues) for each in sets],
        [" ".join(cues[at].notes for at in each.cues) for each in sets],
        tempo,
        venue,
        is_counted,
        wanted,
        charted,
        changed,
    )


def _refuse_nothing(papers: Papers, has_any: Any) -> None:
    if not has_any:
        why = "Nothing differs from the approval" if papers.is_revision else "It has no units"
        raise MusterError(f"{why}, so there are no pages")


def _table(reading: Reading, changed: Any) -> Iterator[list[Any]]:
    obj, view = reading.obj, reading.player.view
    _refuse_over(len(view.cues) * reading.player.count, _MOST_ROWS, "rows")
    names = {cue.index: store.display_name(obj.muster.cue_list[cue.index]) for cue in view.started}
    return tables.rows(_papers(reading, changed), names, view.started[0].rest_frame)


def export_sheet(obj: Any, path: Any, changed: Any, paper: Any) -> None:
    path, size = path_ending_in(path, ".pdf", ".csv"), PAPERS[validation.checked(PAPER, paper)]
    reading = read(obj)
    if path.suffix.lower() == ".csv":
        write_csv(path, _table(reading, changed))
        return
    _refuse_over(len(reading.player.view.cues) * reading.player.count, MOST_PRINTED, "rows")
    papers = _papers(reading, changed)
    _refuse_nothing(papers, papers.wanted.any())
    with pdf.document(obj.name) as document:
        document.save(path, sheet_pages(papers, size, document.width))


def _storyboard(
    reading: Reading, papers: Papers, size: tuple[float, float], width: TextWidth
) -> Iterator[Page]:
    obj, cues = reading.obj, reading.player.view.started
    names = [store.display_name(obj.muster.cue_list[cue.index]) for cue in cues]
    stills = finish(stills_of(motion_at(reading, cues), cues, names, playback_of(scene_of(obj))))
    moves = itertools.compress(papers.moves, papers.wanted.any(1) | papers.charted)
    indices = {index for move in moves for index in move.into.cues}
    seen, wanted = viewpoint_of(obj, reading.player), [cue.index in indices for cue in cues]
    return storyboard_pages(obj.name, stills, wanted, seen.place if seen else None, size, width)


def export_charts(obj: Any, path: Any, units: Any, changed: Any, paper: Any) -> None:
    path, size = path_ending_in(path, ".pdf"), PAPERS[validation.checked(PAPER, paper)]
    player = (reading := read(obj)).player
    own = None if units is None else selections.units_of(obj, player, units).tolist()
    if own == []:
        raise validation.wrong("units", units, "one or more units, or None for all")
    pages = len(player.view.cues) * (1 if own is None else len(own))
    _refuse_over(pages, _MOST_PAGES, "pages")
    _refuse_over(pages * player.count, 5 * MOST_PRINTED, "dots")
    papers = _papers(reading, changed)
    own = None if own is None else [unit for unit in own if unit < len(papers.names)]
    has_any = papers.wanted.any() or papers.charted.any()
    _refuse_nothing(papers, has_any if own is None else papers.wanted[:, own].any())
    with pdf.document(obj.name) as document:
        is_watched = player.snapshot.limits.aircraft or player.snapshot.settings.audience
        if own is None and is_watched and not papers.is_counted:
            document.save(path, _storyboard(reading, papers, size, document.width))
        else:
            document.save(path, chart_pages(papers, own, size, document.width))

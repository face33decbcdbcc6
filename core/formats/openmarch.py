"""OpenMarch's .dots files, which are SQLite databases."""

import json
import sqlite3
from contextlib import closing
from typing import Any

import numpy as np

from ..base.errors import MusterError
from ..base.tempo import runs
from ..drill.venue import INCH, VENUES
from .drill_file import DrillFile, refuse_size

MAGIC = b"SQLite format 3\0"
_PIXEL = 2 * INCH
_NOT_CARRIED = {"pathways": "curved ways", "midsets": "midsets", "audio_files": "music"}
_FIELDS = {"high school": "high_school", "college": "college", "pro": "nfl", "nfl": "nfl"}


def _page_names(are_subsets: list[int]) -> list[str]:
    names, number, letter = list[str](), -1, 0
    for is_subset in are_subsets:
        number, letter = (number, letter + 1) if is_subset and names else (number + 1, 0)
        names.append(f"Page {number}{chr(ord('A') + (letter - 1) % 26) * bool(letter)}")
    return names


def _drill(tables: dict[str, list[Any]]) -> DrillFile:
    beats = sorted(tables["beats"], key=lambda each: each["position"])
    # The opening page has a beat of its own, which takes no time.
    timed = [each for each in beats if each["duration"] > 0]
    number = {each["id"]: 0 for each in beats} | {e["id"]: at for at, e in enumerate(timed, 1)}
    pages = sorted(tables["pages"], key=lambda each: number[each["start_beat"]])
    players = sorted(tables["marchers"], key=lambda each: each["id"])
    refuse_size(len(pages), len(players))
    last = next((each["last_page_counts"] for each in tables.get("utility", ())), 8)
    starts = [number[each["start_beat"]] for each in pages[1:]]
    field = json.loads(tables["field_properties"][0]["json_data"])
    row, column = ({e["id"]: at for at, e in enumerate(rows)} for rows in (pages, players))
    pixels = np.full((len(pages), len(players), 2), np.nan)
    for each in tables["marcher_pages"]:
        if each["page_id"] in row and each["marcher_id"] in column:
            pixels[row[each["page_id"]], column[each["marcher_id"]]] = each["x"], each["y"]
    front = np.array([field["centerFrontPoint"][name] for name in ("xPixels", "yPixels")])
    name = str(field.get("name", ""))
    venue = next((kind for word, kind in _FIELDS.items() if name.lower().startswith(word)), "")
    depth = VENUES[venue].bounds[1] if venue else -field["height"] / 2 * _PIXEL
    notes = [f"Its {what} are not carried" for at, what in _NOT_CARRIED.items() if tables.get(at)]
    notes += [f"Its field {name!r} is not carried. Set a venue"] * (not venue)
    if any(dict(each).get("rotation_degrees") for each in tables["marcher_pages"]):
        notes.append("The ways that players face are not carried")
    return DrillFile(
        [f"{each['drill_prefix']}{each['drill_order']}" for each in players],
        [str(each["section"] or "") for each in players],
        _page_names([each["is_subset"] for each in pages]),
        [str(each["notes"] or "") for each in pages],
        [0, *np.diff([*starts, *(at + last for at in starts[-1:])]).tolist()],
        (pixels - front) * (_PIXEL, -_PIXEL) + (0, depth),
        venue,
        list(runs([(at, round(60 / each["duration"], 4)) for at, each in enumerate(timed, 1)])),
        sorted(
            (number[e["start_beat"]], e["rehearsal_mark"] or "") for e in tables.get("measures", ())
        ),
        notes,
    )


def read(data: bytes) -> DrillFile:
    needed = ("beats", "pages", "marchers", "marcher_pages", "field_properties")
    wanted = {*needed, "measures", "utility", "pathways", "midsets"}
    if len(data) % 512:
        raise MusterError("it is cut short")
    try:
        with closing(sqlite3.connect(":memory:")) as base:
            # In memory there is no log to write ahead to, which these two bytes may ask for.
            base.deserialize(data[:18] + b"\1\1" + data[20:])
            base.row_factory = sqlite3.Row
            # Only real tables are read: a view could run without end.
            there = {
                e[0] for e in base.execute("select name from sqlite_master where type='table'")
            }
            if lacking := sorted({*needed} - there):
                raise MusterError(f"it has no table {lacking[0]!r}. Save it with a newer OpenMarch")
            tables = {at: base.execute(f"select * from {at}").fetchall() for at in wanted & there}
            if "audio_files" in there:
                tables["audio_files"] = base.execute("select id from audio_files").fetchall()
        return _drill(tables)
    except MusterError:
        raise
    except (sqlite3.Error, LookupError, ValueError, TypeError) as error:
        raise MusterError(f"it is not a whole OpenMarch file: {error}") from None

"""A drill as one table, with a row for each player and set."""

import re

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..drill.venue import VENUES, Venue
from .drill_file import MOST_DOTS, DrillFile, refuse_size
from .points import folded
from .sheet import LENGTHS, Sheet

_HEADINGS = {
    **dict.fromkeys(("name", "player", "performer", "marcher", "label", "unit", "id"), "name"),
    **dict.fromkeys(("set", "page", "sheet"), "set"),
    **dict.fromkeys(("counts", "count", "beats"), "counts"),
    **dict.fromkeys(("section", "role", "instrument"), "section"),
    **dict.fromkeys(("side", "across", "left"), "across"),
    **dict.fromkeys(("front", "depth"), "along"),
    **{each: each for each in ("x", "y", "cue", "notes", "vias")},
}
_NUMBERED = re.compile(r"(?:set|page|sheet)?\s*(\d+(?:[.,]\d+)?)\s*([a-z]?)", re.I)


def _places(sheet: Sheet, venue: Venue) -> Array:
    if {"x", "y"} <= sheet.meanings.keys():
        units = LENGTHS | dict.fromkeys(("step", "steps"), venue.step)
        return np.transpose(sheet.numbers("x", "y")) * [sheet.unit(each, units) for each in "xy"]
    if not {"across", "along"} <= sheet.meanings.keys():
        raise sheet.error(
            sheet.header_line, "the header needs x and y, or side to side and front to back"
        )
    found = []
    for line, *words in zip(sheet.lines, sheet.texts("across"), sheet.texts("along"), strict=True):
        try:
            if None in (point := venue.point("; ".join(words))):
                raise MusterError("a place needs both of its phrases")
        except MusterError as error:
            raise sheet.error(line, str(error)) from None
        found.append(point)
    return np.array(found, float)


def _distinct(sheet: Sheet, meaning: str) -> tuple[list[int], Array]:
    """The first row of each value in a column, and each row's number among those."""
    firsts, texts = dict[str, int](), list(map(folded, sheet.texts(meaning)))
    for at, text in enumerate(texts):
        if not text:
            raise sheet.error(sheet.lines[at], f"the {meaning} is missing")
        firsts.setdefault(text, at)
    number = {text: at for at, text in enumerate(firsts)}
    return list(firsts.values()), np.array([number[each] for each in texts])


def _in_order(sheet: Sheet, meaning: str) -> tuple[list[int], Array]:
    """As `_distinct`. Sets that all begin with numbers go by those, as 2, 2A and 10."""
    firsts, which = _distinct(sheet, meaning)
    parts = [_NUMBERED.fullmatch(folded(sheet.texts(meaning)[at])) for at in firsts]
    keys = [(float(each[1].replace(",", ".")), each[2]) for each in parts if each]
    order = sorted(range(len(keys)), key=keys.__getitem__) if all(parts) else range(len(firsts))
    return [firsts[at] for at in order], np.argsort(order)[which]


def read(data: bytes, name: str, venue: Venue | None) -> DrillFile:
    """Places in words or steps are those of the `venue`, or else of a high school's field."""
    sheet, usual = (
        Sheet(data, name, _HEADINGS, ("name",), MOST_DOTS),
        VENUES["high_school"],
    )
    by = "set" if "set" in sheet.meanings else "cue"
    for lacking in sorted({"name", by, "counts"} - sheet.meanings.keys())[:1]:
        what = {"name": "players", "cue": "sets"}.get(lacking, lacking)
        raise sheet.error(sheet.header_line or 1, f"the header has no column for the {what}")
    (players, column), (sets, row) = _distinct(sheet, "name"), _in_order(sheet, by)
    refuse_size(len(sets), len(players))
    points, places = _places(sheet, venue or usual), np.full((len(sets), len(players), 2), np.nan)
    places[row, column] = points
    for at in np.flatnonzero(np.abs(places[row, column] - points).max(1) > 1e-3)[:1]:
        other = sheet.lines[np.flatnonzero((row == row[at]) & (column == column[at]))[-1]]
        why = f"{sheet.texts('name')[at]} has another place in this set on line {other}"
        raise sheet.error(sheet.lines[at], why)
    own = sheet.meanings["counts"][0]
    cells = zip(sheet.columns[own], row, strict=True)
    sheet.columns[own] = tuple(cell if at else "0" for cell, at in cells)
    (counts,) = sheet.numbers("counts")
    for at in np.flatnonzero((counts != counts[sets][row]) | ((counts <= 0) & (row > 0)))[:1]:
        raise sheet.error(sheet.lines[at], "a set's counts must be above 0, and the same for all")

    def texts(meaning: str, rows: list[int]) -> list[str]:
        cells = sheet.texts(meaning) if meaning in sheet.meanings else [""] * len(row)
        # The apostrophe keeps a spreadsheet from running a name.
        return [re.sub("^'(?=[-=+@])", "", cells[at]) for at in rows]

    is_worded = "x" not in sheet.meanings or sheet.meanings["x"][1].startswith("step")
    has_vias = "vias" in sheet.meanings and any(sheet.texts("vias"))
    return DrillFile(
        texts("name", players),
        texts("section", players),
        [
            f"Set {each}" if _NUMBERED.fullmatch(each) and each[0].isdigit() else each
            for each in texts(by, sets)
        ],
        texts("notes", sets),
        counts[sets].tolist(),
        places,
        usual.kind * is_worded,
        notes=["Its vias and step-offs are not carried"] * has_vias,
    )

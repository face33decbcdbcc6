"""Read a table of points: one shape or several, with names and colors."""

import itertools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.limits import MAX_UNITS
from .colors import CHANNELS, COLOR_NAMES, HEX, read_colors
from .sheet import LENGTHS, Sheet, split_heading

_NAMES = {
    **{axis: axis for axis in "xyz"},
    **dict.fromkeys(("name", "id", "label", "unit", "drone"), "name"),
    **dict.fromkeys(("group", "shape", "dataset", "formation", "cue", "figure"), "group"),
    **COLOR_NAMES,
}
# What the number columns of a file without a header are, by how many there are.
_BY_POSITION = {2: "xy", 3: "xyz", 6: (*"xyz", *CHANNELS), 7: ("name", *"xyz", *CHANNELS)}
SKYBRUSH_HEADER = ["Name", "x_m", "y_m", "z_m", "Red", "Green", "Blue"]
# Longer names would not fit a Blender object.
_NAME_LENGTH = 63


def read_points(data: bytes, name: str) -> dict[str, Array]:
    """(n, 3) `positions` in metres, and any of (n, 4) `colors`, (n,) `names`, `groups`, `tags`."""
    sheet = Sheet(data, name, _NAMES, ("x", "y"), MAX_UNITS)
    if not sheet.meanings:
        _name_by_position(sheet)
    _name_text_columns(sheet)
    content = {"positions": read_positions(sheet)}
    if (colors := read_colors(sheet, sheet.headings == SKYBRUSH_HEADER)) is not None:
        content["colors"] = colors
    if "name" in sheet.meanings:
        content["names"] = np.array([clean_name(cell) for cell in sheet.texts("name")])
    if "group" in sheet.meanings and any(cells := sheet.texts("group")):
        if "" in cells:
            raise sheet.error(sheet.lines[cells.index("")], "the shape's name is empty")
        content["groups" if _names_shapes(sheet) else "tags"] = one_spelling(cells)
    if "names" in content:
        _refuse_repeats(sheet, content["names"], content.get("groups", content.get("tags")))
    return content


def _refuse_repeats(sheet: Sheet, names: Array, shapes: Array | None) -> None:
    """Raises for a name that two rows of one shape have. It could not tell their units apart."""
    first_lines: dict[tuple[str, str], int] = {}
    owners = [""] * len(names) if shapes is None else shapes.tolist()
    for line, name, shape in zip(sheet.lines, names.tolist(), owners, strict=True):
        if name and (first := first_lines.setdefault((shape, name.lower()), line)) != line:
            within = f", in the shape {shape!r}" if shape else ""
            raise sheet.error(
                line,
                f"the name {name!r} is on line {first} too{within}. "
                "Give each row its own name, or none",
            )


def clean_name(cell: str) -> str:
    """The name without odd spaces, or the apostrophe that kept a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+\-@])", "", " ".join(cell.split()))[:_NAME_LENGTH]


def folded(name: str) -> str:
    """A key that is equal for spellings of one name. Single letters keep their case."""
    name = unicodedata.normalize("NFKC", name).strip().rstrip(".")
    return name.casefold() if len(name) > 1 else name


def one_spelling(cells: Sequence[str]) -> Array:
    """The (n,) names of a column, each spelled as on its first appearance."""
    spellings: dict[str, str] = {}
    first = {
        cell: spellings.setdefault(folded(clean_name(cell)), clean_name(cell))
        for cell in dict.fromkeys(cells)
    }
    return np.array([first[cell] for cell in cells])


def _names_shapes(sheet: Sheet) -> bool:
    """Whether the group column splits the file into shapes. Mere remarks only pick rows."""
    at, cells = sheet.meanings["group"][0], sheet.texts("group")
    if not sheet.headings or split_heading(sheet.headings[at])[0] in _NAMES:
        return True
    names = sheet.texts("name") if "name" in sheet.meanings else ("",) * 2
    in_runs = sum(1 for _ in itertools.groupby(cells)) == len(set(cells))
    return in_runs and len(set(names)) < len(names)


def read_positions(sheet: Sheet) -> Array:
    """(n, 3) positions in metres. A z column may be absent or wholly empty."""
    axes = "xyz" if "z" in sheet.meanings and any(sheet.texts("z")) else "xy"
    positions = np.zeros((len(sheet.lines), 3))
    for index, values in enumerate(sheet.numbers(*axes)):
        positions[:, index] = values * sheet.unit(axes[index], LENGTHS)
    return positions


def _name_by_position(sheet: Sheet) -> None:
    """Give the number columns of a file without a header their meanings, by how many there are."""
    numeric = [at for at in range(len(sheet.columns)) if sheet.is_numeric(at)]
    if len(numeric) not in _BY_POSITION:
        raise sheet.error(
            sheet.lines[0],
            f"{len(numeric)} columns of numbers could mean several things. "
            "Add a header that names x, y and z",
        )
    for meaning, at in zip(_BY_POSITION[len(numeric)], numeric, strict=True):
        sheet.meanings[meaning] = (at, "")


def _name_text_columns(sheet: Sheet) -> None:
    """Give text columns their meanings. Text that repeats names the shapes.

    Without a header, other text is a color or a name.
    """
    meanings = sheet.meanings
    for at, cells in enumerate(sheet.columns):
        named = [meaning for meaning, (column, _) in meanings.items() if column == at]
        if named not in ([], ["name"]) or sheet.is_numeric(at) or not all(cells):
            continue
        if not sheet.headings and cells[0].startswith("#") and HEX.fullmatch(cells[0]):
            meanings.setdefault("color", (at, ""))
        elif 2 * len(set(map(folded, set(cells)))) <= len(cells) and "group" not in meanings:
            meanings["group"] = (at, "")
            if named:
                del meanings["name"]
        elif not sheet.headings:
            meanings.setdefault("name", (at, ""))

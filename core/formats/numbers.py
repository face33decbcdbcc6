"""Numbers as spreadsheets in different countries write them."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..schema.params import HUGE

_TIDY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "'": " ", "\u2019": " "})


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_STYLES = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_number(cell: str) -> bool:
    return any(style.fullmatch(cell.translate(_TIDY)) for style in _STYLES.values())


def parse_columns(
    columns: Sequence[Sequence[str]], separator: str, fail: Callable[[int, int, str], MusterError]
) -> list[Array]:
    """An (n,) float array for each column of text. All must use one decimal mark.

    `fail` makes the error for a column, a row and a cause.
    """
    try:
        parsed = [np.array(column, float) for column in columns]
    except ValueError:
        parsed = []
    if not parsed or (separator == ";" and _points_may_group(columns)):
        tidy = [[cell.translate(_TIDY) for cell in column] for column in columns]
        decimal = _decimal_mark(tidy, separator, fail)
        plain = str.maketrans({decimal: ".", ".,".replace(decimal, ""): None, " ": None})
        parsed = [np.array([cell.translate(plain) for cell in column], float) for column in tidy]
    for index, values in enumerate(parsed):
        for row in np.flatnonzero(~(np.abs(values) <= HUGE))[:1]:
            raise fail(index, row, f"is not a finite number within {HUGE:,.0f}")
    return parsed


def _points_may_group(columns: Sequence[Sequence[str]]) -> bool:
    """Whether there are points, and each of them could stand between thousands."""
    fits = (_STYLES[","].fullmatch(cell) for column in columns for cell in column if "." in cell)
    return bool(next(fits, None)) and all(fits)


def _decimal_mark(
    columns: Sequence[Sequence[str]], separator: str, fail: Callable[[int, int, str], MusterError]
) -> str:
    """The decimal mark of the cells, "." or ",". Raises if they mix both or leave it in doubt."""
    proven: dict[str, tuple[int, int]] = {}
    doubtful = []
    for index, column in enumerate(columns):
        for row, cell in enumerate(column):
            fits = [mark for mark, style in _STYLES.items() if style.fullmatch(cell)]
            if not fits:
                raise fail(index, row, "is not a number" if cell else "is empty")
            if len(fits) == 1:
                proven.setdefault(fits[0], (row, index))
            elif "," in cell or "." in cell:
                doubtful.append(("," if "," in cell else ".", index, row))
    if len(proven) == 2:
        row, index = max(proven.values())
        raise fail(index, row, "has another decimal mark than the numbers before it")
    # Semicolons are how spreadsheets that use decimal commas save CSV.
    decimal = next(iter(proven), "," if separator == ";" else ".")
    for mark, index, row in doubtful:
        if mark != decimal:
            raise fail(
                index,
                row,
                "could be a decimal or thousands. Use one decimal mark and no thousands separator",
            )
    return decimal

"""A CSV or TSV file as named columns, however it was saved."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from ..base.arrays import Array
from ..base.errors import MusterError
from .files import NOT_UTF_8, as_text
from .numbers import is_number, parse_columns

# In order of preference: a comma may also be a decimal mark, and a space part of a name.
_SEPARATORS = "\t;,| "
_LOOK_AHEAD = 60
_FOOTERS = {"total", "totals", "grand total", "sum", "average"}

LENGTHS = {
    **dict.fromkeys(("", "m", "metre", "metres", "metre", "metres"), 1.0),
    "cm": 0.01,
    "mm": 0.001,
    "km": 1000.0,
    "in": 0.0254,
    "yd": 0.9144,
    **dict.fromkeys(("ft", "feet"), 0.3048),
}

Row = tuple[int, list[str]]


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    """The line number and cells of every row that has something in it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if separator == " ":
                cells = _rejoined(cells)
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise MusterError(f"{name}, line {reader.line_num}: {error}") from None


def _rejoined(cells: list[str]) -> list[str]:
    """The cells with bracketed units joined to their headings: `x [m] y [m]` is two headings."""
    joined: list[str] = []
    for cell in cells:
        if joined and cell.startswith(("[", "(")):
            joined[-1] += f" {cell}"
        else:
            joined.append(cell)
    return joined


def _holds_numbers(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) >= 2


def _separator(text: str, name: str) -> str:
    """The most preferred separator that splits the first lines into rows of numbers."""
    head = "\n".join(text[:100_000].splitlines()[:_LOOK_AHEAD])

    def data_rows(separator: str) -> int:
        return sum(_holds_numbers(cells) for _, cells in _rows(head, separator, name))

    scores = {separator: data_rows(separator) for separator in _SEPARATORS}
    best = max(scores.values())
    if not best:
        return max(_SEPARATORS[:-1], key=head.count)
    # Half is enough, so that a broken row is reported under the right separator.
    return next(separator for separator, score in scores.items() if score * 2 > best)


def _as_columns(body: list[Row], width: int) -> list[tuple[str, ...]]:
    """The cells as `width` columns. Short rows are filled up with empty cells."""
    columns = list(itertools.zip_longest(*(cells for _, cells in body), fillvalue=""))
    return columns + [("",) * len(body)] * (width - len(columns))


def split_heading(heading: str) -> tuple[str, str]:
    """A heading's name and unit. `X [m]`, `x (m)` and `x_m` all give ("x", "m")."""
    words = re.findall(r"[^\W_]+", heading.casefold())
    if len(words) > 1:
        words = [
            w for w in words if w not in ("pos", "position", "location", "coord", "coordinate")
        ]
    return (words[0], " ".join(words[1:])) if words else ("", "")


class Sheet:
    """A table's cells as `columns` of text, with the meaning of each and the line of each row.

    `names` maps a heading's first word to a column's meaning. The header is the first row that
    names all of `required`. Without one, `meanings` is empty and the caller goes by position.
    """

    def __init__(
        self,
        data: bytes,
        name: str,
        names: Mapping[str, str],
        required: Sequence[str],
        max_rows: int,
    ) -> None:
        self.name = name
        text = self._decoded(data, max_rows)
        self.separator = _separator(text, name)
        rows = _rows(text, self.separator, name)
        head = list(itertools.islice(rows, _LOOK_AHEAD))
        self.headings: list[str] = []
        self.header_line = 0
        # The column and unit of each meaning.
        self.meanings: dict[str, tuple[int, str]] = {}
        first = self._find_header(head, names, required) or self._skip_titles(head, required)
        body = self._data_rows(itertools.chain(head[first:], rows), max_rows)
        self.lines = [line for line, _ in body]
        self._drop_comment_sign(len(body[0][1]))
        width = len(self.headings) or len(body[0][1])
        self._check_widths(body, width)
        self.columns = _as_columns(body, width)

    def error(self, line: int, cause: str) -> MusterError:
        return MusterError(f"{self.name}, line {line}: {cause}")

    def _decoded(self, data: bytes, max_rows: int) -> str:
        """The file's text. Raises if it is not UTF-8, or has far too many lines to parse."""
        text = as_text(data, self.name)
        if "\0" in text:
            raise self.error(1, NOT_UTF_8)
        if max(text.count("\n"), text.count("\r")) > 2 * max_rows + _LOOK_AHEAD:
            raise MusterError(f"{self.name} is over the limit of {max_rows:,} rows")
        return text

    def _data_rows(self, rows: Iterator[Row], max_rows: int) -> list[Row]:
        """The rows without comments, repeated headers or a last row of totals. Never empty."""
        header = [heading.casefold() for heading in self.headings]
        body = [
            (line, cells)
            for line, cells in itertools.islice(rows, 2 * max_rows)
            if not (cells[0].startswith("#") and not _holds_numbers(cells))
            and not (header and cells[-1].casefold() == header[-1] and cells == self.headings)
        ]
        if body and any(cell.casefold().rstrip(":") in _FOOTERS for cell in body[-1][1]):
            body.pop()
        if len(body) > max_rows:
            raise MusterError(f"{self.name} is over the limit of {max_rows:,} rows")
        if not body:
            raise self.error(self.header_line or 1, "there are no rows of numbers")
        return body

    def _drop_comment_sign(self, row_width: int) -> None:
        """Drop a first heading `#` that marks the header as a comment, and heads no column."""
        if self.separator == " " and self.headings[:1] == ["#"] and row_width < len(self.headings):
            self.headings = self.headings[1:]
            self.meanings = {name: (at - 1, unit) for name, (at, unit) in self.meanings.items()}

    def _check_widths(self, body: list[Row], width: int) -> None:
        """Raise if a row has too many values, or if spaces seem to have split a heading."""
        for line, cells in body:
            if len(cells) > width:
                raise self.error(
                    line,
                    f"{len(cells)} values where {width} were expected. "
                    "Decimal commas need semicolons or tabs between the values",
                )
        if self.separator == " " and all(len(cells) < width for _, cells in body):
            raise self.error(
                self.header_line,
                f"{width} headings stand over rows of fewer values. "
                "Use commas or tabs where a heading has spaces",
            )

    def _find_header(
        self, head: list[Row], names: Mapping[str, str], required: Sequence[str]
    ) -> int:
        """The index of the first row after the header, or 0. Sets the headings and meanings."""
        for index, (line, cells) in enumerate(head):
            parts = [split_heading(cell) for cell in cells]
            if all(word != "x" for word, _ in parts):
                parts = [(re.sub("^(?:p|pos)(?=[xyz]$)", "", word), unit) for word, unit in parts]
            found = [
                (names[word], at, unit) for at, (word, unit) in enumerate(parts) if word in names
            ]
            if not set(required) <= {meaning for meaning, _, _ in found}:
                continue
            self.headings, self.header_line = cells, line
            # `x` wins over `x speed`, whichever comes first.
            for meaning, at, unit in sorted(found, key=lambda item: item[2] not in LENGTHS):
                if meaning not in self.meanings:
                    self.meanings[meaning] = (at, unit)
                elif meaning in ("x", "y", "z", "time") and unit in LENGTHS:
                    raise self.error(line, f"there are two columns for {meaning}")
            return index + 1
        return 0

    def _skip_titles(self, head: list[Row], required: Sequence[str]) -> int:
        """The index of the first row of data, in a file without a usable header."""
        first = next((at for at, (_, cells) in enumerate(head) if _holds_numbers(cells)), len(head))
        width = sum(map(bool, head[first][1])) if first < len(head) else 2
        for at, (line, cells) in enumerate(head[:first]):
            if any(map(is_number, cells[:1])) or (
                len(cells) >= width and any(map(is_number, cells))
            ):
                return at
            if at == first - 1 and sum(map(bool, cells)) >= width and cells[0][:1] != "#":
                names = " and ".join(filter(None, (", ".join(required[:-1]), required[-1])))
                raise self.error(line, f"the header must name {names}, but has {', '.join(cells)}")
        return first

    def is_numeric(self, column: int) -> bool:
        """Whether most of a column's first cells are numbers."""
        cells = self.columns[column][:_LOOK_AHEAD]
        return 2 * sum(map(is_number, cells)) >= len(cells)

    def texts(self, meaning: str) -> Sequence[str]:
        return self.columns[self.meanings[meaning][0]]

    def numbers(self, *meanings: str) -> list[Array]:
        """An (n,) float array for each meaning, in the file's own units."""
        columns = [self.texts(meaning) for meaning in meanings]

        def fail(column: int, row: int, cause: str) -> MusterError:
            cell = columns[column][row]
            shown = f" {cell[:40]!r}" if cell else ""
            return self.error(self.lines[row], f"{meanings[column]}{shown} {cause}")

        return parse_columns(columns, self.separator, fail)

    def unit(self, meaning: str, units: Mapping[str, float]) -> float:
        """What to multiply a column by, going by the unit in its heading."""
        unit = self.meanings[meaning][1].removeprefix("in ")
        if unit not in units:
            known = ", ".join(filter(None, units))
            raise self.error(self.header_line, f"unknown unit {unit!r} for {meaning}. Use {known}")
        return units[unit]

"""Read and write users' files, with messages that name the file."""

import csv
import errno
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.errors import MusterError
from ..base.limits import MAX_FILE_BYTES

NOT_UTF_8 = 'this is not UTF-8 text. Save it as UTF-8: in a spreadsheet, Save As "CSV UTF-8"'


def cause_of(error: OSError) -> str:
    """Why a file could not be written, as the end of a sentence."""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return "the disk is full" if is_full else error.strerror or str(error)


def read_bytes(path: str | Path) -> bytes:
    path = Path(path)
    try:
        if not path.is_file():
            raise MusterError(f"There is no file {str(path)!r}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise MusterError(f"{path.name} is over the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise MusterError(f"Cannot read {path.name}: {error.strerror}") from None


def as_text(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MusterError(f"{name}, line {line}: {NOT_UTF_8}") from None


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds.

    Any files written beside it move along with it.
    """
    if path.is_dir():
        raise MusterError(f"Cannot write {path.name}: it is a folder")
    # On Windows, tempfile would retry without end in a folder that is not writable, and its
    # folder would hand the files rights for their owner alone.
    folder = path.parent / f".muster-{uuid.uuid4().hex[:12]}"
    try:
        folder.mkdir()
        yield folder / path.name
        for made in sorted(folder.rglob("*")):
            final = path.parent / made.relative_to(folder)
            final.mkdir(exist_ok=True) if made.is_dir() else made.replace(final)
    except OSError as error:
        raise MusterError(f"Cannot write {path}: {cause_of(error)}") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_csv(path: Path, rows: Iterable[Sequence[Any]], encoding: str = "utf-8-sig") -> None:
    """Write rows so that a spreadsheet runs no text as a formula.

    The byte-order mark lets Excel see that the file is UTF-8.
    """

    def inert(cell: Any) -> Any:
        runs = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if runs else cell

    with (
        written_whole(path) as temporary,
        temporary.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows([inert(cell) for cell in row] for row in rows)

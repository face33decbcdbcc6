"""Read users' files, with messages that name the file."""

from pathlib import Path

from ..errors import MusterError
from ..limits import MAX_FILE_BYTES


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
        raise MusterError(
            f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8"
        ) from None

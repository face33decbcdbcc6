"""Open and make ZIP files, within limits and with messages that name the file."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import MusterError
from .files import written_whole

MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 512 << 20


@contextmanager
def opened(data: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = archive.infolist()
        if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
            raise MusterError(
                f"{name} is over the limit of {MAX_MEMBERS:,} files or "
                f"{MAX_UNPACKED_BYTES >> 20} MB unpacked"
            )
        yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise MusterError(f"{name} is damaged, or is not a plain ZIP file: {error}") from None


def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than it claims to hold, whatever it really does."""
    return archive.open(member).read(member.file_size + 1)


@contextmanager
def created(path: Path) -> Iterator[zipfile.ZipFile]:
    with (
        written_whole(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        yield archive

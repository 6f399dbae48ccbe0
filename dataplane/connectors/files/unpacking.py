"""Compressed files, unpacked to a temporary file."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from io import SEEK_END
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from dataplane.connectors.files.choosing import is_hidden
from dataplane.connectors.files.content import unreadable
from dataplane.errors import SourceError
from dataplane.storage import MAX_FILE_BYTES, Readable

MAX_RATIO = 200
ALWAYS_ALLOWED_BYTES = 100 * 10**6
_CHUNK_BYTES = 2**20


def _zstandard(file: BinaryIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(file, "zstd")


_STREAMS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
}


def _limit(file: BinaryIO) -> int:
    size = file.seek(0, SEEK_END)
    file.seek(0)
    return min(MAX_FILE_BYTES, max(ALWAYS_ALLOWED_BYTES, size * MAX_RATIO))


def _too_large(name: str) -> SourceError:
    return SourceError(
        f"'{name}' unpacks to more than {MAX_FILE_BYTES / 10**9:g} GB, or to more than {MAX_RATIO} times its size, "
        "which are the limits. Split it, or store it unpacked.",
        code="too_large",
        field="file",
    )


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    # zipfile raises RuntimeError for a password, and for a method that it lacks.
    except (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        problem = "It is incomplete, damaged, protected by a password, or not what its name says. Pack it again."
        raise unreadable(name, "an archive", problem, str(error)) from None


def _member(archive: ZipFile, name: str, pattern: str) -> ZipInfo:
    members = [member for member in archive.infolist() if not member.is_dir() and not is_hidden(member.filename)]
    exact = [member for member in members if member.filename == pattern]
    found = exact or [member for member in members if fnmatchcase(member.filename, pattern or "*")]
    if len(found) != 1:
        listed = ", ".join(f"'{member.filename}'" for member in members[:10]) or "nothing"
        problem = f"The read option member must choose one of its files, and chooses {len(found)}."
        raise unreadable(name, "one table", problem, f"It holds {listed}.")
    return found[0]


def _chunks(stream: Readable, name: str, limit: int) -> Iterator[bytes]:
    with _undamaged(name):
        while chunk := stream.read(_CHUNK_BYTES):
            if (limit := limit - len(chunk)) < 0:
                raise _too_large(name)
            yield chunk


@contextmanager
def unpacked(file: BinaryIO, name: str, member: str) -> Iterator[tuple[BinaryIO, str]]:
    """The file inside, and its name. One that is not packed is its own content."""
    path = PurePosixPath(name)
    if (suffix := path.suffix.lower()) not in (".zip", *_STREAMS):
        yield file, name
        return
    limit = _limit(file)
    with _undamaged(name):
        if suffix == ".zip":
            archive = ZipFile(file)
            chosen = _member(archive, name, member)
            if chosen.file_size > limit:
                raise _too_large(name)
            stream, inner_name = archive.open(chosen), chosen.filename
        else:
            stream, inner_name = _STREAMS[suffix](file), path.stem
    with stream, TemporaryFile() as inner:
        inner.writelines(_chunks(stream, name, limit))
        inner.seek(0)
        yield inner, inner_name

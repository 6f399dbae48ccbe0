"""What the sources of remote files share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from fnmatch import fnmatchcase
from itertools import islice
from tempfile import TemporaryFile
from typing import BinaryIO, TypeVar

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.files.source import FileSource
from dataplane.errors import SourceError
from dataplane.storage import MAX_FILE_BYTES, StoredFile

MAX_ENTRIES = 200_000
MAX_DEPTH = 32

Entry = TypeVar("Entry")
_Children = Callable[[str], Iterator[StoredFile | str]]


class Denied(SourceError):
    """The source's account may not read this."""


def limited(entries: Iterable[Entry]) -> list[Entry]:
    found = list(islice(entries, MAX_ENTRIES + 1))
    if len(found) > MAX_ENTRIES:
        raise SourceError(
            f"The source lists more than {MAX_ENTRIES:,} files and folders. Choose a narrower folder, or move old "
            "files out of it.",
            code="too_large",
            field="folder",
        )
    return found


def changed(file: StoredFile) -> SourceInterrupted:
    return SourceInterrupted(
        f"'{file.name}' was changed or removed while Yres read it. Load again when it has been written.", field="file"
    )


def ended_early(file: StoredFile) -> SourceInterrupted:
    return SourceInterrupted(f"The download of '{file.name}' ended early. Load again.", field="file")


def refuse_large(file: StoredFile, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SourceError(
            f"'{file.name}' is larger than {MAX_FILE_BYTES / 10**9:g} GB. Split it into smaller files.",
            code="too_large",
            field="file",
        )


class TreeSource(FileSource):
    """Its server lists one folder at a time. A file is only reached through those lists, so no name can lead out."""

    @abstractmethod
    def children(self, folder: str) -> Iterator[StoredFile | str]:
        """The files and the folders in `folder`, which is empty or ends in a slash, by full name."""

    @abstractmethod
    def download(self, file: StoredFile) -> Iterator[bytes]:
        """Raises unless these were all the bytes of the file as it was listed."""

    def test(self) -> None:
        limited(self.children(""))

    def files_under(self, folder: str) -> list[StoredFile]:
        return _files(self._visible_children, ["*"] * MAX_DEPTH)

    def candidates(self, pattern: str) -> list[StoredFile]:
        return _files(self.children, pattern.split("/")[:-1])

    @contextmanager
    def open(self, file: StoredFile) -> Iterator[BinaryIO]:
        refuse_large(file, file.size)
        with TemporaryFile() as copy:
            for chunk in self.download(file):
                copy.write(chunk)
                refuse_large(file, copy.tell())
            copy.seek(0)
            yield copy

    def _visible_children(self, folder: str) -> Iterator[StoredFile | str]:
        """A list for the eye can do without a folder such as lost+found. A load cannot, as rows would look deleted."""
        with suppress(Denied) if folder else nullcontext():
            yield from self.children(folder)


def _files(children: _Children, patterns: Sequence[str]) -> list[StoredFile]:
    files = (entry for entry in limited(_walk(children, "", patterns)) if isinstance(entry, StoredFile))
    return sorted(files, key=lambda file: file.name)


def _walk(children: _Children, folder: str, patterns: Sequence[str]) -> Iterator[StoredFile | str]:
    """Into the folders that match the first pattern, from there into those that match the second, and so on."""
    for entry in limited(children(folder)):
        name = (entry.name if isinstance(entry, StoredFile) else entry).removeprefix(folder)
        if "/" in name or name in ("", ".", ".."):
            continue
        yield entry
        if isinstance(entry, str) and patterns and (name == patterns[0] or fnmatchcase(name, patterns[0])):
            yield from _walk(children, f"{entry}/", patterns[1:])

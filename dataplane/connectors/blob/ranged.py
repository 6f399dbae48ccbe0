"""A remote file that can seek."""

from collections.abc import Callable
from io import SEEK_CUR, SEEK_END, SEEK_SET, RawIOBase
from itertools import takewhile
from tempfile import TemporaryFile
from typing import Any

BLOCK_BYTES, BLOCKS_AHEAD = 2**16, 128


class RangedFile(RawIOBase):
    """`fetch` gives exactly the bytes of a start and a length.

    What was fetched stays in a sparse temporary file, because a Parquet reader goes back and forth between columns.
    """

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self._size, self._fetch, self._position = size, fetch, 0
        self._copy = TemporaryFile()  # noqa: SIM115 - `close` closes it.
        self._held: set[int] = set()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = SEEK_SET) -> int:
        self._position = max(0, offset + {SEEK_SET: 0, SEEK_CUR: self._position, SEEK_END: self._size}[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        block, offset = divmod(self._position, BLOCK_BYTES)
        if block not in self._held:
            self._fetch_from(block)
        self._copy.seek(self._position)
        count = self._copy.readinto(memoryview(buffer)[: BLOCK_BYTES - offset])
        self._position += count
        return count

    def close(self) -> None:
        self._copy.close()
        super().close()

    def _fetch_from(self, first: int) -> None:
        blocks = list(takewhile(lambda block: block not in self._held, range(first, first + BLOCKS_AHEAD)))
        start = self._copy.seek(first * BLOCK_BYTES)
        self._copy.write(self._fetch(start, min(len(blocks) * BLOCK_BYTES, self._size - start)))
        self._held.update(blocks)

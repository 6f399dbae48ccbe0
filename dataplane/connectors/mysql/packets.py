"""The rows of MySQL's text protocol as Arrow columns, with no Python object for a value.

Each row is a packet: three bytes of size, one of sequence, and then every value behind its length.
"""

import struct
from collections.abc import Callable, Iterator
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from pymysql import err
from pymysql.constants import CR

from dataplane.connectors.sql.arrow import BATCH_BYTES

_NULL, _END, _ERROR = 251, 254, 255
_FULL = 0xFFFFFF  # A packet of this size goes on in the next.
# By a value's first byte: how many bytes give its length, and the length if that byte is all.
_PREFIXES = pa.array([1] * 252 + [3, 4, 9], pa.int32())
_LENGTHS = pa.array([*range(_NULL), 0, 0, 0, 0], pa.int32())
_header = struct.Struct("<IB").unpack_from


class Rows:
    def __init__(self, read: Callable[[int], bytes], width: int) -> None:
        self._read, self._width = read, width
        self._data = bytearray()
        self.warnings: int | None = None  # How many the server has, once all rows have come.

    def __iter__(self) -> Iterator[list[pa.Array]]:
        while self.warnings is None:
            starts, end = self._scan()
            block = bytes(self._data[:end])
            del self._data[:end]
            if starts:
                yield list(_columns(block, starts, self._width))

    def _fill(self, size: int) -> int:
        while len(self._data) < size:
            if not (more := self._read(BATCH_BYTES)):
                raise err.OperationalError(CR.CR_SERVER_LOST, "The server closed the connection.")
            self._data += more
        return len(self._data)

    def _scan(self) -> tuple[list[int], int]:
        """Where the next rows start, and where they end. This loop is all the Python that runs for a row."""
        data, starts, at = self._data, [], 0
        filled = len(data)
        while at < BATCH_BYTES:
            if at + 5 > filled:
                filled = self._fill(at + 5)
            size, first = _header(data, at)
            size &= _FULL
            start = at + 4
            at = start + size
            if size == _FULL:
                at, filled = self._joined(at), 0
            elif at > filled:
                filled = self._fill(at)
            if first >= _END and size < _FULL:
                if first == _ERROR:
                    err.raise_mysql_exception(bytes(data[start:at]))
                self.warnings = int.from_bytes(data[start + 1 : start + 3], "little")
                break
            starts.append(start)
        return starts, at

    def _joined(self, end: int) -> int:
        size = _FULL
        while size == _FULL:
            self._fill(end + 4)
            size = int.from_bytes(self._data[end : end + 3], "little")
            del self._data[end : end + 4]
            end += size
        self._fill(end)
        return end


def _int(value: int) -> pa.Scalar:
    return pa.scalar(value, pa.int32())


def _long_lengths(octets: pa.Array, at: pa.Array, prefixes: pa.Array) -> pa.Array:
    """Zero for a short value. None is over 1 GB, so four bytes say it all."""

    def part(place: int) -> pa.Array:
        places = pc.if_else(pc.greater(prefixes, _int(place)), pc.add(at, _int(place)), pa.scalar(None, pa.int32()))
        return pc.shift_left(octets.take(places).fill_null(0).cast(pa.int32()), _int(8 * (place - 1)))

    return reduce(pc.add, map(part, range(1, 5)))


def _columns(block: bytes, starts: list[int], width: int) -> Iterator[pa.Array]:
    """A column's values are every other piece of the block, when that is cut at their starts and ends."""
    buffer, count = pa.py_buffer(block), len(starts)
    octets = pa.Array.from_buffers(pa.uint8(), len(block), [None, buffer])
    at, places = pa.array(starts, pa.int32()), pa.arange(0, 2 * count)
    in_turns = pc.add(pc.shift_right(places, 1), pc.multiply(pc.bit_wise_and(places, 1), count))
    values, no_value = pa.arange(0, 2 * count, 2), pa.scalar(None, pa.int64())
    for _ in range(width):
        first = octets.take(at)
        prefixes, lengths = _PREFIXES.take(first), _LENGTHS.take(first)
        highest = pc.max(first).as_py()
        if highest > _NULL:
            lengths = pc.add(lengths, _long_lengths(octets, at, prefixes))
        begins = pc.add(at, prefixes)
        at = pc.add(begins, lengths)
        cuts = pa.concat_arrays([begins, at]).take(in_turns)
        pieces = pa.Array.from_buffers(pa.binary(), 2 * count - 1, [None, cuts.buffers()[1], buffer])
        pieces.validate(full=True)  # A server's wrong length must not lead outside the block.
        yield pieces.take(values if highest < _NULL else pc.if_else(pc.equal(first, _NULL), no_value, values))

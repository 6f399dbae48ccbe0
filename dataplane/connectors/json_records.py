"""JSON records as a table. They wait in a temporary file, because the last record can still add a column."""

from __future__ import annotations

import pickle
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any

from dataplane.connectors.base import Batches
from dataplane.connectors.json_values import MAX_DEPTH, json_text, too_deep
from dataplane.errors import SourceError

if TYPE_CHECKING:
    import pyarrow as pa

MAX_FIELDS = 5000
_BATCH_CELLS, _BATCH_CHARACTERS = 200_000, 8 << 20

Row = dict[str, str | None]


class JsonRecords:
    """Takes what `parse_json` gives. Every value becomes exact text, so no load can disagree with another on a type.

    `{"a": {"b": 1}}` fills column `a.b`, unless `a` is in `whole`. An array is JSON text. A record that is not an
    object fills column `value`.
    """

    def __init__(self, whole: Collection[str] = ()) -> None:
        self.count = 0
        self._whole = frozenset(whole)
        self._names: dict[str, None] = {}
        self._objects: set[str] = set()
        self._filled: set[str] = set()
        self._rows: list[Row] = []
        self._characters = 0
        self._batches = 0
        self._spool = SpooledTemporaryFile(_BATCH_CHARACTERS)  # noqa: SIM115

    def add(self, records: Iterable[Any], constants: Mapping[str, str] | None = None) -> None:
        """`constants` are further columns, with the same value for all these records."""
        for record in records:
            row: Row = dict(constants or ())
            self._flatten(record if type(record) is dict else {"value": record}, "", row, 1)
            if not row.keys() <= self._names.keys():
                self._learn(row)
            self._rows.append(row)
            self.count += 1
            if len(self._rows) * len(self._names) >= _BATCH_CELLS or self._characters >= _BATCH_CHARACTERS:
                self._spill()

    def names(self) -> list[str]:
        """In order of appearance. An object that is sometimes null gets no column besides those of its fields."""
        self._spill()
        return [name for name in self._names if name in self._filled or name not in self._objects]

    def lacking(self, names: Sequence[str]) -> list[str]:
        """Those that no record has, not even as null or inside an object that is null."""
        nulls = tuple(f"{name}." for name in self._names)
        return [n for n in names if n not in self._names and n not in self._objects and not n.startswith(nulls)]

    def text_batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """A column that no record has is NULL."""
        import pyarrow as pa

        self._spill()
        self._spool.seek(0)
        for _ in range(self._batches):
            count, arrays = pickle.load(self._spool)
            absent = pa.nulls(count, pa.string())
            yield pa.RecordBatch.from_arrays([arrays.get(name, absent) for name in names], names=list(names))

    def batches(self, names: Sequence[str]) -> Batches:
        return Batches(rows=self.count, batches=self.text_batches(names))

    def close(self) -> None:
        self._spool.close()

    def _flatten(self, record: dict[str, Any], prefix: str, row: Row, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise too_deep()
        for key, value in record.items():
            name = prefix + key
            if type(value) is dict and name not in self._whole:
                self._objects.add(name)
                self._flatten(value, f"{name}.", row, depth + 1)
                continue
            if name in row:
                raise SourceError(
                    "Two fields of one record would fill the same column. Keep the object that holds one of them "
                    "whole, as JSON, or rename one at the source.",
                    detail=f"The column is '{name}', in record {self.count + 1}.",
                )
            if value is not None:
                if type(value) is not str or name in self._whole:
                    value = json_text(value, depth)
                self._characters += len(value)
            row[name] = value

    def _learn(self, row: Row) -> None:
        self._names.update(dict.fromkeys(row))
        if len(self._names) > MAX_FIELDS:
            raise SourceError(
                f"The records have more than {MAX_FIELDS:,} different fields, which is the limit. If an object's keys "
                "are data, such as ids or dates, keep that object whole, as JSON.",
                code="too_large",
                detail=f"The last is '{next(reversed(self._names))}'.",
            )

    def _spill(self) -> None:
        if not self._rows:
            return
        arrays = {name: self._column(name) for name in self._names}
        filled = {name: array for name, array in arrays.items() if array.null_count < len(array)}
        self._filled.update(filled)
        pickle.dump((len(self._rows), filled), self._spool)
        self._rows, self._characters = [], 0
        self._batches += 1

    def _column(self, name: str) -> pa.Array:
        import pyarrow as pa

        try:
            return pa.array([row.get(name) for row in self._rows], pa.string())
        except UnicodeEncodeError:
            raise SourceError(
                "A text holds half of a Unicode character, which cannot be stored. Correct it at the source.",
                detail=f"It is in column '{name}'.",
            ) from None

"""A table's Parquet files, with the columns that their folders stand for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date, datetime
from functools import partial

import pyarrow as pa

from dataplane.connectors.base import Batches, TableRef, Wanted
from dataplane.connectors.files.content import Content
from dataplane.connectors.files.options import FileOptions
from dataplane.connectors.files.parquet import read_parquet
from dataplane.connectors.files.reading import FileReading, Opener
from dataplane.connectors.files.row_groups import admits
from dataplane.connectors.files.window import Window
from dataplane.connectors.sap_bdc.folders import ETL_DATE, partition
from dataplane.datatypes import TEXT, DataType, Kind
from dataplane.shapes import Hints
from dataplane.storage import StoredFile

_MISSED = (
    f"A file that arrives with an {ETL_DATE} before the window is not loaded. Set an overlap that covers any delay."
)


class FolderReading(FileReading):
    _dated_by_folder = False

    def __init__(self, table: TableRef, files: Sequence[StoredFile], open_: Opener, stack: ExitStack) -> None:
        super().__init__(table, FileOptions(take="all", format="parquet"), files, open_, stack)
        self.files = ()  # The window decides what is new, so no file has to be remembered.
        dated = tuple(column.name for column in self.shape.columns if column.name == ETL_DATE)
        hints = Hints(estimated_bytes=sum(file.size for file in files), indexed=dated, delta_warning=_MISSED)
        self.shape = replace(self.shape, hints=hints)

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        window = Window.of(script)
        if window and window.columns == [ETL_DATE] and self._dated_by_folder:
            *older, newest = self._files
            self._files = [*(f for f in older if admits(window, {ETL_DATE: partition(f).get(ETL_DATE)})), newest]
        return super().batches(script, columns)

    def _suggested_types(self) -> dict[str, str]:
        return {}

    @contextmanager
    def _content(self, file: StoredFile, known: Mapping[str, DataType]) -> Iterator[Content]:
        with self._open(file) as opened:
            own = read_parquet(opened, file.name)
            constants = {name: value for name, value in partition(file).items() if name not in own.columns}
            if file is self._files[-1]:
                self._dated_by_folder = ETL_DATE in constants
            types = {name: _type(value) for name, value in constants.items()}
            read = partial(_with_constants, own, constants)
            yield Content({**own.columns, **types}, read, read_window=read)


def _type(value: str | date | None) -> DataType | None:
    if isinstance(value, datetime):
        return DataType(kind=Kind.TIMESTAMPTZ if value.tzinfo else Kind.TIMESTAMP)
    if isinstance(value, date):
        return DataType(kind=Kind.DATE)
    return None if value is None else TEXT


def _with_constants(
    own: Content, constants: Mapping[str, str | date | None], names: Sequence[str], window: Window | None = None
) -> Batches:
    in_file = [name for name in names if name not in constants] or list(own.columns)[:1]
    if window and own.read_window and constants.keys().isdisjoint(window.columns):
        extract = own.read_window(in_file, window)
    else:
        extract = own.read(in_file)
    scalars = {name: pa.scalar(value, pa.string() if value is None else None) for name, value in constants.items()}
    batches = (
        pa.record_batch({name: pa.repeat(scalars[name], len(b)) if name in scalars else b[name] for name in names})
        for b in extract.batches
    )
    return replace(extract, batches=batches)

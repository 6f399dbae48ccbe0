"""One table from its files. The newest of them says which columns it has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import BinaryIO

import pyarrow as pa

from dataplane.connectors.base import Batches, Reading, TableRef, Wanted
from dataplane.connectors.files.choosing import taken, version
from dataplane.connectors.files.content import Content
from dataplane.connectors.files.formats import open_content
from dataplane.connectors.files.header import as_known
from dataplane.connectors.files.options import FileOptions
from dataplane.connectors.files.typed import ARROW_TYPES, TypedColumn, suggested_type
from dataplane.connectors.files.window import Window
from dataplane.datatypes import TEXT, DataType, Kind
from dataplane.errors import SourceError
from dataplane.shapes import Hints, SourceColumn, TableShape
from dataplane.storage import StoredFile

_MAX_WARNINGS = 20

Opener = Callable[[StoredFile], AbstractContextManager[BinaryIO]]


class FileReading(Reading):
    """What it holds open lasts as long as `stack`."""

    def __init__(
        self, table: TableRef, options: FileOptions, matching: Sequence[StoredFile], open_: Opener, stack: ExitStack
    ) -> None:
        self._options, self._open = options, open_
        self._files, self._warnings = taken(matching, options, table.loaded_files)
        self.files = tuple(map(version, self._files))
        self.origin = _described(self._files)
        self._known = {c.name: c.type for c in table.known_columns if c.name != options.file_column}
        if not self._files:
            self.shape = TableShape(table.schema, table.table, table.known_columns)
            return
        self._newest = stack.enter_context(self._content(self._files[-1], self._known))
        self._types = self._table_types()
        named = self._types | ({options.file_column: TEXT} if options.file_column else {})
        columns = tuple(SourceColumn(name, type_, str(type_)) for name, type_ in named.items())
        hints = Hints(suggested_types={} if self._known else self._suggested_types())
        self.shape = TableShape(table.schema, table.table, columns, hints=hints)

    @contextmanager
    def _content(self, file: StoredFile, known: Mapping[str, DataType]) -> Iterator[Content]:
        with self._open(file) as opened, open_content(opened, file.name, self._options, known) as content:
            yield content

    def _names(self, content: Content, known: Mapping[str, DataType]) -> dict[str, str]:
        """The file's spelling, by the table's."""
        own = list(content.columns)
        return dict(zip(as_known(own, {*known, *self._options.types}), own, strict=True))

    def _type(self, name: str, own: DataType | None) -> DataType:
        if own is None and name not in self._options.types:
            return self._known.get(name, TEXT)
        return own if own and own != TEXT else self._options.type_of(name)

    def _table_types(self) -> dict[str, DataType]:
        newest, name = self._newest, self._files[-1].name
        own = {column: newest.columns[spelled] for column, spelled in self._names(newest, self._known).items()}
        if not newest.has_header:
            own = dict.fromkeys(self._known, TEXT) | own
            for file in self._files[:-1]:
                with self._content(file, self._known) as content:
                    own |= dict.fromkeys(self._names(content, dict.fromkeys(own, TEXT)), TEXT)
        if not own:
            raise SourceError(f"'{name}' has no records, so its columns are not known. Add one.", field="file")
        if self._options.file_column in own:
            problem = f"'{name}' has a column '{self._options.file_column}' already. Choose another file_column."
            raise SourceError(problem, field="read_options")
        if not self._known and (unknown := [column for column in self._options.types if column not in own]):
            problem = f"The read option types names '{unknown[0]}', but '{name}' has no such column. Correct it."
            raise SourceError(problem, field="read_options")
        return {column: self._type(column, type_) for column, type_ in own.items()}

    def _suggested_types(self) -> dict[str, str]:
        texts = {name: own for name, own in self._names(self._newest, {}).items() if self._types[name] == TEXT}
        # A broken row is for the load to report.
        with suppress(SourceError):
            for batch in self._newest.read(list(texts.values())).batches if texts else ():
                found = {name: suggested_type(batch[own], self._options) for name, own in texts.items()}
                return {name: type_ for name, type_ in found.items() if type_}
        return {}

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        # A new file's rows are all new to the table, however old their delta values are.
        window = None if self._options.skips_loaded else Window.of(script)
        names = [wanted.column.name for wanted in columns]

        def batches() -> Iterator[pa.RecordBatch]:
            for file in self._files:
                is_open = file is self._files[-1]
                with nullcontext(self._newest) if is_open else self._content(file, self._types) as content:
                    for batch in self._rows(file.name, content, names, window, extract.warnings):
                        if rows := len(batch := window.sift(batch) if window else batch):
                            extract.rows += rows
                            arrays = [_stored(batch[wanted.column.name], wanted, file.name) for wanted in columns]
                            yield pa.record_batch(arrays, names=names)
            if (more := len(extract.warnings) - _MAX_WARNINGS) > 0:
                extract.warnings[_MAX_WARNINGS:] = [f"The other files gave {more:,} more warning(s)."]

        extract = Batches(warnings=list(self._warnings), batches=batches())
        return extract

    def _rows(
        self, file: str, content: Content, names: Sequence[str], window: Window | None, warnings: list[str]
    ) -> Iterator[pa.RecordBatch]:
        spelled = self._names(content, self._types)
        warnings += self._compare(file, content, spelled)
        present = {name: spelled[name] for name in names if name in spelled}
        typed = {
            name: TypedColumn(name, self._types[name], self._options)
            for name, own in present.items()
            if content.columns[own] in (TEXT, None) and self._types[name] != TEXT
        }
        if window and content.read_window and set(window.columns) <= present.keys() - typed.keys():
            own_window = Window([present[name] for name in window.columns], window.start)
            extract = content.read_window(list(present.values()), own_window)
        else:
            # With none of its columns wanted, its rows still count.
            extract = content.read(list(present.values() or content.columns))
        for batch in extract.batches:
            arrays = {name: batch[own] for name, own in present.items()}
            arrays |= {name: column.convert(arrays[name], f"'{file}'") for name, column in typed.items()}
            if self._options.file_column:
                arrays[self._options.file_column] = pa.repeat(file, len(batch))
            for name in names:
                if name not in arrays:
                    arrays[name] = pa.nulls(len(batch), ARROW_TYPES.get(self._types[name].kind, pa.string()))
            yield pa.record_batch([arrays[name] for name in names], names=list(names))
        warnings += extract.warnings

    def _compare(self, file: str, content: Content, spelled: Mapping[str, str]) -> list[str]:
        """An older file may lack columns that came later, or have some that went. Both at once hide a rename."""
        newest = self._files[-1].name
        for name, type_ in self._types.items():
            own = content.columns[spelled[name]] if name in spelled else None
            if own and self._type(name, own) != type_ and not type_.holds(own):
                raise SourceError(
                    f"Column '{name}' is {own} in '{file}', but {type_} in '{newest}'. Export both alike, or narrow "
                    "the table's pattern.",
                    field="file",
                )
        lacking = ", ".join(f"'{name}'" for name in self._types if name not in spelled and content.has_header)
        extra = ", ".join(f"'{name}'" for name in spelled if name not in self._types)
        if lacking and extra:
            raise SourceError(
                f"'{file}' has other columns than '{newest}'. Give them the same header, or narrow the pattern.",
                field="file",
                detail=f"It lacks {lacking}, and has {extra}.",
            )
        if lacking:
            return [f"'{file}' lacks {lacking}, so its rows have NULL there."]
        return [f"'{file}' has {extra}, which '{newest}' lacks. Those values were left out."] if extra else []


def _stored(values: pa.Array, wanted: Wanted, file: str) -> pa.Array:
    if wanted.stored.kind is Kind.TEXT and pa.types.is_binary(values.type):
        return pa.array([None if value is None else f"\\x{value.hex()}" for value in values.to_pylist()], pa.string())
    try:
        keeps = wanted.stored.kind is Kind.BINARY or (wanted.stored.kind is Kind.DECIMAL and wanted.stored.precision)
        return values if keeps else values.cast(ARROW_TYPES.get(wanted.stored.kind, pa.string()))
    except pa.ArrowInvalid as error:
        raise SourceError(
            f"Column '{wanted.column.name}' of '{file}' holds a value that {wanted.stored} cannot, such as a time "
            "with nanoseconds. Store the column as text (column_types).",
            detail=str(error),
        ) from None


def _described(files: Sequence[StoredFile]) -> str:
    if len(files) > 1:
        return f"{len(files):,} files, from {files[0].name} to {files[-1].name}"
    return files[0].name if files else "No new file"

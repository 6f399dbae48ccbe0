"""The source that holds uploaded files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase

from dataplane.connectors.base import Batches, Connector, Reading, Scripts, TableRef, Wanted
from dataplane.connectors.files.csv_text import CsvText
from dataplane.connectors.files.form import FileForm
from dataplane.datatypes import TEXT
from dataplane.definitions import Strict
from dataplane.errors import Invalid, SourceError
from dataplane.shapes import SourceColumn, TableShape
from dataplane.storage import StoredFile


class FileSettings(Strict):
    pass


@dataclass
class _FileReading(Reading):
    text: CsvText
    shape: TableShape
    origin: str

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        from dataplane.connectors.files.csv_batches import read_batches  # PyArrow is slow to import.

        return read_batches(self.text, [wanted.column.name for wanted in columns])


class FileConnector(Connector):
    source_type = "FILE"
    label = "Uploaded files"
    Settings = FileSettings
    has_dictionary = False
    holds_files = takes_uploads = True
    factory_form = FileForm()

    def test(self) -> None:
        self.surroundings.uploads.files()

    def discover(self) -> list[TableShape]:
        return []

    def files(self) -> list[StoredFile]:
        return self.surroundings.uploads.files()

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        name = self._chosen(table.file)
        # An upload replaces the file and does not write into it, so the open one stays as it is.
        with self.surroundings.uploads.open(name) as file:
            text = CsvText(file, name)
            columns = tuple(SourceColumn(column, TEXT, "text") for column in text.header)
            yield _FileReading(text, TableShape(table.schema, table.table, columns), name)

    def close(self) -> None:
        """Nothing stays open between readings."""

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return Scripts()

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        if expression.strip():
            raise Invalid(
                "A file is always read whole, so it cannot have a load filter. Remove the filter, and leave the rows "
                "out of the file instead.",
                field="load_filter",
            )
        return ""

    def _chosen(self, pattern: str | None) -> str:
        if not pattern:
            raise SourceError("The table names no file. Give it the name of an upload, or a pattern.", field="file")
        matches = [f for f in self.surroundings.uploads.files() if f.name == pattern or fnmatchcase(f.name, pattern)]
        if not matches:
            raise SourceError(
                f"No uploaded file matches '{pattern}'. Upload one, or correct the table's file name; letter case "
                "counts.",
                field="file",
            )
        return max(matches, key=lambda file: (file.name == pattern, file.modified_at, file.name)).name

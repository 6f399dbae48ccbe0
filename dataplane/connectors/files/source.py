"""What every source of files shares. One of them only has to list and open its files."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import BinaryIO, ClassVar

from pydantic import BaseModel

from dataplane.connectors.base import Batches, Connector, Reading, Scripts, TableRef, Wanted
from dataplane.connectors.factory_form import FactoryForm
from dataplane.connectors.files.csv_text import CsvText
from dataplane.connectors.files.form import FileForm
from dataplane.connectors.files.options import FileOptions
from dataplane.datatypes import TEXT
from dataplane.definitions import parse
from dataplane.errors import Invalid, SourceError
from dataplane.shapes import SourceColumn, TableShape
from dataplane.storage import StoredFile


@dataclass
class _FileReading(Reading):
    text: CsvText
    shape: TableShape
    origin: str

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        from dataplane.connectors.files.csv_batches import read_batches  # PyArrow is slow to import.

        return read_batches(self.text, [wanted.column.name for wanted in columns])


class FileSource(Connector):
    ReadOptions: ClassVar[type[BaseModel]] = FileOptions
    has_dictionary = False
    holds_files = True
    factory_form: ClassVar[FactoryForm] = FileForm()

    @abstractmethod
    def files_under(self, folder: str) -> list[StoredFile]:
        """At any depth below `folder`, which is empty or ends in a slash, and by full name, such as `2025/sales.csv`.

        It may also list files elsewhere. A folder that does not exist has none.
        """

    @abstractmethod
    def open(self, file: StoredFile) -> AbstractContextManager[BinaryIO]:
        """It must be able to seek: a remote file is downloaded to a temporary one."""

    def matching(self, table: TableRef) -> list[StoredFile]:
        """The table's files, of which the option `take` chooses. There is at least one."""
        pattern = table.file
        if not pattern:
            raise SourceError("The table names no file. Give it the name of one, or a pattern.", field="file")
        files = self.files_under(_fixed_folder(pattern))
        exact = [file for file in files if file.name == pattern]
        if found := exact or [file for file in files if _matches(file.name, pattern)]:
            return found
        raise SourceError(
            f"No file matches '{pattern}'. Add one to the source, or correct the table's file name; letter case counts.",
            field="file",
        )

    def options(self, table: TableRef) -> FileOptions:
        return parse(FileOptions, dict(table.options))

    def files(self) -> list[StoredFile]:
        return self.files_under("")

    def test(self) -> None:
        self.files()

    def discover(self) -> list[TableShape]:
        return []

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        newest = max(self.matching(table), key=lambda file: (file.modified_at, file.name))
        with self.open(newest) as file:
            text = CsvText(file, newest.name)
            columns = tuple(SourceColumn(column, TEXT, "text") for column in text.header)
            yield _FileReading(text, TableShape(table.schema, table.table, columns), newest.name)

    def close(self) -> None:
        """For a source that stays connected between readings."""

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


def _fixed_folder(pattern: str) -> str:
    start = pattern[: min(f"{pattern}*?[".index(wildcard) for wildcard in "*?[")]
    return start[: start.rfind("/") + 1]


def _matches(name: str, pattern: str) -> bool:
    """A wildcard stays within one folder, and passes over hidden files and the lock files of an open workbook."""
    names, patterns = name.split("/"), pattern.split("/")
    return len(names) == len(patterns) and all(map(fnmatchcase, names, patterns)) and not is_hidden(name)


def is_hidden(name: str) -> bool:
    return name.rpartition("/")[2].startswith((".", "~$"))

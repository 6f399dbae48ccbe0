"""What every source of files shares. One of them only has to list and open its files."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import BinaryIO, ClassVar

from pydantic import BaseModel

from dataplane.connectors.base import Connector, Reading, Scripts, TableRef, Wanted
from dataplane.connectors.factory_form import FactoryForm
from dataplane.connectors.files.choosing import fixed_folder, matches
from dataplane.connectors.files.form import FileForm
from dataplane.connectors.files.options import FileOptions
from dataplane.connectors.files.window import window_scripts
from dataplane.definitions import parse
from dataplane.errors import Invalid, SourceError
from dataplane.shapes import TableShape
from dataplane.storage import StoredFile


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

    def candidates(self, pattern: str) -> list[StoredFile]:
        """At least the files that match."""
        return self.files_under(fixed_folder(pattern))

    def matching(self, table: TableRef) -> list[StoredFile]:
        """The table's files, of which the option `take` chooses. There is at least one."""
        pattern = table.file
        if not pattern:
            raise SourceError("The table names no file. Give it the name of one, or a pattern.", field="file")
        files = self.candidates(pattern)
        exact = [file for file in files if file.name == pattern]
        if found := exact or [file for file in files if matches(file.name, pattern)]:
            return found
        raise SourceError(
            f"No file matches '{pattern}'. Add one, or correct the table's file name; letter case counts.",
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
        from dataplane.connectors.files.reading import FileReading  # PyArrow is slow to import.

        with ExitStack() as stack:
            yield FileReading(table, self.options(table), self.matching(table), self.open, stack)

    def close(self) -> None:
        """For a source that stays connected between readings."""

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return window_scripts(delta_columns)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        if expression.strip():
            raise Invalid(
                "A file is always read whole, so it cannot have a load filter. Remove the filter, and leave the rows "
                "out of the file instead.",
                field="load_filter",
            )
        return ""

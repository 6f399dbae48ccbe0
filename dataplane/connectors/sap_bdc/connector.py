"""SAP Business Data Cloud, as it exports to Azure storage: a folder of Parquet files for each table."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dataplane.connectors.base import NoOptions, Reading, TableRef
from dataplane.connectors.blob.connector import BlobConnector
from dataplane.connectors.sap_bdc.folders import by_table, is_delta_lake, parquet_files
from dataplane.errors import SourceError
from dataplane.shapes import TableShape
from dataplane.storage import StoredFile

SCHEMA = "SAP"


class SapBdcConnector(BlobConnector):
    source_type = "SAP_BDC"
    label = "SAP Business Data Cloud"
    ReadOptions = NoOptions
    has_dictionary = True
    holds_files = False  # Each export repeats the keys that changed, and the highest ETL_DATE must win.

    def discover(self) -> list[TableShape]:
        shapes = []
        for table, files in sorted(by_table(self.files()).items()):
            if parquet_files(files) and not is_delta_lake(files):
                with self._reading(TableRef(SCHEMA, table), files) as reading:
                    shapes.append(reading.shape)
        return shapes

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        files = by_table(self.files_under(f"{table.table}/")).get(table.table, [])
        if is_delta_lake(files):
            raise SourceError(
                f"'{table.table}' is a Delta Lake table, whose files also hold rows that were removed. Export it as "
                "plain Parquet.",
                field="table",
            )
        if not parquet_files(files):
            raise SourceError(
                f"The source has no folder '{table.table}' with Parquet files. Check the export and the table's name; "
                "letter case counts.",
                field="table",
            )
        with self._reading(table, files) as reading:
            yield reading

    @contextmanager
    def _reading(self, table: TableRef, files: list[StoredFile]) -> Iterator[Reading]:
        from dataplane.connectors.sap_bdc.reading import FolderReading  # PyArrow is slow to import.

        with ExitStack() as stack:
            yield FolderReading(table, parquet_files(files), self.open, stack)

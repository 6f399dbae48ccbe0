from io import BytesIO

import pytest

from dataplane.connectors.base import Surroundings, TableRef, Wanted
from dataplane.connectors.files import FileConnector
from dataplane.datatypes import TEXT
from dataplane.network import NetworkPolicy
from dataplane.shapes import SourceColumn
from dataplane.storage import Folder


class Uploads:
    def __init__(self, folder):
        self.folder = folder
        self.connector = FileConnector(FileConnector.Settings(), Surroundings(NetworkPolicy(), folder))

    def put(self, content, name="data.csv"):
        self.folder.write(name, BytesIO(content.encode() if isinstance(content, str) else content))

    def open(self, file="data.csv", known=(), **options):
        known_columns = tuple(SourceColumn(name, TEXT) for name in known)
        return self.connector.read(TableRef("files", "data", file, options, known_columns))

    def rows(self, file="data.csv", columns=None, **options):
        with self.open(file, **options) as reading:
            self.types = {column.name: str(column.type) for column in reading.shape.columns}
            self.suggested = reading.shape.hints.suggested_types
            by_name = {column.name: Wanted(column, column.type) for column in reading.shape.columns}
            self.header = list(by_name)
            self.extract = reading.extract("", [by_name[name] for name in columns or by_name], 1)
            self.batches = list(self.extract.batches)
        rows = [tuple(row.values()) for batch in self.batches for row in batch.to_pylist()]
        assert self.extract.rows == len(rows)
        return rows

    def read(self, content, name="data.csv", **options):
        self.put(content, name)
        return self.rows(name, **options)


@pytest.fixture
def uploads(tmp_path):
    return Uploads(Folder(tmp_path))

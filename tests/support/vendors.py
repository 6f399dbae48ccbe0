"""For the databases whose servers the tests cannot start."""

import os
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

import pytest
import sqlglot
from sqlglot import exp

from dataplane.connectors.base import WINDOW_START, TableRef, Wanted
from dataplane.datatypes import DataType
from dataplane.shapes import SourceColumn, TableShape

LOGIN = {"host": "127.0.0.1", "database": "SALES", "user": "yres", "password": "secret", "encryption": "none"}


def shape_of(kind, native_types):
    columns = tuple(SourceColumn(name, kind.catalogue.data_type(type_), type_) for name, type_ in native_types.items())
    return TableShape("SHOP", "T", columns)


def wanted_of(shape, stored=None):
    return [Wanted(column, DataType.model_validate(stored) if stored else column.type) for column in shape.columns]


def script_of(kind, shape, stored=None, deltas=(), start="", condition=""):
    scripts = kind.scripts(TableRef(shape.schema, shape.table), wanted_of(shape, stored), deltas)
    conditions = filter(None, (condition, scripts.window.replace(WINDOW_START, start)))
    return f"{scripts.select} WHERE 1 = 1{''.join(f' AND ({one})' for one in conditions)}"


def every_query(kind, shape):
    """What the runner and Data Factory send for such a table."""
    form, names = kind.factory_form, [column.name for column in shape.columns]
    opening, closing = form.around_script(shape, wanted_of(shape), None)
    tables = [TableRef("SHOP", "T"), TableRef("O'Neil", 'a"b')]
    return [
        kind.clock_query,
        *kind.catalogue.queries(None).values(),
        script_of(kind, shape, "text"),
        opening + script_of(kind, shape) + closing,
        *(script_of(kind, shape, deltas=[name], start="1") for name in names if name.startswith("DELTA")),
        *(form.test, form.shapes(None), form.shapes(tables), form.preview(shape, 20)),
    ]


def is_one_select(query):
    [statement] = sqlglot.parse(query, "oracle")
    return isinstance(statement, exp.Query) and not statement.find(exp.Placeholder)


def live_connection(variable):
    """From user:password@host:port/database?encryption=none. Other settings go in the query too."""
    if not (dsn := os.environ.get(variable)):
        pytest.skip(f"Set {variable} to run against a real server.")
    url = urlsplit(f"//{dsn}")
    login = {"user": unquote(url.username), "password": unquote(url.password), "database": url.path[1:]}
    return {"host": url.hostname, "port": url.port, **login, **dict(parse_qsl(url.query))}


def shapes_from(kind, database, tables):
    queries = kind.catalogue.queries(tables)
    return kind.catalogue.shapes({part: database.execute(query) for part, query in queries.items()})


class LiveTable:
    """A table in the schema of the DSN's user, who may create tables. `execute` runs a statement and commits."""

    def __init__(self, connector, execute):
        self.connector, self.execute = connector, execute
        self.ref = TableRef(connector.settings.user.upper(), f"YRES_{uuid4().hex[:12].upper()}")
        self.name = connector.syntax.qualified(self.ref)

    def fill(self, columns, *rows):
        self.execute(f"CREATE TABLE {self.name} ({columns})")
        for row in rows:
            self.execute(f"INSERT INTO {self.name} VALUES ({row})")

    def shape(self):
        with self.connector.read(self.ref) as reading:
            return reading.shape

    def rows(self, stored=None, **options):
        with self.connector.read(self.ref) as reading:
            script = script_of(self.connector, reading.shape, stored, **options)
            batches = reading.batches(script, wanted_of(reading.shape, stored)).batches
            return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]

    def ask(self, query):
        """As Data Factory would, but through the runner's driver."""
        with self.connector.read(self.ref), self.connector.explained("the query"):
            return self.connector.rows(query)

    def copy_query(self):
        shape = self.shape()
        opening, closing = self.connector.factory_form.around_script(shape, wanted_of(shape), None)
        return opening + script_of(self.connector, shape) + closing

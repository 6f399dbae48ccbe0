from contextlib import closing, suppress
from uuid import uuid4

import pytest

from dataplane.connectors.sqlserver import connector
from dataplane.warehouse.dialects.tsql.connection_strings import attributes, changed
from tests.dataplane.bench import Bench
from tests.dataplane.conftest import MSSQL_DSN


class TsqlDatabase:
    source_type, schema = "MSSQL_ADF", "dbo"

    def __init__(self):
        self.name = f"source_{uuid4().hex}"
        given = {key: value.strip("{}") for key, value in attributes(MSSQL_DSN).items()}
        host, _, port = given["SERVER"].removeprefix("tcp:").partition(",")
        self.driver = given["DRIVER"]
        self.connection = {
            "host": host,
            "port": int(port or 1433),
            "database": self.name,
            "user": given["UID"],
            "password": given["PWD"],
            "sslmode": "disable" if given.get("ENCRYPT") == "no" else "require",
        }

    def connect(self, database=None):
        import pyodbc

        pyodbc.pooling = False
        return closing(pyodbc.connect(changed(MSSQL_DSN, DATABASE=database or self.name), autocommit=True))

    def execute(self, sql, database=None):
        with self.connect(database) as connection:
            cursor = connection.execute(sql)
            while cursor.description is None and cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else None


@pytest.fixture
def tsql_db(monkeypatch):
    if not MSSQL_DSN:
        pytest.skip("YRES_TEST_MSSQL_DSN names no T-SQL engine.")
    database = TsqlDatabase()
    monkeypatch.setattr(connector, "DRIVER", database.driver)
    database.execute(f"CREATE DATABASE {database.name}", "master")
    yield database
    with suppress(Exception):  # Babelfish loses sight of idle sessions, and then keeps their database.
        database.execute(f"DROP DATABASE {database.name}", "master")


@pytest.fixture
def tsql(planes_on, tsql_db):
    """Into a PostgreSQL warehouse."""
    return Bench(planes_on("postgresql").new(), tsql_db)

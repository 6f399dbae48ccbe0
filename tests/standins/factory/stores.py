"""What activities do outside the factory: in the warehouse, at a database source and in Blob storage."""

import io
import ipaddress
import json
import os
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from uuid import UUID

import psycopg
import pyarrow.parquet
import pymysql
import sqlalchemy as sa
from pymysql.constants import CLIENT

from dataplane.warehouse import connections
from dataplane.warehouse.dialects.tsql.connection_strings import changed
from tests.standins.factory import interim

LOOKUP_ROWS, LOOKUP_BYTES = 5000, 4 * 2**20
_AT_SOURCE = "Failure happened on 'Source' side."
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_PARAMETER_TYPES = {"String": str, "Int32": int, "Int64": int, "Guid": lambda value: str(UUID(value))}


class ActivityFailure(Exception):
    pass


def _nothing(*_):
    pass


@dataclass
class Surroundings:
    warehouse: Callable  # (server, database) -> Warehouse
    secret: Callable  # (vault's URL, name) -> str
    blob: Callable  # (endpoint, container, path) -> bytes
    reach: Callable = lambda runtime, host, port: (host, port)  # Where that host is, as this runtime sees it.
    on_activity: Callable = _nothing  # (ActivityRun), before each attempt. It may raise ActivityFailure.
    after_activity: Callable = _nothing  # The same once an attempt has done its work, as when its answer is lost.
    on_expression: Callable = _nothing  # (text, context, value)


@contextmanager
def failing_as(prefix):
    try:
        yield
    except ActivityFailure:
        raise
    except Exception as error:
        cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
        text = cause.diag.message_primary if isinstance(cause, psycopg.Error) else None
        raise ActivityFailure(f"{prefix} {text or (cause.args[-1] if cause.args else repr(cause))}") from None


@contextmanager
def connected(surroundings, linked_service):
    assert linked_service["type"] == "AzureSqlDatabase"
    properties = linked_service["typeProperties"]
    warehouse = surroundings.warehouse(properties["server"], properties["database"])
    with connections.borrowed(warehouse.dialect, warehouse.login) as connection:
        try:
            yield _Database(connection, warehouse.dialect)
        finally:
            # As the factory's pool resets a connection.
            if connection.dialect.name == "mssql" and not connection.invalidated:
                connection.exec_driver_sql("DECLARE @none varbinary(128) = 0x0000000000000000; SET CONTEXT_INFO @none")


class _Database:
    """Azure SQL, for which PostgreSQL may stand in."""

    def __init__(self, connection, dialect):
        self._connection, self._name = connection, dialect.name
        self._is_postgres = connection.dialect.name == "postgresql"

    def _send(self, sql, values=()):
        return self._connection.exec_driver_sql(sql.replace("?", "%s") if self._is_postgres else sql, tuple(values))

    def run(self, script):
        self._connection.exec_driver_sql(script, execution_options={"no_parameters": True})

    def call(self, name, parameters):
        schema, name = (part.strip("[]") for part in name.split("."))
        values = [None if p["value"] is None else _PARAMETER_TYPES[p["type"]](p["value"]) for p in parameters.values()]
        if self._is_postgres:
            kind = "SELECT prokind FROM pg_proc WHERE pronamespace = ?::regnamespace AND proname = lower(?)"
            verb = "CALL" if self._send(kind, [schema, name]).scalar_one() == "p" else "SELECT * FROM"
            named = ", ".join(f"{self._name('@' + key)} => ?" for key in parameters)
            texts = [None if value is None else str(value) for value in values]
            result = self._send(f"{verb} {self._name(schema, name)}({named})", texts)
        else:
            named = ", ".join(f"@{key} = ?" for key in parameters)
            result = self._send(f"EXEC {self._name(schema, name)} {named}", values)
        return [dict(row) for row in result.mappings()] if result.returns_rows else None

    def insert(self, table, names, rows, *, may_truncate):
        fold = (lambda name: name.encode().lower().decode()) if self._is_postgres else str
        described = self._send(
            "SELECT column_name, data_type, numeric_precision, numeric_scale FROM information_schema.columns "
            "WHERE table_schema = ? AND table_name = ?",
            [fold(table["schema"]), fold(table["table"])],
        )
        types = {name: rest for name, *rest in described}
        if missing := [name for name in names if fold(name) not in types]:
            raise ValueError(f"The column {missing[0]} is not found in the sink. Names are case-sensitive.")
        sink = [types[fold(name)] for name in names]
        rows = [
            [
                interim.converted(value, *type_, may_truncate=may_truncate)
                for value, type_ in zip(row, sink, strict=True)
            ]
            for row in rows
        ]
        into = f"{self._name(table['schema'], table['table'])} ({', '.join(map(self._name, names))})"
        if self._is_postgres:
            with self._connection.connection.driver_connection.cursor().copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        places = ", ".join(f"CAST(? AS {_uncut(*type_)})" for type_ in sink)
        size = max(1, min(100, 1000 // len(names)))
        for some in (rows[first : first + size] for first in range(0, len(rows), size)):
            values = [_for_odbc(value) for row in some for value in row]
            self._send(f"INSERT INTO {into} VALUES {', '.join([f'({places})'] * len(some))}", values)


def _uncut(name, precision, scale):
    """A type that takes the value whole, so that the insert refuses one that is too long."""
    if name in ("numeric", "decimal"):
        return f"{name}({precision}, {scale})"
    return f"{name}(max)" if name in ("nvarchar", "varbinary") else name


def _for_odbc(value):
    """As text where the driver would drop digits."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value) if isinstance(value, date | time | UUID) else value


def look_up(surroundings, dataset, source):
    if source["type"] != "AzureSqlSource":
        names, rows = _read(surroundings, dataset, source)
        return [dict(zip(names, row, strict=True)) for row in rows]
    with (
        failing_as("A database operation failed with the following error:"),
        connected(surroundings, dataset["linkedServiceName"]) as database,
    ):
        return database.call(source["sqlReaderStoredProcedureName"], source.get("storedProcedureParameters", {}))


def lookup_output(rows, *, first_row_only):
    if rows is None:
        raise ActivityFailure("The stored procedure returned no result set.")
    text = json.dumps(rows[: 1 if first_row_only else LOOKUP_ROWS], default=str)
    if len(text) > LOOKUP_BYTES:
        raise ActivityFailure("The size of the Lookup's result exceeds 4 MB.")
    rows = json.loads(text)
    if first_row_only:
        return {"firstRow": rows[0]} if rows else {}
    return {"count": len(rows), "value": rows}


def _login(surroundings, linked_service, host, port):
    """Host, port and password."""
    runtime = linked_service.get("connectVia", {}).get("referenceName", "AutoResolveIntegrationRuntime")
    host, port = surroundings.reach(runtime, host, port)
    host = "127.0.0.1" if host == "localhost" else host
    if not (host.replace(".", "").isdigit() and ipaddress.ip_address(host).is_loopback):
        raise ValueError(f"{runtime} cannot reach {host}.")
    secret = linked_service["typeProperties"]["password"]
    assert secret["type"] == "AzureKeyVaultSecret", "A password may only come from Key Vault."
    return host, port, surroundings.secret(secret["store"]["typeProperties"]["baseUrl"], secret["secretName"])


def _first_result(cursor, query):
    cursor.execute(query)
    while cursor.description is None and cursor.nextset():
        pass
    return [column[0] for column in cursor.description], cursor.fetchall()


def _read_mysql(surroundings, linked_service, dataset, source):
    properties = linked_service["typeProperties"]
    host, port, password = _login(surroundings, linked_service, properties["server"], properties["port"])
    with pymysql.connect(
        host=host,
        port=port,
        database=properties["database"],
        user=properties["username"],
        password=password,
        ssl_disabled=properties["sslMode"] == 0,
        client_flag=CLIENT.MULTI_STATEMENTS,
    ) as connection:
        return _first_result(connection.cursor(), source["query"])


def _read_sql_server(surroundings, linked_service, dataset, source):
    import pyodbc

    properties = linked_service["typeProperties"]
    host, port, password = _login(surroundings, linked_service, *properties["server"].removeprefix("tcp:").split(","))
    login = {"DATABASE": properties["database"], "UID": properties["userName"], "PWD": password}
    dsn = changed(os.environ["YRES_TEST_MSSQL_DSN"], SERVER=f"{host},{port}", **login)
    with closing(pyodbc.connect(dsn, autocommit=True)) as connection:
        if "Babelfish" in connection.execute("SELECT @@VERSION").fetchval():
            # It cannot change the level after a batch's first query. This holds for this session only.
            connection.execute("EXEC sp_babelfish_configure 'escape_hatch_set_transaction_isolation_level', 'ignore'")
        return _first_result(connection.cursor(), source["sqlReaderQuery"])


def _read_postgres(surroundings, linked_service, dataset, source):
    properties = linked_service["typeProperties"]
    host, port, password = _login(surroundings, linked_service, properties["server"], properties["port"])
    with psycopg.connect(
        host=host,
        port=port,
        dbname=properties["database"],
        user=properties["username"],
        password=password,
        sslmode=_SSL_MODES[properties["sslMode"]],
        client_encoding="UTF8",
        connect_timeout=5,
        autocommit=True,
    ) as connection:
        interim.read_like_npgsql(connection)
        cursor = connection.execute(source["query"])
        while cursor.description is None and cursor.nextset():
            pass
        for column in cursor.description:
            interim.refuse_unreadable(column)
        return [column.name for column in cursor.description], cursor.fetchall()


def _read_parquet(surroundings, linked_service, dataset, source):
    location = dataset["typeProperties"]["location"]
    path = f"{location['folderPath']}/{location['fileName']}"
    content = surroundings.blob(linked_service["typeProperties"]["serviceEndpoint"], location["container"], path)
    table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False)
    return table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True))


_READERS = {
    ("PostgreSqlV2", "PostgreSqlV2Table", "PostgreSqlV2Source"): _read_postgres,
    ("MySql", "MySqlTable", "MySqlSource"): _read_mysql,
    ("SqlServer", "SqlServerTable", "SqlServerSource"): _read_sql_server,
    ("AzureBlobStorage", "Parquet", "ParquetSource"): _read_parquet,
}


def _read(surroundings, dataset, source):
    with failing_as(_AT_SOURCE):
        read = _READERS[dataset["linkedServiceName"]["type"], dataset["type"], source["type"]]
        return read(surroundings, dataset["linkedServiceName"], dataset, source)


def copy(surroundings, properties, origin, destination):
    """`origin` and `destination` are datasets, each with its linked service in place of the reference."""
    source, sink, translator = properties["source"], properties["sink"], properties["translator"]
    names, rows = _read(surroundings, origin, source)
    with failing_as(_AT_SOURCE):
        added = {column["name"]: column["value"] for column in source.get("additionalColumns", ())}
        if added.keys() & names:
            raise ValueError("An additional column has the name of one in the source.")
        names = [*names, *added]
        places = [names.index(mapping["source"]["name"]) for mapping in translator["mappings"]]
        rows = [[whole[place] for place in places] for whole in ((*row, *added.values()) for row in rows)]
    with (
        failing_as("Failure happened on 'Sink' side."),
        connected(surroundings, destination["linkedServiceName"]) as database,
    ):
        if script := sink.get("preCopyScript"):
            database.run(script)
        database.insert(
            destination["typeProperties"],
            [mapping["sink"]["name"] for mapping in translator["mappings"]],
            rows,
            may_truncate=translator.get("typeConversionSettings", {}).get("allowDataTruncation", True),
        )
    return {"rowsRead": len(rows), "rowsCopied": len(rows)}

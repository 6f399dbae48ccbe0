"""A SQL Server or Azure SQL source in Data Factory."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dataplane.connectors.base import Wanted
from dataplane.connectors.factory_form import Json, Place, literal
from dataplane.connectors.sql.form import DECIMAL_DIGITS, PREVIEW_CHARACTERS, DatabaseForm
from dataplane.connectors.sqlserver.syntax import HAS_SNAPSHOTS, SESSION, USE_SNAPSHOTS
from dataplane.connectors.sqlserver.types import SEVENTH_TYPE
from dataplane.datatypes import Kind
from dataplane.shapes import TableShape


class SqlServerForm(DatabaseForm):
    around_query = (f"{SESSION}IF EXISTS ({HAS_SNAPSHOTS}) {USE_SNAPSHOTS}; ", "")
    differences = f"Data Factory fails on a number of over {DECIMAL_DIGITS} digits unless its column is stored as text."

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        properties = {
            "server": literal(f"tcp:{connection['host']},{connection['port']}"),
            "database": literal(connection["database"]),
            "authenticationType": "SQL",
            "userName": literal(connection["user"]),
            "password": place.secret("password"),
            "encrypt": "optional" if connection["sslmode"] == "disable" else "mandatory",
            "trustServerCertificate": connection["sslmode"] != "verify-full",
            "connectTimeout": 30,
            "pooling": False,
        }
        return {"type": "SqlServer", "version": "2.0", "typeProperties": properties}

    def dataset(self, place: Place) -> Json:
        return {"type": "SqlServerTable"}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "SqlServerSource", "sqlReaderQuery": query, "queryTimeout": timeout}

    def json_array(self, values: Sequence[str]) -> str:
        """SQL Server has JSON_ARRAY only since 2022. Catalogue columns differ in collation."""
        texts = (f"CAST({value} AS nvarchar(max)) COLLATE DATABASE_DEFAULT" for value in values)
        parts = (f"""COALESCE(N'"' + STRING_ESCAPE({text}, 'json') + N'"', N'null')""" for text in texts)
        return "N'[' + " + " + N',' + ".join(parts) + " + N']'"

    def failure(self, message: str, varying: str) -> str:
        return f"CAST(CONCAT({self.syntax.constant(message)}, SPACE({varying} * 0)) AS int)"

    def first_rows(self, fields: str, table: str, limit: int) -> str:
        return f"SELECT TOP ({limit:d}) {fields} FROM {table}"

    def shortened(self, text: str) -> str:
        return f"LEFT({text}, {PREVIEW_CHARACTERS})"

    def passage(self, field: str, wanted: Wanted) -> str:
        return self.decimal(field, wanted) if wanted.stored.kind is Kind.DECIMAL else field

    def is_unchanged(self, shape: TableShape, chosen: Collection[str] | None) -> str:
        at_source = tuple(column for column in shape.columns if column.native_type != SEVENTH_TYPE)
        return super().is_unchanged(replace(shape, columns=at_source), chosen)

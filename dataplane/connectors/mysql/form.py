"""A MySQL or MariaDB source in Data Factory."""

from collections.abc import Mapping, Sequence
from typing import Any

from dataplane.connectors.base import Wanted
from dataplane.connectors.factory_form import Json, Place, literal
from dataplane.connectors.mysql.syntax import SESSION
from dataplane.connectors.mysql.types import DATES
from dataplane.connectors.sql.form import DECIMAL_DIGITS, DatabaseForm
from dataplane.datatypes import INTEGER_DIGITS, Kind

_SSL_MODES = {"disable": 0, "prefer": 1, "require": 2, "verify-full": 4}


class MySqlForm(DatabaseForm):
    around_query = (f"{SESSION}; ", "")
    differences = (
        "Data Factory stores zero dates as NULL without counting them, and fails on a number of over "
        f"{DECIMAL_DIGITS} digits unless its column is stored as text."
    )

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        properties = {
            "driverVersion": "v2",
            "server": literal(connection["host"]),
            "port": connection["port"],
            "database": literal(connection["database"]),
            "username": literal(connection["user"]),
            "password": place.secret("password"),
            "sslMode": _SSL_MODES[connection["sslmode"]],
            "useSystemTrustStore": 1,
            "guidFormat": "None",  # Or it takes each char(36) for a UUID.
            "treatTinyAsBoolean": False,
        }
        return {"type": "MySql", "typeProperties": properties}

    def dataset(self, place: Place) -> Json:
        return {"type": "MySqlTable"}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "MySqlSource", "query": query, "queryTimeout": timeout}

    def json_array(self, values: Sequence[str]) -> str:
        # Catalogue columns differ in collation, and MySQL gives some as binary.
        texts = ", ".join(f"CONVERT({value} USING utf8mb4)" for value in values)
        return f"CAST(JSON_ARRAY({texts}) AS CHAR CHARACTER SET utf8mb4)"

    def failure(self, message: str, varying: str) -> str:
        """An overflow, whose error quotes the expression."""
        return f"~0 + (LENGTH({self.syntax.constant(message)}) + {varying})"

    def first_rows(self, fields: str, table: str, limit: int) -> str:
        return f"SELECT {fields} FROM {table} LIMIT {limit:d}"

    def passage(self, field: str, wanted: Wanted) -> str:
        kind = wanted.stored.kind
        if kind in DATES:
            value = f"DATE_FORMAT({field}, '%Y-%m-%dT%H:%i:%s.%f+00:00')" if kind is Kind.TIMESTAMPTZ else field
            return f"CASE WHEN LEFT({field}, 10) <> '0000-00-00' THEN {value} END"
        if kind is Kind.BOOLEAN:
            return f"CASE {field} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"
        if kind in INTEGER_DIGITS:
            return f"CAST({field} AS SIGNED)"
        if kind is Kind.DECIMAL:
            value = f"CAST({field} AS DECIMAL({wanted.stored.precision or 65}, {wanted.stored.scale or 0}))"
            return self.decimal(value, wanted)
        return self.syntax.number_text(field) if kind is Kind.UUID else field

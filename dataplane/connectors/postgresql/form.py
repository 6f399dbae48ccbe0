"""A PostgreSQL source in Data Factory, whose Copy holds each value in a .NET type on its way."""

import json
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dataplane.connectors.base import TableRef, Wanted
from dataplane.connectors.factory_form import FactoryForm, Json, Place, Questions, field_name, literal
from dataplane.connectors.postgresql import catalogue
from dataplane.connectors.postgresql.connection import TRANSACTION_SETTINGS
from dataplane.connectors.postgresql.scripts import constant, qualified, quoted
from dataplane.connectors.postgresql.types import type_name
from dataplane.connectors.sql.form import DECIMAL_DIGITS, PREVIEW_CHARACTERS
from dataplane.connectors.sql.settings import LOCK_SECONDS
from dataplane.datatypes import DataType, Kind
from dataplane.shapes import TableShape

_SSL_MODES = {"disable": 0, "prefer": 2, "require": 3, "verify-full": 5}
_SQL_SERVER_DIGITS = 38
_AS_TEXT = (Kind.INTERVAL, Kind.JSON, Kind.JSONB)

_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; " + "".join(
    f"SET LOCAL {name} = '{value}'; "
    for name, value in {**TRANSACTION_SETTINGS, "lock_timeout": f"{LOCK_SECONDS}s"}.items()
)
_COMMIT = "; COMMIT"

# The driver would turn infinity into the year 9999, and SQL Server a tiny float into zero.
_YEARS = ("{0} >= '0001-01-01' AND {0} < '10000-01-01'", "infinity, or a year past 1 to 9999")
_FLOATS = "NaN, infinity or a number too near to zero"
_LIMITS = {
    Kind.DATE: _YEARS,
    Kind.TIMESTAMP: _YEARS,
    Kind.TIMESTAMPTZ: _YEARS,
    Kind.TIME: ("{0} < '24:00'", "24:00"),
    Kind.REAL: (f"{{0}} = 0 OR (abs({{0}}) >= {2.0**-126}::float8 AND abs({{0}}) < 'Infinity')", _FLOATS),
    Kind.DOUBLE: (f"{{0}} = 0 OR (abs({{0}}) >= {sys.float_info.min}::float8 AND abs({{0}}) < 'Infinity')", _FLOATS),
}


def _failure(*parts: str) -> str:
    """An integer that cannot be computed, which is how a query raises an error. concat() keeps it from being folded."""
    return f"concat('[source] ', {', '.join(parts)})::int"


def _passage(value: str, stored: DataType) -> tuple[str, str, tuple[str, str] | None]:
    """How a value travels, in which type, and which values get through unharmed that way."""
    is_decimal = stored.kind is Kind.DECIMAL
    if stored.array or stored.kind in _AS_TEXT or (is_decimal and (stored.precision or 1000) > _SQL_SERVER_DIGITS):
        return f"{value}::text", "text", None
    if is_decimal and (stored.precision or 0) > DECIMAL_DIGITS:
        # The Copy reads no such column, but it does turn text into one. It would round what it cannot hold.
        short = rf"regexp_replace({value}::text, '(\.\d*[1-9])0+$|\.0+$', '\1')"
        fits = f"{{0}} <> 'NaN' AND length(translate(ltrim({short}, '-0'), '.', '')) <= {DECIMAL_DIGITS}"
        return short, "text", (fits, f"NaN, or a number of over {DECIMAL_DIGITS} digits")
    if is_decimal:
        return value, type_name(stored), ("{0} <> 'NaN'", "NaN")
    if stored.kind is Kind.TIMESTAMPTZ:
        # As a timestamp it would lose its zone, and get that of the runtime's machine.
        return f"""to_char({value}, 'YYYY-MM-DD"T"HH24:MI:SS.US"+00:00"')""", "text", _YEARS
    return value, type_name(stored), _LIMITS.get(stored.kind)


def _field(position: int, wanted: Wanted) -> str:
    name = field_name(position)
    sent, type_, limit = _passage(name, wanted.stored)
    if limit:
        fits, what = limit
        cause = (
            f"Column '{wanted.column.name}' holds {what}, which Data Factory cannot copy exactly. Correct it, or store "
            "the column as text."
        )
        sent = f"CASE WHEN NOT ({fits.format(name)}) THEN {_failure(constant(cause))}::text::{type_} ELSE {sent} END"
        sent = f"({sent})::{type_}"
    return f"{sent} AS {name}"


def _is_unchanged(shape: TableShape, chosen: Collection[str] | None) -> str:
    """A condition that holds, or fails the query."""
    expected = ", ".join(
        f"({constant(column.name)}, {constant(column.native_type)})"
        for column in shape.columns
        if chosen is None or column.name in chosen
    )
    found = catalogue.columns_query(f"{constant(qualified(TableRef(shape.schema, shape.table)))}::regclass")
    if chosen is not None:
        found += f" AND a.attname::text IN ({', '.join(map(constant, chosen))})"
    cause = _failure(
        "'These columns changed at the source: '",
        "string_agg(DISTINCT name, ', ')",
        "'. Start the load from Yres, which follows the source''s structure first.'",
    )
    return (
        f"(SELECT CASE WHEN count(*) > 0 THEN {cause} ELSE 0 END FROM (VALUES {expected}) expected (name, type) "
        f"FULL JOIN ({found}) found (name, type) USING (name, type) "
        "WHERE expected.name IS NULL OR found.name IS NULL) = 0"
    )


def _question(answer: str, rest: str) -> str:
    """Fields 0 and 1 say whose question it is, and when it was asked."""
    return f"{_BEGIN}SELECT row_number() OVER () AS {field_name(2)}, {answer}::text AS {field_name(3)} {rest}{_COMMIT}"


class _Questions(Questions):
    test = _question("'reachable'", "")

    def shapes(self, tables: Sequence[TableRef] | None) -> str:
        named = None if tables is None else [(constant(table.schema), constant(table.table)) for table in tables]
        rows = f"FROM ({catalogue.shapes_query(named)}) q (a, b, c, d, e, f, g)"
        return _question("json_build_array(a, b, c, d, e, f, g)", rows)

    def read_shapes(self, answers: Sequence[str]) -> list[TableShape]:
        return catalogue.shapes_from([json.loads(answer) for answer in answers])

    def preview(self, shape: TableShape, limit: int) -> str:
        cells = ", ".join(f"left({quoted(column.name)}::text, {PREVIEW_CHARACTERS})" for column in shape.columns)
        rows = f"FROM {qualified(TableRef(shape.schema, shape.table))} LIMIT {limit:d}"
        return _question(f"to_json(ARRAY[{cells}])", rows)


class PostgresForm(FactoryForm):
    questions = _Questions()
    around_query = (_BEGIN, _COMMIT)

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        properties = {
            "server": literal(connection["host"]),
            "port": connection["port"],
            "database": literal(connection["database"]),
            "username": literal(connection["user"]),
            "password": place.secret("password"),
            "authenticationType": "Basic",
            "sslMode": _SSL_MODES[connection["sslmode"]],
            # `require` checks no certificate. Npgsql before version 8 refuses that mode unless it is told so.
            "trustServerCertificate": connection["sslmode"] == "require",
            "connectionTimeout": 30,
            "pooling": False,
        }
        return {"type": "PostgreSqlV2", "typeProperties": properties}

    def dataset(self, place: Place) -> Json:
        return {"type": "PostgreSqlV2Table"}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "PostgreSqlV2Source", "query": query, "queryTimeout": timeout}

    def around_script(
        self, shape: TableShape, columns: Sequence[Wanted], chosen: Collection[str] | None
    ) -> tuple[str, str]:
        fields = ", ".join(_field(position, wanted) for position, wanted in enumerate(columns, 1))
        names = ", ".join(field_name(position) for position in range(1, len(columns) + 1))
        return f"{_BEGIN}SELECT {fields} FROM (", f") q ({names}) WHERE {_is_unchanged(shape, chosen)}{_COMMIT}"

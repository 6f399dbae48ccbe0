"""A Db2 source in Data Factory."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

from dataplane.connectors.base import Wanted
from dataplane.connectors.factory_form import Json, Place, literal
from dataplane.connectors.sql.exact_text import not_shown, within_copy_digits
from dataplane.connectors.sql.form import PREVIEW_CHARACTERS, DatabaseForm
from dataplane.datatypes import Kind
from dataplane.shapes import SourceColumn

_LONGEST_MESSAGE = 70


class Db2Form(DatabaseForm):
    differences = (
        "Data Factory creates packages in the database on first use, so its user needs BINDADD. A number of over 28 "
        "digits fails the load unless its column is stored as text."
    )

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        host = connection["host"]
        properties = {
            "server": f"{f'[{host}]' if ':' in host else host}:{connection['port']}",
            "database": literal(connection["database"]),
            "authenticationType": "Basic",
            "username": literal(connection["user"]),
            "password": place.secret("password"),
        }
        tls = {"certificateCommonName": host} if connection["encryption"] == "tls" else {}
        return {"type": "Db2", "typeProperties": properties | tls}

    def dataset(self, place: Place) -> Json:
        return {"type": "Db2Table"}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "Db2Source", "query": query, "queryTimeout": timeout}

    def json_array(self, values: Sequence[str]) -> str:
        return f"JSON_ARRAY({', '.join(values)} NULL ON NULL)"

    def failure(self, message: str, varying: str) -> str:
        text = self.syntax.constant(shorten(message, _LONGEST_MESSAGE, placeholder=""))
        return f"CAST(RAISE_ERROR('70001', {text}) AS INTEGER)"

    def any_order(self) -> str:
        return ""

    def shortened(self, text: str) -> str:
        """SUBSTR fails on a shorter column, and JSON_ARRAY takes no graphic string."""
        return f"CAST(SUBSTRING({text}, 1, {PREVIEW_CHARACTERS}, CODEUNITS32) AS VARCHAR({4 * PREVIEW_CHARACTERS}))"

    def cell(self, column: SourceColumn) -> str:
        return not_shown(self.syntax, column) if column.type.kind is Kind.BINARY else super().cell(column)

    def passage(self, field: str, wanted: Wanted) -> str:
        return within_copy_digits(self.syntax, field, wanted)

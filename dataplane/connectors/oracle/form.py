"""An Oracle source in Data Factory, through version 2.0 of its connector."""

from collections.abc import Mapping, Sequence
from typing import Any

from dataplane.connectors.base import Wanted
from dataplane.connectors.factory_form import Json, Place, literal
from dataplane.connectors.oracle.connection import SESSION
from dataplane.connectors.sql.drivers import LOGIN_SECONDS
from dataplane.connectors.sql.exact_text import not_shown, within_copy_digits
from dataplane.connectors.sql.form import DatabaseForm
from dataplane.datatypes import Kind
from dataplane.shapes import SourceColumn

_SHORT_LOB = 4000  # Those up to this size come with their row.
# Oracle's own encryption, which the connector demands by default. Inside TLS, a server refuses it.
_NATIVE_ENCRYPTION = {"tls": "accepted", "none": "requested"}


class OracleForm(DatabaseForm):
    differences = (
        "Data Factory needs Oracle 19c or later, and trusts only the certificate authorities of its runtime. A number "
        "of over 28 digits fails the load unless its column is stored as text."
    )

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        is_tls = connection["encryption"] == "tls"
        server = (
            f"(DESCRIPTION=(CONNECT_TIMEOUT={LOGIN_SECONDS})"
            f"(ADDRESS=(PROTOCOL={'tcps' if is_tls else 'tcp'})(HOST={connection['host']})(PORT={connection['port']}))"
            f"(CONNECT_DATA=({connection['connect_by'].upper()}={connection['database']}))"
            f"{'(SECURITY=(SSL_SERVER_DN_MATCH=yes))' if is_tls else ''})"
        )
        properties = {
            "server": server,
            "authenticationType": "Basic",
            "username": literal(connection["user"]),
            "password": place.secret("password"),
            "encryptionClient": _NATIVE_ENCRYPTION[connection["encryption"]],
            "encryptionTypesClient": "(AES256, AES192, AES128)",
            "cryptoChecksumClient": _NATIVE_ENCRYPTION[connection["encryption"]],
            "cryptoChecksumTypesClient": "(SHA512, SHA384, SHA256)",
            "initializationString": SESSION,
            "initialLobFetchSize": _SHORT_LOB,
        }
        return {"type": "Oracle", "version": "2.0", "typeProperties": properties}

    def dataset(self, place: Place) -> Json:
        return {"type": "OracleTable"}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "OracleSource", "oracleReaderQuery": query, "queryTimeout": timeout}

    def json_array(self, values: Sequence[str]) -> str:
        return f"JSON_ARRAY({', '.join(values)} NULL ON NULL RETURNING CLOB)"

    def failure(self, message: str, varying: str) -> str:
        return f"TO_NUMBER({self.syntax.constant(f'[source] {message} ')} || {varying})"

    def cell(self, column: SourceColumn) -> str:
        if column.type.kind is Kind.BINARY or column.native_type == "LONG":  # No function takes a LONG.
            return not_shown(self.syntax, column)
        return f"TO_CHAR({super().cell(column)})"

    def passage(self, field: str, wanted: Wanted) -> str:
        return within_copy_digits(self.syntax, field, wanted)

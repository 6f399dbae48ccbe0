"""Opening a session with python-oracledb in thin mode, which needs no Oracle client."""

import re
import ssl
from typing import Any, Literal

from pydantic import Field, field_validator

from dataplane.connectors.oracle.redirects import guarded_sockets
from dataplane.connectors.sql.drivers import LOGIN_SECONDS, optional_driver
from dataplane.connectors.sql.settings import CONNECT_SECONDS, ServerSettings, port_field
from dataplane.errors import SourceError
from dataplane.network import NetworkPolicy

SESSION = (
    "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_CALENDAR = 'GREGORIAN' NLS_NUMERIC_CHARACTERS = '.,' "
    "NLS_COMP = 'BINARY' NLS_SORT = 'BINARY' NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
    "NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'"
)


class OracleSettings(ServerSettings):
    port: int = port_field(2484)
    database: str = Field(title="Service name or SID", description="Such as FREEPDB1 or sales.example.com.")
    connect_by: Literal["service_name", "sid"] = Field(
        default="service_name", title="Connect by", description="A pluggable database has only a service name."
    )
    encryption: Literal["tls", "none"] = Field(
        default="tls", title="Encryption", description="The usual port is 2484 with TLS, and 1521 without."
    )
    certificate: str = Field(
        default="",
        max_length=100_000,
        title="Certificate authority",
        description="In PEM form, if the server's certificate is not from a public authority.",
        json_schema_extra={"multiline": True, "when": {"encryption": ["tls"]}},
    )

    @field_validator("database")
    @classmethod
    def _is_only_a_name(cls, database: str) -> str:
        """It goes into a connect descriptor, which could name other hosts and local files."""
        if not re.fullmatch(r"[\w.$#-]{1,255}", database := database.strip(), re.ASCII):
            raise ValueError("Enter only the service name or SID, without a host, port or descriptor")
        return database


class _NamedHost(ssl.SSLContext):
    """The driver gets an address, and the certificate holds the host's name."""

    host: str

    def wrap_socket(self, *arguments: Any, **options: Any) -> ssl.SSLSocket:
        self.check_hostname = True  # The driver switches it off.
        options["server_hostname"] = self.host
        return super().wrap_socket(*arguments, **options)


def _tls(settings: OracleSettings) -> dict[str, Any]:
    context = _NamedHost(ssl.PROTOCOL_TLS_CLIENT)
    context.host = settings.host
    try:
        if settings.certificate:
            context.load_verify_locations(cadata=settings.certificate)
        else:
            context.load_default_certs()
    except (ssl.SSLError, TypeError):
        raise SourceError("The certificate cannot be read. Paste it in PEM form.", field="certificate") from None
    return {"protocol": "tcps", "ssl_context": context, "ssl_server_dn_match": False}


def connect(settings: OracleSettings, address: str, network: NetworkPolicy) -> Any:
    oracledb = optional_driver("oracledb", "oracle")
    options = {settings.connect_by: settings.database} | (_tls(settings) if settings.encryption == "tls" else {})
    with guarded_sockets(network, LOGIN_SECONDS):
        connection = oracledb.connect(
            host=address,
            port=settings.port,
            user=settings.user,
            password=settings.password.get_secret_value(),
            program="Yres",
            tcp_connect_timeout=CONNECT_SECONDS,
            expire_time=1,  # Minutes before a silent server is probed.
            **options,
        )
        connection.cursor().execute(SESSION)
    inline = {
        oracledb.DB_TYPE_CLOB: oracledb.DB_TYPE_LONG,
        oracledb.DB_TYPE_NCLOB: oracledb.DB_TYPE_LONG_NVARCHAR,
        oracledb.DB_TYPE_BLOB: oracledb.DB_TYPE_LONG_RAW,
    }

    def as_sent(cursor: Any, column: Any) -> Any:
        """The driver would fetch each LOB by itself, and parse text that has an IS JSON constraint."""
        if column.type_code in inline or column.is_json:
            return cursor.var(inline.get(column.type_code, column.type_code), arraysize=cursor.arraysize)
        return None

    connection.outputtypehandler = as_sent
    return connection

"""PyMySQL's connection, on a socket of our own and with a faster way to read rows."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pymysql

from dataplane.connectors.mysql.packets import Rows
from dataplane.connectors.mysql.settings import MySqlSettings
from dataplane.connectors.mysql.syntax import SESSION
from dataplane.connectors.sql.settings import CONNECT_SECONDS
from dataplane.errors import SourceError

_TOO_LARGE = 1301  # The server gave NULL for a value over its max_allowed_packet.


def _encryption(sslmode: str) -> dict[str, Any]:
    if sslmode in ("prefer", "disable"):
        return {"ssl_disabled": sslmode == "disable"}
    context = ssl.create_default_context()
    if sslmode == "require":
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return {"ssl": context}


def _keep_alive(wire: socket.socket) -> None:
    """A server that vanishes without a word is noticed within a minute."""
    wire.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3, "TCP_NODELAY": 1}.items():
        if hasattr(socket, name):
            wire.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def connect(settings: MySqlSettings, address: str) -> Any:
    connection: Any = pymysql.Connection(
        host=settings.host,  # Only for the certificate.
        port=settings.port,
        database=settings.database,
        user=settings.user,
        password=settings.password.get_secret_value().encode(),
        charset="utf8mb4",
        local_infile=False,  # Or the server could ask for any file of this machine.
        autocommit=True,
        program_name="Yres",
        init_command=SESSION,
        read_timeout=CONNECT_SECONDS,
        defer_connect=True,
        **_encryption(settings.sslmode),
    )
    with ExitStack() as on_failure:
        wire = on_failure.enter_context(socket.create_connection((address, settings.port), CONNECT_SECONDS))
        _keep_alive(wire)
        connection.connect(wire)
        on_failure.pop_all()
    connection._read_timeout = None
    return connection


def read(connection: Any, script: str) -> Iterator[list[pa.Array]]:
    """The driver reads up to the first row, and is then told that there are no more."""
    connection.query(script, unbuffered=True)
    connection._result.unbuffered_active = False
    rows = Rows(connection._rfile.read1, connection._result.field_count)
    yield from rows
    if rows.warnings and any(code == _TOO_LARGE for _, code, _ in connection.show_warnings()):
        raise SourceError(
            "A binary value is too large to be sent as text. Store its column as binary, or raise the source's "
            "max_allowed_packet."
        )

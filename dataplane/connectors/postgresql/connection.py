"""Opening a connection that depends on the source's settings, and on nothing of this process."""

import os
import ssl
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from dataplane.connectors.postgresql.failures import connect_failure
from dataplane.connectors.sql.settings import CONNECT_SECONDS, ServerSettings, SslMode, port_field, ssl_field
from dataplane.network import NetworkPolicy

# Each is set for one transaction, so that a pooler in front of the source passes none on to its other clients.
TRANSACTION_SETTINGS = {
    "statement_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    # A policy that could hide rows then raises an error. Hidden rows would look deleted.
    "row_security": "off",
    "standard_conforming_strings": "on",
    "TimeZone": "UTC",
    "DateStyle": "ISO, YMD",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "array_nulls": "on",
}
# An empty path would make libpq look in the home folder.
_NO_FILE = "/dev/null/none"

Connection = psycopg.Connection[tuple[Any, ...]]


class PostgresSettings(ServerSettings):
    port: int = port_field(5432)
    sslmode: SslMode = ssl_field("prefer")


def connect(settings: PostgresSettings, network: NetworkPolicy) -> Connection:
    # libpq sends PGTZ whatever the options say, and it would hide the source's own time zone.
    os.environ.pop("PGTZ", None)
    trusted = ssl.get_default_verify_paths().cafile or "system"
    options: dict[str, Any] = {
        **_defaults_for_pg_variables(),
        "host": settings.host,
        "hostaddr": network.resolve(settings.host, settings.port),
        "port": settings.port,
        "dbname": settings.database,
        "user": settings.user,
        "password": settings.password.get_secret_value(),
        "passfile": _NO_FILE,
        "sslmode": settings.sslmode,
        "sslrootcert": trusted if settings.sslmode == "verify-full" else _NO_FILE,
        "sslcrl": _NO_FILE,
        "sslcertmode": "disable",
        "gssencmode": "disable",
        "require_auth": "none,password,md5,scram-sha-256",
        "options": "",
        "client_encoding": "UTF8",
        "application_name": "Yres",
        "connect_timeout": CONNECT_SECONDS,
        # A server that vanishes without a word is noticed within a minute.
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,
    }
    try:
        return psycopg.connect(make_conninfo(**options), autocommit=True, prepare_threshold=2**31)
    except psycopg.Error as error:
        raise connect_failure(error, f"{settings.host}:{settings.port}") from None


def _defaults_for_pg_variables() -> dict[str, str]:
    """libpq reads a PG* variable only for an option that was left out. An empty `service` would be an error."""
    return {
        option.keyword.decode(): (option.compiled or b"").decode()
        for option in psycopg.pq.Conninfo.get_defaults()
        if option.envvar and option.envvar in os.environb and option.keyword != b"service"
    }

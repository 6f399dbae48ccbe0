"""A session through ibm_db, which is not a DB-API driver."""

import re
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Literal

from pydantic import Field, SecretStr, field_validator

from dataplane.connectors.db2.trust import trusting_only
from dataplane.connectors.sql.catalogue import Row
from dataplane.connectors.sql.drivers import LOGIN_SECONDS, optional_driver
from dataplane.connectors.sql.settings import CONNECT_SECONDS, LOCK_SECONDS, ServerSettings, port_field
from dataplane.errors import SourceError

_CURSOR_STABILITY = 2
_NEEDS_DB2_CONNECT = "SQL1598N"


class Db2Settings(ServerSettings):
    """These go into a connection string, which has no way to quote. It could name other hosts and local files."""

    port: int = port_field(50001)
    encryption: Literal["tls", "none"] = Field(
        default="tls", title="Encryption", description="The usual port is 50001 with TLS, and 50000 or 25000 without."
    )
    certificate: str = Field(
        default="",
        max_length=100_000,
        title="Certificate",
        description="In PEM form: the server's own, or that of your own authority. Data Factory does not use it.",
        json_schema_extra={"multiline": True, "when": {"encryption": ["tls"]}},
    )

    @field_validator("database", "user")
    @classmethod
    def _is_only_a_name(cls, name: str) -> str:
        if not re.fullmatch(r"[\w.@#$\\-]+", name := name.strip()):
            raise ValueError("Enter only the name, in letters, digits and . _ - @ # $ \\")
        return name

    @field_validator("password")
    @classmethod
    def _fits_the_string(cls, password: SecretStr) -> SecretStr:
        if re.search(r"[;\x00-\x1f]", password.get_secret_value()):
            raise ValueError("IBM's driver takes no semicolon or control character in a password. Choose another")
        return password


def connection_string(settings: Db2Settings, address: str, certificate: Path) -> str:
    # The driver has the address and not the name, so the certificate alone identifies the server.
    tls = {"Security": "SSL", "SSLServerCertificate": certificate, "SSLClientHostnameValidation": "OFF"}
    options = {
        "Database": settings.database,
        "Hostname": address,
        "Port": settings.port,
        "Protocol": "TCPIP",
        **(tls if settings.encryption == "tls" else {}),
        "ConnectTimeout": CONNECT_SECONDS,
        "KeepAliveTimeout": 60,
        "enableACR": "false",  # Or the server could name another address to fail over to.
        "TxnIsolation": _CURSOR_STABILITY,
        "ProgramName": "Yres",
        "UID": settings.user,
        "PWD": settings.password.get_secret_value(),
    }
    return "".join(f"{name}={value};" for name, value in options.items())


def _other_platform(detail: str) -> SourceError:
    return SourceError(
        "Yres reads only Db2 for Linux, UNIX and Windows. Reach Db2 for z/OS or IBM i through nicknames in such a "
        "database.",
        field="host",
        detail=detail,
    )


class Connection:
    def __init__(self, settings: Db2Settings, address: str) -> None:
        self._driver = driver = optional_driver("ibm_db", "db2")
        if settings.encryption == "tls" and "-----BEGIN CERTIFICATE-----" not in settings.certificate:
            raise SourceError("TLS needs the server's certificate. Paste it in PEM form.", field="certificate")
        with ExitStack() as held, TemporaryDirectory() as folder:
            if settings.encryption == "tls":
                held.enter_context(trusting_only(settings.certificate))
            certificate = Path(folder, "server.pem")
            certificate.write_text(settings.certificate, "utf-8")
            options = {driver.SQL_ATTR_AUTOCOMMIT: driver.SQL_AUTOCOMMIT_OFF}
            self._handle: Any = driver.connect(connection_string(settings, address, certificate), "", "", options)
            held.callback(driver.close, self._handle)
            if not (product := driver.server_info(self._handle).DBMS_NAME).startswith("DB2/"):
                raise _other_platform(f"The server calls itself {product}.")
            self.execute(f"SET CURRENT LOCK TIMEOUT {LOCK_SECONDS}")
            self._held = held.pop_all()

    def execute(self, statement: str) -> Any:
        return self._driver.exec_immediate(self._handle, statement)

    def rows(self, query: str) -> Iterator[Row]:
        """One at a time, because the driver's fetchmany leaves out a row that has an error."""
        statement = self.execute(query)
        while row := self._driver.fetch_tuple(statement):
            yield row

    def rollback(self) -> None:
        self._driver.rollback(self._handle)

    def close(self) -> None:
        self._held.close()


def connect(settings: Db2Settings, address: str) -> Connection:
    """After a TLS handshake the driver waits for ever and cannot be interrupted, so it waits in another thread."""
    outcome: Future[Connection] = Future()

    def log_in() -> None:
        try:
            outcome.set_result(Connection(settings, address))
        except Exception as error:
            outcome.set_exception(_other_platform(str(error)) if _NEEDS_DB2_CONNECT in str(error) else error)

    Thread(target=log_in, daemon=True).start()
    try:
        return outcome.result(LOGIN_SECONDS)
    except TimeoutError:
        outcome.add_done_callback(lambda late: None if late.exception() else late.result().close())
        raise

"""Where a database is, and who Yres is there."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from dataplane.definitions import Name, Strict

CONNECT_SECONDS, LOCK_SECONDS = 5, 60

SslMode = Literal["prefer", "require", "verify-full", "disable"]


def port_field(default: int) -> int:
    return Field(default=default, ge=1, le=65535, title="Port")


def ssl_field(default: SslMode) -> SslMode:
    return Field(default=default, title="SSL mode", description="verify-full also checks the server's certificate.")


class ServerSettings(Strict):
    host: str = Field(title="Host", description="One host name or IP address.")
    port: int
    database: Name = Field(title="Database")
    user: Name = Field(title="User", description="It needs only the right to SELECT.")
    password: SecretStr = Field(max_length=10_000, title="Password")

    @field_validator("host")
    @classmethod
    def _is_one_host(cls, host: str) -> str:
        if not re.fullmatch(r"[\w.-]{1,253}|[0-9a-f.]*:[0-9a-f.]*:[0-9a-f.:]*", host := host.strip(), re.ASCII | re.I):
            raise ValueError("Enter one host name or IP address, without a port, path or scheme")
        return host

    @field_validator("password")
    @classmethod
    def _has_no_nul(cls, password: SecretStr) -> SecretStr:
        if "\0" in password.get_secret_value():
            raise ValueError("It holds a character that is not allowed")
        return password

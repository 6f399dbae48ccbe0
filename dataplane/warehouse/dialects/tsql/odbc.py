"""Connecting through ODBC, and what its errors mean."""

import re
import struct
from typing import Any

from dataplane.errors import Unavailable, YresError
from dataplane.warehouse.dialects.base import Login, raised_by_routine, refused, table_in_use, unreachable
from dataplane.warehouse.dialects.tsql.compiler import RAISED
from dataplane.warehouse.dialects.tsql.connection_strings import changed

_ACCESS_TOKEN = 1256  # SQL_COPT_SS_ACCESS_TOKEN
_TRANSIENT = {615, 926, 1205, 4060, 4221, 10928, 10929, 40197, 40501, 40613, 49918, 49919, 49920}
_LOCKED = {1205, 1222, 50002}


def connect(login: Login) -> Any:
    import pyodbc  # It needs the system's ODBC library, which an installation on PostgreSQL can do without.

    pyodbc.pooling = False
    attributes = {}
    if login.token:
        token = login.token().encode("utf-16-le")
        attributes[_ACCESS_TOKEN] = struct.pack("<I", len(token)) + token
    # Without LongAsMax, a long text is sent as ntext, which most operators and some collations refuse.
    return pyodbc.connect(changed(login.dsn, LongAsMax="yes"), attrs_before=attributes, timeout=15)


def error_numbers(error: BaseException) -> set[int]:
    """The server's error numbers. Each ends a message, so that none is read from a value that a message quotes."""
    if type(error).__module__ != "pyodbc":
        return set()
    return {int(number) for number in re.findall(r"\((\d+)\)(?= \(SQL\w+\)|; \[|$)", str(error.args[-1]))}


def is_transient(error: BaseException) -> bool:
    numbers = error_numbers(error)
    return RAISED not in numbers and bool(numbers & _TRANSIENT)


def missing_driver(error: BaseException) -> Unavailable | None:
    if isinstance(error, ImportError) and error.name == "pyodbc":
        return Unavailable(
            "Yres cannot reach SQL Server without unixODBC and Microsoft's ODBC Driver 18. Install both."
        )
    if type(error).__module__ == "pyodbc" and error.args[0] in ("01000", "IM002"):
        text = str(error.args[-1])
        if "Can't open lib" in text or error.args[0] == "IM002":
            return Unavailable(
                "Yres cannot reach SQL Server without Microsoft's ODBC Driver 18. Install it.", detail=text
            )
    return None


def translate(error: BaseException) -> YresError | None:
    if missing := missing_driver(error):
        return missing
    if type(error).__module__ != "pyodbc":
        return None
    state, text, numbers = error.args[0], str(error.args[-1]), error_numbers(error)
    if raised := re.search(rf"(\[[a-z_]+\] .*) \({RAISED}\)", text, re.DOTALL):
        return raised_by_routine(raised[1])
    if numbers & _LOCKED:
        return table_in_use()
    return unreachable(text) if numbers & _TRANSIENT or state.startswith(("08", "28", "HYT")) else refused(text)

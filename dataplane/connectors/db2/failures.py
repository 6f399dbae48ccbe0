"""What Db2's message numbers mean for a load."""

import re

from dataplane.connectors.sql.failures import Cause

_CODES = {
    Cause.LOGIN: "SQL30082",
    Cause.DATABASE: "SQL1001 SQL1013 SQL1060 SQL30061",
    Cause.TLS: "SQL1109",
    Cause.BUSY: "SQL1035 SQL1040 SQL1226",
    Cause.GONE: "SQL0204",
    Cause.DENIED: "SQL0551",
    Cause.LOCKED: "SQL0911 SQL0913",
    Cause.CANCELLED: "SQL0952",
    Cause.LOST: "SQL1032 SQL1224 SQL30080 SQL30081 SQL30108 CLI0106 CLI0108",
    Cause.ENCODING: "SQL0330 SQL0331 SQL0332",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}


def cause_of(message: str) -> Cause:
    found = re.search(r"\b((?:SQL|CLI)\d+)[A-Z]\b", message)
    cause = _CAUSES.get(found[1], Cause.REJECTED) if found else Cause.REJECTED
    return Cause.TLS if cause is Cause.LOST and "sqlccSSLSocketSetup" in message else cause

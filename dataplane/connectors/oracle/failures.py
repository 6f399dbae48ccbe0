"""What Oracle's error codes mean for a load."""

import re

from dataplane.connectors.sql.failures import Cause

_CODES = {
    Cause.LOGIN: "ORA-01005 ORA-01017 ORA-28000 ORA-28001 DPY-4001",
    Cause.DATABASE: "ORA-01045 ORA-12505 ORA-12514 DPY-6001 DPY-6003",
    Cause.TLS: "ORA-12650 ORA-12660 DPY-3001",
    Cause.BUSY: "ORA-00018 ORA-00020 ORA-01033 ORA-02391 ORA-12516 ORA-12519 ORA-12520 ORA-12528",
    Cause.GONE: "ORA-00942",
    Cause.DENIED: "ORA-01031 ORA-41900",
    Cause.LOCKED: "ORA-00054 ORA-01591 ORA-04021",
    # The snapshot is too old, or the table was altered or truncated after it.
    Cause.CANCELLED: "ORA-01013 ORA-01466 ORA-01555 ORA-08103",
    Cause.LOST: "ORA-00028 ORA-01089 ORA-02396 ORA-03113 ORA-03114 ORA-03135 DPY-1001 DPY-4011",
    Cause.ENCODING: "ORA-29275",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
_NO_CONNECTION = "DPY-6005"  # It stands before the code that says why, if there is one.


def cause_of(message: str) -> Cause:
    codes = re.findall(r"\b(?:ORA|DPY)-\d+", message)
    if codes[:1] != [_NO_CONNECTION]:
        return _CAUSES.get(codes[0], Cause.REJECTED) if codes else Cause.REJECTED
    if "SSL" in message:
        return Cause.TLS
    return next((_CAUSES[code] for code in codes if code in _CAUSES), Cause.LOST)

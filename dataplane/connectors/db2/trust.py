"""While one TLS connection is open, the driver checks every other in the process against that one's certificate."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from dataplane.connectors.base import SourceInterrupted

_in_use: list[str] = []
_lock = Lock()


@contextmanager
def trusting_only(certificate: str) -> Iterator[None]:
    with _lock:
        if any(other != certificate for other in _in_use):
            raise SourceInterrupted(
                "This process is connected to a Db2 server with another certificate, and IBM's driver takes one at a "
                "time. Try again, or give the sources the same authority's certificate."
            )
        _in_use.append(certificate)
    try:
        yield
    finally:
        with _lock:
            _in_use.remove(certificate)

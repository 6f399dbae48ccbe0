"""A listener may send the driver on to any address, and the driver has no setting or callback for that."""

import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

from dataplane.errors import SourceError
from dataplane.network import NetworkPolicy

_check: ContextVar[Callable[..., None] | None] = ContextVar("check", default=None)


@cache
def _watch_connections() -> None:
    """Python cannot remove a hook, so there is one, and it is idle outside `guarded_sockets`."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and (check := _check.get()):
            check(*arguments)

    sys.addaudithook(hook)


@contextmanager
def guarded_sockets(network: NetworkPolicy, seconds: float) -> Iterator[None]:
    """Within it, this thread connects only to permitted addresses, and is cut off after `seconds`."""
    refusals: list[SourceError] = []
    sockets: list[socket.socket] = []

    def check(opened: socket.socket, address: tuple[Any, ...]) -> None:
        try:
            network.resolve(*address[:2])
        except SourceError as error:
            refusals.append(SourceError(f"The listener named another address. {error}", code="refused", field="host"))
            raise
        sockets.append(stack.enter_context(opened.dup()))  # TLS takes over the original.

    def cut_off() -> None:
        for opened in sockets:
            with suppress(OSError):
                opened.shutdown(socket.SHUT_RDWR)

    _watch_connections()
    with ExitStack() as stack:
        stack.callback(_check.reset, _check.set(check))
        timer = threading.Timer(seconds, cut_off)
        stack.callback(timer.cancel)
        timer.start()
        try:
            yield
        except Exception:
            if refusals:  # The driver has wrapped it in an error of its own.
                raise refusals[0] from None
            raise

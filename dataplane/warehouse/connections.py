"""This process's open warehouse connections: over all planes, `MAX_IDLE` or the most that it has used at once."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import sqlalchemy as sa

from dataplane.warehouse.dialects.base import Dialect, Login

Result = TypeVar("Result")

MAX_IDLE = 4
_RETRY_PAUSES = (0.5, 1, 2, 4)
_TRUSTED_SECONDS = 1.0  # A connection that rested longer is checked, as its server may have restarted.


@dataclass(frozen=True)
class _Idle:
    login: Login
    connection: sa.Connection
    since: float


_idle: list[_Idle] = []
_inherited: list[_Idle] = []
_in_use = 0
_guard = threading.Lock()


def _forget_after_fork() -> None:
    global _in_use
    _in_use = 0
    # Closing them, or letting them be collected, would end the parent's sessions.
    _inherited.extend(_idle)
    _idle.clear()


os.register_at_fork(after_in_child=_forget_after_fork)


@lru_cache(maxsize=64)
def _engine(dialect: Dialect, login: Login) -> sa.Engine:
    return dialect.engine(login)


def _take(login: Login) -> sa.Connection | None:
    while True:
        with _guard:
            found = next((idle for idle in reversed(_idle) if idle.login == login), None)
            if found is None:
                return None
            _idle.remove(found)
        with suppress(sa.exc.DBAPIError):
            if time.monotonic() - found.since > _TRUSTED_SECONDS:
                found.connection.exec_driver_sql("SELECT 1").close()
            return found.connection
        found.connection.close()


def _keep(login: Login, connection: sa.Connection) -> None:
    with _guard:
        _idle.append(_Idle(login, connection, time.monotonic()))
    _close_oldest(keep=MAX_IDLE)


def _close_oldest(keep: int) -> None:
    with _guard:
        surplus = [_idle.pop(0) for _ in range(len(_idle) - max(0, keep))]
    for idle in surplus:
        idle.connection.invalidate()


def _open(dialect: Dialect, login: Login) -> sa.Connection:
    _close_oldest(keep=MAX_IDLE - _in_use)
    return retried(dialect, _engine(dialect, login).connect)


def _count_use(change: int) -> None:
    global _in_use
    with _guard:
        _in_use += change


def close_idle(login: Login) -> None:
    with _guard:
        closing = [idle for idle in _idle if idle.login == login]
        _idle[:] = [idle for idle in _idle if idle.login != login]
    for idle in closing:
        idle.connection.invalidate()


def retried(dialect: Dialect, attempt: Callable[[], Result], recover: Callable[[], None] = lambda: None) -> Result:
    for pause in _RETRY_PAUSES:
        try:
            return attempt()
        except sa.exc.DBAPIError as error:
            if not dialect.is_transient(error.orig or error):
                raise
        recover()
        time.sleep(pause)
    return attempt()


@contextmanager
def borrowed(dialect: Dialect, login: Login) -> Iterator[sa.Connection]:
    """A connection that is kept for reuse, unless its user invalidated it."""
    _count_use(1)
    try:
        connection = _take(login) or _open(dialect, login)
        try:
            yield connection
        finally:
            if connection.invalidated:
                close_idle(login)
            else:
                _keep(login, connection)
    finally:
        _count_use(-1)

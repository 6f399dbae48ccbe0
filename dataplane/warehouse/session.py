"""A warehouse, and a conversation with it. Driver errors stop here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from dataplane.errors import Unavailable, YresError
from dataplane.warehouse import connections
from dataplane.warehouse.dialects.base import Dialect, Login, Roles
from dataplane.warehouse.program import Call

Row = sa.Row[*tuple[Any, ...]]

_invocations: dict[tuple[Dialect, str], sa.Executable] = {}


@contextmanager
def _translated(dialect: Dialect) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        ours = dialect.translate(error.orig or error if isinstance(error, sa.exc.DBAPIError) else error)
        if ours is None:
            raise
        # Without its cause, so that no log of a traceback shows the driver's text.
        raise ours from None


class Session:
    """Each statement commits by itself, except inside `transaction`."""

    def __init__(self, connection: sa.Connection, dialect: Dialect, roles: Roles) -> None:
        self.connection = connection
        self.dialect = dialect
        self.roles = roles
        self._in_transaction = False

    @property
    def driver_connection(self) -> Any:
        return self.connection.connection.driver_connection

    def _send(self, attempt: Callable[[], connections.Result]) -> connections.Result:
        """Inside a transaction, only its caller can start again."""
        with _translated(self.dialect):
            return attempt() if self._in_transaction else connections.retried(self.dialect, attempt, self.disconnect)

    def translating(self) -> AbstractContextManager[None]:
        """Around a use of `driver_connection`."""
        return _translated(self.dialect)

    def disconnect(self) -> None:
        """The next statement, if there is one, connects anew."""
        self.connection.invalidate()
        self.connection.rollback()

    def execute(self, statement: sa.Executable, /, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        return self._send(partial(self.connection.execute, statement, values))

    def insert(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._send(partial(self.connection.execute, table.insert(), rows))

    def rows(self, query: sa.Executable, /, **values: Any) -> Sequence[Row]:
        return self.execute(query, **values).all()

    def first(self, query: sa.Executable, /, **values: Any) -> Row | None:
        return self.execute(query, **values).first()

    def scalar(self, query: sa.Executable, /, **values: Any) -> Any:
        return self.execute(query, **values).scalar()

    def run(self, *statements: str) -> None:
        """Run rendered SQL as it is."""
        for statement in statements:
            self._send(partial(self.connection.exec_driver_sql, statement, execution_options={"no_parameters": True}))

    def call(self, call: Call) -> Sequence[Row]:
        procedure = call.procedure
        key = (self.dialect, procedure.name)
        if key not in _invocations:
            typed = (sa.bindparam(parameter.name, type_=parameter.type) for parameter in procedure.parameters)
            text = sa.text(self.dialect.invocation(procedure)).bindparams(*typed)
            columns = [] if procedure.result is None else procedure.result.selected_columns.items()
            _invocations[key] = text.columns(*(sa.column(name, c.type) for name, c in columns)) if columns else text
        result = self.execute(_invocations[key], **{v.name: call.arguments.get(v.name) for v in procedure.parameters})
        return [] if procedure.result is None else result.all()

    @contextmanager
    def transaction(self, lock_wait_seconds: int = 20) -> Iterator[None]:
        """All or nothing. An inner one is part of the outer."""
        if self._in_transaction:
            yield
            return
        self.run(self.dialect.native("begin", lock_wait_seconds))
        self._in_transaction = True
        try:
            yield
            self.run(self.dialect.native("commit"))
        except YresError as error:
            if not isinstance(error, Unavailable):
                self.run(self.dialect.native("rollback"))
            raise
        finally:
            self._in_transaction = False


@dataclass(frozen=True)
class Warehouse:
    login: Login
    dialect: Dialect
    roles: Roles

    @contextmanager
    def session(self) -> Iterator[Session]:
        with _translated(self.dialect), connections.borrowed(self.dialect, self.login) as connection:
            try:
                with _translated(self.dialect):
                    yield Session(connection, self.dialect, self.roles)
            except BaseException as error:
                # After a surprise it may be in mid-transaction; closing it rolls that back.
                if isinstance(error, Unavailable) or not isinstance(error, YresError):
                    connection.invalidate()
                raise

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self.session() as session, session.transaction():
            yield session

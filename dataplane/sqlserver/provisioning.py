"""A plane's database and logins on a SQL Server. The admin is a sysadmin, and every step can be repeated."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa

from dataplane.descriptors import DescriptorStore, PlaneDescriptor, files_of
from dataplane.hosting import Names
from dataplane.network import NetworkPolicy
from dataplane.sqlserver import readers
from dataplane.sqlserver.readers import ROLES
from dataplane.warehouse.dialects.base import Login
from dataplane.warehouse.dialects.tsql import connection_strings
from dataplane.warehouse.dialects.tsql.dialect import TSQL
from dataplane.warehouse.session import Session, Warehouse

_SNAPSHOTS_ARE_ON = sa.text(
    "SELECT count(*) FROM sys.databases WHERE name = :name AND is_read_committed_snapshot_on = 1 "
    "AND snapshot_isolation_state = 1"
)
_LOCK = "@Resource = 'yres provisioning', @LockOwner = 'Session'"
_LOGINS = sa.text("SELECT name FROM sys.server_principals")
_SESSIONS = sa.text(
    "SELECT session_id FROM sys.dm_exec_sessions WHERE session_id <> @@SPID "
    "AND (login_name = :login OR database_id = DB_ID(:database))"
)


def _login(admin_dsn: str, database: str) -> Login:
    return Login(connection_strings.changed(admin_dsn, DATABASE=database))


def _admin(admin_dsn: str, database: str = "master") -> AbstractContextManager[Session]:
    return Warehouse(_login(admin_dsn, database), TSQL, ROLES).session()


@contextmanager
def _alone(admin_dsn: str) -> Iterator[Session]:
    """Making a database can fail while another is being made or dropped."""
    with _admin(admin_dsn) as server:
        server.run(f"EXEC sp_getapplock {_LOCK}, @LockMode = 'Exclusive'")
        try:
            yield server
        finally:
            server.connection.invalidate()  # The lock ends with its session.


def _logins(server: Session) -> list[str]:
    return [name for (name,) in server.rows(_LOGINS)]


def _ensure_login(server: Session, name: str, password: str) -> None:
    verb = "ALTER" if name in _logins(server) else "CREATE"
    server.run(f"{verb} LOGIN {TSQL.name(name)} WITH PASSWORD = {TSQL.sql(password)}")


def _disconnect(server: Session, *, login: str = "", database: str = "") -> None:
    """A killed session takes a moment to go, and until then nothing that it uses can be dropped."""
    for _ in range(50):
        if not (sessions := server.rows(_SESSIONS, login=login or None, database=database or "(none)")):
            return
        TSQL.kill(server, (number for (number,) in sessions))
        time.sleep(0.1)


def _drop_login(server: Session, name: str) -> None:
    _disconnect(server, login=name)
    server.run(f"DROP LOGIN {TSQL.name(name)}")


def provision(
    store: DescriptorStore, admin_dsn: str, *, plane_id: str, organization: str, root: Path, network: NetworkPolicy
) -> PlaneDescriptor:
    """Make what is missing. A plane that exists keeps its passwords and vault key, and takes the new `network`."""
    names, earlier = Names(plane_id), store.find(plane_id)
    database, dsns = TSQL.name(names.database), []
    with _alone(admin_dsn) as server:
        for login, known in ((names.owner, earlier and earlier.dsn), (names.author, earlier and earlier.author_dsn)):
            password = connection_strings.attributes(str(known))["PWD"] if known else readers.new_password()
            _ensure_login(server, login, password)
            dsns.append(connection_strings.as_user(admin_dsn, login, password, names.database))
        if server.scalar(sa.select(sa.func.db_id(names.database))) is None:
            server.run(f"CREATE DATABASE {database}")
        # Without row versions, a reader would wait for a load or see half of it.
        if not server.scalar(_SNAPSHOTS_ARE_ON, name=names.database):
            server.run(
                f"ALTER DATABASE {database} SET READ_COMMITTED_SNAPSHOT ON WITH ROLLBACK IMMEDIATE",
                f"ALTER DATABASE {database} SET ALLOW_SNAPSHOT_ISOLATION ON",
            )
        server.run(f"ALTER AUTHORIZATION ON DATABASE::{database} TO {TSQL.name(names.owner)}")
    with _admin(admin_dsn, names.database) as warehouse:
        warehouse.run(*TSQL.create_roles(ROLES))
        readers.admit(warehouse, names.author, ROLES.author)
    descriptor = PlaneDescriptor(
        id=plane_id,
        organization=organization,
        engine="sqlserver",
        dsn=dsns[0],
        author_dsn=dsns[1],
        author_role=ROLES.author,
        reader_role=ROLES.reader,
        network=network,
        **files_of(root, names.suffix, earlier),
    )
    store.put(descriptor)
    return descriptor


def deprovision(store: DescriptorStore, admin_dsn: str, plane_id: str) -> None:
    """Destroy a plane with all its history, files and secrets."""
    names = Names(plane_id)
    with _alone(admin_dsn) as server:
        _disconnect(server, database=names.database)
        server.run(f"DROP DATABASE IF EXISTS {TSQL.name(names.database)}")
        for login in _logins(server):
            if login in (names.owner, names.author) or login.startswith(names.login_prefix):
                _drop_login(server, login)
    store.destroy(plane_id)


def create_reader(admin_dsn: str, descriptor: PlaneDescriptor, name: str, *, public_address: str | None = None) -> str:
    """The ODBC connection string of a new read-only login."""
    names, password = Names(descriptor.id), readers.new_password()
    login = names.login_prefix + name
    with _admin(admin_dsn, names.database) as warehouse:
        readers.check_new(warehouse, names.login_prefix, name)
        _ensure_login(warehouse, login, password)
        readers.admit(warehouse, login, ROLES.reader)
    dsn = connection_strings.as_user(admin_dsn, login, password, names.database)
    return connection_strings.changed(dsn, SERVER=",".join(public_address.rsplit(":", 1))) if public_address else dsn


def list_readers(admin_dsn: str, descriptor: PlaneDescriptor) -> list[str]:
    names = Names(descriptor.id)
    with _admin(admin_dsn, names.database) as warehouse:
        return readers.names(warehouse, names.login_prefix)


def drop_reader(admin_dsn: str, descriptor: PlaneDescriptor, name: str) -> None:
    """Remove the login and end its sessions."""
    names = Names(descriptor.id)
    with _admin(admin_dsn, names.database) as warehouse:
        readers.expel(warehouse, names.login_prefix, name)
        _drop_login(warehouse, names.login_prefix + name)


def end_sessions(admin_dsn: str, descriptor: PlaneDescriptor, load_id: int) -> None:
    """KILL is a right over the whole server, which a warehouse's owner does not get."""
    with _admin(admin_dsn, Names(descriptor.id).database) as warehouse:
        TSQL.end_sessions(warehouse, load_id)

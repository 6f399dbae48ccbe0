"""Installs the framework, or brings an older one up to date. Tables are migrated; everything else is regenerated."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from dataplane.warehouse import locks, schema, settings
from dataplane.warehouse.dialects.base import HASH_FORMAT, Dialect, Roles
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.routines import READABLE_VIEWS, ROUTINES
from dataplane.warehouse.session import Session
from dataplane.warehouse.sql import COUNT, portable, utc_now
from dataplane.warehouse.structure import ddl
from dataplane.warehouse.target.objects import Target


@cache
def fingerprint() -> str:
    """Changes whenever the code that generates the framework does."""
    modules = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()[:16]


def _schemas(dialect: Dialect) -> Iterator[str]:
    return map(dialect.create_schema, (*schema.FRAMEWORK_SCHEMAS, *schema.EXPOSE_SCHEMAS))


def _tables(dialect: Dialect) -> Iterator[str]:
    for table in schema.metadata.sorted_tables:
        yield dialect.sql(sa.schema.CreateTable(table))
        yield from sorted(dialect.sql(sa.schema.CreateIndex(index)) for index in table.indexes)


def _routines(dialect: Dialect, roles: Roles) -> Iterator[str]:
    yield from dialect.create_security(roles)
    yield from dialect.create_helpers()
    yield from map(dialect.create, ROUTINES)
    for view in READABLE_VIEWS:
        yield from dialect.allow_reading(view.schema, view.name, roles.reader)


def layouts(session: Session) -> list[Layout]:
    active = sa.select(schema.used_tables.c.Layout).where(schema.used_tables.c.IsActive == 1)
    return [Layout.model_validate_json(text) for (text,) in session.rows(active.order_by(schema.used_tables.c.TableId))]


def script(dialect: Dialect, roles: Roles, tables: Iterable[Layout] = ()) -> str:
    """The SQL that makes the framework's objects and those of `tables`, for review."""
    targets = (sql for layout in tables for sql in ddl.migrate(None, Target(layout, dialect), roles, attached=False))
    statements = (*_schemas(dialect), *_tables(dialect), *_routines(dialect, roles), *targets)
    return "".join(statement + dialect.separator for statement in statements)


def install(session: Session) -> None:
    dialect, framework = session.dialect, schema.framework
    with session.transaction(lock_wait_seconds=120):
        locks.hold_catalogue(session)
        exists = session.scalar(sa.select(portable("has_table", framework.schema, framework.name, type_=COUNT)))
        if exists and session.scalar(sa.select(framework.c.Fingerprint)) == fingerprint():
            return
        session.run(*_schemas(dialect))
        if exists:
            session.run(*map(dialect.drop, reversed(ROUTINES)))
            command.upgrade(_migrations(session), "head")
        else:
            session.run(*_tables(dialect))
            command.stamp(_migrations(session), "head")
        settings.add_defaults(session)
        session.run(*_routines(dialect, session.roles))
        for layout in layouts(session):
            session.run(*ddl.regenerate(Target(layout, dialect)))
        session.execute(framework.delete())
        session.execute(
            framework.insert().values(Fingerprint=fingerprint(), HashFormat=HASH_FORMAT, InstalledAt=utc_now())
        )


def _migrations(session: Session) -> Config:
    config = Config(attributes={"connection": session.connection})
    config.set_main_option("script_location", str(files("migrations") / "warehouse").replace("%", "%%"))
    return config

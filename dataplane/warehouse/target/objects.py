"""The tables, indexes and STAGE view of one target."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from dataplane.warehouse import names
from dataplane.warehouse.dialects.base import Dialect
from dataplane.warehouse.layout import Column, Layout
from dataplane.warehouse.program import View
from dataplane.warehouse.routines.staging import ATTEMPT, load_of
from dataplane.warehouse.schema import LANDING, index_where, load_log
from dataplane.warehouse.sql import COUNT, FLAG, HASH, MOMENT, Expr, inline, text_type

OPEN_END = datetime(2999, 1, 1)


class Target:
    def __init__(self, layout: Layout, dialect: Dialect) -> None:
        self.layout = layout
        self.dialect = dialect
        self.matches_key_columns = layout.matches_keys and dialect.matches_key_columns(layout)
        staged = (
            sa.Column(c.name, dialect.column_type(c.type), nullable=not (self.matches_key_columns and c.key))
            for c in layout.loaded
        )
        # Where the executor puts rows. STAGE shows them with their hashes, so that only mutations need hashing.
        self.landing = sa.Table(
            layout.target, sa.MetaData(), sa.Column(ATTEMPT, COUNT, nullable=False), *staged, schema=LANDING
        )
        self.row_id: sa.Column[int] = sa.Column(names.row_id_name(layout.target), COUNT, autoincrement=False)
        self.history = sa.Table(
            layout.target,
            sa.MetaData(),
            self.row_id,
            sa.Column(names.ETL_DATE, MOMENT, nullable=False),
            sa.Column(names.ETL_END_DATE, MOMENT, nullable=False),
            sa.Column(names.IS_CURRENT, FLAG, nullable=False),
            sa.Column(names.DELTA, text_type(1), nullable=False),
            *(sa.Column(column.name, dialect.column_type(column.type)) for column in layout.columns),
            sa.Column(names.KEY_HASH, HASH, nullable=False),
            sa.Column(names.ROW_HASH, HASH, nullable=False),
            sa.PrimaryKeyConstraint(self.row_id, name=names.fitted(layout.target, suffix="$pk")),
            schema=layout.schema_his,
        )
        self.is_current = self.history.c.IsCurrent == inline(1)
        self.is_closed = self.history.c.IsCurrent == inline(0)

    def values(self, rows: sa.FromClause, columns: Sequence[Column] | None = None) -> list[Expr]:
        return [rows.c[column.name] for column in (self.layout.loaded if columns is None else columns)]

    def key_hash(self, rows: sa.FromClause) -> Expr:
        """Without a key, the whole row is one."""
        return self.dialect.digest(rows, self.layout.keys or self.layout.tracked)

    def row_hash(self, rows: sa.FromClause) -> Expr:
        return self.dialect.digest(rows, self.layout.tracked)

    def hashes(self, rows: sa.FromClause) -> list[Expr]:
        """Both hashes: those that `rows` has, or else computed."""
        row_hash = rows.c[names.ROW_HASH] if names.ROW_HASH in rows.c else self.row_hash(rows)
        own_key_hash = self.key_hash(rows) if self.layout.keys else row_hash
        return [rows.c.get(names.KEY_HASH, own_key_hash).label(names.KEY_HASH), row_hash.label(names.ROW_HASH)]

    def indexes(self) -> list[sa.Index]:
        def named(suffix: str) -> str:
            return names.fitted(self.layout.target, suffix=f"${suffix}")

        stored = self.history.c
        indexes = [index_where(named("closed"), stored.ETL_EndDate, where=self.is_closed)]
        if self.layout.matches_keys:
            key: Sequence[Any] = (
                self.values(self.history, self.layout.keys) if self.matches_key_columns else [stored.KeyHash]
            )
            indexes.append(index_where(named("key"), *key, where=self.is_current, unique=True))
        if self.layout.searches_window:
            for number, column in enumerate(self.layout.deltas, 1):
                if self.dialect.carried(column.type) == column.type:
                    indexes.append(index_where(named(f"delta{number}"), stored[column.name], where=self.is_current))
        return indexes

    def stage_view(self) -> View:
        query = sa.select(*self.values(self.landing), load_log.c.ETL_Date, *self.hashes(self.landing)).join_from(
            self.landing, load_log, load_log.c.LoadId == load_of(self.landing.c[ATTEMPT])
        )
        return View(self.layout.schema_stage, self.layout.target, query)

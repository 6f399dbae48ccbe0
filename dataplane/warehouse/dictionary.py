"""LoadManagement.Dictionary: a source's tables and columns as last refreshed."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from uuid import UUID

import sqlalchemy as sa

from dataplane.datatypes import DataType
from dataplane.records import DictionaryTable, Page
from dataplane.shapes import SHAPE, SourceColumn, TableShape
from dataplane.warehouse.paging import page
from dataplane.warehouse.schema import dictionary, is_first_column, sources, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import Expr, contains_text, utc_now
from dataplane.warehouse.structure.resolving import default_key

_entry = dictionary.c
_data_type = lru_cache(1000)(DataType.model_validate)


def _facts(shape: TableShape) -> str:
    return SHAPE.dump_json(dataclasses.replace(shape, columns=()), exclude_defaults=True).decode()


def replace(session: Session, source_id: UUID, source: str, shapes: Sequence[TableShape]) -> None:
    rows = [
        {
            "SourceId": source_id,
            "TableNumber": number,
            "Position": position,
            "Source": source,
            "SourceSchema": shape.schema,
            "SourceTable": shape.table,
            "SourceColumn": column.name,
            "DataType": str(column.type),
            "NativeType": column.native_type,
            "IsNullable": int(column.nullable),
            "IsKey": int(column.name in key),
            "IsView": int(shape.is_view),
            "EstimatedRows": shape.estimated_rows,
            "TableFacts": _facts(shape) if position == 1 else None,
        }
        for number, shape in enumerate(sorted(shapes, key=lambda shape: (shape.schema, shape.table)), 1)
        for key in [default_key(shape)]
        for position, column in enumerate(shape.columns, 1)
    ]
    with session.transaction():
        # This also makes two refreshes of one source take turns.
        refreshed = sources.update().where(sources.c.SourceId == source_id)
        if session.execute(refreshed.values(RefreshedAt=utc_now(), DictionaryTables=len(shapes))).rowcount:
            session.execute(dictionary.delete().where(_entry.SourceId == source_id))
            session.dialect.insert_many(session, dictionary, rows)


def _shape(rows: Sequence[Row]) -> TableShape:
    columns = (SourceColumn(r.SourceColumn, _data_type(r.DataType), r.NativeType, bool(r.IsNullable)) for r in rows)
    return dataclasses.replace(SHAPE.validate_json(rows[0].TableFacts), columns=tuple(columns))


def _shapes(session: Session, source_id: UUID, schema: str, *conditions: Expr) -> list[TableShape]:
    query = (
        sa.select(*_entry["TableNumber", "SourceColumn", "DataType", "NativeType", "IsNullable", "TableFacts"])
        .where(_entry.SourceId == source_id, _entry.SourceSchema == schema, *conditions)
        .order_by(_entry.TableNumber, _entry.Position)
    )
    found = (_shape(list(rows)) for _, rows in groupby(session.rows(query), lambda row: row.TableNumber))
    # Names are compared here as well, because a warehouse's collation may ignore case.
    return [shape for shape in found if shape.schema == schema]


def shapes_of(session: Session, source_id: UUID, schema: str, tables: Sequence[str]) -> list[TableShape]:
    """By name, in one query."""
    return [
        shape for shape in _shapes(session, source_id, schema, _entry.SourceTable.in_(tables)) if shape.table in tables
    ]


def shape_of(session: Session, source_id: UUID, schema: str, table: str) -> TableShape | None:
    return next(iter(shapes_of(session, source_id, schema, [table])), None)


def column_types(session: Session, source_id: UUID) -> Counter[SourceColumn]:
    """How many columns have each type. They are nameless here."""
    types = _entry["DataType", "NativeType"]
    rows = session.rows(sa.select(*types, sa.func.count()).where(_entry.SourceId == source_id).group_by(*types))
    return Counter({SourceColumn("", _data_type(type_), native): count for type_, native, count in rows})


def tables(session: Session, source_id: UUID, search: str, cursor: str | None, limit: int) -> Page[DictionaryTable]:
    used, column = used_tables.c, dictionary.alias("same_table")
    columns = sa.select(sa.func.count()).where(
        column.c.SourceId == source_id, column.c.TableNumber == _entry.TableNumber
    )
    is_added = sa.and_(
        used.SourceId == source_id,
        used.SourceSchema == _entry.SourceSchema,
        used.SourceTable == _entry.SourceTable,
        used.IsActive == 1,
    )
    described = _entry["SourceSchema", "SourceTable", "IsView", "EstimatedRows"]
    query = (
        sa.select(*described, columns.scalar_subquery().label("Columns"), used.Target)
        .outerjoin_from(dictionary, used_tables, is_added)
        .where(_entry.SourceId == source_id, is_first_column)
        .where(contains_text(search, _entry.SourceSchema + "." + _entry.SourceTable))
    )
    return page(
        session,
        query,
        _entry.TableNumber,
        lambda r: DictionaryTable(r.SourceSchema, r.SourceTable, bool(r.IsView), r.Columns, r.EstimatedRows, r.Target),
        cursor,
        limit,
    )

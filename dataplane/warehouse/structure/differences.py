"""Changes at a source that Yres does not follow by itself. They are kept as seen, so listing them needs no source."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from dataplane.definitions import TableDefinition
from dataplane.records import Difference, TypeChange
from dataplane.shapes import SHAPE, TableShape
from dataplane.warehouse import undo
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.schema import definitions, load_log, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import Expr, utc_now, with_zone
from dataplane.warehouse.structure.resolving import drift

_used = used_tables.c
_TABLES = (
    sa.select(*_used["TableId", "Layout", "SeenShape", "SeenAt"], definitions.c.Definition)
    .join_from(used_tables, definitions, definitions.c.ObjectId == _used.ObjectId)
    .where(_used.IsActive == 1)
    .order_by(_used.Target)
)
# Such a load found that the table fits its source.
_loaded_since = sa.exists().where(
    load_log.c.TableId == _used.TableId, load_log.c.LoadStatus == "SUCCEEDED", load_log.c.StartTime > _used.SeenAt
)


def note(session: Session, table: UUID, shape: TableShape | None) -> None:
    """What the source shows of a table that has not followed it."""
    seen = shape and SHAPE.dump_json(shape).decode()
    session.execute(used_tables.update().where(_used.ObjectId == table).values(SeenShape=seen, SeenAt=utc_now()))


def note_all(session: Session, source_id: UUID, shapes: Iterable[TableShape]) -> None:
    """After a refresh, so that a change shows before a load fails on it."""
    by_name = {(shape.schema, shape.table): shape for shape in shapes}
    for row in session.rows(_TABLES.where(_used.SourceId == source_id)):
        definition = TableDefinition.model_validate_json(row.Definition)
        shape = by_name.get((definition.source_schema, definition.table))
        # Read options may give a table other columns than the Dictionary has.
        if shape and not definition.read_options:
            differs = shape.columns != Layout.model_validate_json(row.Layout).shape.columns
            if differs or row.SeenShape:
                note(session, definition.id, shape if differs else None)


def _differences(session: Session, row: Row) -> Iterator[Difference]:
    definition, layout = TableDefinition.model_validate_json(row.Definition), Layout.model_validate_json(row.Layout)
    shape, at = SHAPE.validate_json(row.SeenShape), with_zone(row.SeenAt)
    found = drift(definition, shape, layout, undo.last_load_in_effect(session, row.TableId))
    left_out = {column.name for column in layout.shape.columns}
    new = tuple(name for name in found.added if name not in left_out)
    for name in found.missing:
        is_needed = name in (*definition.keys, *definition.delta_columns)
        if is_needed or definition.missing_columns == "fail":
            yield Difference(definition.target, name, at, candidates=new, is_needed=is_needed)
    for change in found.retyped:
        yield Difference(definition.target, change.column, at, retyped=change)


def waiting(session: Session, *conditions: Expr) -> list[Difference]:
    rows = session.rows(_TABLES.where(_used.SeenShape.is_not(None), ~_loaded_since, *conditions))
    return [difference for row in rows for difference in _differences(session, row)]


def accepting(
    definition: TableDefinition, missing: Mapping[str, str | None], retyped: Iterable[TypeChange]
) -> dict[str, Any]:
    """The edit that accepts them. `missing` gives each column's new name, or None to retire it."""
    return {
        "retired_columns": [*definition.retired_columns, *(name for name, new in missing.items() if not new)],
        "renamed_columns": {name: new for name, new in missing.items() if new},
        "column_types": definition.column_types | {change.column: change.keep_as for change in retyped},
    }

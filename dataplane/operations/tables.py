"""Adding, editing and undoing tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from dataplane.connectors.base import TableRef
from dataplane.definitions import LoadType, NewTable, TableDefinition, TableEdit, parse
from dataplane.errors import Conflict
from dataplane.operations.sources import Sources, named_source
from dataplane.records import Drift, Table, Undo
from dataplane.shapes import TableShape
from dataplane.warehouse import locks, names, undo
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.monitoring import tables
from dataplane.warehouse.schema import used_tables
from dataplane.warehouse.session import Row, Session, Warehouse
from dataplane.warehouse.structure import resolving
from dataplane.warehouse.structure.applying import apply
from dataplane.warehouse.structure.planning import plan, stored_definition, table_ref
from dataplane.warehouse.structure.renaming import rename


def _earlier_row(session: Session, source: str, new: NewTable) -> Row | None:
    used = used_tables.c
    same_name = sa.select(used_tables).where(
        sa.func.lower(used.Source) == source.lower(), used.SourceTable == new.table
    )
    return next(
        (r for r in session.rows(same_name) if (r.SourceSchema, r.SourceTable) == (new.source_schema, new.table)), None
    )


def _current(session: Session, row: Row) -> tuple[TableDefinition, Layout]:
    definition = stored_definition(session, row.ObjectId)
    assert isinstance(definition, TableDefinition)
    return definition, Layout.model_validate_json(row.Layout)


class Tables:
    def __init__(self, warehouse: Warehouse, sources: Sources) -> None:
        self._warehouse = warehouse
        self._sources = sources

    def add(self, new: NewTable, actor: str, *, may_overwrite: bool = True) -> Table:
        """A table that was removed earlier continues its history, which OVERWRITE would discard."""
        with self._warehouse.session() as session:
            source = named_source(session, new.source)
            earlier = _earlier_row(session, source.Source, new)
        if earlier and not earlier.IsActive:
            # Its loads may have seen a newer structure than the Dictionary has.
            shape = self._sources.look_at(
                source.Source, TableRef(new.source_schema, new.table, new.file, new.read_options)
            )
        else:
            shape = self._sources.describe(source.Source, new.source_schema, new.table, new.file, new.read_options)
        values = new.model_dump(exclude={"source"}) | {"source_id": source.SourceId}
        values["keys"] = resolving.default_key(shape) if new.keys is None else new.keys
        with self._warehouse.transaction() as session:
            locks.hold_catalogue(session)
            earlier, layout = _earlier_row(session, source.Source, new), None
            if earlier is None:
                taken = {key for (key,) in session.rows(sa.select(used_tables.c.TargetKey))}
                values["target"] = names.target_name(source.Source, new.source_schema, new.table, taken)
            elif earlier.IsActive:
                raise Conflict(f"That table is loaded already, as {earlier.Target}. Edit it there.", field="table")
            elif earlier.Versions and new.load_type is LoadType.OVERWRITE and not may_overwrite:
                raise Conflict(
                    f"{earlier.Target} still holds history, which OVERWRITE would discard. That needs the right to "
                    "reset tables; or choose another load type.",
                    field="load_type",
                )
            else:
                layout, present = Layout.model_validate_json(earlier.Layout), {column.name for column in shape.columns}
                gone = [column.source_name for column in layout.loaded if column.source_name not in present]
                values |= {"id": earlier.ObjectId, "target": earlier.Target, "retired_columns": gone}
                values["column_names"] = {c.source_name: c.name for c in layout.columns if c.source_name != c.name}
            definition = TableDefinition.model_validate(values)
            resolving.refuse_unknown_columns(definition, shape, layout)
            apply(session, plan(session, [definition], shapes={definition.id: shape}), actor)
            return tables.detail(session, definition.target)

    def edit(self, target: str, changes: Mapping[str, Any], actor: str) -> Table:
        """Against the source as it was last seen, so that an edit works while the source is down or half changed."""
        with self._warehouse.transaction() as session:
            locks.hold_table(session, tables.find(session, target).TableId)
            row = tables.find(session, target)
            before, layout = _current(session, row)
            if "keys" in changes and changes["keys"] is None:
                changes = {**changes, "keys": resolving.default_key(layout.shape)}
            renames = parse(TableEdit, {"load_type": before.load_type, **changes}).renamed_columns
            options = {name: value for name, value in changes.items() if name != "renamed_columns"}
            after, shape = rename(before.edited(options), layout, renames)
            shape = self._with_named_columns(row.Source, after, shape)
            resolving.refuse_unknown_columns(after, shape, layout, accepted=before)
            apply(session, plan(session, [after], shapes={after.id: shape}), actor)
            return tables.detail(session, target)

    def _with_named_columns(self, source: str, definition: TableDefinition, shape: TableShape) -> TableShape:
        """Ask the source only for columns that the definition names and that no load has seen yet."""
        named = {*definition.keys, *definition.columns, *definition.delta_columns} - set(definition.retired_columns)
        if not (unseen := named - {column.name for column in shape.columns}):
            return shape
        live = self._sources.look_at(source, table_ref(definition))
        return replace(shape, columns=(*shape.columns, *(column for column in live.columns if column.name in unseen)))

    def remove(self, target: str, actor: str) -> None:
        with self._warehouse.transaction() as session:
            apply(session, plan(session, removals=[tables.find(session, target).ObjectId]), actor)

    def drift(self, target: str) -> Drift:
        with self._warehouse.session() as session:
            row = tables.find(session, target)
            definition, layout = _current(session, row)
            last_load = undo.last_load_in_effect(session, row.TableId)
        return resolving.drift(definition, self._sources.look_at(row.Source, table_ref(definition)), layout, last_load)

    def rollback(self, target: str, load_id: int, actor: str, dry_run: bool = False) -> Undo:
        with self._warehouse.session() as session:
            return undo.rollback(session, tables.find(session, target).TableId, load_id, actor, dry_run=dry_run)

    def reset(self, target: str, actor: str, dry_run: bool = False) -> Undo:
        with self._warehouse.session() as session:
            return undo.reset(session, tables.find(session, target).TableId, actor, dry_run=dry_run)

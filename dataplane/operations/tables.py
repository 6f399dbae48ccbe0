"""Adding, editing and undoing tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from dataplane.connectors.base import TableRef
from dataplane.datatypes import TEXT, DataType
from dataplane.definitions import LoadType, NewTable, TableDefinition, TableEdit, parse
from dataplane.errors import Conflict
from dataplane.operations.sources import Sources, named_source
from dataplane.records import Drift, Table, Undo
from dataplane.shapes import TableShape
from dataplane.warehouse import locks, undo
from dataplane.warehouse.chosen_names import checked_target
from dataplane.warehouse.forgetting import forget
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


def _wider_types(layout: Layout, shape: TableShape) -> dict[str, DataType]:
    """Where history holds more than the source's type does, it keeps its own."""
    at_source = {column.name: column.type for column in shape.columns}
    return {
        column.source_name: column.type
        for column in layout.columns
        if (source := at_source.get(column.source_name))
        and not source.holds(column.type)
        and (column.type == TEXT or column.type.holds(source))
    }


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
                values["target"] = checked_target(new, source.Source, {c.name for c in shape.columns}, taken)
            elif earlier.IsActive:
                raise Conflict(f"That table is loaded already, as {earlier.Target}. Edit it there.", field="table")
            elif earlier.Versions and new.load_type is LoadType.OVERWRITE and not may_overwrite:
                raise Conflict(
                    f"{earlier.Target} still holds history, which OVERWRITE would discard. That needs the right to "
                    "reset tables; or choose another load type.",
                    field="load_type",
                )
            elif new.column_names or new.target not in (None, earlier.Target):
                raise Conflict(
                    f"That table continues its history in {earlier.Target}, under the names that it has there. Leave "
                    "the names out; to start afresh, remove it afterwards together with its history."
                )
            else:
                layout, present = Layout.model_validate_json(earlier.Layout), {column.name for column in shape.columns}
                gone = [column.source_name for column in layout.loaded if column.source_name not in present]
                values |= {"id": earlier.ObjectId, "target": earlier.Target, "retired_columns": gone}
                values["column_names"] = {c.source_name: c.name for c in layout.columns if c.source_name != c.name}
                values["column_types"] = _wider_types(layout, shape) | new.column_types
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
        live = self._sources.look_at(source, replace(table_ref(definition), known_columns=shape.columns))
        return replace(shape, columns=(*shape.columns, *(column for column in live.columns if column.name in unseen)))

    def remove(self, target: str, actor: str, *, delete_history: bool = False) -> None:
        with self._warehouse.transaction() as session:
            for removal in plan(session, removals=[tables.find(session, target).ObjectId]):
                if delete_history:
                    forget(session, removal, actor)
                else:
                    apply(session, [removal], actor)

    def drift(self, target: str) -> Drift:
        with self._warehouse.session() as session:
            row = tables.find(session, target)
            definition, layout = _current(session, row)
            last_load = undo.last_load_in_effect(session, row.TableId)
        shape = self._sources.look_at(row.Source, table_ref(definition, layout))
        return resolving.drift(definition, shape, layout, last_load)

    def rollback(self, target: str, load_id: int, actor: str, dry_run: bool = False) -> Undo:
        with self._warehouse.session() as session:
            return undo.rollback(session, tables.find(session, target).TableId, load_id, actor, dry_run=dry_run)

    def reset(self, target: str, actor: str, dry_run: bool = False) -> Undo:
        with self._warehouse.session() as session:
            return undo.reset(session, tables.find(session, target).TableId, actor, dry_run=dry_run)

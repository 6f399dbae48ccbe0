"""Structure changes across an environment, and each source's type mappings."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from dataplane.definitions import SourceDefinition, TableDefinition, TypeMappings, parse
from dataplane.errors import Conflict, Invalid
from dataplane.operations.sources import find_source
from dataplane.records import Difference, NativeType, Page, Remapping, StructureChange, TypeMappingsInUse
from dataplane.shapes import SourceColumn
from dataplane.warehouse import dictionary, locks, table_events
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.monitoring import tables
from dataplane.warehouse.schema import used_tables
from dataplane.warehouse.session import Session, Warehouse
from dataplane.warehouse.structure import differences, mapping
from dataplane.warehouse.structure.applying import apply
from dataplane.warehouse.structure.planning import plan, stored_definition

_used = used_tables.c


def _source(session: Session, name: str) -> SourceDefinition:
    definition = stored_definition(session, find_source(session, name).SourceId)
    assert isinstance(definition, SourceDefinition)
    return definition


def _column_types(session: Session, source: SourceDefinition) -> Counter[SourceColumn]:
    """How many columns have each type: in the Dictionary or, for a type that it lacks, in the source's tables."""
    layouts = session.rows(sa.select(_used.Layout).where(_used.SourceId == source.id, _used.IsActive == 1))
    columns = (column for (layout,) in layouts for column in Layout.model_validate_json(layout).shape.columns)
    in_tables = Counter(SourceColumn("", column.type, column.native_type) for column in columns)
    return in_tables | dictionary.column_types(session, source.id)


class Structure:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    def differences(self) -> list[Difference]:
        with self._warehouse.session() as session:
            return differences.waiting(session)

    def changes(self, cursor: str | None = None, limit: int = 100) -> Page[StructureChange]:
        with self._warehouse.session() as session:
            return table_events.structure_changes(session, cursor, limit)

    def accepting(self, target: str, column: str, renamed_to: str | None) -> dict[str, Any]:
        """The edit of the table that settles one difference."""
        with self._warehouse.session() as session:
            table = tables.find(session, target)
            waiting = differences.waiting(session, _used.TableId == table.TableId)
            definition = stored_definition(session, table.ObjectId)
        assert isinstance(definition, TableDefinition)
        if (found := next((each for each in waiting if each.column == column), None)) is None:
            raise Conflict(f"No change of '{column}' waits for a decision any more. Nothing was done.", field="column")
        if renamed_to and renamed_to not in found.candidates:
            raise Invalid(f"'{renamed_to}' is not a new column that '{column}' could have become.", field="renamed_to")
        if found.is_needed and not renamed_to:
            raise Conflict(f"'{column}' is a key or delta column. Map its new name, or choose another column.")
        if found.retyped:
            return differences.accepting(definition, {}, [found.retyped])
        return differences.accepting(definition, {column: renamed_to}, [])

    def type_mappings(self, name: str) -> TypeMappingsInUse:
        with self._warehouse.session() as session:
            source = _source(session, name)
            counts = _column_types(session, source)
        types = [
            NativeType(mapping.type_name(each), each.type, mapping.mapped(source.type_mappings, each) or each.type, n)
            for each, n in counts.items()
        ]
        return TypeMappingsInUse(source.type_mappings, sorted(types, key=lambda each: each.name))

    def map_types(self, name: str, mappings: Mapping[str, Any], actor: str, dry_run: bool = False) -> Remapping:
        """Replace the mappings, and widen the source's tables to match, all or nothing."""
        wanted = parse(TypeMappings, {"type_mappings": mappings}).type_mappings
        with self._warehouse.transaction() as session:
            locks.hold_catalogue(session)
            source = _source(session, name)
            columns = _column_types(session, source)
            mapping.refuse_unknown(wanted.keys() - source.type_mappings.keys(), columns)
            mapping.refuse_lossy(wanted, columns)
            changes = plan(session, [source.model_copy(update={"type_mappings": wanted})])
            if not dry_run:
                apply(session, changes, actor)
        notes = {change.new.layout.target: list(change.notes) for change in changes if change.new and change.notes}
        return Remapping(dry_run, notes)

"""`plan`: what it would take to make a warehouse follow some definitions. It changes nothing."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import ceil
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from dataplane.connectors import connector_class
from dataplane.connectors.base import TableRef
from dataplane.connectors.factory_form import translator
from dataplane.connectors.files.options import FileOptions
from dataplane.datatypes import NUMBERS, Kind
from dataplane.definitions import DEFINITION, Definition, SourceDefinition, TableDefinition, parse
from dataplane.errors import Invalid, NotFound
from dataplane.shapes import TableShape
from dataplane.warehouse import names, schema, settings, sizes, undo
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.loaded_files import refuse_unfit_options
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.structure import ddl, notes
from dataplane.warehouse.structure.fitness import refuse_unfit_history
from dataplane.warehouse.structure.resolving import Circumstances, resolve
from dataplane.warehouse.target.merge import merge_procedure
from dataplane.warehouse.target.objects import Target

_DEFAULT_OVERLAP = {Kind.DATE: 1, Kind.TIMESTAMP: 3600, Kind.TIMESTAMPTZ: 3600}
_LONGEST_OVERLAP_DAYS = 50 * 365


@dataclass(frozen=True)
class Change:
    """One object's step. `after` is None when it is removed."""

    id: UUID
    before: Definition | None
    after: Definition | None
    notes: Sequence[str]
    statements: Sequence[str] = ()
    # For tables only:
    found: Row | None = None  # Its row in UsedTables, as this plan saw it.
    old: Target | None = None
    new: Target | None = None
    derived: Mapping[str, Any] = field(default_factory=dict)  # The values to write there.


Plan = Sequence[Change]


def stored_definition(session: Session, object_id: UUID) -> Definition | None:
    text = session.scalar(sa.select(schema.definitions.c.Definition).where(schema.definitions.c.ObjectId == object_id))
    return DEFINITION.validate_json(text) if text else None


def table_ref(definition: TableDefinition, layout: Layout | None = None) -> TableRef:
    known = layout.shape.columns if layout else ()
    return TableRef(definition.source_schema, definition.table, definition.file, definition.read_options, known)


def used_row(session: Session, object_id: UUID) -> Row | None:
    return session.first(sa.select(schema.used_tables).where(schema.used_tables.c.ObjectId == object_id))


def plan(
    session: Session,
    definitions: Sequence[Definition] = (),
    *,
    shapes: Mapping[UUID, TableShape] | None = None,
    removals: Sequence[UUID] = (),
) -> Plan:
    """`shapes` gives what the source shows of each table; one that is left out is taken as it was last seen."""
    sources = {definition.id: definition for definition in definitions if isinstance(definition, SourceDefinition)}
    changes = [_plan_source(session, source) for source in sources.values()]
    named = {definition.id for definition in definitions} | set(removals)
    remapped = [table for change in changes if change and change.before for table in _tables_of(session, change.id)]
    for table in (*definitions, *(table for table in remapped if table.id not in named)):
        if isinstance(table, TableDefinition):
            source = sources.get(table.source_id) or stored_definition(session, table.source_id)
            if not isinstance(source, SourceDefinition):
                raise NotFound(f"The source of {table.target} does not exist in this environment.")
            changes.append(_plan_table(session, table, source, (shapes or {}).get(table.id)))
    changes += [_plan_removal(session, object_id) for object_id in removals]
    return [change for change in changes if change]


def _tables_of(session: Session, source_id: UUID) -> list[Definition]:
    used, stored = schema.used_tables.c, schema.definitions.c
    query = sa.select(stored.Definition).where(stored.ObjectId == used.ObjectId, used.SourceId == source_id)
    return [DEFINITION.validate_json(text) for (text,) in session.rows(query.order_by(used.TableId))]


def _plan_source(session: Session, source: SourceDefinition) -> Change | None:
    connector_class(source.type)
    before = stored_definition(session, source.id)
    if before is None:
        return Change(source.id, None, source, [f"Source {source.name} added."])
    if before.model_copy(update={"type_mappings": source.type_mappings}) != source:
        raise Invalid("A source keeps its name and type, because its tables are named after it.", field="name")
    return None if before == source else Change(source.id, before, source, ["Type mappings changed."])


def _plan_removal(session: Session, object_id: UUID) -> Change | None:
    before, found = stored_definition(session, object_id), used_row(session, object_id)
    if before is None:
        return None
    if found is None:
        return Change(object_id, before, None, ["Source removed."])
    old = Target(Layout.model_validate_json(found.Layout), session.dialect)
    note = f"Table removed. Its history stays in {found.SchemaHIS}.{found.Target}."
    return Change(object_id, before, None, [note], ddl.detach(old), found, old, derived={"IsActive": 0, "IsPaused": 0})


def _plan_table(
    session: Session, table: TableDefinition, source: SourceDefinition, shape: TableShape | None
) -> Change | None:
    before, found, dialect = stored_definition(session, table.id), used_row(session, table.id), session.dialect
    assert not isinstance(before, SourceDefinition)
    earlier = Layout.model_validate_json(found.Layout) if found else None
    if (shape := shape or (earlier.shape if earlier else None)) is None:
        raise Invalid(f"The columns of {table.table} are not known yet. Refresh its source's metadata first.")
    if names.plain(table.target) != table.target or (earlier and earlier.target != table.target):
        raise Invalid("A target's name holds only letters, digits and underscores, and never changes.")
    if any(names.plain(name) != name for name in table.column_names.values()):
        raise Invalid("A column's name holds only letters, digits and underscores.", field="column_names")
    # A table stays where it is when the settings change, and follows them again when it gives up a schema of its own.
    defaults = settings.values(session)
    his = earlier.schema_his if earlier and not (before and before.schema_his) else defaults["SchemaHIS"]
    stage = earlier.schema_stage if earlier and not (before and before.schema_stage) else defaults["SchemaStage"]
    from_file = connector_class(source.type).holds_files
    last_load = undo.last_load_in_effect(session, found.TableId) if found else None
    last_etl_date = found.LastEtlDate if found else None
    circumstances = Circumstances(
        his, stage, defaults["DefaultStore"], from_file, earlier, last_etl_date, last_load, source.type_mappings
    )
    layout = resolve(table, shape, circumstances)
    if before == table and earlier == layout:
        return None
    settings.refuse_unfit_schemas(layout.schema_his, layout.schema_stage)

    old, new = Target(earlier, dialect) if earlier else None, Target(layout, dialect)
    derived = _derived(table, source, new)
    if shape.estimated_rows is not None:
        derived["EstimatedRows"] = shape.estimated_rows
    if earlier and notes.clears_watermark(before, table, earlier, layout):
        derived |= {"LatestRecord": None, "WatermarkEpoch": schema.used_tables.c.WatermarkEpoch + 1}
    if old and found and found.CurrentRows:
        refuse_unfit_history(session, table, old, layout, last_load)
    if old and found and notes.changes_key(old.layout, layout):
        latest = sa.select(sa.func.coalesce(sa.func.max(schema.load_log.c.LoadId), 0)).where(
            schema.load_log.c.TableId == found.TableId
        )
        derived |= {"RollbackFloor": latest.scalar_subquery(), "RollbackFloorReason": "a change of its key"}
    statements = ddl.migrate(old, new, session.roles, attached=before is not None)
    return Change(
        table.id, before, table, notes.describe(before, table, earlier, layout), statements, found, old, new, derived
    )


def _overlap(table: TableDefinition, kind: Kind, is_settled: bool) -> Decimal:
    overlap = Decimal(0 if is_settled else _DEFAULT_OVERLAP.get(kind, 1000)) if table.overlap is None else table.overlap
    if kind not in NUMBERS and overlap > _LONGEST_OVERLAP_DAYS * (1 if kind is Kind.DATE else 86400):
        raise Invalid("The overlap can be 50 years at most.", field="overlap")
    return overlap if kind in (Kind.DECIMAL, Kind.DOUBLE) else Decimal(ceil(overlap))


def _derived(table: TableDefinition, source: SourceDefinition, target: Target) -> dict[str, Any]:
    layout, connector, delta = target.layout, connector_class(source.type), target.layout.delta_type
    if connector.holds_files != bool(table.file):
        rule = "needs a file: a name, or a pattern such as sales-*.csv" if connector.holds_files else "takes no file"
        raise Invalid(f"A table of a {source.type} source {rule}.", field="file")
    if isinstance(options := parse(connector.ReadOptions, table.read_options), FileOptions):
        refuse_unfit_options(options, table, layout)
    wanted = target.dialect.wanted(layout)
    scripts = connector.scripts(table_ref(table), wanted, [column.source_name for column in layout.deltas])
    counters = [column.source_name for column in layout.deltas if column.type.kind in NUMBERS]
    chosen = (*table.columns, *table.keys, *table.delta_columns) if table.columns else None
    opening, closing = connector.factory_form.around_script(layout.shape, wanted, chosen)
    columns = [column.name for column in layout.shape.columns]
    load_filter = connector.checked_filter(table.load_filter, columns) if table.load_filter else None
    ranges = connector.ranges(layout.shape, table.keys, counters, load_filter)
    is_settled = bool(ranges and ranges.is_ceiling_settled)
    merge = merge_procedure(target)
    return {
        "ObjectId": table.id,
        "IsActive": 1,
        "SourceId": source.id,
        "Source": source.name,
        "SourceSchema": table.source_schema,
        "SourceTable": table.table,
        "Target": table.target,
        "TargetKey": names.match_key(table.target),
        "LoadType": table.load_type.value,
        "SchemaHIS": layout.schema_his,
        "SchemaStage": layout.schema_stage,
        "keepStage": int(table.keep_stage),
        "ShrinkGuard": int(table.shrink_guard),
        "HasKey": int(bool(layout.keys)),
        "DeltaKind": delta and delta.kind.value,
        "DeltaIsTracked": int(all(column.tracked for column in layout.deltas)),
        "Overlap": delta and _overlap(table, delta.kind, is_settled),
        "LoadFilter": load_filter,
        "FileName": table.file,
        "Tags": ",".join(sorted(set(table.tags))) or None,
        "SelectScript": scripts.select,
        "WindowScript": scripts.window,
        "WhereWord": scripts.where_word,
        "AndWord": scripts.and_word,
        "RangesScript": ranges and ranges.query,
        "RangesNeedSnapshot": int(bool(ranges and ranges.needs_snapshot)),
        "CeilingIsSettled": int(is_settled),
        "RowsPerRange": sizes.rows_per_range(layout),
        "NeedsPreparing": int(connector.factory_form.questions is None),
        "CopyOpening": opening,
        "CopyClosing": closing,
        "CopyMapping": json.dumps(translator([column.name for column in target.landing.c])),
        "LandingTable": target.dialect.sql(target.landing),
        "MergeProcedure": target.dialect.name(merge.schema, merge.name),
        "Layout": layout.model_dump_json(),
    }

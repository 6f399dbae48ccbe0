"""`apply`: the one path by which structure is written."""

from contextlib import nullcontext

import sqlalchemy as sa

from dataplane.definitions import SourceDefinition, TableDefinition
from dataplane.errors import Conflict
from dataplane.warehouse import locks
from dataplane.warehouse.schema import definitions, dictionary, journal, sources, used_columns, used_tables
from dataplane.warehouse.session import Session
from dataplane.warehouse.sql import utc_now
from dataplane.warehouse.structure import ddl, notes
from dataplane.warehouse.structure.planning import Change, Plan, stored_definition, used_row
from dataplane.warehouse.table_events import record_event


def apply(session: Session, plan: Plan, actor: str, *, load_id: int | None = None) -> None:
    """Carry out a plan in one transaction. `load_id` is the load that asks, and that holds its table already."""
    with session.transaction():
        for change in plan:
            if change.found:
                locks.hold_table(session, change.found.TableId, own_load=load_id)
            else:
                locks.hold_catalogue(session)
            _refuse_stale(session, change)
            if isinstance(change.after or change.before, SourceDefinition):
                _apply_source(session, change)
            else:
                _apply_table(session, change, actor)
            _record(session, change, actor)


def _refuse_stale(session: Session, change: Change) -> None:
    then, now = change.found, used_row(session, change.id)
    moved_on = (then and (then.Revision, then.LastEtlDate)) != (now and (now.Revision, now.LastEtlDate))
    if moved_on or stored_definition(session, change.id) != change.before:
        raise Conflict("It was changed or loaded in the meantime, so nothing was done. Try again.")
    if isinstance(change.after, TableDefinition) and not stored_definition(session, change.after.source_id):
        raise Conflict("Its source was removed in the meantime.")


def _apply_source(session: Session, change: Change) -> None:
    if change.before and change.after:
        return  # Its type mappings are in its definition only.
    if isinstance(source := change.after, SourceDefinition):
        if session.first(sa.select(sources).where(sa.func.lower(sources.c.Source) == source.name.lower())):
            raise Conflict(f"There is a source named {source.name} already. Choose another name.", field="name")
        session.execute(sources.insert().values(SourceId=source.id, Source=source.name, SourceType=source.type))
        return
    if session.first(
        sa.select(used_tables.c.TableId).where(used_tables.c.SourceId == change.id, used_tables.c.IsActive == 1)
    ):
        raise Conflict("This source still has tables. Remove those first; their history stays.")
    for table in (dictionary, sources):
        session.execute(table.delete().where(table.c.SourceId == change.id))


def _apply_table(session: Session, change: Change, actor: str) -> None:
    old, new, dialect = change.old, change.new, session.dialect
    if change.found:
        table_id = change.found.TableId
        values = {**change.derived, "Revision": used_tables.c.Revision + 1}
        session.execute(used_tables.update().where(used_tables.c.TableId == table_id).values(values))
    else:
        if session.first(
            sa.select(used_tables.c.TableId).where(used_tables.c.TargetKey == change.derived["TargetKey"])
        ):
            raise Conflict(f"There is a table named {change.derived['Target']} already.")
        table_id = session.scalar(used_tables.insert().values(dict(change.derived)).returning(used_tables.c.TableId))
    retypes = old and new and ddl.retyped(dialect, old.layout, new.layout)
    with dialect.dependants_set_aside(session, old.history) if old and retypes else nullcontext():
        session.run(*change.statements)
    if new:
        session.execute(used_columns.delete().where(used_columns.c.TableId == table_id))
        rows = [
            {
                "TableId": table_id,
                "Position": position,
                "SourceColumn": column.source_name,
                "TargetColumn": column.name,
                "DataType": str(column.type),
                "IsKey": int(column.key),
                "Rowhash": int(column.tracked and not column.retired),
                "IsRetired": int(column.retired),
            }
            for position, column in enumerate(new.layout.columns, 1)
        ]
        session.insert(used_columns, rows)
    if change.notes:
        about_columns = bool(old and new and any(notes.column_notes(old.layout, new.layout)))
        record_event(session, table_id, "STRUCTURE", " ".join(change.notes), actor, about_columns=about_columns)


def _record(session: Session, change: Change, actor: str) -> None:
    before, after = (side and side.model_dump_json() for side in (change.before, change.after))
    this = definitions.c.ObjectId == change.id
    if change.after is None:
        session.execute(definitions.delete().where(this))
    elif change.before is None:
        session.execute(
            definitions.insert().values(ObjectId=change.id, Kind=change.after.kind, Version=1, Definition=after)
        )
    elif change.before != change.after:
        session.execute(definitions.update().where(this).values(Version=definitions.c.Version + 1, Definition=after))
    session.execute(
        journal.insert().values(
            AppliedAt=utc_now(),
            Actor=actor,
            ObjectId=change.id,
            DefinitionBefore=before,
            DefinitionAfter=after,
            Summary=" ".join(change.notes),
            Script=";\n".join(change.statements),
        )
    )

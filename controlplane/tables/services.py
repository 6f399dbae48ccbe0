from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from controlplane.audit import services as audit
from controlplane.jobs import services as jobs
from controlplane.jobs.models import Job, JobKind
from controlplane.organizations.access import Access
from controlplane.organizations.permissions import Permission
from dataplane.bulk import TableFilter, Tally
from dataplane.definitions import LoadType, NewTable
from dataplane.records import Drift, Event, Page, Table, TableLine, TableStatus, Undo
from dataplane.shapes import TableShape


def table_tree(access: Access, search: str = "", status: str | None = None) -> list[TableStatus]:
    return access.plane(Permission.MONITORING_READ).monitor.tables(search, status)


def outline(access: Access, search: str = "", status: str | None = None) -> list[TableLine]:
    return access.plane(Permission.MONITORING_READ).monitor.outline(search, status)


def tables_by_target(access: Access, lines: Iterable[TableLine]) -> dict[str, TableStatus]:
    return access.plane(Permission.MONITORING_READ).monitor.tables_by_target(lines)


def list_tables(access: Access, where: TableFilter, cursor: str | None = None, limit: int = 100) -> Page[TableStatus]:
    return access.plane(Permission.MONITORING_READ).monitor.table_page(cursor, limit, where)


def tally(access: Access, where: TableFilter) -> Tally:
    return access.plane(Permission.MONITORING_READ).monitor.tally(where)


def get_table(access: Access, target: str) -> Table:
    return access.plane(Permission.MONITORING_READ).monitor.table(target)


def list_events(access: Access, target: str, limit: int = 50) -> list[Event]:
    return access.plane(Permission.MONITORING_READ).monitor.events(target, limit)


def dictionary_shape(access: Access, table: Table) -> TableShape | None:
    return next(
        iter(access.plane(Permission.SOURCES_READ).sources.shapes(table.source, table.schema, [table.table])), None
    )


def drift(access: Access, target: str) -> Drift:
    return access.plane(Permission.SOURCES_READ).tables.drift(target)


def add_table(access: Access, new: NewTable) -> Table:
    may_overwrite = access.can(Permission.TABLES_RESET)
    table = access.plane(Permission.TABLES_CREATE).tables.add(new, access.actor, may_overwrite=may_overwrite)
    audit.record(access, "table.add", table.target, load_type=table.load_type)
    return table


def edit_table(access: Access, target: str, changes: Mapping[str, Any]) -> Table:
    plane = access.plane(Permission.TABLES_UPDATE)
    if changes.get("load_type") == LoadType.OVERWRITE != plane.monitor.table(target).load_type:
        access.require(Permission.TABLES_RESET)  # The next load would discard the table's history.
    table = plane.tables.edit(target, changes, access.actor)
    audit.record(access, "table.edit", table.target, options=sorted(changes))
    return table


def remove_table(access: Access, target: str, *, delete_history: bool = False) -> None:
    plane = access.plane(Permission.TABLES_DELETE)
    if delete_history:
        access.require(Permission.TABLES_RESET)
    plane.tables.remove(target, access.actor, delete_history=delete_history)
    audit.record(access, "table.remove", target, history_deleted=delete_history)


def preview_rollback(access: Access, target: str, load_id: int) -> Undo:
    return access.plane(Permission.TABLES_ROLL_BACK).tables.rollback(target, load_id, access.actor, dry_run=True)


def roll_back(access: Access, target: str, load_id: int) -> Job:
    return _queue_undo(access, JobKind.ROLLBACK, target, preview_rollback(access, target, load_id), load=load_id)


def preview_reset(access: Access, target: str) -> Undo:
    return access.plane(Permission.TABLES_RESET).tables.reset(target, access.actor, dry_run=True)


def reset(access: Access, target: str) -> Job:
    return _queue_undo(access, JobKind.RESET, target, preview_reset(access, target))


@transaction.atomic
def _queue_undo(access: Access, kind: JobKind, target: str, preview: Undo, **arguments: object) -> Job:
    """Taking the preview means that the permission was checked, and that a refusal has already been raised."""
    job = jobs.enqueue(access, kind, target, **arguments)
    audit.record(access, f"table.{kind}", target, job=job.pk, loads=preview.loads, rows=preview.deleted, **arguments)
    return job

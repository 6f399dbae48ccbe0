"""Adding, editing, pausing and removing many tables at once."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from controlplane.audit import services as audit
from controlplane.jobs import services as jobs
from controlplane.jobs.models import Job, JobKind
from controlplane.organizations.access import Access
from controlplane.organizations.permissions import Permission
from dataplane.bulk import NewTables, Selection, SharedOptions
from dataplane.definitions import LoadType
from dataplane.errors import Invalid
from dataplane.operations.bulk import Candidate, Chosen
from dataplane.proposals import Proposal

_NAMED_IN_AUDIT = 20  # The warehouse's journal and table events have all of them.


def candidates(access: Access, source: str) -> list[Candidate]:
    return access.plane(Permission.SOURCES_READ).bulk.candidates(source)


def proposals(
    access: Access, source: str, tables: Sequence[tuple[str, str]], load_type: LoadType | None = None
) -> list[Proposal]:
    return access.plane(Permission.SOURCES_READ).bulk.proposals(source, tables, load_type)


def chosen(access: Access, selection: Selection, permission: Permission = Permission.MONITORING_READ) -> list[Chosen]:
    if not (found := access.plane(permission).bulk.chosen(selection)):
        raise Invalid("No table was chosen. Tick or name some, or widen the filter.")
    return found


def _subject(targets: Sequence[str]) -> str:
    return targets[0] if len(targets) == 1 else f"{len(targets):,} tables"


def _record(access: Access, action: str, subject: str, names: Sequence[str], **details: object) -> None:
    audit.record(access, action, subject, count=len(names), tables=names[:_NAMED_IN_AUDIT], **details)


@transaction.atomic
def _queue(access: Access, kind: JobKind, action: str, targets: list[str], **arguments: Any) -> Job:
    job = jobs.enqueue(access, kind, _subject(targets), targets=targets, **arguments)
    _record(access, action, job.subject, targets, job=job.pk, **arguments)
    return job


def add_tables(access: Access, new: NewTables) -> Job:
    tables = access.plane(Permission.TABLES_CREATE).bulk.to_add(new)
    options = {"load_type": new.load_type, "tags": new.tags}
    may_overwrite = access.can(Permission.TABLES_RESET)
    with transaction.atomic():
        job = jobs.enqueue(
            access, JobKind.ADD_TABLES, new.source, tables=tables, may_overwrite=may_overwrite, **options
        )
        _record(access, "tables.add", new.source, [".".join(name) for name in tables], job=job.pk, **options)
    return job


def edit_tables(access: Access, selection: Selection, options: SharedOptions) -> Job:
    targets = [table.target for table in chosen(access, selection, Permission.TABLES_UPDATE)]
    if options.load_type is LoadType.OVERWRITE:
        access.require(Permission.TABLES_RESET)  # The next loads would discard their history.
    if not (given := options.model_dump(mode="json", exclude_defaults=True)):
        raise Invalid("Nothing would change. Set an option, or a tag to add or remove.")
    return _queue(access, JobKind.EDIT_TABLES, "tables.edit", targets, options=given)


def remove_tables(access: Access, selection: Selection, *, delete_history: bool) -> Job:
    targets = [table.target for table in chosen(access, selection, Permission.TABLES_DELETE)]
    if delete_history:
        access.require(Permission.TABLES_RESET)
    return _queue(access, JobKind.REMOVE_TABLES, "tables.remove", targets, delete_history=delete_history)


def pause_tables(access: Access, selection: Selection, *, paused: bool) -> list[str]:
    """The targets that this changed."""
    if changed := access.plane(Permission.TABLES_UPDATE).bulk.pause(selection, paused, access.actor):
        _record(access, "tables.pause" if paused else "tables.resume", _subject(changed), changed)
    return changed

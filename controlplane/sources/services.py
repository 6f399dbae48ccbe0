"""Sources, their Dictionary and their files. Connections and file contents pass through and are never kept here."""

from collections.abc import Mapping
from datetime import date
from typing import Any
from uuid import UUID

from django.db import transaction

from controlplane.audit import services as audit
from controlplane.jobs import services as jobs
from controlplane.jobs.models import Job, JobKind
from controlplane.organizations.access import Access
from controlplane.organizations.permissions import Permission
from controlplane.sources.kinds import SourceType, described
from dataplane.connectors import connector_classes, is_asked_through_factory
from dataplane.operations.trials import Purpose
from dataplane.plane import Plane
from dataplane.records import DictionaryTable, Page, Preview, Source
from dataplane.shapes import TableShape
from dataplane.storage import Readable, StoredFile

Options = Mapping[str, Any] | None  # A table's `read_options`.


def list_types(access: Access) -> list[SourceType]:
    access.require(Permission.SOURCES_READ)
    return [described(connector) for connector in connector_classes()]


def list_sources(access: Access) -> list[Source]:
    return access.plane(Permission.SOURCES_READ).sources.all()


def get_source(access: Access, name: str) -> Source:
    return access.plane(Permission.SOURCES_READ).sources.get(name)


def check_connection(
    access: Access, source_type: str, connection: Mapping[str, Any], runtime: str | None = None
) -> Job | None:
    """Like the next two, it gives a job where the source answers through Data Factory."""
    plane = access.plane(Permission.SOURCES_CREATE)
    if _is_slow(plane, source_type):
        trial = plane.sources.propose(Purpose.TEST, None, source_type, connection, runtime)
        return jobs.enqueue(access, JobKind.CHECK, source_type, trial=str(trial))
    plane.sources.test(source_type, connection, runtime)
    return None


def create_source(
    access: Access,
    name: str,
    source_type: str,
    connection: Mapping[str, Any] | None,
    runtime: str | None = None,
    expire_on: date | None = None,
) -> Source | Job:
    plane = access.plane(Permission.SOURCES_CREATE)
    if _is_slow(plane, source_type):
        trial = plane.sources.propose(Purpose.CREATE, name, source_type, connection, runtime, expire_on)
        return _queue_check(access, "source.create", name, trial, type=source_type, integration_runtime=runtime)
    source = plane.sources.create(name, source_type, connection, access.actor, runtime, expire_on)
    audit.record(access, "source.create", source.name, type=source.type)
    return source


def reconnect_source(
    access: Access,
    name: str,
    connection: Mapping[str, Any],
    runtime: str | None = None,
    expire_on: date | None = None,
) -> Source | Job:
    plane = access.plane(Permission.SOURCES_UPDATE)
    source = plane.sources.get(name)
    if _is_slow(plane, source.type):
        trial = plane.sources.propose(Purpose.RECONNECT, source.name, None, connection, runtime, expire_on)
        return _queue_check(access, "source.reconnect", source.name, trial, integration_runtime=runtime)
    source = plane.sources.reconnect(name, connection, runtime, expire_on)
    audit.record(access, "source.reconnect", source.name)
    return source


def _is_slow(plane: Plane, source_type: str) -> bool:
    return plane.abilities.slow_sources and is_asked_through_factory(source_type)


@transaction.atomic
def _queue_check(access: Access, action: str, name: str, trial: UUID, **details: object) -> Job:
    """The password is in the environment's vault by now. The job knows only the trial's id."""
    job = jobs.enqueue(access, JobKind.CHECK, name, trial=str(trial))
    audit.record(access, action, name, job=job.pk, **details)
    return job


def preview(
    access: Access, name: str, schema: str, table: str, file: str | None = None, options: Options = None
) -> Preview:
    rows = access.plane(Permission.SOURCES_PREVIEW).sources.preview(name, schema, table, file, options)
    audit.record(access, "source.preview", name, schema=schema, table=table, file=file, rows=len(rows.rows))
    return rows


def remove_source(access: Access, name: str) -> None:
    access.plane(Permission.SOURCES_DELETE).sources.remove(name, access.actor)
    audit.record(access, "source.remove", name)


def refresh_source(access: Access, name: str) -> Job:
    source = access.plane(Permission.SOURCES_UPDATE).sources.get(name)
    with transaction.atomic():
        job = jobs.enqueue(access, JobKind.REFRESH, source.name)
        audit.record(access, "source.refresh", source.name, job=job.pk)
    return job


def dictionary(
    access: Access, name: str, search: str = "", cursor: str | None = None, limit: int = 100
) -> Page[DictionaryTable]:
    return access.plane(Permission.SOURCES_READ).sources.dictionary(name, search, cursor, limit)


def describe(
    access: Access, name: str, schema: str, table: str, file: str | None = None, options: Options = None
) -> TableShape:
    return access.plane(Permission.SOURCES_READ).sources.describe(name, schema, table, file, options)


def list_files(access: Access, name: str, search: str = "") -> list[StoredFile]:
    files = access.plane(Permission.SOURCES_READ).sources.files(name)
    return [file for file in files if search.casefold() in file.name.casefold()]


def put_file(access: Access, name: str, file: str, stream: Readable) -> StoredFile:
    stored = access.plane(Permission.SOURCES_UPDATE).sources.put_file(name, file, stream)
    audit.record(access, "file.put", f"{name}/{stored.name}", size=stored.size)
    return stored


def delete_file(access: Access, name: str, file: str) -> None:
    access.plane(Permission.SOURCES_UPDATE).sources.delete_file(name, file)
    audit.record(access, "file.delete", f"{name}/{file}")

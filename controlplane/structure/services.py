"""Structure changes and type mappings."""

from collections.abc import Mapping
from typing import Any

from controlplane.audit import services as audit
from controlplane.organizations.access import Access
from controlplane.organizations.permissions import Permission
from controlplane.tables.services import edit_table
from dataplane.records import Difference, Page, Remapping, StructureChange, Table, TypeMappingsInUse


def list_differences(access: Access) -> list[Difference]:
    return access.plane(Permission.MONITORING_READ).structure.differences()


def list_changes(access: Access, cursor: str | None = None, limit: int = 100) -> Page[StructureChange]:
    return access.plane(Permission.MONITORING_READ).structure.changes(cursor, limit)


def accept(access: Access, target: str, column: str, renamed_to: str | None = None) -> Table:
    changes = access.plane(Permission.TABLES_UPDATE).structure.accepting(target, column, renamed_to)
    return edit_table(access, target, changes)


def type_mappings(access: Access, source: str) -> TypeMappingsInUse:
    return access.plane(Permission.SOURCES_READ).structure.type_mappings(source)


def map_types(access: Access, source: str, mappings: Mapping[str, Any], dry_run: bool = False) -> Remapping:
    plane = access.plane(Permission.SOURCES_UPDATE)
    access.require(Permission.TABLES_UPDATE)
    done = plane.structure.map_types(source, mappings, access.actor, dry_run)
    if not dry_run:
        audit.record(access, "source.map_types", source, types=sorted(mappings), tables=len(done.tables))
    return done

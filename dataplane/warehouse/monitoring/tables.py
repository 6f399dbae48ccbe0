"""The state of tables, read from UsedTables so that it costs the same however many loads there were."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

import sqlalchemy as sa

from dataplane.bulk import Selection, TableFilter, Tally
from dataplane.definitions import LoadType, TableDefinition
from dataplane.errors import Invalid, NotFound
from dataplane.records import Health, Page, Status, StoredColumn, Table, TableLine, TableStatus
from dataplane.warehouse import names
from dataplane.warehouse.choosing import has_tag
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.monitoring import progress
from dataplane.warehouse.paging import page
from dataplane.warehouse.routines.extractor import refusal
from dataplane.warehouse.schema import definitions, is_active_load, load_log, sources, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import WORD, Expr, Query, contains_text, count_if, with_zone
from dataplane.warehouse.structure.resolving import listed

_used = used_tables.c
_OUTCOMES = {"S": Status.SUCCEEDED, "F": Status.FAILED}

_with_active_load = used_tables.outerjoin(load_log, (load_log.c.TableId == _used.TableId) & is_active_load())
_resting = load_log.c.LoadId.is_(None)
_HAS_STATUS = {
    "SUCCEEDED": _resting & _used.RecentLoads.endswith("S"),
    "FAILED": _resting & _used.RecentLoads.endswith("F"),
    "ACTIVE": ~_resting,
    "NEVER": _resting & _used.RecentLoads.is_(None),
}
_STATUSES = (
    sa.select(
        *used_tables.c["Target", "Source", "SourceSchema", "SourceTable", "LoadType"],
        *used_tables.c["RecentLoads", "CurrentRows", "LoadedAt", "ChangedAt", "Tags", "IsPaused"],
        *load_log.c["LoadStatus", "Copied"],
        *progress.COLUMNS,
    )
    .select_from(_with_active_load)
    .where(_used.IsActive == 1)
)
_LINES = _STATUSES.with_only_columns(
    *used_tables.c["TableId", "Target", "Source", "SourceSchema"], load_log.c.LoadStatus, _used.RecentLoads
)
# As literals, because SQL Server takes 2,100 parameters at most.
_CHOSEN = _STATUSES.where(_used.TableId.in_(sa.bindparam("ids", expanding=True, literal_execute=True)))
_DETAIL = (
    _STATUSES.add_columns(
        *used_tables.c["Layout", "Versions", "LatestRecord"],
        definitions.c.Definition,
        sources.c.SourceType,
        *(refusal(sa.literal(type_.value, WORD), sa.null()).label(type_.value) for type_ in LoadType),
    )
    .join(definitions, definitions.c.ObjectId == _used.ObjectId)
    .join(sources, sources.c.SourceId == _used.SourceId)
    .where(_used.TargetKey == sa.bindparam("key"))
)


def find(session: Session, target: str, query: sa.Executable | None = None) -> Row:
    """An active table's row in UsedTables, by its target in any letter case."""
    if query is None:
        query = sa.select(used_tables).where(_used.TargetKey == sa.bindparam("key"), _used.IsActive == 1)
    row = None if "\0" in target else session.first(query, key=names.match_key(target))
    if row is None:
        raise NotFound("This environment has no such table.")
    return row


@cache
def _recent(outcomes: str | None) -> tuple[Status, ...]:
    return tuple(_OUTCOMES[letter] for letter in outcomes or "")


@cache
def _latest(active: str | None, outcomes: str | None) -> Status | None:
    return Status(active) if active else _OUTCOMES[outcomes[-1]] if outcomes else None


def _status(row: Row) -> TableStatus:
    target, source, schema, table, load_type, outcomes, rows, loaded_at, changed_at, tags, paused, active, *copy = row
    status, recent = _latest(active, outcomes), _recent(outcomes)
    times = with_zone(loaded_at), with_zone(changed_at)
    so_far = progress.progress(*copy[:4]) if status is Status.RUNNING else None
    described = target, source, schema, table, load_type
    return TableStatus(*described, status, recent, rows, *times, tags=_tags(tags), paused=bool(paused), progress=so_far)


def _tags(stored: str | None) -> tuple[str, ...]:
    return tuple(stored.split(",")) if stored else ()


def _is_found_by(search: str) -> Expr:
    return contains_text(search, _used.Target, _used.Source + "." + _used.SourceSchema + "." + _used.SourceTable)


def _passes(where: TableFilter) -> Expr:
    return sa.and_(
        _used.IsActive == 1,
        _is_found_by(where.search),
        sa.func.lower(_used.Source) == where.source.lower() if where.source else sa.true(),
        _used.SourceSchema == where.source_schema if where.source_schema else sa.true(),
        has_tag(where.tag) if where.tag else sa.true(),
        sa.true() if where.paused is None else _used.IsPaused == int(where.paused),
    )


def _matching(query: Query, search: str, status: str | None) -> Query:
    if status and status not in _HAS_STATUS:
        raise Invalid(f"A table's status is one of {', '.join(_HAS_STATUS)}.", field="status")
    query = query.where(_is_found_by(search), _HAS_STATUS.get(status or "", sa.true()))
    return query.order_by(_used.Source, _used.SourceSchema, _used.SourceTable)


def tree(session: Session, search: str, status: str | None) -> list[TableStatus]:
    return [_status(row) for row in session.rows(_matching(_STATUSES, search, status))]


def outline(session: Session, search: str, status: str | None) -> list[TableLine]:
    return [
        TableLine(id_, target, source, schema, _latest(active, outcomes))
        for id_, target, source, schema, active, outcomes in session.rows(_matching(_LINES, search, status))
    ]


def by_target(session: Session, ids: Collection[int]) -> dict[str, TableStatus]:
    return {table.target: table for table in map(_status, session.rows(_CHOSEN, ids=list(ids)))}


def listing(session: Session, where: TableFilter, cursor: str | None, limit: int) -> Page[TableStatus]:
    return page(session, _STATUSES.where(_passes(where)), _used.TableId, _status, cursor, limit)


def tally(session: Session, where: TableFilter) -> Tally:
    groups = _used.Source, _used.SourceSchema, _used.Tags, _used.IsPaused
    schemas, tags, paused = Counter[tuple[str, str]](), Counter[str](), 0
    for source, schema, stored, is_paused, count in session.rows(
        sa.select(*groups, sa.func.count()).where(_passes(where)).group_by(*groups)
    ):
        schemas[source, schema] += count
        tags.update(dict.fromkeys(_tags(stored), count))
        paused += count * is_paused
    return Tally(schemas.total(), paused, dict(sorted(schemas.items())), dict(sorted(tags.items())))


def selected(session: Session, selection: Selection) -> Sequence[Row]:
    """Their TableId, Target, IsPaused and Versions."""
    query = sa.select(*_used["TableId", "Target", "TargetKey", "IsPaused", "Versions"]).order_by(_used.Target)
    rows = session.rows(query.where(_passes(selection.where or TableFilter())))
    if selection.targets is None:
        return rows
    wanted, known = {names.match_key(target): target for target in selection.targets}, {row.TargetKey for row in rows}
    if unknown := [target for key, target in wanted.items() if key not in known]:
        raise Invalid(f"This environment has no table {listed(unknown)}. Nothing was changed.", field="targets")
    return [row for row in rows if row.TargetKey in wanted]


def detail(session: Session, target: str) -> Table:
    row = find(session, target, _DETAIL)
    layout = Layout.model_validate_json(row.Layout)
    return Table(
        **vars(_status(row)),
        source_type=row.SourceType,
        definition=TableDefinition.model_validate_json(row.Definition),
        columns=tuple(StoredColumn(c.source_name, c.name, c.type, c.key, c.tracked, c.retired) for c in layout.columns),
        history_table=f"{layout.schema_his}.{layout.target}",
        stage_table=f"{layout.schema_stage}.{layout.target}",
        versions=row.Versions,
        size_bytes=session.dialect.table_size(session, layout.schema_his, layout.target),
        watermark=row.LatestRecord,
        overrides=tuple(type_.value for type_ in LoadType if getattr(row, type_.value) is None),
    )


def health(session: Session) -> Health:
    query = sa.select(
        sa.select(sa.func.count()).select_from(sources).scalar_subquery(),
        sa.func.count(),
        *(count_if(condition) for condition in _HAS_STATUS.values()),
        sa.func.coalesce(sa.func.sum(_used.CurrentRows), 0),
    )
    (counts,) = session.rows(query.select_from(_with_active_load).where(_used.IsActive == 1))
    return Health(*map(int, counts))

"""Sources: their connections, Dictionary and uploads."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from dataplane.connectors import connector_class
from dataplane.connectors.base import TableRef
from dataplane.definitions import SourceDefinition, parse
from dataplane.errors import Conflict, Invalid, NotFound, SourceError, YresError
from dataplane.operations import trials
from dataplane.operations.trials import Purpose
from dataplane.reach import Link, Reach
from dataplane.records import DictionaryTable, Page, Preview, Source
from dataplane.shapes import TableShape
from dataplane.storage import Files, Readable, StoredFile
from dataplane.warehouse import dictionary
from dataplane.warehouse.schema import sources, used_tables
from dataplane.warehouse.session import Row, Session, Warehouse
from dataplane.warehouse.sql import with_zone
from dataplane.warehouse.structure import differences
from dataplane.warehouse.structure.applying import apply
from dataplane.warehouse.structure.planning import plan

_table_count = sa.select(sa.func.count()).where(
    used_tables.c.SourceId == sources.c.SourceId, used_tables.c.IsActive == 1
)
_SOURCES = sa.select(sources, _table_count.scalar_subquery().label("Tables")).order_by(sources.c.Source)
_TRIED = ("Connection", "IntegrationRuntime", "CredentialsExpireOn")


def _source_or_none(session: Session, name: str) -> Row | None:
    return None if "\0" in name else session.first(_SOURCES.where(sa.func.lower(sources.c.Source) == name.lower()))


def find_source(session: Session, name: str) -> Row:
    if (row := _source_or_none(session, name)) is None:
        raise NotFound("This environment has no such source.", field="source")
    return row


def named_source(session: Session, name: str) -> Row:
    """For a name in a request's body, where a wrong one is a mistake in the request."""
    try:
        return find_source(session, name)
    except NotFound as error:
        raise Invalid(f"{error.message} Check its name, or create it first.", field="source") from None


def _record(row: Row) -> Source:
    kind = connector_class(row.SourceType)
    return Source(
        name=row.Source,
        type=row.SourceType,
        connection=json.loads(row.Connection or "{}"),
        integration_runtime=row.IntegrationRuntime,
        credentials_expire_on=row.CredentialsExpireOn,
        has_dictionary=kind.has_dictionary,
        holds_files=kind.holds_files,
        takes_uploads=kind.takes_uploads,
        tables=row.Tables,
        dictionary_tables=row.DictionaryTables,
        refreshed_at=with_zone(row.RefreshedAt),
    )


class Sources:
    def __init__(self, warehouse: Warehouse, reach: Reach) -> None:
        self._warehouse = warehouse
        self._reach = reach

    def _row(self, name: str) -> Row:
        with self._warehouse.session() as session:
            return find_source(session, name)

    def all(self) -> list[Source]:
        with self._warehouse.session() as session:
            return [_record(row) for row in session.rows(_SOURCES)]

    def get(self, name: str) -> Source:
        return _record(self._row(name))

    def test(self, type: str, connection: Mapping[str, Any] | None, runtime: str | None = None) -> None:
        self.conclude(self.propose(Purpose.TEST, None, type, connection, runtime), "")

    def create(
        self,
        name: str,
        type: str,
        connection: Mapping[str, Any] | None,
        actor: str,
        runtime: str | None = None,
        expire_on: date | None = None,
    ) -> Source:
        self.conclude(self.propose(Purpose.CREATE, name, type, connection, runtime, expire_on), actor)
        return self.get(name)

    def reconnect(
        self, name: str, connection: Mapping[str, Any], runtime: str | None = None, expire_on: date | None = None
    ) -> Source:
        self.conclude(self.propose(Purpose.RECONNECT, name, None, connection, runtime, expire_on), "")
        return self.get(name)

    def propose(
        self,
        purpose: Purpose,
        name: str | None,
        type: str | None,
        connection: Mapping[str, Any] | None,
        runtime: str | None = None,
        expire_on: date | None = None,
    ) -> UUID:
        """The quick half of the three above. Its secrets go to the vault, so `conclude` needs only the id."""
        if purpose is Purpose.RECONNECT:
            known = self._row(name or "")
            name, type = known.Source, known.SourceType
        source = parse(SourceDefinition, {"name": "untried" if purpose is Purpose.TEST else name, "type": type})
        settings = parse(connector_class(source.type).Settings, connection or {})
        runtime = self._reach.checked_runtime(runtime)
        with self._warehouse.session() as session:
            if purpose is Purpose.CREATE and _source_or_none(session, source.name):
                raise Conflict(f"There is a source named {source.name} already. Choose another name.", field="name")
            return trials.begin(session, self._reach, purpose, source.name, source.type, settings, runtime, expire_on)

    def conclude(self, trial_id: UUID, actor: str) -> Source | None:
        """Wait for the test, and use the connection if it passes."""
        with self._warehouse.session() as session:
            trial = trials.find(session, trial_id)
        try:
            self._reach.test(trials.link(trial))
            if trial.Purpose == Purpose.TEST:
                return None
            self._adopt(trial, actor)
            return self.get(trial.Source)
        finally:
            # The outcome stands all the same, and a sweep drops what is left.
            with suppress(YresError), self._warehouse.session() as session:
                trials.drop(session, self._reach, trial)
            self._reach.sources_changed()

    def _adopt(self, trial: Row, actor: str) -> None:
        self._reach.admit(Link.of(trial))
        settings = self._reach.recall(trials.link(trial))
        with self._warehouse.transaction() as session:
            if trial.Purpose == Purpose.CREATE:
                # With the trial's id, a second attempt finds its own source and not a rival.
                definition = SourceDefinition(id=trial.TrialId, name=trial.Source, type=trial.SourceType)
                apply(session, plan(session, [definition]), actor)
            this = sources.update().where(sources.c.SourceId == find_source(session, trial.Source).SourceId)
            session.execute(this.values({name: getattr(trial, name) for name in _TRIED}))
            self._reach.remember(trial.Source, settings)
            # Earlier tokens belong to the earlier connection, and the test may have used up a refresh token.
            kept = self._reach.tokens(trial.Source)
            if tokens := self._reach.tokens(trials.link(trial).name).get():
                kept.put(tokens)
            elif kept.get():
                kept.delete()

    def remove(self, name: str, actor: str) -> None:
        with self._warehouse.transaction() as session:
            source = find_source(session, name)
            apply(session, plan(session, removals=[source.SourceId]), actor)
            self._reach.forget(Link.of(source))
            self._reach.uploads(source.Source).remove()

    def refresh(self, name: str) -> int:
        source = self._row(name)
        if not (link := Link.of(source)).kind.has_dictionary:
            return 0
        shapes = self._reach.discover(link)
        if not shapes and source.DictionaryTables:
            raise SourceError(
                "The source shows no tables any more, so the Dictionary was left as it was. Check that its user may "
                "still read them."
            )
        with self._warehouse.session() as session:
            dictionary.replace(session, source.SourceId, source.Source, shapes)
            differences.note_all(session, source.SourceId, shapes)
        return len(shapes)

    def dictionary(
        self, name: str, search: str = "", cursor: str | None = None, limit: int = 100
    ) -> Page[DictionaryTable]:
        with self._warehouse.session() as session:
            return dictionary.tables(session, find_source(session, name).SourceId, search, cursor, limit)

    def shapes(self, name: str, schema: str, tables: Sequence[str]) -> list[TableShape]:
        """What the Dictionary has of these."""
        with self._warehouse.session() as session:
            return dictionary.shapes_of(session, find_source(session, name).SourceId, schema, tables)

    def describe(
        self, name: str, schema: str, table: str, file: str | None = None, options: Mapping[str, Any] | None = None
    ) -> TableShape:
        """From the Dictionary where that has the table, so that it needs no connection."""
        with self._warehouse.session() as session:
            known = dictionary.shape_of(session, find_source(session, name).SourceId, schema, table)
        return known or self.look_at(name, TableRef(schema, table, file, options or {}))

    def _link_to(self, name: str, table: TableRef) -> Link:
        link = Link.of(self._row(name))
        if link.kind.holds_files and not table.file:
            raise Invalid("Name the table's file, or a pattern such as sales-*.csv.", field="file")
        parse(link.kind.ReadOptions, table.options)
        return link

    def look_at(self, name: str, table: TableRef) -> TableShape:
        """As the source has it now. Like `preview`, it may raise Waiting."""
        return self._reach.look_at(self._link_to(name, table), table)

    def preview(
        self, name: str, schema: str, table: str, file: str | None = None, options: Mapping[str, Any] | None = None
    ) -> Preview:
        wanted = TableRef(schema, table, file, options or {})
        return self._reach.preview(self._link_to(name, wanted), wanted)

    def _uploads(self, name: str) -> Files:
        source = self._row(name)
        if not connector_class(source.SourceType).takes_uploads:
            raise Invalid(f"{source.Source} is a {source.SourceType} source. Only a FILE source holds uploads.")
        return self._reach.uploads(source.Source)

    def files(self, name: str) -> list[StoredFile]:
        link = Link.of(self._row(name))
        return self._reach.files(link) if link.kind.holds_files else self._uploads(name).files()

    def put_file(self, name: str, file: str, stream: Readable) -> StoredFile:
        return self._uploads(name).write(file, stream)

    def delete_file(self, name: str, file: str) -> None:
        self._uploads(name).delete(file)

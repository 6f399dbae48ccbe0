"""Many tables at once: which ones a request means, what Yres proposes for them, and pausing them."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from dataplane.bulk import NewTables, Selection
from dataplane.definitions import LoadType
from dataplane.errors import Invalid
from dataplane.operations.sources import Sources, find_source, named_source
from dataplane.proposals import Proposal, propose
from dataplane.warehouse.monitoring import tables
from dataplane.warehouse.schema import dictionary, events, is_first_column, used_tables
from dataplane.warehouse.session import Warehouse
from dataplane.warehouse.sql import FLAG, NAME, TEXT, WORD, utc_now

_entry, _used = dictionary.c, used_tables.c


class Candidate(NamedTuple):
    """A table in the Dictionary that is not added yet."""

    schema: str
    table: str
    is_view: bool
    estimated_rows: int | None


class Chosen(NamedTuple):
    target: str
    versions: int


class Bulk:
    def __init__(self, warehouse: Warehouse, sources: Sources) -> None:
        self._warehouse = warehouse
        self._sources = sources

    def candidates(self, source: str) -> list[Candidate]:
        with self._warehouse.session() as session:
            source_id = find_source(session, source).SourceId
            in_use = sa.select(*_used["SourceSchema", "SourceTable"]).where(
                _used.SourceId == source_id, _used.IsActive == 1
            )
            added = {tuple(row) for row in session.rows(in_use)}
            listing = sa.select(*_entry["SourceSchema", "SourceTable", "IsView", "EstimatedRows"])
            rows = session.rows(
                listing.where(_entry.SourceId == source_id, is_first_column).order_by(_entry.TableNumber)
            )
        return [
            Candidate(schema, table, bool(view), size)
            for schema, table, view, size in rows
            if (schema, table) not in added
        ]

    def to_add(self, new: NewTables) -> list[tuple[str, str]]:
        """By schema and table."""
        with self._warehouse.session() as session:
            named_source(session, new.source)
        if new.tables:
            return list(dict.fromkeys((each.source_schema, each.table) for each in new.tables))
        found = [
            (each.schema, each.table)
            for each in self.candidates(new.source)
            if each.schema == new.source_schema and (new.views or not each.is_view)
        ]
        if not found:
            raise Invalid(
                "The Dictionary has no table in that schema that is not added yet. Check the name, or refresh the "
                "source's metadata.",
                field="schema",
            )
        return found

    def proposals(
        self, source: str, wanted: Sequence[tuple[str, str]], load_type: LoadType | None = None
    ) -> list[Proposal]:
        """For those that the Dictionary has, in the order asked."""
        shapes = {
            (schema, shape.table): shape
            for schema in {schema for schema, _ in wanted}
            for shape in self._sources.shapes(source, schema, [table for within, table in wanted if within == schema])
        }
        return [propose(shapes[name], load_type) for name in wanted if name in shapes]

    def chosen(self, selection: Selection) -> list[Chosen]:
        with self._warehouse.session() as session:
            return [Chosen(row.Target, row.Versions) for row in tables.selected(session, selection)]

    def pause(self, selection: Selection, paused: bool, actor: str) -> list[str]:
        """The targets that this changed. A load that is planned or running goes on."""
        kind, note = ("PAUSE", "Paused: only a run that names it loads it.") if paused else ("RESUME", "Resumed.")
        event = {
            "TableId": _used.TableId,
            "DateTime": utc_now(),
            "Kind": sa.literal(kind, WORD),
            "Message": sa.literal(note, TEXT),
            "IsAboutColumns": sa.literal(0, FLAG),
            "Actor": sa.literal(actor, NAME),
        }
        with self._warehouse.transaction() as session:
            changing = [row for row in tables.selected(session, selection) if bool(row.IsPaused) != paused]
            if ids := [row.TableId for row in changing]:
                # As literals, because SQL Server takes 2,100 parameters at most.
                chosen = _used.TableId.in_(sa.bindparam("ids", ids, expanding=True, literal_execute=True))
                session.execute(used_tables.update().where(chosen).values(IsPaused=int(paused)))
                session.execute(events.insert().from_select(list(event), sa.select(*event.values()).where(chosen)))
        return [row.Target for row in changing]

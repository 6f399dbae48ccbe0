"""One table: adding it, its settings and removing it."""

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from django.http import HttpResponse
from pydantic import Json

from controlplane.organizations.permissions import Permission
from controlplane.sources import services as sources
from controlplane.tables import services as tables
from dataplane.connectors import connector_class
from dataplane.connectors.base import Connector
from dataplane.definitions import NewTable, Strict, TableOptions, parse
from dataplane.errors import Invalid, NotFound, SourceError, YresError
from dataplane.proposals import delta_flaws, propose
from dataplane.records import Table
from dataplane.shapes import TableShape
from frontend.forms.bulk import RemovalForm
from frontend.forms.origins import OriginForm
from frontend.forms.tables import ColumnRow, NewTableForm, TableForm, fingerprint
from frontend.screen import FORM, Screen, inside


class _Asked(Strict):
    read_options: Json[dict[str, Any]]


def _asked(screen: Screen, connector: type[Connector]) -> dict[str, Any]:
    file = screen.query.get("file")
    return {
        "schema": screen.query.get("schema", "files" if connector.holds_files else "api"),
        "table": screen.query.get("table", PurePath(file or "").stem),
        "file": file,
        "read_options": parse(_Asked, {"read_options": screen.query.get("read_options", "{}")}).read_options,
    }


def _rows(shape: TableShape) -> list[ColumnRow]:
    suggested = shape.hints.suggested_types
    return [
        ColumnRow(c.name, c.type, delta_flaws=delta_flaws(shape, c.name), suggested_type=suggested.get(c.name, ""))
        for c in shape.columns
    ]


@inside(Permission.TABLES_CREATE, FORM)
def add(screen: Screen, source: str) -> HttpResponse:
    """Where the user says how to read the table, its columns show only once that works."""
    connector = connector_class(sources.get_source(screen.access, source).type)
    asked = _asked(screen, connector)
    origin_form = OriginForm(screen.posted, connector, asked, is_new=True)
    path = [asked["schema"], asked["table"]] if connector.has_dictionary else []
    context = {"title": "Add table", "subtitle": " / ".join([source, *path]), "origin": origin_form}
    if not (origin := origin_form.origin()):
        return screen.render("tables/form", submit="Show columns", **context)
    place = source, origin["schema"], origin["table"], origin["file"], origin["read_options"]
    try:
        shape = sources.describe(screen.access, *place)
    except (Invalid, NotFound, SourceError) as error:
        if not origin_form.fields:
            raise
        return screen.render("tables/form", submit="Show columns", problem=error.full_text, **context)

    proposal, rows = propose(shape), _rows(shape)
    is_seen = screen.request.POST.get("shown") == fingerprint(rows)
    form = NewTableForm(
        screen.posted if is_seen else None, rows, TableOptions(file=origin["file"], **proposal.options())
    )
    context |= {"submit": "Add table", "proposal": proposal, "delta_warning": shape.hints.delta_warning}
    context["suggests"] = bool(shape.hints.suggested_types)

    def submit(_: object) -> HttpResponse:
        new = {"source": source} | origin | form.new_table(origin["read_options"])
        return screen.go(screen.url("monitoring", target=tables.add_table(screen.access, parse(NewTable, new)).target))

    if is_seen and "read" not in screen.request.POST:
        return screen.form(form, submit, "tables/form", **context)
    if not connector.has_dictionary and screen.access.can(Permission.SOURCES_PREVIEW):
        try:
            context["preview"] = sources.preview(screen.access, *place)
        except (Invalid, SourceError) as error:
            context["problem"] = error.full_text
    return screen.render("tables/form", form=form, **context)


def _known_shape(screen: Screen, table: Table) -> TableShape | None:
    """Only the source knows the columns that were left out. The settings must stay reachable while it is down."""
    definition = table.definition
    with suppress(YresError):
        if definition.columns:
            place = table.source, table.schema, table.table, definition.file, definition.read_options
            return sources.describe(screen.access, *place)
        return tables.dictionary_shape(screen.access, table)
    return None


@inside(Permission.TABLES_UPDATE, FORM)
def edit(screen: Screen, target: str) -> HttpResponse:
    table = tables.get_table(screen.access, target)
    definition, connector, shape = table.definition, connector_class(table.source_type), _known_shape(screen, table)
    rows = {
        c.source_name: ColumnRow(c.source_name, c.type, c.name, delta_flaws(shape, c.source_name) if shape else [])
        for c in table.columns
    }
    if shape and definition.columns:
        rows |= {row.name: row for row in _rows(shape) if row.name not in rows}
    before = {"file": definition.file, "read_options": definition.read_options}
    origin_form = OriginForm(screen.posted, connector, before, is_new=False)
    form = TableForm(screen.posted, list(rows.values()), definition)

    def submit(_: object) -> HttpResponse:
        if not (origin := origin_form.origin()):
            raise Invalid("Correct how the table is read first.")
        changes = form.changes() | ({"file": origin["file"]} if origin["file"] != definition.file else {})
        if parse(connector.ReadOptions, origin["read_options"]) != parse(
            connector.ReadOptions, definition.read_options
        ):
            changes["read_options"] = origin["read_options"]
        if changes:
            tables.edit_table(screen.access, table.target, changes)
        return screen.go(screen.url("monitoring", target=table.target), stay=True)

    context = {"title": "Table settings", "subtitle": table.target, "submit": "Save", "origin": origin_form}
    return screen.form(
        form, submit, "tables/form", table=table, delta_warning=shape and shape.hints.delta_warning, **context
    )


@inside(Permission.TABLES_DELETE, FORM)
def remove(screen: Screen, target: str) -> HttpResponse:
    table = tables.get_table(screen.access, target)
    form = RemovalForm(screen.posted, table.versions, may_delete=screen.access.can(Permission.TABLES_RESET))

    def submit(_: object) -> HttpResponse:
        tables.remove_table(screen.access, table.target, delete_history=form.deletes_history)
        return screen.go(screen.url("monitoring"))

    context = {"title": f"Remove {table.target}?", "submit": "Remove table", "destructive": True}
    return screen.form(form, submit, "tables/remove", table=table, **context)

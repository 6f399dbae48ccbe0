"""Adding many tables from a Dictionary."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from django.http import HttpResponse

from controlplane.organizations.permissions import Permission
from controlplane.tables import bulk
from dataplane.bulk import NewTables
from dataplane.definitions import LoadType, parse
from dataplane.errors import Conflict, Invalid
from dataplane.operations.bulk import Candidate
from frontend.forms.bulk import NewTablesForm
from frontend.screen import FORM, Screen, inside
from frontend.views.jobs import follow
from frontend.wording import counted

_PROPOSALS_SHOWN = 50


def _dialog(
    screen: Screen, source: str, form: NewTablesForm, chosen: Sequence[Candidate], **named: Any
) -> HttpResponse:
    """A change in the form posts it with `review`, to renew the proposals."""
    posted = screen.request.POST

    def submit(values: dict[str, Any]) -> HttpResponse:
        new = values | named | {"source": source, "load_type": values["load_type"] or None}
        return follow(screen, bulk.add_tables(screen.access, parse(NewTables, new)))

    largest = sorted(chosen, key=lambda each: -(each.estimated_rows or 0))[:_PROPOSALS_SHOWN]
    load_type = LoadType.__members__.get(posted.get("load_type", ""))
    context = {
        "title": "Add tables",
        "subtitle": source,
        "submit": f"Add {counted(len(chosen), 'table')}",
        "count": len(chosen),
        "rows": sum(each.estimated_rows or 0 for each in chosen),
        "proposals": bulk.proposals(screen.access, source, [each[:2] for each in largest], load_type),
        "picks": posted.getlist("pick"),
    }
    if "review" in posted:
        return screen.render("tables/several", form=form, **context)
    return screen.form(form, submit, "tables/several", **context)


@inside(Permission.TABLES_CREATE, ("POST",))
def add_ticked(screen: Screen, source: str) -> HttpResponse:
    """The Dictionary posts its ticks, each a quoted `schema/table`, and the dialog posts them with its options."""
    posted = screen.request.POST
    picks = {tuple(unquote(part) for part in pick.partition("/")[::2]) for pick in posted.getlist("pick")}
    if not (chosen := [each for each in bulk.candidates(screen.access, source) if each[:2] in picks]):
        raise Invalid("Tick the tables that you want to add first.")
    form = NewTablesForm(posted if "load_type" in posted else None)
    return _dialog(screen, source, form, chosen, tables=[{"schema": t.schema, "table": t.table} for t in chosen])


@inside(Permission.TABLES_CREATE, FORM)
def add_schema(screen: Screen, source: str) -> HttpResponse:
    if not (candidates := bulk.candidates(screen.access, source)):
        raise Conflict("Every table in the Dictionary is added already. Refresh the metadata to find new ones.")
    form, posted = NewTablesForm(screen.posted), screen.request.POST
    form.offer_schemas(candidates)
    schema = posted.get("schema", candidates[0].schema)
    chosen = [each for each in candidates if each.schema == schema and ("views" in posted or not each.is_view)]
    return _dialog(screen, source, form, chosen)

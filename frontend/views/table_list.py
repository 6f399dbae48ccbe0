"""The list of tables, and what it does to many of them at once."""

from typing import Any

from django.http import HttpResponse, QueryDict

from controlplane.organizations.permissions import Permission
from controlplane.tables import bulk
from controlplane.tables import services as tables
from dataplane.bulk import Selection, SharedOptions, TableFilter
from dataplane.definitions import parse
from dataplane.operations.bulk import Chosen
from frontend.forms.bulk import RemovalForm, SharedOptionsForm
from frontend.screen import Screen, inside
from frontend.views.jobs import follow
from frontend.wording import counted

_PER_PAGE = 50
_FILTERS_SHOWN = 20  # Of schemas, and of tags. The search and the rows lead to the others.
_POST = ("POST",)


def _filter(screen: Screen) -> TableFilter:
    given = {name: screen.query[name] for name in ("source", "schema", "tag", "paused") if screen.query.get(name)}
    return parse(TableFilter, given | {"search": screen.query.get("q", "")})


@inside(Permission.MONITORING_READ)
def overview(screen: Screen) -> HttpResponse:
    where, everything = _filter(screen), tables.tally(screen.access, TableFilter())
    return screen.render(
        "tables/list",
        where=where,
        everything=everything,
        schemas=list(everything.schemas)[:_FILTERS_SHOWN],
        tags=list(everything.tags)[:_FILTERS_SHOWN],
        matching=tables.tally(screen.access, where),
        page=tables.list_tables(screen.access, where, screen.query.get("cursor"), _PER_PAGE),
    )


def _selection(screen: Screen) -> Selection:
    """The list posts its ticks or `all`. A dialog posts the targets that it showed, which hold no spaces."""
    posted = screen.request.POST
    if "all" in posted:
        return Selection(where=_filter(screen))
    return parse(Selection, {"targets": " ".join(posted.getlist("targets")).split()})


def _answer(screen: Screen) -> QueryDict | None:
    return screen.posted if "answered" in screen.request.POST else None


def _about(verb: str, chosen: list[Chosen]) -> dict[str, Any]:
    title = f"{verb} {counted(len(chosen), 'table')}"
    return {"title": title, "submit": title, "targets": [table.target for table in chosen]}


@inside(Permission.TABLES_UPDATE, _POST)
def edit(screen: Screen) -> HttpResponse:
    selection = _selection(screen)

    def submit(values: dict[str, Any]) -> HttpResponse:
        options = parse(SharedOptions, {name: value for name, value in values.items() if value not in ("", None)})
        return follow(screen, bulk.edit_tables(screen.access, selection, options))

    about = _about("Edit", bulk.chosen(screen.access, selection))
    return screen.form(SharedOptionsForm(_answer(screen)), submit, "tables/edit_many", **about)


@inside(Permission.TABLES_UPDATE, _POST)
def pause(screen: Screen, paused: bool) -> HttpResponse:
    selection = _selection(screen)
    bulk.chosen(screen.access, selection)
    bulk.pause_tables(screen.access, selection, paused=paused)
    return screen.go(screen.url("tables"), stay=True)


@inside(Permission.TABLES_DELETE, _POST)
def remove(screen: Screen) -> HttpResponse:
    selection = _selection(screen)
    chosen = bulk.chosen(screen.access, selection)
    versions = sum(table.versions for table in chosen)
    form = RemovalForm(_answer(screen), versions, may_delete=screen.access.can(Permission.TABLES_RESET))

    def submit(_: object) -> HttpResponse:
        return follow(screen, bulk.remove_tables(screen.access, selection, delete_history=form.deletes_history))

    return screen.form(form, submit, "tables/remove", destructive=True, **_about("Remove", chosen))

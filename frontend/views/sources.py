from typing import Any

from django.http import HttpResponse

from controlplane.azure.services import list_runtimes
from controlplane.jobs.models import Job
from controlplane.organizations.permissions import Permission
from controlplane.sources import services as sources
from dataplane.connectors import connector_class, connector_classes
from frontend.forms.sources import ConnectionForm, NewSourceForm
from frontend.screen import FORM, Screen, inside
from frontend.views.jobs import follow, job_here
from frontend.wording import counted


@inside(Permission.SOURCES_READ)
def overview(screen: Screen) -> HttpResponse:
    found = [(source, connector_class(source.type).label) for source in sources.list_sources(screen.access)]
    return screen.render("sources/list", sources=found)


@inside(Permission.SOURCES_READ)
def detail(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    connector = connector_class(found.type)
    settings = ConnectionForm(None, connector, found.connection).settings.facts()
    context: dict[str, object] = {"source": found, "label": connector.label, "settings": settings}
    if found.holds_files:
        context["files"] = sources.list_files(screen.access, source)
    else:
        context["page"] = sources.dictionary(
            screen.access, source, screen.query.get("q", ""), screen.query.get("cursor")
        )
    return screen.render("sources/detail", **context)


@inside(Permission.SOURCES_CREATE, FORM)
def create(screen: Screen) -> HttpResponse:
    if not (source_type := screen.query.get("type")):
        types = [(each.source_type, each.label, each.holds_files) for each in connector_classes()]
        return screen.render("sources/types", title="Add source", subtitle="Where is the data?", types=types)
    connector = connector_class(source_type)
    form = NewSourceForm(screen.posted, connector)
    if not connector.holds_files:
        _offer_runtimes(screen, form, None)
    context = {"title": "Add source", "subtitle": connector.label, "submit": "Add source"}
    context["test"] = "" if connector.holds_files else "Test connection"

    def submit(values: dict[str, Any]) -> HttpResponse:
        if "test" in screen.request.POST:
            job = sources.check_connection(screen.access, source_type, form.connection, form.runtime)
            return screen.render("sources/form", form=form, tested=True, job=job, **context)
        made = sources.create_source(screen.access, values["name"], source_type, form.connection or None, form.runtime)
        if isinstance(made, Job):
            return screen.render("sources/form", form=form, tested=True, job=made, **context)
        return screen.go(screen.url("source", made.name))

    return screen.form(form, submit, "sources/form", **context)


def _offer_runtimes(screen: Screen, form: ConnectionForm, chosen: str | None) -> None:
    if screen.access.abilities.runtimes:
        names = [runtime.name for runtime in list_runtimes(screen.access)]
        form.offer_runtimes(dict.fromkeys([*names, chosen] if chosen else names), chosen)


@inside(None)
def check(screen: Screen, job: int) -> HttpResponse:
    """A slow check's progress. It shows within the form, which so keeps what was typed in case the check fails."""
    found = job_here(screen, job)
    if name := found.result.get("source"):
        return screen.go(screen.url("source", name))
    return screen.render("sources/check", job=found)


@inside(Permission.SOURCES_PREVIEW)
def preview(screen: Screen, source: str) -> HttpResponse:
    file = screen.query.get("file")
    schema, table = screen.query.get("schema", "files"), screen.query.get("table", file or "")
    rows = sources.preview(screen.access, source, schema, table, file)
    subtitle = " / ".join([source, file] if file else [source, schema, table])
    return screen.render("sources/preview", title="Preview", subtitle=subtitle, preview=rows)


@inside(Permission.SOURCES_UPDATE, FORM)
def connection(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    form = ConnectionForm(screen.posted, connector_class(found.type), found.connection)
    if not found.holds_files:
        _offer_runtimes(screen, form, found.integration_runtime)
    context = {
        "title": "Edit connection",
        "subtitle": found.name,
        "explanation": "Secrets are never shown again, so enter them anew. The change is saved only if it connects.",
        "submit": "Test and save",
    }

    def submit(_: object) -> HttpResponse:
        made = sources.reconnect_source(screen.access, source, form.connection, form.runtime)
        if isinstance(made, Job):
            return screen.render("sources/form", form=form, tested=True, job=made, **context)
        return screen.go(screen.url("source", source), stay=True)

    return screen.form(form, submit, "sources/form", **context)


@inside(Permission.SOURCES_DELETE, FORM)
def remove(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    if found.holds_files:
        lost = f"its {counted(len(sources.list_files(screen.access, source)), 'uploaded file')}"
    else:
        lost = "its connection and Dictionary; the database itself is not touched"
    return screen.confirm(
        f"Remove {found.name}?",
        f"Yres deletes {lost}.",
        "Remove source",
        lambda: sources.remove_source(screen.access, source),
        then=screen.url("sources"),
    )


@inside(Permission.SOURCES_UPDATE, ("POST",))
def refresh(screen: Screen, source: str) -> HttpResponse:
    return follow(screen, sources.refresh_source(screen.access, source))

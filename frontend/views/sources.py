from typing import Any

from django.http import HttpResponse

from controlplane.azure.services import list_runtimes
from controlplane.jobs.models import Job
from controlplane.organizations.permissions import Permission
from controlplane.paging import slice_of
from controlplane.sources import services as sources
from controlplane.sources.kinds import Family, family
from dataplane.connectors import connector_class, connector_classes, is_asked_through_factory
from dataplane.errors import SourceError
from frontend.forms.sources import ConnectionForm, NewSourceForm
from frontend.screen import FORM, Screen, inside
from frontend.views.jobs import follow, job_here
from frontend.wording import counted


@inside(Permission.SOURCES_READ)
def overview(screen: Screen) -> HttpResponse:
    typed = [(source, connector_class(source.type)) for source in sources.list_sources(screen.access)]
    return screen.render("sources/list", sources=[(source, kind.label, family(kind)) for source, kind in typed])


@inside(Permission.SOURCES_READ)
def detail(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    connector = connector_class(found.type)
    form = ConnectionForm(None, connector, found)
    context = {"source": found, "label": connector.label, "form": form, "settings": form.settings.facts()}
    search, cursor = screen.query.get("q", ""), screen.query.get("cursor")
    if found.has_dictionary:
        context["page"] = sources.dictionary(screen.access, source, search, cursor)
    elif found.holds_files:
        try:
            context["page"] = slice_of(sources.list_files(screen.access, source, search), cursor, 100)
        except SourceError as error:
            context["problem"] = error.full_text  # The page stays, since its connection is mended from here.
    return screen.render("sources/detail", **context)


@inside(Permission.SOURCES_CREATE, FORM)
def create(screen: Screen) -> HttpResponse:
    if not (source_type := screen.query.get("type")):
        families = {
            each: [(kind.source_type, kind.label) for kind in connector_classes() if family(kind) is each]
            for each in Family
        }
        return screen.render("sources/types", title="Add source", subtitle="Where is the data?", families=families)
    connector = connector_class(source_type)
    form = NewSourceForm(screen.posted, connector)
    _offer_runtimes(screen, form, source_type, None)
    context = {"title": "Add source", "subtitle": connector.label, "submit": "Add source"}
    context["test"] = "Test connection" if form.settings else ""
    context["differences"] = connector.factory_form.differences if screen.access.environment.is_on_azure else ""

    def submit(values: dict[str, Any]) -> HttpResponse:
        if "test" in screen.request.POST:
            job = sources.check_connection(screen.access, source_type, form.connection, form.runtime)
            return screen.render("sources/form", form=form, tested=True, job=job, **context)
        made = sources.create_source(
            screen.access, values["name"], source_type, form.connection, form.runtime, form.expire_on
        )
        if isinstance(made, Job):
            return screen.render("sources/form", form=form, tested=True, job=made, **context)
        return screen.go(screen.url("source", made.name))

    return screen.form(form, submit, "sources/form", **context)


def _offer_runtimes(screen: Screen, form: ConnectionForm, source_type: str, chosen: str | None) -> None:
    if screen.access.abilities.runtimes and is_asked_through_factory(source_type):
        names = [runtime.name for runtime in list_runtimes(screen.access)]
        form.offer_runtimes(dict.fromkeys([*names, chosen] if chosen else names), chosen)


@inside(None)
def check(screen: Screen, job: int) -> HttpResponse:
    """A slow check's progress. It shows within the form, which so keeps what was typed in case the check fails."""
    found = job_here(screen, job)
    if name := found.result.get("source"):
        return screen.go(screen.url("source", name))
    return screen.render("sources/check", job=found)


@inside(Permission.SOURCES_UPDATE, FORM)
def connection(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    form = ConnectionForm(screen.posted, connector_class(found.type), found)
    _offer_runtimes(screen, form, found.type, found.integration_runtime)
    context = {
        "title": "Edit connection",
        "subtitle": found.name,
        "explanation": "Secrets are never shown again, so enter them anew. The change is saved only if it connects.",
        "submit": "Test and save",
    }

    def submit(_: object) -> HttpResponse:
        made = sources.reconnect_source(screen.access, source, form.connection, form.runtime, form.expire_on)
        if isinstance(made, Job):
            return screen.render("sources/form", form=form, tested=True, job=made, **context)
        return screen.go(screen.url("source", source), stay=True)

    return screen.form(form, submit, "sources/form", **context)


@inside(Permission.SOURCES_DELETE, FORM)
def remove(screen: Screen, source: str) -> HttpResponse:
    found = sources.get_source(screen.access, source)
    if found.takes_uploads:
        lost = f"its {counted(len(sources.list_files(screen.access, source)), 'uploaded file')}"
    else:
        lost = "its connection and what it knows of the source; the source itself is not touched"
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

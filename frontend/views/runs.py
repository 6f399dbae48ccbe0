from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.http import HttpResponse

from controlplane.organizations.permissions import Permission
from controlplane.runs import services as runs
from controlplane.tables.services import get_table
from dataplane.definitions import LoadType, RunRequest, parse
from dataplane.errors import Invalid
from dataplane.records import ACTIVE, Load, Page, Run, Status
from frontend.forms.loads import RunForm
from frontend.screen import FORM, Screen, inside
from frontend.wording import run_scope

_FILTERS = {"": "All", "RUNNING": "Running", "FAILED": "Failed", "SUCCEEDED": "Succeeded"}
_SCOPE = ("source", "schema", "table", "target", "tag")
_LOADS_PER_PAGE = 100
_THINNEST_BAR = 0.015


@dataclass(frozen=True)
class Bar:
    """A load's place on its run's timeline, as SVG lengths."""

    start: str
    width: str


@inside(Permission.MONITORING_READ)
def overview(screen: Screen) -> HttpResponse:
    status = screen.choice("status", _FILTERS)
    page = runs.list_runs(screen.access, Status(status) if status else None, screen.query.get("cursor"))
    live = any(run.status in ACTIVE for run in page.results)
    return screen.render("runs/list", page=page, filters=_FILTERS, chosen_status=status, live=live)


@inside(Permission.MONITORING_READ)
def detail(screen: Screen, run: UUID) -> HttpResponse:
    timeline = runs.run_timeline(screen.access, run, screen.query.get("cursor"), _LOADS_PER_PAGE)
    found, loads = timeline.run, timeline.loads
    page = Page([(load, _bar(found, load)) for load in loads.results], loads.next)
    return screen.render("runs/detail", run=found, page=page, steps=timeline.steps, live=found.status in ACTIVE)


def _bar(run: Run, load: Load) -> Bar | None:
    if not (load.started_at and run.runtime):
        return None
    width = min(max((load.runtime or 0) / run.runtime, _THINNEST_BAR), 1)
    start = min((load.started_at - run.started_at) / timedelta(seconds=run.runtime), 1 - width)
    return Bar(f"{start:.2%}", f"{width:.2%}")


@inside(Permission.RUNS_START, FORM)
def start(screen: Screen, run: UUID | None = None) -> HttpResponse:
    """The tables come from the query, or from the `run` that is being repeated."""
    asked: Mapping[str, Any] = screen.query.dict()
    if run:
        asked = runs.run_summary(screen.access, run).request | {"allow_shrink": False}
    scope = {name: asked[name] for name in _SCOPE if asked.get(name)}
    table = get_table(screen.access, scope["target"]) if "target" in scope else None
    overrides = [
        name for name in LoadType if name is not LoadType.ADDITIONAL and (not table or name in table.overrides)
    ]
    if LoadType.OVERWRITE in overrides and not (table and screen.access.can(Permission.TABLES_RESET)):
        overrides.remove(LoadType.OVERWRITE)

    def request_of(values: Mapping[str, Any]) -> RunRequest:
        return parse(RunRequest, scope | {name: values[name] for name in form.fields if values.get(name)})

    def submit(values: dict[str, Any]) -> HttpResponse:
        started = runs.start_run(screen.access, request_of(values))
        # Monitoring shows the progress itself.
        beneath = urlsplit(screen.request.headers.get("HX-Current-URL", "")).path
        return screen.go(screen.url("run", started.id), stay=beneath == screen.url("monitoring"))

    form = RunForm(screen.posted, asked, overrides, table)
    estimate = None
    if screen.access.abilities.tiers:
        form.offer_tiers()
        with suppress(Invalid):  # Starting the run says what is wrong with it.
            estimate = runs.estimate_run(screen.access, request_of(screen.posted or asked))
    if "estimate" in screen.request.POST:
        return screen.render("runs/estimate", estimate=estimate)
    subtitle = f"Loads {run_scope(scope)}"
    return screen.form(
        form, submit, "runs/form", title="Run now", subtitle=subtitle, submit="Start run", estimate=estimate
    )


@inside(Permission.RUNS_CANCEL, FORM)
def cancel(screen: Screen, run: UUID) -> HttpResponse:
    return screen.confirm(
        "Cancel this run?",
        "The loads that have finished stay. The others fail, and leave their tables as they were.",
        "Stop the run",
        lambda: runs.cancel_run(screen.access, run),
        then=screen.url("run", run),
    )

from django.http import HttpResponse

from controlplane.organizations.permissions import Permission
from controlplane.paging import slice_of
from controlplane.runs import services as runs
from controlplane.tables import services as tables
from dataplane.definitions import TableOptions
from dataplane.records import ACTIVE, Status, Table, TableLine
from frontend import tree
from frontend.advice import advise
from frontend.screen import Screen, inside
from frontend.wording import readable

_FILTERS = {"": "All", "FAILED": "Failed", "ACTIVE": "Running", "SUCCEEDED": "Succeeded", "NEVER": "Not loaded"}
_TABS = {"": "Runs", "columns": "Columns", "changes": "Changes"}
_ON_HOME = 10
_LOADS_PER_PAGE = 20
_TABLES_PER_PAGE = 50


@inside(Permission.MONITORING_READ)
def home(screen: Screen) -> HttpResponse:
    health = runs.health(screen.access)
    recent = runs.list_runs(screen.access, limit=_ON_HOME).results
    return screen.render(
        "home",
        health=health,
        attention=tables.table_tree(screen.access, status=Status.FAILED)[:_ON_HOME],
        runs=recent,
        live=health.active or any(run.status in ACTIVE for run in recent),
    )


@inside(Permission.MONITORING_READ)
def monitoring(screen: Screen) -> HttpResponse:
    # Read first: if nothing was active by then, the rest is final and polling can stop.
    health = runs.health(screen.access)
    search, status = screen.query.get("q", ""), screen.choice("status", _FILTERS)
    matches = tables.outline(screen.access, search, status or None)
    selected: tuple[str, ...]
    in_pane: list[TableLine] = []
    if target := screen.query.get("target"):
        table = tables.get_table(screen.access, target)
        selected, pane = tree.path_of(table), _table_pane(screen, table)
    else:
        selected = tuple(part for name in ("source", "schema") if (part := screen.query.get(name)))
        listed = sorted(
            (line for line in matches if tree.path_of(line)[: len(selected)] == selected), key=tree.severity
        )
        page = slice_of(listed, screen.query.get("cursor"), _TABLES_PER_PAGE)
        pane, in_pane = {"listed": len(listed), "page": page}, page.results
    branches = tree.grow(matches, selected, screen.query.getlist("flip"))
    return screen.render(
        "monitoring/page",
        health=health,
        live=health.active,
        filters=_FILTERS,
        chosen_status=status,
        filtered=search or status,
        matches=len(matches),
        selected=selected,
        tree=branches,
        shown=tables.tables_by_target(screen.access, [*tree.visible(branches), *in_pane]),
        **pane,
    )


def _table_pane(screen: Screen, table: Table) -> dict[str, object]:
    access, tab = screen.access, screen.choice("tab", _TABS)
    pane: dict[str, object] = {"table": table, "tabs": _TABS, "tab": tab}
    if table.status is Status.FAILED:
        for failure in runs.list_loads(access, table.target, Status.FAILED, limit=1).results:
            pane |= {"failure": failure, "advice": advise(screen, table, failure)}
    if tab == "changes":
        pane["events"] = tables.list_events(access, table.target)
    elif not tab:
        pane["page"] = runs.list_loads(access, table.target, cursor=screen.query.get("cursor"), limit=_LOADS_PER_PAGE)
    return pane


@inside(Permission.MONITORING_READ)
def steps(screen: Screen, load: int) -> HttpResponse:
    detail = runs.get_load(screen.access, load)
    settings = {name: detail.settings.get(name) for name in TableOptions.model_fields} | {
        "filter_of_this_run": detail.load_filter,
        "allow_shrink": detail.allow_shrink,
        "watermark_before": detail.watermark_before,
        "watermark_after": detail.watermark_after,
    }
    return screen.render(
        "monitoring/steps",
        title=f"Steps of load {detail.id}",
        subtitle=detail.target,
        load=detail,
        settings={name: text for name, value in settings.items() if (text := readable(value))},
        sheet_live=detail.status in ACTIVE and screen.url("load", load),
    )

"""What is asked of the large estate: first and deep pages, and filters that match much, little and nothing."""

from benchmarks.estate_data import BUSY_TABLE
from tests.support.databases import execute

_LOADS, _RUNS = "LoadManagement.LoadLog", "Monitoring.LS_Pipeline"
_LOOKUPS = {
    "busy": f"SELECT Target FROM LoadManagement.UsedTables WHERE TableId = {BUSY_TABLE}",
    "failed": "SELECT Target FROM LoadManagement.UsedTables WHERE RecentLoads LIKE '%F' ORDER BY TableId LIMIT 1",
    "loading": f"SELECT min(Target) FROM {_LOADS} WHERE LoadStatus = 'RUNNING'",
    "load": f"SELECT min(LoadId) FROM {_LOADS} WHERE TableId = {BUSY_TABLE}",
    "failed_load": f"SELECT max(LoadId) FROM {_LOADS} WHERE LoadStatus = 'FAILED'",
    "running_load": f"SELECT max(LoadId) FROM {_LOADS} WHERE LoadStatus = 'RUNNING'",
    "small_run": f"SELECT RunId FROM {_RUNS} WHERE Request <> '{{}}' LIMIT 1",
    "large_run": f"SELECT RunId FROM {_RUNS} WHERE Request = '{{}}' LIMIT 1",
    "active_run": f"SELECT RunId FROM {_RUNS} WHERE Status = 'RUNNING'",
}


def subjects(warehouse: str) -> dict[str, object]:
    """What the braces below stand for."""
    return {name: execute(warehouse, sql)[0][0] for name, sql in _LOOKUPS.items()}


_RUN_LISTS = ["runs/", "runs/?cursor=900", *(f"runs/?status={s}" for s in ("RUNNING", "FAILED", "SUCCEEDED"))]
_RUN_PAGES = ["runs/{small_run}/", "runs/{large_run}/", "runs/{active_run}/"]
_COMMON = [*_RUN_LISTS, *_RUN_PAGES, "loads/{load}/", "loads/{running_load}/", "sources/", "sources/erp/", "settings/"]
_STATUSES = ("PLANNED", "RUNNING", "SUCCEEDED", "FAILED", "SKIPPED")

# Paths within the environment. `../../` leads to its organization.
API = [
    *_COMMON,
    *("", "summary/", "readers/", "runtimes/", "runs/?status=SKIPPED", "runs/?limit=1000"),
    *("tables/", "tables/?cursor=1900", "tables/?limit=1000", "tables/{busy}/"),
    *("tables/{busy}/events/", "tables/{busy}/events/?limit=1000"),
    *("loads/", "loads/?cursor=5000", "loads/?limit=1000", "loads/?target={busy}", "loads/?target={failed}"),
    "loads/?target={busy}&cursor=5000",
    *(f"loads/?status={status}{rest}" for status in _STATUSES for rest in ("", "&cursor=5000", "&target={busy}")),
    *(f"sources/erp/dictionary/{query}" for query in ("", "?cursor=19000", "?limit=1000", "?search=nothing")),
    *("sources/erp/dictionary/?search=other1999", "sources/erp/shape/?schema=main&table=t0001"),
    *("../../../", "../../", "../", "../../tokens/"),
    *(f"../../{log}/{query}" for log in ("audit", "jobs") for query in ("", "?cursor=5000", "?limit=1000")),
]
# Also asked for as the fragment that a screen polls.
LIVE_SCREENS = [
    *("", "runs/", "runs/{active_run}/", "loads/{running_load}/"),
    *("monitoring/", "monitoring/?source=erp&schema=main", "monitoring/?target={loading}"),
]
SCREENS = [
    *dict.fromkeys([*_COMMON, *LIVE_SCREENS]),
    *("runs/{large_run}/?cursor=1900", "runs/new/", "runs/new/?target={busy}", "runs/{large_run}/again/"),
    *("runs/{active_run}/cancel/", "loads/{load}/rollback/", "loads/{failed_load}/"),
    *(f"monitoring/?status={status}" for status in ("FAILED", "ACTIVE", "SUCCEEDED", "NEVER")),
    *(f"monitoring/?{query}" for query in ("q=t0", "q=t0123", "q=nothing", "cursor=1900", "target={failed}")),
    *(f"monitoring/?target={{busy}}{rest}" for rest in ("", "&cursor=5000", "&tab=columns", "&tab=changes")),
    "monitoring/?flip=%2Berp&flip=%2Bcrm&flip=%2Bcrm/sales&flip=%2Bcrm/service&flip=%2Bcrm/marketing",
    *(f"tables/{{busy}}/{action}/" for action in ("settings", "reset", "remove")),
    *(f"sources/erp/{rest}" for rest in ("?cursor=19000", "?q=nothing", "?q=other1999", "connection/", "remove/")),
    *("sources/erp/new-table/?schema=unused&table=other7", "new-source/", "access/"),
    *("../../", "../../audit/", "../../audit/?cursor=5000"),
]
_SINCE_YESTERDAY = "StartTime > localtimestamp - interval '1 day' ORDER BY StartTime DESC LIMIT 100"
VIEWS = [
    "vwLoads ORDER BY LoadId DESC LIMIT 100",
    "vwLoads WHERE Target = '{busy}' ORDER BY LoadId DESC LIMIT 100",
    "vwLoads WHERE Status = 'FAILED' ORDER BY LoadId DESC LIMIT 100",
    *(
        f"{view} WHERE {condition}"
        for view in ("vwLoads", "vwMonitor")
        for condition in ("Target = '{failed}'", "RunId = '{large_run}'", "Status = 'RUNNING'", _SINCE_YESTERDAY)
    ),
]

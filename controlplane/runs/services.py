"""Runs and their loads. They live in the warehouse, so no Job stands behind them."""

from uuid import UUID

from controlplane.audit import services as audit
from controlplane.organizations.access import Access
from controlplane.organizations.permissions import Permission
from controlplane.warehouses.tasks import sweep_soon
from dataplane.definitions import LoadType, RunRequest
from dataplane.records import Estimate, Health, Load, LoadDetail, Page, Run, RunDetail, Status, Timeline


def start_run(access: Access, request: RunRequest) -> RunDetail:
    plane = access.plane(Permission.RUNS_START)
    if request.load_type is LoadType.OVERWRITE:
        access.require(Permission.TABLES_RESET)
    run = plane.runs.start(request, access.actor)
    # A load filter may quote row values.
    asked = request.model_dump(mode="json", exclude={"load_filter"}, exclude_defaults=True)
    audit.record(access, "run.start", str(run.id), tables=run.tables, filtered=bool(request.load_filter), **asked)
    sweep_soon(access.environment)
    return run


def estimate_run(access: Access, request: RunRequest) -> Estimate:
    return access.plane(Permission.RUNS_START).runs.estimate(request)


def cancel_run(access: Access, run_id: UUID) -> RunDetail:
    run = access.plane(Permission.RUNS_CANCEL).runs.cancel(run_id, access.actor)
    audit.record(access, "run.cancel", str(run.id))
    sweep_soon(access.environment)
    return run


def list_runs(access: Access, status: Status | None = None, cursor: str | None = None, limit: int = 50) -> Page[Run]:
    return access.plane(Permission.MONITORING_READ).monitor.runs(status, cursor, limit)


def get_run(access: Access, run_id: UUID) -> RunDetail:
    return access.plane(Permission.MONITORING_READ).monitor.run(run_id)


def run_summary(access: Access, run_id: UUID) -> Run:
    return access.plane(Permission.MONITORING_READ).monitor.run_summary(run_id)


def run_timeline(access: Access, run_id: UUID, cursor: str | None, limit: int) -> Timeline:
    return access.plane(Permission.MONITORING_READ).monitor.timeline(run_id, cursor, limit)


def list_loads(
    access: Access, target: str | None = None, status: Status | None = None, cursor: str | None = None, limit: int = 50
) -> Page[Load]:
    return access.plane(Permission.MONITORING_READ).monitor.loads(target, status, cursor, limit)


def get_load(access: Access, load_id: int) -> LoadDetail:
    return access.plane(Permission.MONITORING_READ).monitor.load(load_id)


def health(access: Access) -> Health:
    return access.plane(Permission.MONITORING_READ).monitor.health()

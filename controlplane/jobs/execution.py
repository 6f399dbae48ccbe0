"""Running a job, and recovering those that got stuck.

A worker holds the job's lock while it works, so a RUNNING job whose lock is free has lost its worker.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from controlplane.azure import work as azure
from controlplane.jobs.models import ACTIVE, Job, JobKind, JobStatus
from controlplane.jobs.services import nudge
from controlplane.locks import try_lock
from controlplane.organizations.models import Environment, EnvironmentStatus
from controlplane.sources import work as sources
from controlplane.tables import work as tables
from controlplane.tenancy import all_tenants, tenant
from controlplane.warehouses import work as warehouses
from dataplane.errors import YresError

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
NUDGE_AGAIN_AFTER = timedelta(seconds=15)
START_WITHIN = timedelta(minutes=5)  # For jobs that are not repeatable.

_WORK: dict[str, Callable[[Job], dict[str, Any]]] = {
    JobKind.PROVISION: warehouses.provision,
    JobKind.SET_UP: azure.set_up,
    JobKind.PUBLISH: azure.publish,
    JobKind.DOCTOR: warehouses.examine,
    JobKind.CHECK: sources.check,
    JobKind.REFRESH: sources.refresh,
    JobKind.ROLLBACK: tables.roll_back,
    JobKind.RESET: tables.reset,
    JobKind.ADD_TABLES: tables.add_each,
    JobKind.EDIT_TABLES: tables.edit_each,
    JobKind.REMOVE_TABLES: tables.remove_each,
}
_UNEXPECTED = "The job stopped on an unexpected error. Try again; if it persists, the operator's log has the cause."
_REFUSED = "The warehouse refused, and nothing was changed. Ask again to see its reason."
_TOO_LATE = "No worker was free in time, so nothing was changed. Ask again if it is still what you want."
_INTERRUPTED = (
    "The worker stopped during this job, which changed each table in full or not at all. Check before you ask again."
)
_GAVE_UP = f"The worker stopped during each of {MAX_ATTEMPTS} attempts. Try again, and tell the operator."


def run(organization_id: int, job_id: int) -> None:
    with tenant(organization_id), _lock(job_id) as held:
        job = Job.objects.filter(pk=job_id, status=JobStatus.PLANNED).first()
        if not held or job is None:
            return
        if _is_too_late(job):
            _fail(job, _TOO_LATE)
        elif _move(job, status=JobStatus.RUNNING, attempts=job.attempts + 1, started_at=timezone.now()):
            _work(job)


def recover() -> None:
    with all_tenants():
        active = list(Job.objects.filter(status__in=ACTIVE))
    for job in active:
        with tenant(job.organization_id):
            if job.status == JobStatus.RUNNING:
                _recover_running(job)
            elif _is_too_late(job):
                _fail(job, _TOO_LATE)
            elif job.nudged_at < timezone.now() - NUDGE_AGAIN_AFTER:
                _plan_again(job)


def _work(job: Job) -> None:
    try:
        result = _WORK[job.kind](job)
    except YresError as error:
        logger.info("%s failed: %s", job, error.message or error.code)
        _fail(job, error.message or _REFUSED)
    except Exception:
        logger.exception("%s failed.", job)
        _fail(job, _UNEXPECTED)
    else:
        _move(job, status=JobStatus.SUCCEEDED, result=result, ended_at=timezone.now())


def _recover_running(job: Job) -> None:
    with _lock(job.pk) as abandoned:
        if not abandoned:
            return
    if not job.is_repeatable:
        _fail(job, _INTERRUPTED)
    elif job.attempts >= MAX_ATTEMPTS:
        _fail(job, _GAVE_UP)
    else:
        _plan_again(job)


def _plan_again(job: Job) -> None:
    if _move(job, status=JobStatus.PLANNED, nudged_at=timezone.now()):
        nudge(job)


@transaction.atomic
def _fail(job: Job, error: str) -> None:
    if _move(job, status=JobStatus.FAILED, error=error, ended_at=timezone.now()) and job.kind == JobKind.SET_UP:
        unfinished = Environment.objects.filter(pk=job.environment_id or 0, status=EnvironmentStatus.PROVISIONING)
        unfinished.update(status=EnvironmentStatus.FAILED)


def _move(job: Job, **changes: object) -> bool:
    """Change the job, unless another process has moved it on since it was read."""
    moved = Job.objects.filter(pk=job.pk, status=job.status, attempts=job.attempts).update(**changes)
    if moved:
        vars(job).update(changes)
    return bool(moved)


def _is_too_late(job: Job) -> bool:
    return not job.is_repeatable and job.created_at < timezone.now() - START_WITHIN


def _lock(job_id: int) -> AbstractContextManager[bool]:
    return try_lock(f"job {job_id}")

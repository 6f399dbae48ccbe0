import logging

from django.db import transaction
from kombu.exceptions import OperationalError

from controlplane.accounts.models import User
from controlplane.celery import app
from controlplane.jobs.models import ACTIVE, Job, JobKind
from controlplane.organizations.access import OrganizationAccess
from controlplane.organizations.models import Environment
from controlplane.organizations.permissions import Permission
from controlplane.paging import newest_first
from controlplane.tenancy import tenant
from dataplane.errors import Conflict, NotFound
from dataplane.records import Page

logger = logging.getLogger(__name__)


def enqueue(access: OrganizationAccess, kind: JobKind, subject: str, **arguments: object) -> Job:
    with access.scope():
        job = Job.objects.create(
            organization=access.organization,
            environment=access.environment,
            requested_by=access.caller.user,
            kind=kind,
            subject=subject,
            arguments=arguments,
        )
    transaction.on_commit(lambda: nudge(job))
    return job


def nudge(job: Job) -> None:
    # Work that waits for Azure takes minutes, and must not use up the time in which a rollback may start.
    waits = job.environment is not None and job.environment.is_on_azure and job.is_repeatable
    try:
        app.send_task(
            "jobs.run", args=(job.organization_id, job.pk), queue="azure" if waits else "jobs", ignore_result=True
        )
    except OperationalError:
        logger.warning("The broker cannot be reached; %s waits for the sweep.", job)


def get_job(access: OrganizationAccess, job_id: int) -> Job:
    """Everyone may follow the jobs that they asked for, which is all that staff from outside can see."""
    with access.scope():
        job = Job.objects.select_related("environment", "requested_by").filter(pk=job_id).first()
    if job is None or (job.requested_by != access.caller.user and not access.is_member):
        raise NotFound("There is no such job. Check its id.")
    if job.requested_by != access.caller.user:
        access.require(Permission.JOBS_READ)
    return job


def list_jobs(access: OrganizationAccess, cursor: str | None = None, limit: int = 50) -> Page[Job]:
    access.require(Permission.JOBS_READ)
    with access.scope():
        page = newest_first(Job.objects.defer("arguments"), lambda job: job, cursor, limit)
        # A page names few of these, and a join would build each again for every job.
        environments = Environment.objects.in_bulk()
    users = User.objects.in_bulk({job.requested_by_id for job in page.results})
    for job in page.results:
        job.environment, job.requested_by = environments.get(job.environment_id), users.get(job.requested_by_id)
    return page


def refuse_if_busy(environment: Environment) -> None:
    with tenant(environment.organization_id):
        job = Job.objects.filter(environment=environment, status__in=ACTIVE).first()
    if job:
        raise Conflict(f"{environment} is busy with job {job.pk}, {job.get_kind_display()}. Try again when it ends.")

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.urls import path

from controlplane.api.operations import Accepted, api_url, operation
from controlplane.api.reading import Paging
from controlplane.api.views import OrganizationView
from controlplane.jobs import models, services
from dataplane.records import Page


@dataclass(frozen=True)
class Job:
    """Slow work. Its `status` ends as SUCCEEDED, with a `result`, or as FAILED, with an `error`."""

    id: int
    kind: models.JobKind
    environment: str | None
    subject: str
    requested_by: str
    status: models.JobStatus
    steps: list[models.JobStep]
    done: int
    total: int  # Of its steps, or of its tables.
    result: dict[str, Any]
    error: str | None
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


def _record(job: models.Job) -> Job:
    return Job(
        id=job.pk,
        kind=models.JobKind(job.kind),
        environment=job.environment.name if job.environment else None,
        subject=job.subject,
        requested_by=job.actor,
        status=models.JobStatus(job.status),
        steps=job.progress,
        done=job.steps.get("done", 0),
        total=job.steps.get("total", len(job.progress)),
        result=job.result,
        error=job.error or None,
        created_at=job.created_at,
        started_at=job.started_at,
        ended_at=job.ended_at,
    )


def accepted(job: models.Job) -> Accepted[Job]:
    return Accepted(_record(job), api_url("job", org=job.organization.slug, job=job.pk))


class JobsView(OrganizationView):
    @operation()
    def get(self, query: Paging) -> Page[Job]:
        """List the jobs, newest first"""
        page = services.list_jobs(self.access, query.cursor, query.limit)
        return Page([_record(job) for job in page.results], page.next)


class JobView(OrganizationView):
    admit_staff = True

    @operation()
    def get(self, job: int) -> Job:
        """Follow a job"""
        return _record(services.get_job(self.access, job))


routes = [
    path("jobs/", JobsView.as_view(), name="jobs"),
    path("jobs/<int:job>/", JobView.as_view(), name="job"),
]

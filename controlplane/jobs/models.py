from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from controlplane.organizations.models import Environment
from controlplane.tenancy import TenantModel


class JobKind(models.TextChoices):
    PROVISION = "provision", "Provision"
    SET_UP = "set_up", "Set up on Azure"
    PUBLISH = "publish", "Publish to Data Factory"
    CHECK = "check", "Check the source"
    DOCTOR = "doctor", "Check the environment"
    REFRESH = "refresh", "Refresh metadata"
    ROLLBACK = "rollback", "Roll back"
    RESET = "reset", "Reset"
    ADD_TABLES = "add_tables", "Add tables"
    EDIT_TABLES = "edit_tables", "Edit tables"
    REMOVE_TABLES = "remove_tables", "Remove tables"


class JobStatus(models.TextChoices):
    PLANNED = "PLANNED"
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"


ACTIVE = (JobStatus.PLANNED, JobStatus.RUNNING)


@dataclass(frozen=True)
class JobStep:
    name: str
    status: JobStatus


class Job(TenantModel):
    """Slow work of the control plane. Its arguments, result and error hold names and counts only."""

    environment = models.ForeignKey(Environment, on_delete=models.CASCADE, null=True, related_name="+")
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, null=True, related_name="+")
    kind = models.CharField(choices=JobKind)
    subject = models.CharField()
    arguments = models.JSONField(default=dict)
    status = models.CharField(choices=JobStatus, default=JobStatus.PLANNED)
    attempts = models.PositiveSmallIntegerField(default=0)
    steps = models.JSONField(default=dict)  # Their "names" or their "total", and how many are "done".
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    nudged_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["status"], condition=models.Q(status__in=ACTIVE), name="active_jobs")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_repeatable(self) -> bool:
        """Done again or late, these would take loads that their requester never saw."""
        return self.kind not in (JobKind.ROLLBACK, JobKind.RESET, JobKind.REMOVE_TABLES)

    @property
    def actor(self) -> str:
        """Nobody asks for the upgrade that follows a start."""
        return self.requested_by.email if self.requested_by else "Yres"

    @property
    def progress(self) -> list[JobStep]:
        """The step after those that are done has the job's own status."""
        names, done = self.steps.get("names", []), self.steps.get("done", 0)
        statuses = [JobStatus.SUCCEEDED] * done + [JobStatus(self.status)] + [JobStatus.PLANNED] * len(names)
        return [JobStep(name, status) for name, status in zip(names, statuses, strict=False)]

    def report(self, names: Sequence[str], done: int) -> None:
        self.steps = {"names": list(names), "done": done}
        self.save(update_fields=["steps"])

    def count(self, done: int, total: int, result: dict[str, Any]) -> None:
        """For work on many tables, which goes on from here if it is run again."""
        self.steps, self.result = {"done": done, "total": total}, result
        self.save(update_fields=["steps", "result"])

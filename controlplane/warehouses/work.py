"""Hosted planes. Every step can be repeated, so provisioning again finishes, repairs or upgrades one."""

from dataclasses import asdict
from typing import Any

from django.conf import settings

from controlplane.jobs.models import Job
from controlplane.locks import lock
from controlplane.organizations.models import Environment, EnvironmentStatus, PlaneKind
from controlplane.warehouses.addresses import network_of
from controlplane.warehouses.planes import descriptor_store, host_of, hosted_plane, ready_plane
from dataplane import doctor
from dataplane.errors import YresError
from dataplane.runner.plane import PROVISIONING


def provision(job: Job) -> dict[str, Any]:
    environments = Environment.objects.filter(name__in=job.arguments["environments"]).exclude(plane=PlaneKind.AZURE)
    try:
        for environment in environments.order_by("pk"):
            provision_environment(environment)
    finally:
        environments.filter(status=EnvironmentStatus.PROVISIONING).update(status=EnvironmentStatus.FAILED)
    return {"environments": job.arguments["environments"]}


def provision_environment(environment: Environment) -> None:
    with lock(f"plane {environment.plane_id}"):
        still_here = Environment.objects.filter(pk=environment.pk, plane=environment.plane)
        if not still_here.exists():
            return  # It was moved or removed while this waited.
        PROVISIONING[environment.plane].provision(
            descriptor_store(),
            host_of(environment.plane).admin_dsn,
            plane_id=environment.plane_id,
            organization=environment.organization.slug,
            root=settings.PLANE_ROOT,
            network=network_of(environment),
        )
        hosted_plane(environment.plane_id).install()
        environment.status = EnvironmentStatus.READY
        still_here.update(status=environment.status)


def destroy_hosted_plane(environment: Environment) -> None:
    """With its history, files and secrets. An environment that is moving to Azure may still have one."""
    descriptor = descriptor_store().find(environment.plane_id)
    kind = descriptor.engine if descriptor else environment.plane
    if kind in PROVISIONING:
        PROVISIONING[kind].deprovision(descriptor_store(), host_of(kind).admin_dsn, environment.plane_id)


def examine(job: Job) -> dict[str, Any]:
    """The checks reach `result` one by one, and stay there when one of them fails the job."""
    job.result = {"checks": []}
    for check in doctor.examine(ready_plane(job.environment)):
        job.result["checks"].append(asdict(check))
        job.save(update_fields=["result"])
    if failed := [check["name"] for check in job.result["checks"] if not check["ok"]]:
        raise YresError(f"These checks failed: {', '.join(failed)}.")
    return {"checks": job.result["checks"]}

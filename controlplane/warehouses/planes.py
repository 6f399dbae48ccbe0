"""From an environment to its data plane. Only this module knows which class serves which kind."""

from collections.abc import Sequence
from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string

from controlplane.azure.models import AzureSetup
from controlplane.organizations.models import Environment, EnvironmentStatus, PlaneKind
from controlplane.tenancy import tenant
from controlplane.warehouses.addresses import network_of
from dataplane.azure.cloud import Azure, Cloud
from dataplane.azure.plane import AzurePlane
from dataplane.azure.site import AzureCredential, AzureSite
from dataplane.descriptors import DescriptorStore
from dataplane.errors import Conflict, Unavailable
from dataplane.plane import Plane
from dataplane.runner import rest
from dataplane.runner.plane import Host, RunnerPlane


def descriptor_store() -> DescriptorStore:
    return DescriptorStore(settings.PLANE_STORE, settings.PLANE_KEY)


def hosts() -> dict[str, Host]:
    """The kinds of plane that this installation can host."""
    found = {PlaneKind.POSTGRESQL.value: Host(settings.WAREHOUSE_ADMIN_URL, settings.WAREHOUSE_PUBLIC_ADDRESS)}
    if settings.SQLSERVER_ADMIN_DSN:
        found[PlaneKind.SQLSERVER.value] = Host(settings.SQLSERVER_ADMIN_DSN)
    return found


def host_of(kind: str) -> Host:
    if not (host := hosts().get(kind)):
        raise Conflict(
            "This installation has no SQL Server. Its operator names one in YRES_SQLSERVER_ADMIN_DSN.", field="plane"
        )
    return host


def has_hosted_plane(environment: Environment) -> bool:
    """One that is on Azure keeps it until its move has been finished."""
    return descriptor_store().find(environment.plane_id) is not None


def hosted_plane(plane_id: str) -> Plane:
    descriptor = descriptor_store().get(plane_id)
    return RunnerPlane(descriptor, settings.RUNNER_BROKER_URL, host_of(descriptor.engine))


@cache
def _cloud(dotted_path: str) -> Cloud:
    cloud: Cloud = import_string(dotted_path)()
    return cloud


def azure_at(credential: AzureCredential, site: AzureSite) -> Azure:
    return Azure(_cloud(settings.AZURE_CLOUD), credential, site)


def setup_of(environment: Environment) -> AzureSetup:
    with tenant(environment.organization_id):
        setup = AzureSetup.objects.filter(environment=environment).first()
    if setup is None:
        raise Conflict(f"{environment} is not on Azure.", code="not_on_azure")
    return setup


def azure_of(environment: Environment) -> Azure:
    setup = setup_of(environment)
    return azure_at(setup.credential, setup.site)


def azure_plane_with(environment: Environment, credential: AzureCredential, site: AzureSite) -> Plane:
    return AzurePlane(azure_at(credential, site), network_of(environment))


def plane_of(environment: Environment) -> Plane:
    if not environment.is_on_azure:
        return hosted_plane(environment.plane_id)
    setup = setup_of(environment)
    return azure_plane_with(environment, setup.credential, setup.site)


def needing_a_sweep(environments: Sequence[Environment]) -> list[Environment]:
    """A run can start in Data Factory without Yres, so only hosted planes rest."""
    hosted = [environment.plane_id for environment in environments if not environment.is_on_azure]
    resting = rest.resting(settings.RUNNER_BROKER_URL, hosted)
    return [environment for environment in environments if environment.plane_id not in resting]


def ready_plane(environment: Environment | None) -> Plane:
    assert environment is not None, "Only an organization's own jobs have no environment."
    if environment.status == EnvironmentStatus.FAILED:
        raise Unavailable(f"Setting up {environment} failed. An admin can provision it again.", code="not_ready")
    if not environment.is_ready:
        raise Unavailable(f"{environment} is still being set up. Try again in a moment.", code="not_ready")
    return plane_of(environment)

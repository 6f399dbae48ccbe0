"""An environment that is on Azure: where it lies, its credential, publishing, and its integration runtimes."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from controlplane.audit import services as audit
from controlplane.azure.setup import require_rights
from controlplane.jobs import services as jobs
from controlplane.jobs.models import Job, JobKind
from controlplane.organizations.access import Access, open_environment
from controlplane.organizations.permissions import Permission
from controlplane.warehouses.planes import azure_of, azure_plane_with, setup_of
from dataplane.azure import passwords
from dataplane.azure.runtimes import Keys, Runtime
from dataplane.azure.site import AzureCredential, AzureSite
from dataplane.errors import Invalid, NotFound, YresError
from dataplane.records import Publication


@dataclass(frozen=True)
class Resource:
    kind: str
    name: str
    portal_url: str


@dataclass(frozen=True)
class AzureOverview:
    """`setup_job` is the id of the latest job that set the environment up."""

    site: AzureSite
    resources: list[Resource]
    tenant_id: str
    client_id: str
    credential_set_at: datetime
    setup_job: int | None


def overview(access: Access) -> AzureOverview:
    """From the control database alone, so that it answers while Azure does not."""
    access.require(Permission.AZURE_READ)
    setup = setup_of(access.environment)
    site, portal = setup.site, f"https://portal.azure.com/#@{setup.tenant_id}/resource"
    resources = [
        Resource("Resource group", site.resource_group, portal + site.group_id),
        Resource("SQL server", site.sql_server, portal + site.server_id),
        Resource("Database", site.database, portal + site.database_id),
        Resource("Data Factory", site.factory, portal + site.factory_id),
        Resource("Key Vault", site.key_vault, portal + site.vault_id),
        Resource("Storage account", site.storage_account, portal + site.storage_id),
    ]
    job = setup_job(access)
    job_id = job.pk if job else None
    return AzureOverview(site, resources, setup.tenant_id, setup.client_id, setup.credential_set_at, job_id)


def setup_job(access: Access) -> Job | None:
    access.require(Permission.AZURE_READ)
    with access.scope():
        return Job.objects.filter(environment=access.environment, kind=JobKind.SET_UP).order_by("pk").last()


def replace_credential(access: Access, credential: AzureCredential) -> None:
    """Only with one that works. Once the resources exist, it no longer needs the rights to make them."""
    access.require(Permission.AZURE_UPDATE)
    setup = setup_of(access.environment)
    if setup.finished:
        try:
            plane = azure_plane_with(access.environment, credential, setup.site)
            plane.list_runtimes()
            plane.settings.all()
        except YresError as error:
            raise Invalid(f"The earlier credential stays, because this one does not work. {error.message}") from None
    else:
        jobs.refuse_if_busy(access.environment)
        require_rights(credential, setup.site)
    setup.credential = credential
    with transaction.atomic(), access.scope():
        setup.save(update_fields=["tenant_id", "client_id", "encrypted_secret", "credential_set_at"])
        audit.record(access, "azure.credential", access.environment.name, client_id=credential.client_id)


def publication(access: Access) -> Publication:
    if not (found := access.plane(Permission.AZURE_READ).publication()):
        raise NotFound(f"{access.environment} has no Data Factory.")
    return found


@transaction.atomic
def publish(access: Access) -> Job:
    access.plane(Permission.AZURE_UPDATE)
    setup_of(access.environment)
    job = jobs.enqueue(access, JobKind.PUBLISH, access.environment.name)
    audit.record(access, "azure.publish", access.environment.name, job=job.pk)
    return job


def owns_server(access: Access) -> bool:
    """Whether Yres made the environment's SQL server. It never changes an adopted one."""
    return access.environment.is_on_azure and not setup_of(access.environment).site.adopt_database


def admit_passwords(access: Access) -> None:
    """For readers. It loosens the whole server, so it takes more than the right to create one."""
    if owns_server(access) and passwords.are_refused(azure := azure_of(access.environment)):
        access.require(Permission.AZURE_UPDATE)
        # Beforehand, because Azure may make the change although its answer is lost or late.
        audit.record(access, "azure.admit_passwords", azure.site.sql_server)
        passwords.admit(azure)


def list_runtimes(access: Access) -> list[Runtime]:
    return access.plane(Permission.SOURCES_READ).list_runtimes()


def register_runtime(access: Access, name: str) -> Keys:
    keys = access.plane(Permission.RUNTIMES_CREATE).register_runtime(name)
    audit.record(access, "runtime.register", name)
    return keys


def share_runtime(access: Access, name: str, environment: str) -> None:
    """It lets the other environment through this one's firewall, so it takes the permission in both."""
    plane = access.plane(Permission.RUNTIMES_CREATE)
    other = open_environment(access.caller, access.organization.slug, environment)
    if other.environment == access.environment or not other.environment.is_on_azure:
        raise Invalid("environment: Choose another environment that is on Azure.", field="environment")
    plane.share_runtime(name, other.plane(Permission.RUNTIMES_CREATE))
    audit.record(access, "runtime.share", name, shared_with=environment)


def remove_runtime(access: Access, name: str) -> None:
    access.plane(Permission.RUNTIMES_DELETE).remove_runtime(name)
    audit.record(access, "runtime.remove", name)

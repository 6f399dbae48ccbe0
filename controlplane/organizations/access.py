"""Who is asking, where, and what they may do there. Every service function starts from one of these objects."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from django.db.models import Q

from controlplane.accounts.models import User
from controlplane.errors import Forbidden
from controlplane.joins import Join
from controlplane.organizations.models import Environment, Grant, Membership, Organization
from controlplane.organizations.permissions import Permission
from controlplane.tenancy import tenant
from controlplane.tokens.models import ApiToken
from controlplane.warehouses.planes import ready_plane
from dataplane.errors import NotFound
from dataplane.plane import Plane
from dataplane.records import Abilities

_PLACE_OF_MEMBER = Join(
    (Organization, Membership, Environment),
    """
    "Organization".slug = %(slug)s
    AND "Membership".organization_id = "Organization".id AND "Membership".user_id = %(user)s
    AND "Environment".organization_id = "Organization".id AND "Environment".name = %(name)s""",
)


@dataclass(frozen=True)
class Caller:
    """A logged-in user, or a user's token."""

    user: User
    token: ApiToken | None = None

    @property
    def bound_to(self) -> int | None:
        """The only organization that this caller may reach."""
        return self.token.organization_id if self.token else None

    @property
    def is_staff(self) -> bool:
        return self.user.is_staff and self.bound_to is None


@dataclass(frozen=True)
class OrganizationAccess:
    caller: Caller
    organization: Organization
    environment: Environment | None
    permissions: frozenset[str]
    is_member: bool

    @property
    def actor(self) -> str:
        return self.caller.user.email

    def can(self, permission: Permission) -> bool:
        return permission in self.permissions

    def require(self, permission: Permission) -> None:
        if not self.can(permission):
            place = self.environment or self.organization
            raise Forbidden(f"This needs the permission {permission} in {place}. Ask an admin of your organization.")

    def scope(self) -> AbstractContextManager[None]:
        return tenant(self.organization.pk)


@dataclass(frozen=True)
class Access(OrganizationAccess):
    environment: Environment

    def plane(self, permission: Permission) -> Plane:
        """The way to the data plane, which checks no permissions itself."""
        self.require(permission)
        return ready_plane(self.environment)

    @property
    def abilities(self) -> Abilities:
        return ready_plane(self.environment).abilities


def open_organization(caller: Caller, slug: str, *, admit_staff: bool = False) -> OrganizationAccess:
    """With `admit_staff`, staff who are not members get in too, holding no permission."""
    organization = _if_reachable(caller, Organization.objects.filter(slug=slug).first())
    with tenant(organization.pk):
        membership = Membership.objects.filter(user=caller.user).first()
        if membership:
            return OrganizationAccess(caller, organization, None, _permissions(membership, None), is_member=True)
    if admit_staff and caller.is_staff:
        return OrganizationAccess(caller, organization, None, frozenset(), is_member=False)
    raise _no_such_organization()


def open_environment(caller: Caller, slug: str, name: str) -> Access:
    if not (found := _PLACE_OF_MEMBER.first(slug=slug, name=name, user=caller.user.pk)):
        raise NotFound(f"{open_organization(caller, slug).organization.name} has no such environment. Check its name.")
    organization, membership, environment = found
    environment.organization = _if_reachable(caller, organization)
    with tenant(organization.pk):
        return Access(caller, organization, environment, _permissions(membership, environment), is_member=True)


def _if_reachable(caller: Caller, organization: Organization | None) -> Organization:
    if organization is None or caller.bound_to not in (None, organization.pk):
        raise _no_such_organization()
    return organization


def _no_such_organization() -> NotFound:
    """The same answer whether it is missing or someone else's."""
    return NotFound("You have no such organization. Check its name, or ask one of its admins for access.")


def _permissions(membership: Membership, environment: Environment | None) -> frozenset[str]:
    if membership.is_admin:
        return frozenset(Permission)
    grants = Grant.objects.filter(Q(environment=None) | Q(environment=environment), membership=membership)
    return frozenset(name for grant in grants for name in grant.permissions)

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from controlplane.accounts.models import User
from controlplane.audit import services as audit
from controlplane.inputs import Label
from controlplane.joins import Join
from controlplane.organizations.access import Caller, OrganizationAccess
from controlplane.organizations.models import Organization
from controlplane.organizations.permissions import Permission
from controlplane.tenancy import all_tenants
from controlplane.tokens.models import ApiToken
from dataplane.definitions import Strict
from dataplane.errors import NotFound

_TOKEN_AND_USER = Join(
    (ApiToken, User), '"ApiToken".digest = %(digest)s AND "User".id = "ApiToken".user_id AND "User".is_active'
)


class NewToken(Strict):
    name: Label


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    user: str
    created_at: datetime


@dataclass(frozen=True)
class IssuedToken(Token):
    """`token` is shown this once: only its hash is stored."""

    token: str


def authenticate(secret: str) -> Caller | None:
    if not (found := _TOKEN_AND_USER.first(digest=_digest(secret))):
        return None
    token, user = found
    return Caller(user, token)


def create_user_token(user: User, name: str) -> str:
    """A token for all of the user's organizations. Only an operator can make one: no route leads here."""
    with all_tenants():
        return _issue(user, None, name).token


@transaction.atomic
def create_token(access: OrganizationAccess, new: NewToken) -> IssuedToken:
    access.require(Permission.TOKENS_CREATE)
    with access.scope():
        issued = _issue(access.caller.user, access.organization, new.name)
    audit.record(access, "token.create", new.name)
    return issued


def list_tokens(access: OrganizationAccess) -> list[Token]:
    access.require(Permission.TOKENS_READ)
    with access.scope():
        return [_record(token) for token in ApiToken.objects.select_related("user").order_by("-pk")]


def get_token(access: OrganizationAccess, token_id: int) -> Token:
    access.require(Permission.TOKENS_READ)
    return _record(_find(access, token_id))


@transaction.atomic
def revoke_token(access: OrganizationAccess, token_id: int) -> None:
    access.require(Permission.TOKENS_DELETE)
    token = _find(access, token_id)
    audit.record(access, "token.revoke", token.name, user=token.user.email)
    token.delete()


def _find(access: OrganizationAccess, token_id: int) -> ApiToken:
    with access.scope():
        if token := ApiToken.objects.select_related("user").filter(pk=token_id).first():
            return token
    raise NotFound("There is no such token. It may have been revoked already.")


def _issue(user: User, organization: Organization | None, name: str) -> IssuedToken:
    secret = f"yres_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(user=user, organization=organization, name=name, digest=_digest(secret))
    return IssuedToken(**vars(_record(token)), token=secret)


def _record(token: ApiToken) -> Token:
    return Token(token.pk, token.name, token.user.email, token.created_at)


def _digest(secret: str) -> str:
    # A fast hash is enough for 256 random bits, and lets one indexed query find the token.
    return hashlib.sha256(secret.encode()).hexdigest()

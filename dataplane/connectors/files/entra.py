"""Signing in to Microsoft's services as an app, with the secret that the user entered and no other identity."""

from typing import Annotated, Protocol
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, SecretStr

from dataplane.connectors.base import Surroundings
from dataplane.connectors.http import OAuth
from dataplane.connectors.http.urls import OptionalUrl

PUBLIC_AUTHORITY = "https://login.microsoftonline.com"
TENANT = "Tenant", "The directory's ID, or a domain such as contoso.onmicrosoft.com."
CLIENT_ID = "Client ID", "Of the app that is registered for Yres."
CLIENT_SECRET = "Client secret", "The secret's value, not its ID."
AUTHORITY = "Sign-in address", "Change it only for a national cloud."


def _checked(url: str) -> str:
    if url and (urlsplit(url).scheme != "https" or "?" in url or "#" in url):
        raise ValueError("Write an address that starts with https:// and holds no ? or #")
    return url.rstrip("/")


OptionalHttpsUrl = Annotated[OptionalUrl, AfterValidator(_checked)]
HttpsUrl = Annotated[OptionalHttpsUrl, Field(min_length=1)]


class App(Protocol):
    @property
    def authority(self) -> str: ...
    @property
    def tenant(self) -> str: ...
    @property
    def client_id(self) -> str: ...
    @property
    def client_secret(self) -> SecretStr: ...


def app_sign_in(app: App, surroundings: Surroundings, address: str, resource: str) -> OAuth:
    """With a token for `resource`, which is only ever sent to `address`."""
    return OAuth(
        surroundings,
        audience=address,
        token_url=f"{app.authority}/{quote(app.tenant.strip(), safe='')}/oauth2/v2.0/token",
        client_id=app.client_id.strip(),
        client_secret=app.client_secret.get_secret_value().strip(),
        scope=f"{resource}/.default",
    )

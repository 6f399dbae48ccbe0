"""The connection form of a source that is reached over HTTP."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, SecretStr

from dataplane.connectors.base import Surroundings
from dataplane.connectors.http.client import Http, SignIn
from dataplane.connectors.http.oauth import OAuth, basic
from dataplane.connectors.http.urls import OptionalUrl, Url
from dataplane.connectors.sign_in_fields import NO_SECRET, needed, only_for
from dataplane.definitions import Strict

_OAUTH = ("oauth2_client_credentials", "oauth2_refresh_token")
_NEEDED = {
    "basic": ("user",),
    "header": ("header_name", "header_value"),
    "oauth2_client_credentials": ("token_url", "client_id", "client_secret"),
    "oauth2_refresh_token": ("token_url", "client_id", "refresh_token"),
}


class HttpSettings(Strict):
    url: Url = Field(title="Address", description="Such as https://api.example.com/v2. Credentials go only there.")
    authentication: Literal["none", "basic", "header", "oauth2_client_credentials", "oauth2_refresh_token"] = Field(
        default="none", title="Sign-in", description="How Yres proves who it is."
    )
    user: str = only_for(("basic",), "", "User name", "Some services take an API key here.")
    password: SecretStr = only_for(("basic",), NO_SECRET, "Password", "Or an API token.")
    header_name: str = only_for(("header",), "Authorization", "Header", "Such as Authorization or X-API-Key.")
    header_value: SecretStr = only_for(("header",), NO_SECRET, "Header value", "With any prefix, such as 'Bearer '.")
    token_url: OptionalUrl = only_for(_OAUTH, "", "Token URL", "Where access tokens are issued.")
    client_id: str = only_for(_OAUTH, "", "Client ID", "Of the application that is registered for Yres.")
    client_secret: SecretStr = only_for(_OAUTH, NO_SECRET, "Client secret", "Of that application.")
    refresh_token: SecretStr = only_for(
        _OAUTH[1:],
        NO_SECRET,
        "Refresh token",
        "If it works only once, save without testing first. Yres keeps the next.",
    )
    scope: str = only_for(_OAUTH, "", "Scope", "Separated by spaces, if the service asks for any.")
    client_secret_in: Literal["body", "header"] = only_for(
        _OAUTH, "body", "Send the client secret in", "The token request's body, or a Basic header."
    )
    token_parameters: dict[str, str] = only_for(_OAUTH, {}, "Token parameters", "Such as audience or resource.")

    _is_complete = needed(_NEEDED)

    def http(self, surroundings: Surroundings, headers: Mapping[str, str] | None = None) -> Http:
        """It connects on first use."""
        return Http(self.url, surroundings.network, self._sign_in(surroundings), headers)

    def _sign_in(self, surroundings: Surroundings) -> SignIn:
        if self.authentication == "none":
            return SignIn()
        if self.authentication == "basic":
            return SignIn(basic(self.user, self.password.get_secret_value()))
        if self.authentication == "header":
            return SignIn({self.header_name.strip(): self.header_value.get_secret_value().strip()})
        refreshes = self.authentication == "oauth2_refresh_token"
        return OAuth(
            surroundings,
            audience=self.url,
            token_url=self.token_url,
            client_id=self.client_id,
            client_secret=self.client_secret.get_secret_value(),
            scope=self.scope,
            refresh_token=self.refresh_token.get_secret_value() if refreshes else "",
            secret_in_header=self.client_secret_in == "header",
            extra=self.token_parameters,
        )

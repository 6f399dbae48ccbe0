"""OAuth2's client-credentials and refresh-token grants."""

import json
from base64 import b64encode
from collections.abc import Mapping
from contextlib import closing
from hashlib import sha256
from time import sleep, time
from urllib.parse import quote_plus

from pydantic import BaseModel, ValidationError

from dataplane.connectors.base import Surroundings
from dataplane.connectors.http.client import Http, SignIn
from dataplane.connectors.http.urls import origin_of
from dataplane.connectors.http.wire import WholeAnswer
from dataplane.errors import SourceError

_REFUSALS = (400, 401, 403)
RIVAL_SECONDS = 1.0


def basic(user: str, password: str) -> dict[str, str]:
    return {"Authorization": f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"}


class _Granted(BaseModel):
    access_token: str
    expires_in: float | None = None
    refresh_token: str | None = None


class _Tokens(BaseModel):
    credentials: str  # A digest of all that got them, so that they are never sent after the connection has changed.
    access: str = ""
    renew_at: float | None = None
    refresh: str = ""

    @property
    def is_fresh(self) -> bool:
        return bool(self.access) and (self.renew_at is None or time() < self.renew_at)


class OAuth(SignIn):
    """With a `refresh_token` it uses that grant. `audience` is the address that the access token is sent to."""

    def __init__(
        self,
        surroundings: Surroundings,
        *,
        audience: str,
        token_url: str,
        client_id: str,
        client_secret: str,
        scope: str = "",
        refresh_token: str = "",
        secret_in_header: bool = False,
        extra: Mapping[str, str] | None = None,
    ) -> None:
        self._surroundings = surroundings
        self._token_url = token_url
        client = {} if secret_in_header else {"client_id": client_id, "client_secret": client_secret}
        self._form = {name: value for name, value in {**(extra or {}), **client, "scope": scope}.items() if value}
        self._headers = basic(quote_plus(client_id), quote_plus(client_secret)) if secret_in_header else {}
        given = json.dumps([origin_of(audience), token_url, self._form, self._headers, refresh_token], sort_keys=True)
        self._tokens = _Tokens(credentials=sha256(given.encode()).hexdigest(), refresh=refresh_token)

    def headers(self) -> Mapping[str, str]:
        if not self._tokens.is_fresh:
            self.renew()
        return {"Authorization": f"Bearer {self._tokens.access}"}

    def renew(self) -> bool:
        if self._adopt_stored():
            return True
        answer = self._ask()
        if answer.status in _REFUSALS and self._tokens.refresh:
            # Where a refresh token works only once, another load may just have spent it.
            sleep(RIVAL_SECONDS)
            if self._adopt_stored():
                return True
        self._keep(self._granted(answer))
        return True

    def _adopt_stored(self) -> bool:
        """True if the vault had an access token to try."""
        text = self._surroundings.tokens.get() if self._surroundings.tokens else None
        stored = _Tokens.model_validate_json(text) if text else None
        if stored is None or stored.credentials != self._tokens.credentials or stored == self._tokens:
            return False
        self._tokens = stored
        return stored.is_fresh

    def _ask(self) -> WholeAnswer:
        grant = {"grant_type": "client_credentials"}
        if self._tokens.refresh:
            grant = {"grant_type": "refresh_token", "refresh_token": self._tokens.refresh}
        headers = {"Accept": "application/json", **self._headers}
        with closing(Http(self._token_url, self._surroundings.network)) as http:
            return http.request("POST", "", headers=headers, form=self._form | grant, accept=_REFUSALS)

    def _granted(self, answer: WholeAnswer) -> _Granted:
        server = origin_of(self._token_url)
        if answer.status in _REFUSALS:
            renewal = ", or enter a new refresh token" if self._tokens.refresh else ""
            raise SourceError(
                f"{server} refused the sign-in. Check the client ID, the client secret and the scope{renewal}.",
                code="sign_in",
                detail=answer.excerpt,
            )
        try:
            return _Granted.model_validate_json(answer.body)
        except ValidationError:
            raise SourceError(f"{server} gave no access token. Check the token URL.", code="sign_in") from None

    def _keep(self, granted: _Granted) -> None:
        lifetime, refresh = granted.expires_in, self._tokens.refresh
        self._tokens = _Tokens(
            credentials=self._tokens.credentials,
            access=granted.access_token,
            renew_at=time() + lifetime - min(60, lifetime / 10) if lifetime else None,
            refresh=refresh and (granted.refresh_token or refresh),
        )
        if self._surroundings.tokens:
            self._surroundings.tokens.put(self._tokens.model_dump_json())

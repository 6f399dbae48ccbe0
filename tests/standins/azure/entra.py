"""Microsoft Entra: one tenant's apps, and the client-credentials flow."""

import base64
import json
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl
from uuid import uuid4

from tests.standins.azure.server import Refusal, Response, route

# Fixed, because the Key Vault SDK remembers a host's tenant, and a later stand-in may get the same port.
TENANT = "7e0a0c1e-0000-4000-8000-000000000001"


def new_id():
    return str(uuid4())


@dataclass
class Principal:
    client_id: str = field(default_factory=new_id)
    object_id: str = field(default_factory=new_id)
    secret: str = field(default_factory=lambda: f"s3cr3t~{uuid4().hex}")
    expired: bool = False


def _refused(error, number, text, status=400):
    return Response({"error": error, "error_description": f"AADSTS{number}: {text}", "error_codes": [number]}, status)


class Entra:
    def __init__(self):
        self.apps, self._tokens = {}, {}

    def new_app(self):
        app = Principal()
        self.apps[app.client_id] = app
        return app

    def answer(self, request):
        if request.path.split("/")[1] != TENANT:
            return _refused("invalid_tenant", 90002, "Tenant not found.")
        routes = [
            ("GET", r"/[^/]+/v2.0/.well-known/openid-configuration", self._configuration),
            ("POST", r"/[^/]+/oauth2/v2.0/token", self._token),
        ]
        return route(request, routes)

    def _configuration(self, request):
        base = f"{request.origin}/{TENANT}"
        return {
            "issuer": f"{base}/v2.0",
            "authorization_endpoint": f"{base}/oauth2/v2.0/authorize",
            "token_endpoint": f"{base}/oauth2/v2.0/token",
        }

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        app = self.apps.get(form["client_id"])
        if app is None:
            return _refused("unauthorized_client", 700016, "Application was not found in the directory.")
        if form["client_secret"] != app.secret:
            return _refused("invalid_client", 7000215, "Invalid client secret provided.", 401)
        if app.expired:
            return _refused("invalid_client", 7000222, "The provided client secret keys are expired.", 401)
        audience = form["scope"].removesuffix("/.default").rstrip("/")
        claims = {"aud": audience, "tid": TENANT, "appid": app.client_id, "oid": app.object_id}
        now = int(time.time())
        claims |= {"iss": f"https://sts.windows.net/{TENANT}/", "iat": now, "nbf": now, "exp": now + 3599}
        parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, new_id()))
        token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        self._tokens[f"Bearer {token}"] = (audience, app)
        return {"token_type": "Bearer", "expires_in": 3599, "access_token": token}

    def caller(self, request, audience):
        issued_for, app = self._tokens.get(request.headers.get("Authorization"), (None, None))
        if issued_for != audience:
            challenge = f'Bearer authorization="{request.origin}/{TENANT}", resource="{audience}"'
            raise Refusal(401, "InvalidAuthenticationToken", headers={"WWW-Authenticate": challenge})
        return app

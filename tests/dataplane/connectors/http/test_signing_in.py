import time

import pytest
from cryptography.fernet import Fernet

from dataplane.connectors.http import oauth
from dataplane.errors import Invalid, SourceError
from dataplane.vault import FileVault, Secret
from tests.standins.web import Reply, TokenIssuer

REFRESH = {"authentication": "oauth2_refresh_token", "refresh_token": "refresh-0"}


@pytest.fixture
def issuer(server, other):
    other.fallback = issuer = TokenIssuer()
    server.fallback = issuer.guarding(lambda _: [])
    return issuer


@pytest.fixture
def sign_in(connect, other, issuer, tmp_path):
    tokens = Secret(FileVault(tmp_path, Fernet.generate_key().decode()), "tokens")
    usual = {"authentication": "oauth2_client_credentials", "client_id": "yres", "client_secret": "s3cret"}
    return lambda **settings: connect(tokens=tokens, token_url=other.url, **usual | settings)


def test_basic(connect, server):
    server.fallback = []
    connect(authentication="basic", user="Aladdin", password="open sesame").get("")
    assert server.requests[0].headers["Authorization"] == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="


def test_a_way_of_signing_in_names_the_field_that_it_lacks(sign_in):
    with pytest.raises(Invalid, match=r"^refresh_token: "):
        sign_in(authentication="oauth2_refresh_token")


def test_a_token_is_shared_through_the_vault_until_it_nears_its_end(sign_in, issuer, server, monkeypatch):
    sign_in().get("")
    sign_in().get("")
    monkeypatch.setattr(oauth, "time", lambda: time.time() + 3590)
    sign_in().get("")
    assert [request.headers["Authorization"][-1] for request in server.requests] == ["1", "1", "2"]


def test_a_stored_token_serves_only_the_credentials_and_address_that_got_it(sign_in, other):
    sign_in().get("")
    with pytest.raises(SourceError, match="refused the sign-in"):
        sign_in(client_secret="wrong").get("")
    other.routes["/data"] = []
    sign_in(url=other.url).get("data")
    assert other.requests[-1].headers["Authorization"] == "Bearer access-2"


def test_loads_share_refresh_tokens_that_work_once(sign_in, issuer):
    first, second = sign_in(**REFRESH), sign_in(**REFRESH)
    for http in (first, second, first):
        issuer.valid.clear()
        http.get("")
    assert issuer.issued == 3


def test_a_load_that_loses_the_race_for_a_refresh_token_takes_the_winners(sign_in, issuer, other):
    def let_a_rival_go_first(request):
        other.fallback = issuer
        sign_in(**REFRESH).get("")
        return issuer(request)

    other.fallback = let_a_rival_go_first
    assert (sign_in(**REFRESH).get("").status, issuer.issued) == (200, 1)


def test_a_401_that_stays_ends_the_renewing(sign_in, issuer, server):
    server.fallback = Reply(status=401)
    with pytest.raises(SourceError, match=r"401.*credentials"):
        sign_in().get("")
    assert issuer.issued == 3


def test_the_client_secret_can_go_in_a_header(sign_in, other):
    issuer = other.fallback
    issuer.client = {}
    sign_in(client_secret_in="header", scope="read", token_parameters={"audience": "api"}).get("")
    assert other.requests[0].headers["Authorization"] == "Basic eXJlczpzM2NyZXQ="
    assert other.requests[0].form == {"grant_type": "client_credentials", "scope": "read", "audience": "api"}

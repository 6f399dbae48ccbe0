import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from dataplane.errors import Invalid, SourceError
from dataplane.network import NetworkPolicy
from tests.standins.web import Reply, WebServer

KEY = {"authentication": "header", "header_name": "X-Key", "header_value": "s3cret"}


def redirect(url, status=302):
    return Reply(status=status, headers={"Location": url})


def test_a_redirect_keeps_credentials_only_within_the_origin(connect, server, other):
    server.routes = {"/a": redirect("/b"), "/b": redirect(f"{other.url}/file?signature=a%2Fb")}
    other.routes["/file"] = b"content"
    with connect(**KEY).stream("a", headers={"Cookie": "session"}) as answer:
        assert b"".join(answer.chunks()) == b"content"
    assert [request.headers["X-Key"] for request in server.requests] == ["s3cret", "s3cret"]
    (outside,) = other.requests
    assert outside.target == "/file?signature=a%2Fb"
    assert (outside.headers["X-Key"], outside.headers["Cookie"]) == (None, None)


def test_a_body_is_not_redirected_to_another_origin(connect, server, other):
    server.fallback = redirect(other.url, 307)
    with pytest.raises(SourceError, match="redirects to"):
        connect().request("POST", "token", form={"client_secret": "s3cret"})
    assert other.requests == []


def test_redirects_end(connect, server):
    server.fallback = redirect("/again")
    with pytest.raises(SourceError, match="more than 5 times"):
        connect().get("")


def test_redirects_and_token_urls_need_the_policys_consent_too(connect, server, other):
    policy = NetworkPolicy(allowed_networks=("127.0.0.0/8",), own_servers=(f"127.0.0.1:{other.server_port}",))
    server.fallback = redirect(other.url)
    oauth = {"authentication": "oauth2_client_credentials", "client_id": "a", "client_secret": "b"}
    for http in (connect(policy, url=other.url), connect(policy), connect(policy, token_url=other.url, **oauth)):
        with pytest.raises(SourceError, match="own servers"):
            http.get("")
    assert other.requests == []


def test_the_environments_proxy_and_netrc_are_ignored(connect, server, other, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password mine")
    for name, value in {"http_proxy": other.url, "no_proxy": "", "NETRC": str(tmp_path / "netrc")}.items():
        monkeypatch.setenv(name, value)
    server.fallback = {"ok": True}
    assert connect().get("").json() == {"ok": True}
    assert (server.requests[0].headers["Authorization"], other.requests) == (None, [])


def certify(host, file):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=t"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(private + certificate.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


def test_it_connects_to_the_policys_address_and_checks_the_certificate_against_the_name(connect, monkeypatch, tmp_path):
    monkeypatch.setattr(NetworkPolicy, "resolve", lambda *_: "127.0.0.1")
    with WebServer([1], tls=certify("api.test", tmp_path / "pem")) as secure:
        port = secure.server_port
        with pytest.raises(SourceError, match="valid certificate"):
            connect(url=f"https://api.test:{port}").get("")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "pem"))
        assert connect(url=f"https://api.test:{port}").get("").json() == [1]
        with pytest.raises(SourceError, match="valid certificate"):
            connect(url=f"https://other.test:{port}").get("")
        assert [request.headers["Host"] for request in secure.requests] == [f"api.test:{port}"]


@pytest.mark.parametrize("url", ["api.test", "ftp://api.test", "https://me:pw@api.test", "https://api.test:port", " "])
def test_an_address_must_be_whole_and_hold_no_password(connect, url):
    with pytest.raises(Invalid, match=r"^url: "):
        connect(url=url)

import pytest

from dataplane.connectors.base import Surroundings
from dataplane.connectors.http import HttpSettings, client, oauth
from dataplane.definitions import parse
from dataplane.network import NetworkPolicy
from tests.standins.web import WebServer

LOOPBACK = NetworkPolicy(allowed_networks=("127.0.0.0/8",))


@pytest.fixture
def server():
    with WebServer() as server:
        yield server


@pytest.fixture
def other():
    with WebServer() as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    monkeypatch.setattr(oauth, "sleep", waits.append)
    return waits


@pytest.fixture
def connect(server):
    opened = []

    def connect(network=LOOPBACK, tokens=None, **settings):
        opened.append(parse(HttpSettings, {"url": server.url, **settings}).http(Surroundings(network, None, tokens)))
        return opened[-1]

    yield connect
    for http in opened:
        http.close()

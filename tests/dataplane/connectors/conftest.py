"""Servers that hold files, and a bench that loads from them."""

import shutil
from contextlib import ExitStack, closing
from uuid import uuid4

import pytest

from dataplane.connectors import connector_class
from dataplane.connectors.base import Surroundings
from dataplane.definitions import parse
from dataplane.network import NetworkPolicy
from dataplane.storage import Folder
from tests.standins.azurite import Azurite, Container
from tests.standins.graph import Graph


@pytest.fixture(scope="session")
def graph_server(tmp_path_factory):
    server = Graph(tmp_path_factory.mktemp("graph"))
    yield server
    server.stop()


@pytest.fixture
def graph(graph_server, monkeypatch, tmp_path_factory):
    trusted = tmp_path_factory.mktemp("trusted") / "bundle.pem"
    trusted.write_bytes(graph_server.server.certificate.read_bytes() + graph_server.downloads.certificate.read_bytes())
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    graph_server.reset()
    return graph_server


@pytest.fixture(scope="session")
def azurite(graph_server, tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("Azurite needs Node.js and npm.")
    server = Azurite(tmp_path_factory.mktemp("azurite"), graph_server.server.certificate)
    yield server
    server.stop()


@pytest.fixture
def container(azurite, graph):
    made = Container(azurite)
    yield made
    made.client.close()


@pytest.fixture
def use_source(bench):
    """Creates a source, which also tests it. The bench adds its tables to that one from then on."""

    def use(source_type, connection):
        bench.name = bench.plane.sources.create(f"Store{uuid4().hex[:8]}", source_type, connection, "test").name

    return use


@pytest.fixture
def connect(tmp_path):
    """A connector by itself, which may reach loopback unless it is told otherwise."""
    with ExitStack() as made:

        def connector(source_type, connection, allowed=("127.0.0.0/8",)):
            kind = connector_class(source_type)
            surroundings = Surroundings(NetworkPolicy(allowed_networks=allowed), Folder(tmp_path))
            return made.enter_context(closing(kind(parse(kind.Settings, connection), surroundings)))

        yield connector

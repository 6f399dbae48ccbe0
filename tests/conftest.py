"""Real servers for every test. Each pytest process starts its own, when a test first asks for them."""

import shutil
from pathlib import Path

import pytest

from controlplane.local.postgres import PostgresServer
from controlplane.local.redis import RedisServer
from tests.standins.azure.standin import AzureStandIn
from tests.support.databases import SourceDatabase
from tests.support.installation import Installation
from tests.support.mariadb import MariaDbServer

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def serve(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder / "data", ignore_errors=True)


@pytest.fixture(scope="session")
def warehouse_server(tmp_path_factory):
    yield from serve(PostgresServer(tmp_path_factory.mktemp("warehouse"), durable=False))


@pytest.fixture(scope="session")
def source_server(tmp_path_factory):
    yield from serve(PostgresServer(tmp_path_factory.mktemp("source"), durable=False))


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    yield from serve(RedisServer(tmp_path_factory.mktemp("redis")))


@pytest.fixture(scope="session")
def mariadb_server(tmp_path_factory):
    yield from serve(MariaDbServer(tmp_path_factory.mktemp("mariadb")))


@pytest.fixture
def source_db(source_server):
    database = SourceDatabase(source_server)
    yield database
    database.drop()


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("The public test data is not in ../shared/data.")
    return SHARED_DATA


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("installation") / "home") as running:
        yield running


@pytest.fixture(scope="session")
def standin(warehouse_server, tmp_path_factory):
    with AzureStandIn(tmp_path_factory.mktemp("azure"), warehouse_server.url()) as running:
        yield running


@pytest.fixture(autouse=True)
def _faults_end_with_their_test(request):
    used = request.getfixturevalue("standin") if "standin" in request.fixturenames else None
    yield
    if used:
        used.reset()


@pytest.fixture
def chinook(source_db, shared_data):
    script = (shared_data / "chinook" / "Chinook_PostgreSql.sql").read_text(encoding="utf-8")
    source_db.execute(script.partition("\\c chinook;")[2])
    return source_db

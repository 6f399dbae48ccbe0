import pytest

from tests.dataplane.bench import Bench
from tests.support.mariadb import MariaDatabase


@pytest.fixture
def maria_db(mariadb_server):
    return MariaDatabase(mariadb_server)


@pytest.fixture
def maria(shared_plane_on, engine, maria_db):
    return Bench(shared_plane_on(engine), maria_db)

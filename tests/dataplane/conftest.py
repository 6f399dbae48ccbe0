"""One behaviour suite for both warehouses: a test that uses `bench` or `own_bench` runs on each."""

import os
from functools import cache

import pytest

from dataplane.runner import ranges
from dataplane.warehouse import sizes
from tests.dataplane.bench import Bench, Planes

MSSQL_DSN = os.environ.get("YRES_TEST_MSSQL_DSN")
NO_MSSQL = pytest.mark.skipif(not MSSQL_DSN, reason="YRES_TEST_MSSQL_DSN names no T-SQL engine.")
ENGINES = {"postgresql": "postgresql", "mssql": pytest.param("mssql", marks=[pytest.mark.mssql, NO_MSSQL])}


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only_on")
        metafunc.parametrize("engine", [ENGINES[name] for name in (only.args if only else ENGINES)])


@pytest.fixture(scope="session")
def planes_on(warehouse_server, redis_server, tmp_path_factory):
    """By engine and Redis database."""
    outside = []

    @cache
    def planes(engine, queue=0):
        admin_dsn = MSSQL_DSN if engine == "mssql" else warehouse_server.url()
        made = Planes(admin_dsn, redis_server.url(queue), tmp_path_factory.mktemp("planes"))
        outside.extend([made] if engine == "mssql" else [])
        return made

    yield planes
    for made in outside:
        made.destroy()


@pytest.fixture(scope="session")
def shared_plane_on(planes_on):
    return cache(lambda engine: planes_on(engine).new())


@pytest.fixture
def bench(shared_plane_on, engine, source_db):
    """A source of its own, in a plane that other tests have used too."""
    return Bench(shared_plane_on(engine), source_db)


@pytest.fixture
def short_ranges(monkeypatch):
    """A table of 100 rows has four."""
    monkeypatch.setattr(sizes, "ROWS_PER_RANGE", 25)
    monkeypatch.setattr(ranges, "PAUSES", (0.01, 0.01))


@pytest.fixture
def own_bench(planes_on, engine, source_db):
    return Bench(planes_on(engine).new(), source_db)

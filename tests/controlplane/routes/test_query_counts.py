import pytest
import sqlalchemy as sa
from django.db import connection
from django.test.utils import CaptureQueriesContext

from controlplane.warehouses.planes import plane_of
from dataplane.runner.executor import Executor
from tests.controlplane.people import ENV, ORG

BOTH = ["", "runs/", "runs/?status=FAILED", "runs/{ended}/", "runs/{waiting}/", "loads/{id}/", "sources/"]
API = [*BOTH, "summary/", "tables/", "tables/{target}/", "tables/{target}/events/", "loads/", "loads/?target={target}"]
API += ["sources/{source}/dictionary/", "readers/", "settings/"]
SCREENS = [*BOTH, "monitoring/", "monitoring/?target={target}", "monitoring/?q=t", "sources/{source}/", "access/"]
SCREENS += ["tables/", "tables/?source={source}&q=t", "tables/{target}/settings/", "sources/{source}/new-schema/"]
API += ["sources/{source}/proposals/"]


@pytest.fixture
def warehouse_queries():
    sent = []

    def note(connection, cursor, statement, *_):
        if statement != "SELECT 1":  # Whether a connection is checked depends on the time.
            sent.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield sent
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


def grow(owner, dev, source_db, source, tables):
    """Adds a source with its tables, a token, a run that has ended and one that waits."""
    for number in range(tables):
        source_db.execute(f"CREATE TABLE IF NOT EXISTS t{number} (id int PRIMARY KEY)")
        source_db.execute(f"CREATE TABLE IF NOT EXISTS spare{number} (id int PRIMARY KEY)")
    owner.post(f"{ORG}/tokens/", name=source)
    owner.post(f"{ENV}/sources/", name=source, type="POSTGRESQL", connection=source_db.connection)
    owner.finish(owner.post(f"{ENV}/sources/{source}/refresh/"))
    for number in range(tables):
        owner.post(f"{ENV}/tables/", source=source, schema="public", table=f"t{number}", load_type="IMAGE")
    for _ in range(2):
        ended = owner.post(f"{ENV}/runs/", source=source).json()
        Executor(plane_of(dev), 30).work(600)
    waiting = owner.post(f"{ENV}/runs/", source=source).json()
    assert len(waiting["loads"]) == tables
    return ended["loads"][0] | {"source": source, "ended": ended["id"], "waiting": waiting["id"]}


def test_no_screen_or_list_asks_more_of_a_larger_estate(owner, dev, source_db, warehouse_queries):
    browser = owner.browser()
    browser.get(f"/{ENV}/")  # The first visit writes the session.

    def count(path):
        warehouse_queries.clear()
        with CaptureQueriesContext(connection) as control:
            response = owner.get(path) if path.startswith("/api/") else browser.get(path)
        assert response.status_code == 200, path
        return len(control), len(warehouse_queries)

    def counts(subjects):
        paths = [f"/api/v1/{ENV}/{path}" for path in API] + [f"/{ENV}/{path}" for path in SCREENS]
        paths += [f"/api/v1/{ORG}/{path}" for path in ("audit/", "jobs/", "tokens/")] + [f"/{ORG}/audit/"]
        return {path: count(path.format_map(subjects)) for path in paths}

    small = counts(grow(owner, dev, source_db, "Small", tables=1))
    assert counts(grow(owner, dev, source_db, "Large", tables=6)) == small

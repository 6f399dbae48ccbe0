from contextlib import ExitStack

from controlplane.local.process import wait_until
from dataplane.warehouse import connections
from dataplane.warehouse.dialects.base import Login
from dataplane.warehouse.dialects.postgres.dialect import POSTGRES

OPEN = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'yres'"


def test_connections_kept_for_other_planes_make_way_for_those_in_use(source_db):
    def settles_at(count):
        wait_until(lambda: source_db.execute(OPEN) == [(count,)], 10)
        return source_db.execute(OPEN) == [(count,)]

    busy, *others = logins = [Login(f"{source_db.url}?keepalives_count={number}") for number in range(1, 12)]
    for login in others:
        with connections.borrowed(POSTGRES, login):
            pass
    assert settles_at(connections.MAX_IDLE)
    with ExitStack() as stack:
        for _ in range(6):
            stack.enter_context(connections.borrowed(POSTGRES, busy))
        assert settles_at(6)
    assert settles_at(connections.MAX_IDLE)
    for login in logins:
        connections.close_idle(login)

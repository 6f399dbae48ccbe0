import socket
import stat

import psycopg
import pytest
import redis

from controlplane.local.errors import StartError
from controlplane.local.postgres import PostgresServer, bulk_load_settings
from controlplane.local.redis import RedisServer
from tests.support.databases import execute


def test_postgres_under_a_private_folder_recovers_its_data_after_a_crash(tmp_path):
    private = tmp_path / "it's private"
    private.mkdir(mode=0o700)
    server = PostgresServer(private / "postgres", durable=False)
    try:
        server.start()
        url = server.url()
        execute(url, "CREATE TABLE kept AS SELECT upper('é') AS letter")
        server.crash()
        server = PostgresServer(private / "postgres", durable=False)
        server.start()
        assert execute(url, "SELECT letter FROM kept") == [("É",)]
    finally:
        server.stop()
    assert stat.S_IMODE(private.stat().st_mode) == 0o700


def test_postgres_listens_on_loopback_only_and_needs_its_password(source_server):
    assert execute(source_server.url(), "SHOW listen_addresses") == [("127.0.0.1",)]
    assert execute(source_server.url(), "SHOW unix_socket_directories") == [("",)]
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(source_server.url(), password="wrong")


def test_other_roles_cannot_enter_the_installations_databases(source_server):
    source_server.ensure_database("control")
    execute(source_server.url(), "CREATE ROLE visitor LOGIN PASSWORD 'visitor'")
    for database in ("postgres", "template1", "control"):
        with pytest.raises(psycopg.OperationalError, match="permission denied for database"):
            psycopg.connect(source_server.url(database), user="visitor", password="visitor")


def test_postgres_is_sized_to_the_machine():
    assert bulk_load_settings(2 * 2**30, 2)["shared_buffers"] == "256MB"
    assert bulk_load_settings(512 * 2**30, 64)["shared_buffers"] == "8192MB"


def test_redis_needs_its_password(redis_server):
    assert redis.Redis.from_url(redis_server.url()).ping()
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(redis_server.host, redis_server.port, retry=None).ping()


def test_a_server_whose_port_was_taken_says_so(tmp_path):
    server = RedisServer(tmp_path)
    with socket.create_server((server.host, server.port)), pytest.raises(StartError, match=f"port {server.port}"):
        server.start()

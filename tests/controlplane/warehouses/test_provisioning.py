from ipaddress import ip_address

import pytest
from django.core.management import call_command

from controlplane.warehouses.addresses import own_servers
from controlplane.warehouses.planes import descriptor_store
from tests.controlplane.people import ENV, ORG


def test_own_servers_are_all_that_the_settings_name(settings):
    settings.DATABASE_URL = "postgresql://user:secret@control/yres"
    settings.WAREHOUSE_ADMIN_URL = "postgresql://user:secret@warehouse:6000/postgres"
    settings.BROKER_URL = "redis://:secret@jobs/0"
    settings.RUNNER_BROKER_URL = "rediss://:secret@loads:7000/0"
    settings.PUBLIC_URL = "https://web"
    assert own_servers() == ("control:5432", "jobs:6379", "loads:7000", "warehouse:6000", "web:443")


@pytest.mark.parametrize(
    ("given", "server"),
    [("SERVER=tcp:sql,1444", "sql:1444"), ("Server={sql\\one}", "sql:1433"), ("SERVER=sql;PORT=1500", "sql:1500")],
)
def test_the_sql_server_is_an_own_server(settings, given, server):
    settings.SQLSERVER_ADMIN_DSN = f"DRIVER={{Any}};{given};UID=sa;PWD=secret"
    assert server in own_servers()


def test_sql_server_is_offered_only_where_the_operator_names_one(owner):
    refused = owner.post(f"{ORG}/envs/", name="test", plane="sqlserver")
    assert (refused.status_code, refused.json()["field"]) == (409, "plane")
    assert owner.get(f"{ORG}/envs/test/").status_code == 404


def test_the_command_keeps_a_planes_contents_and_updates_its_network(uploaded_table, dev, owner, settings):
    settings.PUBLIC_URL = "http://127.0.0.1:8123"

    call_command("provision")

    network = descriptor_store().get(dev.plane_id).network
    assert "own servers" in network.refusal(ip_address("127.0.0.1"), 8123)
    assert len(owner.get(f"{ENV}/tables/").json()["results"]) == 1

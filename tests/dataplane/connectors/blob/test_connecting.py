from base64 import b64encode

import pytest

from dataplane.connectors.blob.settings import BlobSettings
from dataplane.definitions import parse
from dataplane.errors import Invalid, SourceError

SAS = {"account": "acme", "container": "exports", "sas": "sv=1&sig=x"}


def test_a_sas_a_sas_address_and_an_app_can_each_read(container, connect, graph):
    container.put("a.csv", b"id\n")
    app = {"authentication": "app", **graph.sign_in}
    for credential in ({"sas": container.sas()}, {"sas": f"{container.client.url}?{container.sas()}"}, app):
        source = connect("AZURE_BLOB", container.place | credential)
        with source.open(*source.files()) as file:
            assert file.read() == b"id\n"


def test_a_refusal_names_its_remedy_and_no_secret(container, connect, graph):
    wrong_key = {"authentication": "account_key", "account_key": b64encode(b"wrong" * 8).decode()}
    for change, remedy in [
        ({"sas": container.sas(hours=-1)}, "has not expired"),
        ({"sas": container.sas(permission="r")}, "Read and List"),
        (wrong_key, "name and key"),
        ({"authentication": "app", **graph.sign_in, "client_secret": "wrong-secret"}, "client secret"),
        (container.connection | {"container": "absent"}, "no container 'absent'"),
    ]:
        with pytest.raises(SourceError, match=remedy) as raised:
            connect("AZURE_BLOB", container.place | change).test()
        assert not any(
            secret in raised.value.full_text for secret in ("sig=", "wrong-secret", wrong_key["account_key"])
        )


def test_the_network_policy_decides_on_the_endpoint(container, connect):
    with pytest.raises(SourceError, match="private address"):
        connect("AZURE_BLOB", container.connection, allowed=()).test()


@pytest.mark.parametrize("endpoint", ["", "https://acme.dfs.core.windows.net/"])
def test_a_data_lake_is_read_at_its_blob_endpoint(endpoint):
    settings = parse(BlobSettings, SAS | {"endpoint": endpoint})
    assert settings.container_url == "https://acme.blob.core.windows.net/exports"


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"account": "acme.example.com/"}, "account"),
        ({"container": "a/../b"}, "container"),
        ({"folder": "in/../.."}, "folder"),
        ({"folder": "in\\box"}, "folder"),
        ({"endpoint": "http://acme.example.com"}, "endpoint"),
        ({"sas": ""}, "sas"),
        ({"sas": "sv=1"}, "sas"),
        ({"authentication": "account_key", "account_key": "AccountName=acme;AccountKey=eA=="}, "account_key"),
        ({"authentication": "app", "tenant": "t", "client_id": "c"}, "client_secret"),
        ({"authentication": "managed_identity"}, "authentication"),
    ],
)
def test_settings_that_cannot_be_right_are_refused(change, field):
    with pytest.raises(Invalid) as raised:
        parse(BlobSettings, SAS | change)
    assert raised.value.field == field

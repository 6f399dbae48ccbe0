"""The real driver, where it is installed, against listeners that are no database."""

import sys

import pytest

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.db2 import connection
from dataplane.connectors.db2.trust import trusting_only
from dataplane.errors import Invalid, SourceError
from tests.support.listener import listener
from tests.support.vendors import LOGIN


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    pytest.importorskip("ibm_db", reason="It needs the extra db2.")


def test_a_server_that_stays_silent_is_worth_another_try(driver, connect):
    with listener(None) as (port, received), pytest.raises(SourceInterrupted, match="No server answers"):
        connect("DB2", LOGIN | {"port": port}).test()
    assert "SALES".encode("cp500") in received[0]


@pytest.mark.parametrize("is_trusted", [True, False])
def test_tls_needs_the_servers_own_certificate(driver, connect, graph_server, is_trusted):
    file, other = graph_server.server.certificate, graph_server.downloads.certificate
    text = (file if is_trusted else other).read_text()
    tls = {"encryption": "tls", "certificate": text.partition("-----BEGIN PRIVATE")[0]}
    message = "No server answers" if is_trusted else "No trusted"
    with listener(certificate=file) as (port, received), pytest.raises(SourceError, match=message):
        connect("DB2", LOGIN | tls | {"port": port}).test()
    assert bool(received) == is_trusted


def test_two_certificates_are_never_in_use_at_once():
    with trusting_only("a"), trusting_only("a"), pytest.raises(SourceInterrupted, match="another"), trusting_only("b"):
        pass
    with trusting_only("b"):
        pass


def test_tls_without_a_certificate_names_the_setting(driver, connect):
    with listener() as (port, _), pytest.raises(SourceError, match="PEM"):
        connect("DB2", LOGIN | {"port": port, "encryption": "tls"}).test()


@pytest.mark.parametrize("field", ["database", "user", "password"])
def test_no_setting_can_add_to_the_connection_string(connect, field):
    with pytest.raises(Invalid) as raised:
        connect("DB2", LOGIN | {field: "x;Trace=1"})
    assert raised.value.field == field


def test_without_the_driver_it_says_how_to_install_it(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "ibm_db", None)
    with listener() as (port, _), pytest.raises(SourceError, match="scripts/install db2"):
        connect("DB2", LOGIN | {"port": port}).test()

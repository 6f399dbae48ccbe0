"""The real driver, against listeners that are no database."""

import socket
import struct
import sys

import pytest

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.oracle import connection
from dataplane.connectors.oracle.failures import cause_of
from dataplane.connectors.oracle.redirects import guarded_sockets
from dataplane.connectors.sql.failures import Cause
from dataplane.errors import Invalid, SourceError
from dataplane.network import NetworkPolicy
from tests.support.listener import listener
from tests.support.vendors import LOGIN


def refusal(number):
    """A listener's REFUSE packet."""
    text = f"(DESCRIPTION=(ERR={number}))".encode()
    return struct.pack(">HHBBHBBH", 12 + len(text), 0, 4, 0, 0, 0, 0, len(text)) + text


@pytest.mark.parametrize(("connect_by", "number"), [("service_name", 12514), ("sid", 12505)])
def test_an_unknown_service_or_sid_names_the_setting(connect, connect_by, number):
    with listener(refusal(number)) as (port, _), pytest.raises(SourceError, match="no database of that") as raised:
        connect("ORACLE", LOGIN | {"port": port, "connect_by": connect_by}).test()
    assert raised.value.field == "database"


@pytest.mark.parametrize("answer", [b"", None], ids=["hangs up", "stays silent"])
def test_a_server_that_does_not_answer_is_worth_another_try(connect, monkeypatch, answer):
    monkeypatch.setattr(connection, "LOGIN_SECONDS", 0.5)
    with listener(answer) as (port, _), pytest.raises(SourceInterrupted, match="No server answers"):
        connect("ORACLE", LOGIN | {"port": port}).test()


@pytest.mark.parametrize(
    ("host", "is_trusted", "message"),
    [("127.0.0.1", True, "no database of that"), ("localhost", True, "No trusted"), ("127.0.0.1", False, "No trusted")],
)
def test_tls_needs_a_trusted_certificate_for_the_host(connect, graph_server, host, is_trusted, message):
    file = graph_server.server.certificate
    tls = {"host": host, "encryption": "tls", "certificate": file.read_text() if is_trusted else ""}
    with listener(refusal(12514), file) as (port, _), pytest.raises(SourceError, match=message):
        connect("ORACLE", LOGIN | tls | {"port": port}).test()


def test_a_certificate_that_is_none_names_the_setting(connect):
    with listener() as (port, _), pytest.raises(SourceError, match="PEM"):
        connect("ORACLE", LOGIN | {"port": port, "encryption": "tls", "certificate": "café"}).test()


def test_an_address_that_a_listener_names_meets_the_guard_too():
    def announce():  # What Python does before it connects.
        sys.audit("socket.connect", socket.socket, ("10.1.2.3", 1521))

    with pytest.raises(SourceError, match=r"another address.*private"), guarded_sockets(NetworkPolicy(), 60):
        announce()
    announce()


def test_the_service_name_cannot_add_to_the_descriptor(connect):
    with pytest.raises(Invalid, match="only the service name"):
        connect("ORACLE", LOGIN | {"database": "X))(SECURITY=(WALLET_LOCATION=/etc"})


def test_without_the_driver_it_says_how_to_install_it(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "oracledb", None)
    with listener() as (port, _), pytest.raises(SourceError, match="scripts/install oracle"):
        connect("ORACLE", LOGIN | {"port": port}).test()


def test_only_the_first_code_counts_since_a_value_may_follow_it():
    assert cause_of("ORA-01555: snapshot too old") is Cause.CANCELLED
    assert cause_of("ORA-01722: unable to convert 'SSL ORA-03113' to a number") is Cause.REJECTED

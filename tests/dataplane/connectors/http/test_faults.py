import gzip
from email.utils import formatdate

import pytest

from dataplane.connectors.http import HttpError, PageGuard, client, paging, wire
from dataplane.errors import SourceError
from tests.standins.web import Reply

BROKEN_OFF = Reply(b"[1,", headers={"Content-Length": 100})


def in_turn(*replies):
    left = iter(replies)
    return lambda _: next(left)


def test_it_waits_as_long_as_it_is_asked_to(connect, server, waits, monkeypatch):
    monkeypatch.setattr(client, "time", lambda: 1000)
    server.fallback = in_turn(
        Reply(status=429, headers={"Retry-After": 7}),
        Reply(status=503, headers={"Retry-After": formatdate(1030, usegmt=True)}),
        Reply(status=502),
        BROKEN_OFF,
        [1],
    )
    assert connect().get("").json() == [1]
    assert waits == [7, 30, 2, 4]


def test_it_gives_up_and_keeps_the_servers_text_out_of_the_message(connect, server):
    server.fallback = Reply("Jane is busy", 503)
    with pytest.raises(HttpError, match="503 Service Unavailable") as raised:
        connect().get("")
    assert len(server.requests) == client.ATTEMPTS
    assert "Jane" in raised.value.detail
    assert "Jane" not in raised.value.message


def test_a_wait_past_the_limit_fails_at_once(connect, server, waits):
    server.fallback = Reply(status=429, headers={"Retry-After": 86400})
    with pytest.raises(SourceError, match="wait of 86400 seconds"):
        connect().get("")
    assert waits == []


@pytest.mark.parametrize("reply", [Reply(status=500), BROKEN_OFF])
def test_a_post_that_may_have_had_effect_is_not_repeated(connect, server, reply):
    server.fallback = reply
    with pytest.raises(SourceError):
        connect().request("POST", "jobs", json_body={})
    assert len(server.requests) == 1


def test_a_download_that_breaks_off_raises(connect, server):
    server.fallback = BROKEN_OFF
    with pytest.raises(SourceError, match="broke off"), connect().stream("") as answer:
        list(answer.chunks())


def test_the_size_limit_counts_unpacked_bytes_and_spares_downloads(connect, server, monkeypatch):
    monkeypatch.setattr(wire, "MAX_ANSWER_BYTES", 1 << 20)
    server.fallback = Reply(gzip.compress(b" " * (2 << 20)), headers={"Content-Encoding": "gzip"})
    http = connect()
    with pytest.raises(SourceError, match="limit of 1 MB"):
        http.get("")
    with http.stream("") as answer:
        assert sum(map(len, answer.chunks())) == 2 << 20


def test_a_secret_with_a_line_break_is_neither_sent_nor_shown(connect, server):
    with pytest.raises(SourceError, match="line break") as raised:
        connect(authentication="header", header_value="s3\ncret").get("")
    assert "cret" not in raised.value.full_text
    assert server.requests == []


def test_pages_have_a_limit(monkeypatch):
    monkeypatch.setattr(paging, "MAX_PAGES", 1)
    guard = PageGuard()
    guard.visit("first")
    with pytest.raises(SourceError, match="more than 1 pages"):
        guard.visit("second")

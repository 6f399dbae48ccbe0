from datetime import UTC, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest

from dataplane.connectors.http import client
from tests.dataplane.bench import counts
from tests.standins.web import Reply, TokenIssuer, WebServer

NOON = datetime(2025, 6, 1, 12, 0, 0, 250000, UTC)


def test_a1_a_capped_server_gives_every_row_and_then_the_window(bench, service, add_orders):
    service.cap = 3
    for row in service.rows[1:]:
        row["Changed"] = NOON - timedelta(days=10 - row["Id"])
    add_orders("DELTA", delta_columns=["Changed"], load_filter="name ne 'a&b''s #+%'")
    assert counts(bench.load()) == (10, 10, 0, 0)
    service.rows[4] |= {"Name": "new", "Changed": NOON}
    service.rows.append({"Id": 11, "Name": "a&b's #+%", "Changed": NOON})
    load = bench.load()
    assert counts(load) == (3, 0, 1, 0)
    start = {2: "datetimeoffset'{}'", 4: "{}"}[service.version].format("2025-06-01T11:00:00.250000Z")
    sent = f"(Name ne 'a&b''s #+%') and (Changed ge {start} or Changed eq null)"
    assert (load.script, service.queries[-1]["$filter"]) == (f"Orders?$select=Id,Name,Changed&$filter={sent}", sent)


def test_values_arrive_exactly_and_a_number_is_a_window(bench, service, add_orders):
    clock = "Time" if service.version == 2 else "TimeOfDay"
    service.types |= {"Total": "Decimal", "Opens": clock, "Photo": "Binary", "Paid": "Boolean"}
    total, moment = (
        Decimal("12345678901." + "3" * 30),
        datetime(2025, 10, 26, 2, 30, tzinfo=timezone(timedelta(hours=2))),
    )
    row = {"Id": 2**53 + 1, "Name": "", "Changed": moment, "Total": total, "Opens": time(9, 5), "Photo": b"\xfb\0"}
    service.rows = [row | {"Paid": True}]
    add_orders("DELTA", delta_columns=["Id"])
    assert counts(bench.load()) == (1, 1, 0, 0)
    (stored,) = bench.current(", ".join(row))
    assert (*stored[:3], Decimal(stored[3]), *stored[4:]) == tuple(row.values())
    assert counts(bench.load(load_filter="Name eq ''")) == (1, 0, 0, 0)


@pytest.mark.only_on("postgresql")
def test_a2_a_link_that_repeats_or_leaves_the_host_fails(bench, service, add_orders):
    def linking(link):
        return (
            {"d": {"results": [], "__next": link}} if service.version == 2 else {"value": [], "@odata.nextLink": link}
        )

    add_orders(connection={"authentication": "basic", "user": "yres", "password": "s3cret"})
    service.before_page = lambda _: linking(f"{service.root}/Orders?$skiptoken=1")
    assert bench.load().error_code == "paging_repeats"
    with WebServer() as other:
        service.before_page = lambda _: linking(f"{other.url}/Orders")
        assert (bench.load().error_code, other.requests) == ("foreign_link", [])


@pytest.mark.only_on("postgresql")
def test_a3_throttling_and_an_expired_token_lose_no_row(bench, service, add_orders, monkeypatch):
    tokens, waits = TokenIssuer(), []
    monkeypatch.setattr(client, "sleep", waits.append)
    service.routes |= {"/token": tokens, "/shop.svc/Orders": tokens.guarding(service.orders)}
    service.cap, service.links = 2, True
    troubles = {2: lambda: Reply(status=429, headers={"Retry-After": "7"}), 3: tokens.valid.clear}
    service.before_page = lambda number: troubles.get(number, bool)()
    sign_in = {"authentication": "oauth2_client_credentials", "token_url": f"{service.url}/token", **tokens.client}
    add_orders(connection=sign_in)
    assert (counts(bench.load()), waits, tokens.issued) == ((10, 10, 0, 0), [7], 2)

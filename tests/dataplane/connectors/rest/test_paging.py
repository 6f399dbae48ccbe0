import pytest

from dataplane.connectors.http import client
from tests.dataplane.bench import counts
from tests.standins.web import Reply, TokenIssuer, WebServer

pytestmark = pytest.mark.only_on("postgresql")
ITEMS, CAP = [{"id": n} for n in range(7)], 3


def page_at(start):
    return ITEMS[int(start) : int(start) + CAP]


def next_url(request):
    following = int(request.query.get("from", 0)) + CAP
    return f"items?from={following}&fields=a,b" if following < len(ITEMS) else None


def by_link(request):
    links = '<items>; title="a, b"; rel="first"' + (f', <{next_url(request)}>; rel="next"' if next_url(request) else "")
    return Reply(page_at(request.query.get("from", 0)), headers={"Link": links})


WAYS = {
    "link": (by_link, {}),
    "next_url": (
        lambda request: {"value": page_at(request.query.get("from", 0)), "@odata.nextLink": next_url(request)},
        {"records_path": "value", "next_path": "@odata.nextLink"},
    ),
    "offset": (lambda request: page_at(request.query["skip"]), {"paging_parameter": "skip"}),
    "page": (lambda request: page_at((int(request.query["page"]) - 1) * CAP) or Reply(status=404), {}),
    "cursor": (
        lambda request: {"data": {"items": page_at(int(request.query.get("cursor", -1)) + 1)}},
        {"records_path": "data.items", "next_path": "data.items.-1.id"},
    ),
}


@pytest.mark.parametrize("paging", WAYS)
def test_a1_every_row_arrives_when_the_server_caps_pages(api, bench, paging):
    route, options = WAYS[paging]
    api.table(route, paging=paging, query={"limit": "100"}, **options)
    assert counts(bench.load()) == (7, 7, 0, 0)
    assert api.requests[0].query["limit"] == "100"


def test_a2_paging_that_repeats_or_leaves_the_host_fails(api, bench):
    api.table(ITEMS, connection={"authentication": "header", "header_value": "Bearer s3cret"})
    assert "repeats itself" in api.load(Reply(ITEMS, headers={"Link": "<items?p=2>; rel=next"})).error
    with WebServer([]) as other:
        assert "another host" in api.load(Reply(ITEMS, headers={"Link": f"<{other.url}>; rel=next"})).error
    bench.edit(read_options={"paging": "offset"})
    assert "repeats itself" in api.load(ITEMS).error
    assert (other.requests, bench.history()) == ([], [])


def test_a3_it_waits_and_renews_and_loads_every_row_once(api, bench, monkeypatch):
    waits, issuer = [], TokenIssuer()
    monkeypatch.setattr(client, "sleep", waits.append)

    def moody(request):
        if request.query.get("from") == "3":
            if not waits:
                return Reply(status=429, headers={"Retry-After": 20})
            issuer.valid.clear()
        return by_link(request)

    api.routes["/token"] = issuer
    oauth = {"authentication": "oauth2_refresh_token", "token_url": f"{api.url}/token", "refresh_token": "refresh-0"}
    api.table(issuer.guarding(moody), connection=oauth | issuer.client)
    assert counts(bench.load()) == (7, 7, 0, 0)
    assert (waits, issuer.issued) == ([20], 2)


def test_pages_that_end_too_soon_fail_the_load(api, bench):
    def then(last):
        return lambda request: {"data": ITEMS[:3], "total": 7} if request.query["offset"] == "0" else last

    api.table(then({"data": []}), paging="offset", records_path="data", total_path="total")
    assert "has 7 records, but its pages ended after 3" in bench.load().error
    assert "no records at 'data'" in api.load(then({"ok": False})).error
    assert counts(api.load(then({"data": ITEMS[3:]}))) == (7, 7, 0, 0)


def test_a_preview_reads_only_the_first_page(api, bench):
    api.table(by_link)
    preview = bench.plane.sources.preview(api.name, "public", "items")
    assert (preview.rows, len(api.requests)) == ((("0",), ("1",), ("2",)), 1)

"""A REST API with nested records, from a loopback server that has its pages ready."""

import json

from benchmarks.bench import Bench, Timings
from benchmarks.yres import Yres
from tests.standins.web import WebServer
from tests.support.databases import execute

PAGE = 1000


def _record(n: int) -> dict[str, object]:
    customer = {"email": f"user{n}@example.com", "address": {"city": f"City {n % 500}", "zip": f"{n % 9999:05}"}}
    return {"id": n, "amount": n / 100, "updated": "2025-01-31T10:00:00Z", "tags": ["a", n % 7], "customer": customer}


def rest(bench: Bench) -> Timings:
    starts = range(0, int(200_000 * bench.scale), PAGE)
    pages = {str(start): json.dumps([_record(n) for n in range(start, start + PAGE)]) for start in starts}
    rows = len(pages) * PAGE
    options = {"paging": "offset", "types": {"id": "bigint", "amount": "decimal", "updated": "timestamptz"}}
    with WebServer(lambda request: pages.get(request.query.get("offset"), [])) as server:
        repeats = [Yres(bench.installation, bench.source) for _ in range(bench.repeats)]
        for yres in repeats:
            yres.post("sources/", name="Api", type="REST", connection={"url": server.url})
            table = {"source": "Api", "schema": "v1", "table": "orders"}
            yres.post("tables/", **table, load_type="IMAGE", keys=["id"], read_options=options)
        for work in ("first load", "unchanged"):
            yield from bench.load(f"REST, {rows:,} records: {work}", repeats)
    loaded = execute(repeats[0].warehouse, "SELECT count(*), sum(amount) * 100 FROM ODS.Api_v1_orders")
    if loaded != [(rows, sum(range(rows)))]:
        raise SystemExit("Yres's history is wrong.")

"""B1 to B4. Yres and its peers load the same changes in turn, and their histories must agree."""

from benchmarks import data
from benchmarks.bench import Bench, Timings
from benchmarks.peers.dbt import Dbt
from benchmarks.peers.dlt import Dlt
from benchmarks.tool import Tool
from benchmarks.yres import Yres


def image(bench: Bench) -> Timings:
    rows, server, source = int(1_000_000 * bench.scale), bench.server, bench.source
    for _ in range(bench.repeats):
        bench.fill("orders", rows)
        yres = Yres(bench.installation, source)
        yres.add("orders", "IMAGE")
        tools: list[Tool] = [yres]
        if bench.with_peers:
            tools.append(Dbt(server, source, "orders", bench.scratch, delta=False))
            tools.append(Dlt(server, source, bench.scratch, backend="connectorx", files="parquet"))
        yield from bench.load(f"B1 first IMAGE load, {rows:,} rows", tools)
        source.execute(data.churn("orders", rows))
        yield from bench.load("B2 IMAGE again, 2% of the rows differ", tools)
        bench.verify(tools, "orders", closed=rows // 100 + rows // 200)
        seconds, _ = yres.timed("tables/Bench_public_orders/rollback/", load=yres.last_run["loads"][0]["id"])
        yield "Rollback of B2's load", yres.name, seconds, seconds


def delta(bench: Bench) -> Timings:
    rows, changes = int(10_000_000 * bench.scale), 10_000
    bench.fill("orders", rows)
    bench.source.execute("CREATE INDEX ON orders (updated)")
    yres = Yres(bench.installation, bench.source)
    yres.add("orders", "DELTA", delta_columns=["updated"])
    tools: list[Tool] = [yres]
    if bench.with_peers:
        tools.append(Dbt(bench.server, bench.source, "orders", bench.scratch, delta=True))
    yield from bench.load(f"First DELTA load, {rows:,} rows", tools)
    for turn in range(bench.repeats):
        bench.source.execute(data.touch("orders", rows, changes, turn))
        yield from bench.load(f"B3 DELTA, {changes:,} changes into {rows:,} rows", tools)
    bench.verify(tools, "orders", closed=changes * bench.repeats)


def many_tables(bench: Bench) -> Timings:
    tables = [f"small{number}" for number in range(int(200 * bench.scale))]
    for table in tables:
        bench.fill(table, 1000)
    yres = Yres(bench.installation, bench.source)
    for table in tables:
        yres.add(table, "IMAGE")
    tools: list[Tool] = [yres]
    if bench.with_peers:
        tools.append(Dlt(bench.server, bench.source, bench.scratch, backend="pyarrow", files="csv"))
    yield from bench.load(f"First load of {len(tables)} tables", tools)
    for _ in range(bench.repeats):
        yield from bench.load(f"B4 {len(tables)} tables of 1,000 rows, loaded again", tools)
        seconds, _ = yres.timed("runs/", table=tables[0])
        yield "One of those tables", yres.name, seconds, seconds
    for table in tables:
        bench.verify(tools, table, closed=0)

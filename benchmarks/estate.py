"""Every screen and API list of one large environment: 2,000 tables, 500,000 loads and 5M steps."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import quantiles
from urllib.parse import urljoin, urlsplit

import httpx
import psycopg

from benchmarks import estate_data, estate_requests
from benchmarks.bench import Bench, Timings
from controlplane.local.postgres import PostgresServer
from controlplane.local.settings import CONTROL_DATABASE
from tests.support.databases import SourceDatabase, execute
from tests.support.installation import Installation

SAMPLES = 20  # For each repeat.
SCHEMAS = {"erp": {"main": 1400}, "crm": {"sales": 200, "service": 200, "marketing": 200}}


@dataclass(frozen=True)
class Estate:
    org: str
    warehouse: str
    reader: str

    @property
    def env(self) -> str:
        return f"orgs/{self.org}/envs/dev"


def add_tables(installation: Installation, server: PostgresServer, source: SourceDatabase, scale: float) -> Estate:
    org = installation.new_org()
    env, tables = f"orgs/{org}/envs/dev", []
    for name, schemas in SCHEMAS.items():
        for schema, count in schemas.items():
            source.execute(estate_data.source_tables(schema, int(count * scale)))
            tables += [{"source": name, "schema": schema, "table": f"t{n:04}"} for n in range(int(count * scale))]
        installation.post(f"{env}/sources/", name=name, type="POSTGRESQL", connection=source.connection)
        installation.post(f"{env}/sources/{name}/refresh/")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda table: installation.post(f"{env}/tables/", **table, load_type="IMAGE"), tables))
    reader = installation.post(f"{env}/readers/", name="benchmark")["dsn"]
    return Estate(org, server.url(urlsplit(reader).path[1:]), reader)


def add_logs(estate: Estate, server: PostgresServer, scale: float) -> None:
    ((tables,),) = execute(estate.warehouse, "SELECT count(*) FROM LoadManagement.UsedTables")
    for sql in (
        "ANALYZE LoadManagement.UsedTables",
        # In one transaction, or the sweep would end the last run before it has its loads.
        f"{estate_data.runs(100_200)}; ANALYZE Monitoring.LS_Pipeline; {estate_data.loads(tables)}",
        estate_data.OUTCOMES,
        estate_data.STEP_LOG,
        estate_data.events(10_000),
        estate_data.dictionary("erp", int(20_000 * scale)),
        "VACUUM ANALYZE",
    ):
        execute(estate.warehouse, sql)
    for sql in (estate_data.audit_and_jobs(estate.org, 200_000), "VACUUM ANALYZE"):
        execute(server.url(CONTROL_DATABASE), sql)


def _get(client: httpx.Client, path: str, headers: dict[str, str]) -> None:
    client.get(path, headers=headers).raise_for_status()


def requests(
    estate: Estate, api: httpx.Client, browser: httpx.Client, reader: psycopg.Connection
) -> Iterator[tuple[str, Callable[[], object]]]:
    subjects = estate_requests.subjects(estate.warehouse)
    for kind, client, paths, headers in (
        ("API", api, estate_requests.API, {}),
        ("Screen", browser, estate_requests.SCREENS, {}),
        ("Fragment", browser, estate_requests.LIVE_SCREENS, {"HX-Request": "true"}),
    ):
        for path in paths:
            address = urljoin(f"/{estate.env}/", path.format_map(subjects))
            yield f"{kind} ENV/{path}", partial(_get, client, address, headers)
    for query in estate_requests.VIEWS:
        yield f"SQL {query}", partial(reader.execute, f"SELECT * FROM Monitoring.{query.format_map(subjects)}")


def p95(request: Callable[[], object], samples: int) -> float:
    seconds = []
    for _ in range(samples):
        start = time.perf_counter()
        request()
        seconds.append(time.perf_counter() - start)
    return quantiles(seconds, n=20, method="inclusive")[-1]


def estate(bench: Bench) -> Timings:
    installation = bench.installation
    built = add_tables(installation, bench.server, bench.source, bench.scale)
    add_logs(built, bench.server, bench.scale)
    with psycopg.connect(built.reader, autocommit=True) as reader:
        asked = requests(built, installation.api, installation.log_in(), reader)
        results = {name: p95(request, SAMPLES * bench.repeats) for name, request in asked}
    for name, seconds in sorted(results.items(), key=lambda result: -result[1]):
        yield f"p95 of {name}", "Yres", seconds, seconds

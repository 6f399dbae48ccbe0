"""Many organizations on one installation: what the idle ones cost, and how long a small load waits for the busy."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from threading import Event
from typing import Any

import psutil
import psycopg
import redis

from benchmarks.bench import Bench, Timings
from benchmarks.yres import POLL_SECONDS, Yres
from controlplane.local.redis import RedisServer

SETTLE_SECONDS = 60  # New databases are vacuumed and swept once.
IDLE_SECONDS = 240  # Every plane is swept at least once in that time.
HEAD_START_SECONDS = 1
LONG_ROWS = 1_000_000
_CLIENTS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"


class Tenants:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.installation = bench.installation
        self.envs: list[str] = []  # The API path of each organization's dev environment.

    def grow_to(self, organizations: int) -> Timings:
        while len(self.envs) < organizations:
            start = time.perf_counter()
            self.envs.append(self.installation.new_env())
            seconds = time.perf_counter() - start
            yield f"Provisioning an organization, up to number {organizations}", Yres.name, seconds, seconds

    def give(self, envs: Sequence[str], tables: Sequence[str]) -> None:
        post = self.installation.post
        for env in envs:
            post(f"{env}/sources/", name="Bench", type="POSTGRESQL", connection=self.bench.source.connection)
            post(f"{env}/sources/Bench/refresh/")
            for table in tables:
                post(f"{env}/tables/", source="Bench", schema="public", table=table, load_type="IMAGE")

    def _cpu_seconds(self) -> float:
        """With those of ended children, such as PostgreSQL's sessions."""
        root, total = psutil.Process(self.installation.process.pid), 0.0
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    @contextmanager
    def connections_counted(self, work: str) -> Iterator[None]:
        servers = [RedisServer(self.installation.home / "servers" / name) for name in ("redis", "runner-redis")]
        brokers, done = [redis.Redis.from_url(server.url()) for server in servers], Event()

        def sample() -> Iterator[tuple[int, int]]:
            with psycopg.connect(self.bench.server.url(), autocommit=True) as postgres:
                while not done.wait(0.2):
                    clients: list[Any] = [broker.info("clients") for broker in brokers]
                    yield next(postgres.execute(_CLIENTS))[0], sum(info["connected_clients"] - 1 for info in clients)

        with ThreadPoolExecutor() as pool:
            samples = pool.submit(lambda: list(sample()))
            try:
                yield
            finally:
                done.set()
        to_postgres, to_redis = map(max, zip(*samples.result(), strict=True))
        print(f"{work}: at most {to_postgres} connections to PostgreSQL and {to_redis} to Redis", flush=True)

    def idle(self, seconds: float) -> None:
        work, before = f"{len(self.envs)} idle organizations", self._cpu_seconds()
        time.sleep(seconds)
        print(f"{work}: {(self._cpu_seconds() - before) / seconds:.1%} of one core")

    def _request(self, env: str) -> tuple[float, str]:
        """When the run was asked for, and its path."""
        return time.time(), self.installation.api.post(f"{env}/runs/", json={}).raise_for_status().headers["Location"]

    def _waited(self, requested: float, path: str) -> tuple[float, float]:
        """The seconds until its one load started, and until it ended."""
        while (run := self.installation.get(path))["status"] == "RUNNING":
            time.sleep(POLL_SECONDS)
        if run["status"] != "SUCCEEDED":
            raise SystemExit(f"It failed: {run}")
        load = self.installation.get(f"{path.partition('/runs/')[0]}/loads/{run['loads'][0]['id']}/")
        started, ended = (datetime.fromisoformat(load[key]) for key in ("started_at", "ended_at"))
        return started.timestamp() - requested, ended.timestamp() - requested

    def beside(self, work: str, small: str, busy: Sequence[str]) -> Timings:
        for _ in range(self.bench.repeats):
            runs = [self._request(env)[1] for env in busy]
            time.sleep(HEAD_START_SECONDS)
            if any(self.installation.get(run)["status"] != "RUNNING" for run in runs):
                raise SystemExit(f"The {work} ended before the small load was requested. Raise --scale.")
            started, ended = self._waited(*self._request(small))
            for run in runs:
                # One that has ended meanwhile refuses, which is as good.
                self.installation.api.post(self.installation.api.base_url.join(f"{run}cancel/"), json={})
            yield f"A small load starts, beside {work}", Yres.name, started, started
            yield f"A small load ends, beside {work}", Yres.name, ended, ended

    def at_once(self, envs: Sequence[str]) -> Timings:
        for _ in range(self.bench.repeats):
            with ThreadPoolExecutor(len(envs)) as pool:
                requests = list(pool.map(self._request, envs))
            last = max(self._waited(*request)[0] for request in requests)
            yield f"The last load starts, of {len(envs)} organizations that ask at once", Yres.name, last, last


def tenants(bench: Bench) -> Timings:
    many = [f"small{number}" for number in range(int(200 * bench.scale))]
    long = [f"long{number}" for number in range(5)]
    for table in many:
        bench.fill(table, 1000)
    for table in long:
        bench.fill(table, int(LONG_ROWS * bench.scale))
    estate = Tenants(bench)
    yield from estate.grow_to(20)
    wide, deep, small = estate.envs[:3], estate.envs[3:6], estate.envs[6:]
    second = deep[0].removesuffix("dev") + "test"
    bench.installation.post(second.removesuffix("test"), name="test")
    for envs, tables in ((wide, many), ([*deep, second], long), (small, many[:1])):
        estate.give(envs, tables)
    neighbours = {
        "nothing": [],
        f"a run of {len(many)} tables": wide[:1],
        f"three organizations' runs of {len(many)} tables": wide,
        "five long loads": deep[:1],
        "five long loads in each of an organization's two environments": [deep[0], second],
        "five long loads of each of two organizations": deep[:2],
        "five long loads of each of three organizations": deep,
    }
    for organizations in (20, 200):
        yield from estate.grow_to(organizations)
        time.sleep(SETTLE_SECONDS * bench.scale)
        estate.idle(IDLE_SECONDS * bench.scale)
        with estate.connections_counted(f"{organizations} organizations, some of them busy"):
            for work, busy in neighbours.items():
                yield from estate.beside(f"{work}, among {organizations} organizations", small[0], busy)
    estate.give(estate.envs[20:56], many[:1])
    with estate.connections_counted("50 organizations at once"):
        yield from estate.at_once(estate.envs[6:56])

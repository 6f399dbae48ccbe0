"""A dbt snapshot of an unlogged table that a binary COPY pipe fills."""

import json
import shlex
import tempfile
from pathlib import Path

from benchmarks import data
from benchmarks.peers import setup
from benchmarks.tool import Tool
from controlplane.local.binaries import program
from controlplane.local.postgres import PostgresServer
from tests.support.databases import SourceDatabase, execute


def _psql(url: str) -> list[str]:
    return [str(program("psql")), "--quiet", "--set=ON_ERROR_STOP=1", url]


class Dbt(Tool):
    name = "COPY + dbt"
    is_current = "dbt_valid_to IS NULL"

    def __init__(
        self, server: PostgresServer, source: SourceDatabase, table: str, scratch: Path, *, delta: bool
    ) -> None:
        self.source, self.table, self.delta = source, table, delta
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.dbt = setup.programs("dbt-1.11", "dbt-core==1.11.*", "dbt-postgres==1.11.*") / "dbt"
        database = setup.new_database(server)
        self.warehouse = server.url(database)
        execute(self.warehouse, f"CREATE UNLOGGED TABLE staged ({data.STRUCTURE})")
        login = {"host": server.host, "port": server.port, "user": server.user, "password": server.password}
        output = {"type": "postgres", "dbname": database, "schema": "public", **login}
        if delta:
            strategy = {"strategy": "timestamp", "updated_at": "updated"}
        else:
            strategy = {"strategy": "check", "check_cols": data.COLUMNS.split(", ")[1:], "hard_deletes": "invalidate"}
        snapshot = {"name": table, "relation": "source('stage', 'staged')", "config": {"unique_key": "id", **strategy}}
        files = {
            "dbt_project.yml": {"name": "bench", "profile": "bench"},
            "profiles.yml": {"bench": {"target": "only", "outputs": {"only": output}}},
            "snapshots/history.yml": {
                "sources": [{"name": "stage", "schema": "public", "tables": [{"name": "staged"}]}],
                "snapshots": [snapshot],
            },
        }
        (self.folder / "snapshots").mkdir()
        for name, content in files.items():
            (self.folder / name).write_text(json.dumps(content))
        setup.timed([self.dbt, "parse"], self.folder)
        self.loads = 0

    def history(self, table: str) -> str:
        return table

    def _stage(self, where: str) -> float:
        query = f"COPY (SELECT * FROM {self.table} {where}) TO STDOUT (FORMAT binary)"
        return self._pipe([*_psql(self.source.url), "-c", query], "FORMAT binary")

    def _pipe(self, read: list[str], options: str) -> float:
        write = [*_psql(self.warehouse), "-c", "TRUNCATE staged", "-c", f"COPY staged FROM STDIN ({options})"]
        pipe = f"{shlex.join(read)} | {shlex.join([*write, '-c', 'ANALYZE staged'])}"
        return setup.timed(["bash", "-o", "pipefail", "-c", pipe], self.folder)[0]

    def load(self) -> tuple[float, float]:
        if self.delta and self.loads:
            # Its changes count as staged already, so this is not timed.
            ((watermark,),) = execute(self.warehouse, "SELECT max(updated) FROM staged")
            self._stage(f"WHERE updated > '{watermark}'")
            copying = 0.0
        else:
            copying = self._stage("")
        seconds, _ = setup.timed([self.dbt, "snapshot", "--quiet"], self.folder)
        working = json.loads((self.folder / "target" / "run_results.json").read_text())["results"][0]["execution_time"]
        if self.delta and not self.loads:
            execute(self.warehouse, f"CREATE INDEX ON {self.table} (id) WHERE {self.is_current}")
            execute(self.warehouse, f"CREATE INDEX ON {self.table} (dbt_scd_id)")
        execute(self.warehouse, f"ANALYZE {self.table}")
        self.loads += 1
        return copying + seconds, copying + working

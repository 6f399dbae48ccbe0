"""What every workload has at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import data
from benchmarks.tool import Tool
from controlplane.local.postgres import PostgresServer
from tests.support.databases import SourceDatabase, execute
from tests.support.installation import Installation

# The work, the tool, its seconds, and those without its start-up.
Timings = Iterator[tuple[str, str, float, float]]


@dataclass(frozen=True)
class Bench:
    installation: Installation
    server: PostgresServer  # The warehouses of Yres and of its peers.
    source: SourceDatabase
    scratch: Path
    scale: float
    repeats: int
    with_peers: bool

    def fill(self, table: str, rows: int) -> None:
        self.source.execute(f"DROP TABLE IF EXISTS {table}; {data.create(table)}; {data.insert(table, 1, rows)}")
        self.source.execute(f"VACUUM ANALYZE {table}")

    def load(self, work: str, tools: Sequence[Tool]) -> Timings:
        for tool in tools:
            # So that no tool pays for the writes of the one before.
            execute(self.server.url(), "CHECKPOINT")
            yield work, tool.name, *tool.load()

    def verify(self, tools: Sequence[Tool], table: str, closed: int) -> None:
        """No time counts unless the current rows equal the source's, and all tools have closed the same versions."""
        expected = tools[0].checksums(table)
        if expected[0] != self.source.execute(data.checksum(table))[0] or expected[1][0] != closed:
            raise SystemExit(f"Yres's history of {table} is wrong.")
        for peer in tools[1:]:
            if peer.checksums(table) != expected:
                raise SystemExit(f"The history of {table} differs between Yres and {peer.name}.")

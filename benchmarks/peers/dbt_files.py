"""The dbt snapshot, of a table that COPY fills from a file. PyArrow turns Parquet into CSV on the way."""

import sys
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.peers.dbt import Dbt

_PARQUET_AS_CSV = """
import sys, pyarrow.csv, pyarrow.parquet
file = pyarrow.parquet.ParquetFile(sys.argv[1])
with pyarrow.csv.CSVWriter(sys.stdout.buffer, file.schema_arrow) as writer:
    for batch in file.iter_batches():
        writer.write(batch)
"""


class DbtFromFile(Dbt):
    def __init__(self, bench: Bench, file: Path) -> None:
        super().__init__(bench.server, bench.source, "orders", bench.scratch, delta=False)
        self.file = file

    def _stage(self, where: str) -> float:
        read = ["cat"] if self.file.suffix == ".csv" else [sys.executable, "-c", _PARQUET_AS_CSV]
        return self._pipe([*read, str(self.file)], "FORMAT csv, HEADER")

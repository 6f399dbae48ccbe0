"""B5 for files: B1 and B2 from CSV, from Parquet and from a workbook. Uploading the file is not timed."""

from collections.abc import Callable
from pathlib import Path

import psycopg
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from benchmarks import data
from benchmarks.bench import Bench, Timings
from benchmarks.peers.dbt_files import DbtFromFile
from benchmarks.tool import Tool
from benchmarks.yres import Yres

_TYPES = {
    "id": ("bigint", pa.int64()),
    "customer": ("integer", pa.int32()),
    "quantity": ("integer", pa.int32()),
    "amount": ("decimal(12,2)", pa.decimal128(12, 2)),
    "active": ("boolean", pa.bool_()),
    "ordered": ("date", pa.date32()),
    "updated": ("timestamp", pa.timestamp("us")),
}


def _rows(csv: Path) -> pa.Table:
    types = {name: arrow for name, (_, arrow) in _TYPES.items()}
    options = pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    return pyarrow.csv.read_csv(csv, convert_options=options)


def _parquet(csv: Path, file: Path) -> None:
    pyarrow.parquet.write_table(_rows(csv), file)


def _workbook(csv: Path, file: Path) -> None:
    rows = _rows(csv)
    with xlsxwriter.Workbook(file, {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, rows.column_names)
        for number, row in enumerate(rows.to_pylist(), 1):
            sheet.write_row(number, 0, row.values())


# The rows at scale 1, and how the file is made from the CSV.
_FORMATS: dict[str, tuple[int, Callable[[Path, Path], None] | None]] = {
    "csv": (1_000_000, None),
    "parquet": (1_000_000, _parquet),
    "xlsx": (100_000, _workbook),
}


class _YresFromFile(Yres):
    def __init__(self, bench: Bench, file: Path) -> None:
        super().__init__(bench.installation, bench.source)
        self.file = file
        self.post("sources/", name="Files", type="FILE")
        self.upload()
        options = {"types": {name: type_ for name, (type_, _) in _TYPES.items()}}
        table = {"source": "Files", "schema": "public", "table": "orders", "file": file.name, "keys": ["id"]}
        self.post("tables/", **table, load_type="IMAGE", read_options=options)

    def upload(self) -> None:
        path = f"{self.env}/sources/Files/files/{self.file.name}"
        self.installation.api.put(path, content=self.file.read_bytes()).raise_for_status()

    def history(self, table: str) -> str:
        return f"ODS.Files_public_{table}"


def _export(bench: Bench, file: Path) -> None:
    csv = file.with_suffix(".csv")
    query = f"COPY (SELECT {data.COLUMNS.replace('active', 'active::text')} FROM orders) TO STDOUT (FORMAT csv, HEADER)"
    with psycopg.connect(bench.source.url) as source, source.cursor().copy(query) as copy, csv.open("wb") as written:
        written.writelines(copy)
    if convert := _FORMATS[file.suffix[1:]][1]:
        convert(csv, file)


def files(bench: Bench) -> Timings:
    for suffix, (size, _) in _FORMATS.items():
        rows, file = int(size * bench.scale), bench.scratch / f"orders.{suffix}"
        for _ in range(bench.repeats):
            bench.fill("orders", rows)
            _export(bench, file)
            yres = _YresFromFile(bench, file)
            tools: list[Tool] = [yres]
            if bench.with_peers and suffix != "xlsx":
                tools.append(DbtFromFile(bench, file))
            yield from bench.load(f"B5 first IMAGE load from {file.name}, {rows:,} rows", tools)
            bench.source.execute(data.churn("orders", rows))
            _export(bench, file)
            yres.upload()
            yield from bench.load(f"B5 IMAGE again from {file.name}, 2% of the rows differ", tools)
            bench.verify(tools, "orders", closed=rows // 100 + rows // 200)

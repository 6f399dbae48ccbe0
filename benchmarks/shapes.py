"""Tables and changes unlike those of B1 to B4. Yres runs them alone: the times show where it is weak."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchmarks import data
from benchmarks.bench import Bench, Timings
from benchmarks.yres import Yres
from tests.support.databases import execute

TABLE = "shaped"


def _orders(rows: int) -> str:
    return f"{data.create(TABLE)}; {data.insert(TABLE, 1, rows)}"


def _indexed_orders(rows: int) -> str:
    return f"{_orders(rows)}; CREATE INDEX ON {TABLE} (updated)"


def _churn(rows: int) -> str:
    return data.churn(TABLE, rows)


def _touch(rows: int) -> str:
    return data.touch(TABLE, rows, rows // 100, 0)


def _numbered(rows: int, *columns: str) -> str:
    values = ", ".join(f"{column} AS c{number}" for number, column in enumerate(columns))
    return f"""CREATE TABLE {TABLE} AS SELECT id, 1 AS amount, {values} FROM generate_series(1, {rows}) id;
        ALTER TABLE {TABLE} ADD PRIMARY KEY (id)"""


def _change_every(nth: int) -> Callable[[int], str]:
    return lambda _: f"UPDATE {TABLE} SET amount = amount + 1 WHERE id % {nth} = 1"


@dataclass(frozen=True)
class Shape:
    """`fill` and `change` give the source's SQL for a number of rows."""

    rows: int = 1_000_000
    fill: Callable[[int], str] = _orders
    change: Callable[[int], str] = _churn
    load_type: str = "IMAGE"
    options: Mapping[str, Any] = field(default_factory=dict)
    versions: int = 1  # Of each key, before the change.


_MIXED = ("id % 1000", "'value ' || id", "(id / 100.0)::numeric(12, 2)", "timestamp '2020-01-01' + id * interval '1s'")
_LONG_TEXT = "(SELECT string_agg(md5(id || ':' || n), '') FROM generate_series(1, 3200) n)"
_REKEYED = f"ALTER TABLE {TABLE} DROP CONSTRAINT {TABLE}_pkey"

SHAPES = {
    **{load_type: Shape(load_type=load_type) for load_type in ("FULL", "IMAGE", "RELOAD", "OVERWRITE")},
    **{
        load_type: Shape(
            fill=_indexed_orders, change=_touch, load_type=load_type, options={"delta_columns": ["updated"]}
        )
        for load_type in ("DELTA", "DELTAIMAGE", "ADDITIONAL")
    },
    "200 columns": Shape(100_000, lambda rows: _numbered(rows, *(_MIXED * 50)[:198]), _change_every(50)),
    "Composite text key": Shape(fill=lambda rows: f"{_orders(rows)}; {_REKEYED}, ADD PRIMARY KEY (city, email)"),
    "100 KB values": Shape(2000, lambda rows: _numbered(rows, _LONG_TEXT), _change_every(50)),
    "DELTA on a text key": Shape(
        fill=lambda rows: f"{_indexed_orders(rows)}; {_REKEYED}, ADD PRIMARY KEY (email)",
        change=_touch,
        load_type="DELTA",
        options={"delta_columns": ["updated"]},
    ),
    "Half the rows changed": Shape(change=_change_every(2)),
    "20 versions a key": Shape(200_000, versions=20),
    "No primary key": Shape(fill=lambda rows: f"{_orders(rows)}; {_REKEYED}"),
}


def _verify(bench: Bench, yres: Yres, shape: Shape) -> None:
    """Each id's latest current row has the source's amount. FULL also keeps the rows that are gone."""
    amounts = "SELECT count(*), sum(hashtextextended(ROW(id, amount)::text, 0)::numeric) FROM {} WHERE {}"
    compared = f"NOT ({data.GONE})" if shape.load_type == "FULL" else "true"
    current = f"{yres.history(TABLE)} WHERE {yres.is_current}"
    latest = f"(SELECT DISTINCT ON (id) id, amount FROM {current} ORDER BY id, ETL_Date DESC) h"
    if execute(yres.warehouse, amounts.format(latest, compared)) != bench.source.execute(
        amounts.format(TABLE, compared)
    ):
        raise SystemExit("Yres's history is wrong.")


def shapes(bench: Bench) -> Timings:
    for name, shape in SHAPES.items():
        rows = int(shape.rows * bench.scale)
        bench.source.execute(f"DROP TABLE IF EXISTS {TABLE}; {shape.fill(rows)}")
        bench.source.execute(f"VACUUM ANALYZE {TABLE}")
        repeats = [Yres(bench.installation, bench.source) for _ in range(bench.repeats)]
        for yres in repeats:
            yres.add(TABLE, shape.load_type, **shape.options)
        yield from bench.load(f"{name}, {rows:,} rows: first load", repeats)
        for yres in repeats * (shape.versions - 1):
            yres.post("runs/", load_type="RELOAD")
        bench.source.execute(shape.change(rows))
        yield from bench.load(f"{name}, {rows:,} rows: next load", repeats)
        _verify(bench, repeats[0], shape)

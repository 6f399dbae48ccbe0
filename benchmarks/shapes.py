"""Tables and changes unlike those of B1 to B4. Yres runs them alone: the times show where it is weak."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchmarks import data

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
    "Half the rows changed": Shape(change=_change_every(2)),
    "20 versions a key": Shape(200_000, versions=20),
    "No primary key": Shape(fill=lambda rows: f"{_orders(rows)}; {_REKEYED}"),
}

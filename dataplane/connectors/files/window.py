"""A delta load's window. A file cannot be asked for part of its rows, so they are sifted as they are read."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import reduce
from math import ceil
from typing import TYPE_CHECKING

from dataplane.connectors.base import WINDOW_START, Scripts

if TYPE_CHECKING:
    import pyarrow as pa


def window_scripts(delta_columns: Sequence[str]) -> Scripts:
    return Scripts("ROWS", f"{json.dumps(list(delta_columns))} >= {WINDOW_START}") if delta_columns else Scripts()


@dataclass(frozen=True)
class Window:
    columns: list[str]
    start: str

    @classmethod
    def of(cls, script: str) -> Window | None:
        columns, _, start = script.partition("(")[2].removesuffix(")").rpartition(" >= ")
        return cls(json.loads(columns), start) if start else None

    def sift(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """A row without any delta value is in every window."""
        import pyarrow.compute as pc

        reached = [self._is_reached(batch[name]) for name in self.columns]
        undated = reduce(pc.and_, map(pc.is_null, reached))
        return batch.filter(reduce(pc.or_kleene, reached, undated))

    def _is_reached(self, values: pa.Array) -> pa.Array:
        import pyarrow as pa
        import pyarrow.compute as pc

        if pa.types.is_temporal(values.type):
            start = datetime.fromisoformat(self.start.removesuffix("Z"))
            return pc.greater_equal(values.cast(pa.timestamp("us"), safe=False), start)
        bound = Decimal(self.start)
        if pa.types.is_floating(values.type):
            return pc.greater_equal(values, float(bound))
        if pa.types.is_signed_integer(values.type) and abs(bound) < 2**62:
            return pc.greater_equal(values, ceil(bound))
        return pa.array([None if value is None else Decimal(value) >= bound for value in values.to_pylist()], "bool")

"""What a Parquet file's footer says about a window, before any of its rows are fetched."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

import pyarrow as pa

from dataplane.connectors.files.window import Window


def admits(window: Window, row: Mapping[str, Any]) -> bool:
    if all(value is None for value in row.values()):
        return True
    return bool(len(window.sift(pa.record_batch({name: [value] for name, value in row.items()}))))


def may_reach(window: Window, group: Any) -> bool:
    """False only where the row group's statistics prove that none of its rows is in the window."""
    chunks = (group.column(number) for number in range(group.num_columns))
    found = {chunk.path_in_schema: chunk.statistics for chunk in chunks if chunk.path_in_schema in window.columns}
    statistics = [found.get(name) for name in window.columns]
    if not all(known is not None and known.has_min_max and known.has_null_count for known in statistics):
        return True
    if all(known.null_count for known in found.values()):
        return True
    try:
        highest = {name: known.max for name, known in found.items()}
        is_ordered = all(isinstance(value, date | int | float | Decimal) for value in highest.values())
        return not is_ordered or admits(window, highest)
    except (ValueError, OverflowError):  # Python has no such date, or Arrow no such number.
        return True

"""How far a running load is."""

import sqlalchemy as sa

from dataplane.records import Phase, Progress
from dataplane.warehouse.schema import load_log
from dataplane.warehouse.sql import inline, seconds_between, utc_now

_load = load_log.c
_running = _load.LoadStatus == inline("RUNNING")
_copy_seconds = seconds_between(_load.StartTime, sa.func.coalesce(_load.CopiedAt, utc_now()))

# What `progress` takes after the rows copied. Each is NULL unless the load is running.
COLUMNS = tuple(
    sa.case((_running, value)).label(name)
    for name, value in (("CopySeconds", _copy_seconds), ("Expected", _load.ExpectedRows), ("CopyEnd", _load.CopiedAt))
)


def progress(copied: int, seconds: float | None, expected: int | None, copy_end: object) -> Progress | None:
    if seconds is None:
        return None
    rate = copied / seconds if copied and seconds > 0 else None
    left = (expected - copied) / rate if rate and expected and copied <= expected and not copy_end else None
    return Progress(Phase.MERGING if copy_end else Phase.COPYING, copied, expected, rate, left)

"""A run's totals. They are kept once it has ended, so that a list of runs need not add up their loads."""

import sqlalchemy as sa

from dataplane.warehouse.schema import is_active, load_log, pipelines
from dataplane.warehouse.sql import Expr, count_if

TOTALS = {
    "Tables": sa.func.count(),
    "Finished": count_if(~is_active()),
    "Failed": count_if(load_log.c.LoadStatus == "FAILED"),
    "Skipped": count_if(load_log.c.LoadStatus == "SKIPPED"),
    **{name: sa.func.sum(load_log.c[name]) for name in ("Copied", "New", "Delta", "Closed")},
}
totals_by_run = sa.select(load_log.c.RunId, *(v.label(name) for name, v in TOTALS.items())).group_by(load_log.c.RunId)


def keep_totals(run: Expr) -> sa.Update:
    totals = totals_by_run.where(load_log.c.RunId == run).subquery("totals")
    this_run = pipelines.update().where(pipelines.c.RunId == totals.c.RunId)
    return this_run.values({name: totals.c[name] for name in TOTALS})

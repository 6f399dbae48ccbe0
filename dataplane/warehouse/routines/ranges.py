"""A large load's ranges: each is copied and retried alone, and one merge takes them all. All calls may be repeated."""

import sqlalchemy as sa

from dataplane.warehouse.program import Block, Counted, Fail, If, Lock, Native, Procedure, Read
from dataplane.warehouse.routines.staging import ATTEMPT, first_mark
from dataplane.warehouse.routines.status import write_load_status
from dataplane.warehouse.routines.workload import LEASE_LOST
from dataplane.warehouse.schema import LOAD_MANAGEMENT, is_active, load_log, load_ranges, used_tables
from dataplane.warehouse.sql import COUNT, FLAG, INTEGER, NAME, TEXT, Expr, Var, concat

COPY_RANGE = "Copy range"

_load, _range, _ranges = Var("LoadId", COUNT), Var("Range", INTEGER), Var("Ranges", INTEGER)
_copied, _ceiling, _changed = Var("Copied", COUNT), Var("DeltaCeiling", NAME), Var("Changed", COUNT)
_by_runner, _cause = Var("ByRunner", FLAG), Var("Cause", TEXT)
_table, _landing = Var("TableId", INTEGER), Var("Landing", NAME)

_is_running = (load_log.c.LoadId == _load) & (load_log.c.LoadStatus == "RUNNING")
_this_range = (load_ranges.c.LoadId == _load) & (load_ranges.c.RangeNumber == _range)
_rows = sa.cast(sa.func.sum(load_ranges.c.Copied), COUNT)
_read_ranges = Read([_table, _ranges], sa.select(*load_log.c["TableId", "Ranges"]).where(load_log.c.LoadId == _load))
_which = concat("Range ", _range, " of ", _ranges)


def copied_in_ranges(load: Expr) -> Expr:
    """NULL until every range has ended."""
    planned = sa.select(load_log.c.Ranges).where(load_log.c.LoadId == load).correlate(None).scalar_subquery()
    whole = sa.case((sa.func.count(load_ranges.c.Copied) == planned, _rows))
    return sa.select(whole).where(load_ranges.c.LoadId == load).scalar_subquery()


plan_ranges = Procedure(
    LOAD_MANAGEMENT,
    "spPlanRanges",
    [_load, _ranges, _ceiling],
    [],
    [
        load_ranges.delete().where(~sa.exists().where(load_log.c.LoadId == load_ranges.c.LoadId, is_active())),
        load_log.update().where(_is_running).values(Ranges=_ranges, DeltaCeiling=sa.func.nullif(_ceiling, "")),
    ],
)

_start_again: Block = [
    Read([_landing], sa.select(used_tables.c.LandingTable).where(used_tables.c.TableId == _table)),
    Native("clear_range", [_landing, ATTEMPT, first_mark(_load) + _range]),
    write_load_status(
        LoadId=_load,
        Step=COPY_RANGE,
        Status="WARNING",
        Log=concat(_which, " is copied again.", sa.case((_cause != "", concat(" ", _cause)))),
    ),
]

# Finding a range's rows reads all that are staged, so only a retry looks for them.
start_range = Procedure(
    LOAD_MANAGEMENT,
    "spStartRange",
    [_load, _range, _by_runner, _cause],
    [_table, _ranges, _landing, _changed],
    [
        If(_by_runner == 1, [Native("tag_session", [_load])]),
        _read_ranges,
        Lock(_table),
        If(~sa.exists().where(_is_running), [Fail("lease", LEASE_LOST)]),
        Counted(_changed, load_ranges.update().where(_this_range).values(Copied=sa.null())),
        If(_changed > 0, _start_again, [load_ranges.insert().inline().values(LoadId=_load, RangeNumber=_range)]),
    ],
)

_progress: Block = [
    write_load_status(LoadId=_load, Step=COPY_RANGE, Status="SUCCEEDED", Log=_which, Rows=_copied),
    Read([_copied], sa.select(_rows).where(load_ranges.c.LoadId == _load)),
    load_log.update().where(_is_running, load_log.c.Copied < _copied).values(Copied=_copied),
]

end_range = Procedure(
    LOAD_MANAGEMENT,
    "spEndRange",
    [_load, _range, _copied],
    [_table, _ranges, _changed],
    [
        _read_ranges,
        Lock(_table),
        Counted(
            _changed, load_ranges.update().where(_this_range, load_ranges.c.Copied.is_(None)).values(Copied=_copied)
        ),
        If(_changed > 0, _progress),
    ],
)

# For the runner's session that goes on to merge.
count_ranges = Procedure(
    LOAD_MANAGEMENT,
    "spCountRanges",
    [_load],
    [],
    [Native("tag_session", [_load])],
    sa.select(copied_in_ranges(_load).label("Copied")),
)

ROUTINES = (plan_ranges, start_range, end_range, count_ranges)

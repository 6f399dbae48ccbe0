"""Clearing staged rows. A table loads one attempt at a time, so those of earlier attempts are dead too."""

import sqlalchemy as sa

from dataplane.warehouse.program import If, Lock, Native, Procedure, Read
from dataplane.warehouse.routines.status import write_load_status
from dataplane.warehouse.schema import LOAD_MANAGEMENT, load_log, used_tables
from dataplane.warehouse.sql import COUNT, FLAG, INTEGER, NAME, Expr, Var, inline

# The landing column that marks a row with the load that staged it, and in its last digits with that load's range.
ATTEMPT = "yres$load"
MARKS_PER_LOAD = 10_000
TRUNCATE_STAGE = "Truncate STAGE"


def first_mark(load: Expr) -> Expr:
    """That of a load that is copied whole. Its ranges, if any, count on from here."""
    return load * inline(MARKS_PER_LOAD)


def last_mark(load: Expr) -> Expr:
    return first_mark(load) + inline(MARKS_PER_LOAD - 1)


def load_of(mark: Expr) -> Expr:
    return mark // inline(MARKS_PER_LOAD)


_load, _table, _up_to = Var("LoadId", COUNT), Var("TableId", INTEGER), Var("UpTo", COUNT)
_landing, _keep = Var("Landing", NAME), Var("Keep", FLAG)

# No load starts while the lock is held, so every staged row is then known to be dead.
_none_started_since = ~sa.exists().where(
    load_log.c.TableId == _table, load_log.c.LoadId > _load, load_log.c.ETL_Date.is_not(None)
)

clear_landing = Procedure(
    LOAD_MANAGEMENT,
    "spClearLanding",
    [_table, _up_to, _load],
    [_landing],
    [
        Lock(_table),
        Read(
            [_landing],
            sa.select(used_tables.c.LandingTable).where(used_tables.c.TableId == _table, used_tables.c.IsActive == 1),
        ),
        If(
            _landing.is_not(None),
            [Native("clear_landing", [_landing, ATTEMPT, last_mark(_up_to), _none_started_since])],
        ),
    ],
)

truncate_stage = Procedure(
    LOAD_MANAGEMENT,
    "spSTAGE_TruncateTable",
    [_load],
    [_table, _keep],
    [
        Read(
            [_table, _keep],
            sa.select(used_tables.c.TableId, used_tables.c.keepStage)
            .join_from(load_log, used_tables, used_tables.c.TableId == load_log.c.TableId)
            .where(load_log.c.LoadId == _load),
        ),
        If(
            _keep == 1,
            [write_load_status(LoadId=_load, Step=TRUNCATE_STAGE, Status="SKIPPED", Log="keepStage is on.")],
            [
                clear_landing(TableId=_table, UpTo=_load, LoadId=_load),
                write_load_status(LoadId=_load, Step=TRUNCATE_STAGE, Status="SUCCEEDED"),
            ],
        ),
    ],
)

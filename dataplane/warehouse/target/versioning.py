"""SCD2 for the six load types that match staged rows with current ones."""

from dataclasses import dataclass

import sqlalchemy as sa

from dataplane.definitions import LoadType
from dataplane.warehouse.program import Block, Counted, If, Read, Set, Temporary
from dataplane.warehouse.routines.extractor import is_one_of
from dataplane.warehouse.routines.loading import LOAD, check_shrink
from dataplane.warehouse.routines.staging import ATTEMPT
from dataplane.warehouse.sql import COUNT, FLAG, INTEGER, Expr, Var, count_if, row_number
from dataplane.warehouse.target.batch import (
    CLOSED,
    CURRENT,
    DELTA,
    ETL_DATE,
    FILTERED,
    LAST_ROW_ID,
    LOAD_TYPE,
    NEW,
    STAGED,
    Window,
    insert_all,
    insert_versions,
    is_mine,
    log_step,
)
from dataplane.warehouse.target.objects import Target

_ABSENT, _DELETED = Var("Absent", COUNT), Var("Deleted", COUNT)
_SAME = Var("Same", FLAG)
VARIABLES = [_ABSENT, _DELETED, _SAME]
_SMALL = 10_000
_OLD, _NUMBER = "yres$old", "yres$number"


@dataclass(frozen=True)
class _Match:
    """Staged and current rows, and the condition that pairs at most one of each."""

    staged: sa.Subquery
    current: sa.Subquery
    condition: Expr


def _match(target: Target) -> _Match:
    landing, history, layout = target.landing, target.history, target.layout
    staged = sa.select(*target.values(landing), landing.c[ATTEMPT]).where(is_mine(target))
    current = sa.select(history, target.row_id.label(_OLD)).where(target.is_current)
    on_values: list[str] = []
    if target.matches_key_columns:
        on_hashes, on_values = [], [column.name for column in layout.keys]
    elif layout.keys:
        on_hashes = ["KeyHash"]
        staged = staged.add_columns(target.key_hash(landing).label("KeyHash"))
    else:
        # A multiset: the nth copy of a row pairs with the nth current copy.
        on_hashes, on_values = ["RowHash"], [_NUMBER]
        rows = target.dialect.evaluated_once(staged.add_columns(target.row_hash(landing).label("RowHash"))).subquery(
            "h"
        )
        staged = sa.select(rows, row_number(rows.c.RowHash).label(_NUMBER))
        current = current.add_columns(row_number(history.c.RowHash, target.row_id).label(_NUMBER))
    left, right = staged.subquery("staged"), current.subquery("stored")
    equal_hashes = (target.dialect.same_hash(left.c[name], right.c[name]) for name in on_hashes)
    return _Match(left, right, sa.and_(*equal_hashes, *(left.c[name] == right.c[name] for name in on_values)))


def _is_deleted(target: Target, rows: sa.FromClause) -> Expr:
    """The source says so."""
    flag = target.layout.deleted_flag
    return sa.func.coalesce(sa.cast(rows.c[flag.name], INTEGER), 0) == 1 if flag else sa.false()


def _leave_out_deleted(target: Target) -> Block:
    """Where no current row is looked up by its key, a deleted row is simply an absent one."""
    if not target.layout.deleted_flag:
        return []
    delete = target.landing.delete().where(is_mine(target), _is_deleted(target, target.landing))
    block: Block = [Counted(_DELETED, delete), Set(STAGED, STAGED - _DELETED)]
    return [If((LOAD_TYPE == "OVERWRITE") | (CURRENT == 0), block)] if target.layout.keys else block


def _close(target: Target, rows: Expr) -> sa.Update:
    return target.history.update().where(rows).values(IsCurrent=0, ETL_EndDate=ETL_DATE)


def _guard(target: Target, absent: Expr) -> Block:
    return [check_shrink(LoadId=LOAD, Removed=absent if target.layout.keys else CURRENT - STAGED)]


def _close_absent_in_window(target: Target, match: _Match, window: Window) -> If:
    current = match.current
    absent = sa.select(current.c[_OLD]).where(
        ~sa.exists().where(match.condition).correlate(current), window.reaches(current), window.is_past(current)
    )
    # Each staged row that is not new has one current row, so the search for the others can often be skipped.
    may_miss_some = sa.true() if target.layout.deleted_flag else CURRENT > STAGED - NEW
    close = Counted(_ABSENT, _close(target, target.row_id.in_(absent)))
    return If(
        (LOAD_TYPE == "DELTAIMAGE") & (FILTERED == 0) & may_miss_some,
        [close, Set(CLOSED, CLOSED + _ABSENT), *_guard(target, CLOSED)],
    )


def _merge(target: Target, match: _Match, window: Window | None) -> Block:
    staged, current = match.staged, match.current
    changed = target.dialect.differs(staged, current, target.layout.tracked) if target.layout.keys else sa.false()
    is_new_version = current.c[_OLD].is_(None) | (LOAD_TYPE == "RELOAD") | changed
    closes_absent = is_one_of(LOAD_TYPE, LoadType.IMAGE, LoadType.RELOAD) & (FILTERED == 0)
    mark, is_mutation = staged.c[ATTEMPT], is_new_version
    if target.layout.deleted_flag:
        is_deleted = _is_deleted(target, staged)
        mark = sa.case((~is_deleted, mark)).label(ATTEMPT)
        is_mutation = (~is_deleted & is_new_version) | (is_deleted & current.c[_OLD].is_not(None) & (FILTERED == 0))
    # One pass finds new, changed and absent rows. Where the load closes none, the planner makes this a left join,
    # whose cost follows the batch and not the history.
    query = (
        sa.select(*target.values(staged), *target.hashes(staged), mark, current.c[_OLD])
        .outerjoin_from(staged, current, match.condition, full=True)
        .where((staged.c[ATTEMPT].is_not(None) & is_mutation) | (closes_absent & staged.c[ATTEMPT].is_(None)))
    )
    changes = target.dialect.temporary("yres_changes", query)
    replaced, is_staged = changes.c[_OLD], changes.c[ATTEMPT].is_not(None)
    counts = [count_if(replaced.is_(None)), count_if(is_staged & replaced.is_not(None)), count_if(~is_staged)]
    body: Block = [
        Read([NEW, DELTA, CLOSED], sa.select(*counts)),
        log_step("Compare", STAGED),
        If(CLOSED > 0, _guard(target, CLOSED)),
        If(DELTA + CLOSED > 0, [_close(target, target.row_id == replaced)]),
        *([_close_absent_in_window(target, match, window)] if window and target.layout.keys else []),
        If(DELTA + CLOSED > 0, [log_step("Close versions", DELTA + CLOSED)]),
        If(
            NEW + DELTA > 0,
            [insert_versions(target, changes, sa.case((replaced.is_(None), "N"), else_="D"), is_staged)],
        ),
    ]
    # Most small tables have not changed, and a temporary table costs them more than the comparison does.
    is_same = ~query.with_only_columns(staged.c[ATTEMPT]).exists()
    return [
        Set(_SAME, 0),
        If((STAGED + CURRENT <= _SMALL) & (LOAD_TYPE != "DELTAIMAGE"), [If(is_same, [Set(_SAME, 1)])]),
        If(_SAME == 1, [log_step("Compare", STAGED)], [Temporary(changes, query, body)]),
    ]


def version(target: Target, window: Window | None) -> Block:
    match = _match(target)
    kept = sa.select(sa.func.count()).select_from(match.staged.join(match.current, match.condition))
    overwrite: Block = [
        *([Set(_ABSENT, CURRENT - kept.scalar_subquery())] if target.layout.keys else []),
        *_guard(target, _ABSENT),
        Counted(_DELETED, target.history.delete()),
        log_step("Empty history", _DELETED),
        Set(CURRENT, 0),
        Set(LAST_ROW_ID, 0),
    ]
    return [
        *_leave_out_deleted(target),
        If(LOAD_TYPE == "OVERWRITE", overwrite),
        If(CURRENT == 0, insert_all(target), _merge(target, match, window)),
    ]

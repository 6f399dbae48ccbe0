"""What a merge does when its batch repeats a key."""

import sqlalchemy as sa

from dataplane.definitions import NEED_DELTA
from dataplane.warehouse.program import Block, Counted, Fail, If, Read, Set, Temporary
from dataplane.warehouse.routines.extractor import is_one_of
from dataplane.warehouse.routines.loading import LOAD
from dataplane.warehouse.routines.staging import ATTEMPT, first_mark
from dataplane.warehouse.sql import COUNT, TEXT, Expr, Var, concat, row_number, text_type
from dataplane.warehouse.target.batch import LOAD_TYPE, STAGED, Window, is_mine, log_step
from dataplane.warehouse.target.objects import Target

_KEYS, _REMOVED, _SAMPLES = Var("RepeatedKeys", COUNT), Var("RemovedRows", COUNT), Var("Samples", TEXT)
VARIABLES = [_KEYS, _REMOVED, _SAMPLES]
_KEY, _WHOLE, _RANK, _NUMBER, _TEXT = "yres$key", "yres$whole", "yres$rank", "yres$number", "yres$text"


def _key_text(target: Target, rows: sa.FromClause) -> Expr:
    parts = [
        sa.func.coalesce(sa.func.left(sa.cast(value, text_type(200)), 80), "NULL")
        for value in target.values(rows, target.layout.keys)
    ]
    return parts[0] if len(parts) == 1 else concat("(", sa.func.concat_ws(", ", *parts), ")")


def _fail_with_samples(target: Target, keys: sa.Subquery, advice: str) -> Block:
    some = sa.select(keys.c[_TEXT]).order_by(keys.c[_TEXT]).limit(5).subquery("some")
    names = ", ".join(column.name for column in target.layout.keys)
    message = concat(
        f"{target.layout.target}: the key ({names}) is not unique. Keys that occur more than once: ",
        _KEYS,
        ", such as ",
        _SAMPLES,
        f". Nothing was changed. {advice}",
    )
    return [
        Read([_SAMPLES], sa.select(sa.func.string_agg(some.c[_TEXT], "; "))),
        Fail("duplicate_keys", message),
    ]


def _collapse(target: Target, window: Window | None) -> Block:
    """Keep one row of each repeated key, where the highest delta value or being identical says which."""
    landing, dialect = target.landing, target.dialect
    keyed = (
        sa.select(*target.values(landing), target.key_hash(landing).label(_KEY)).where(is_mine(target)).subquery("k")
    )
    best_first: list[Expr] = [keyed.c[_KEY]]
    extra: list[Expr] = []
    if window:
        value = sa.case((is_one_of(LOAD_TYPE, *NEED_DELTA), window.value(keyed)))
        best_first = [sa.case((value.is_(None), 1), else_=0), value.desc()]
        extra = [sa.func.max(best_first[0]).over(partition_by=keyed.c[_KEY]).label("yres$has_null")]
    ranked = sa.select(
        keyed,
        *extra,
        sa.func.count().over(partition_by=keyed.c[_KEY]).label("yres$rows"),
        sa.func.rank().over(partition_by=keyed.c[_KEY], order_by=best_first).label(_RANK),
        row_number(keyed.c[_KEY], best_first).label(_NUMBER),
    ).subquery("ranked")
    query = sa.select(ranked, dialect.digest(ranked, target.layout.loaded).label(_WHOLE)).where(
        ranked.c["yres$rows"] > 1, ranked.c[_RANK] == 1
    )
    best = dialect.temporary("yres_best", query)
    undecided = (
        sa.select(sa.func.min(_key_text(target, best)).label(_TEXT))
        .group_by(best.c[_KEY])
        .having(sa.func.count(best.c[_WHOLE].distinct()) > 1)
        .subquery("undecided")
    )
    advice = "Their rows differ: remove the wrong ones at the source, or choose a key that is unique."
    winners = sa.select(first_mark(LOAD), *target.values(best)).where(best.c[_NUMBER] == 1)
    body: Block = [
        Read([_KEYS], sa.select(sa.func.count()).select_from(undecided)),
        If(_KEYS > 0, _fail_with_samples(target, undecided, advice)),
        Counted(
            _REMOVED, landing.delete().where(is_mine(target), target.key_hash(landing).in_(sa.select(best.c[_KEY])))
        ),
        Counted(_KEYS, landing.insert().from_select([ATTEMPT, *(c.name for c in target.layout.loaded)], winners)),
        Set(STAGED, STAGED - _REMOVED + _KEYS),
        log_step(
            "Check keys",
            _REMOVED - _KEYS,
            concat("Rows left out because they repeat a key: ", _REMOVED - _KEYS, ". They were identical or older."),
            "WARNING",
        ),
    ]
    if window:
        # A row without a delta value is read by every load, so the row that beats it must stay in the window too.
        beaten = sa.select(sa.func.min(window.value(best))).where(best.c["yres$has_null"] == 1).scalar_subquery()
        body = [*body, If(beaten < window.highest, [Set(window.highest, beaten)])]
    return [Temporary(best, query, body)]


def resolve_repeats(target: Target, window: Window | None) -> Block:
    layout, landing = target.layout, target.landing
    if not layout.matches_keys or layout.key_is_unique:
        return []

    def repeated(shown: Expr) -> sa.Subquery:
        groups = sa.select(shown.label(_TEXT)).where(is_mine(target))
        return (
            groups.group_by(*target.dialect.comparable(landing, layout.keys)).having(sa.func.count() > 1).subquery("r")
        )

    advice = "Remove the repeats from the file, or choose a key that is unique."
    return [
        Read([_KEYS], sa.select(sa.func.count()).select_from(repeated(sa.func.count()))),
        If(
            _KEYS > 0,
            _fail_with_samples(target, repeated(sa.func.min(_key_text(target, landing))), advice)
            if layout.from_file
            else _collapse(target, window),
        ),
    ]

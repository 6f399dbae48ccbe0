"""What there is to load, with the query for each table."""

from typing import Any

import sqlalchemy as sa

from dataplane.connectors.base import WINDOW_SECOND, WINDOW_START
from dataplane.datatypes import Kind
from dataplane.definitions import NEED_DELTA, NEED_KEY, WINDOWED, LoadType
from dataplane.warehouse.program import Function, View
from dataplane.warehouse.schema import LOAD_MANAGEMENT, sources, used_tables
from dataplane.warehouse.sql import MOMENT, NAME, TEXT, WORD, Expr, Var, add_seconds, concat, inline, portable

_table = used_tables.c


def is_one_of(load_type: Expr, *types: LoadType) -> Expr:
    return load_type.in_([inline(type_.value) for type_ in types])


def temporal_text(value: Expr, kind: Kind) -> Expr:
    """A date or timestamp as watermarks are written. One with a zone is in UTC already."""
    text = portable("date_text" if kind is Kind.DATE else "timestamp_text", value, type_=NAME)
    return concat(text, "Z") if kind is Kind.TIMESTAMPTZ else text


def refusal(load_type: Expr, load_filter: Expr) -> Expr:
    """Why a table cannot be loaded this way, or NULL."""
    reasons: list[tuple[Expr, Any]] = [
        (
            (load_type == "OVERWRITE") & load_filter.is_not(None),
            "OVERWRITE with a filter for one run would drop every other row. Use FULL with that filter.",
        ),
        (load_type == _table.LoadType, sa.null()),
        (~is_one_of(load_type, *LoadType), "That is not one of the seven load types."),
        (
            (load_type == "ADDITIONAL") | (_table.LoadType == "ADDITIONAL"),
            "A run cannot override a load type to or from ADDITIONAL. Change the table's own load type instead.",
        ),
        (is_one_of(load_type, *NEED_KEY) & (_table.HasKey == 0), concat(load_type, " needs a key, and it has none.")),
        (
            is_one_of(load_type, *NEED_DELTA) & _table.DeltaKind.is_(None),
            concat(load_type, " needs a delta column, and it has none."),
        ),
        (
            (load_type == "DELTAIMAGE") & (_table.DeltaIsTracked == 0),
            "DELTAIMAGE needs its delta columns to be tracked, and they are not.",
        ),
    ]
    return sa.case(*reasons)


def has_window(load_type: Expr) -> Expr:
    return is_one_of(load_type, *WINDOWED) & _table.LatestRecord.is_not(None)


def _window_start(load_type: Expr) -> Expr:
    moment = sa.cast(sa.func.replace(_table.LatestRecord, "Z", ""), MOMENT)
    number = portable("text_number", _table.LatestRecord, type_=sa.Numeric())
    return sa.case(
        (~has_window(load_type), sa.null()),
        *(
            (_table.DeltaKind == kind.value, temporal_text(add_seconds(moment, -_table.Overlap * unit), kind))
            for kind, unit in ((Kind.DATE, 86400), (Kind.TIMESTAMP, 1), (Kind.TIMESTAMPTZ, 1))
        ),
        else_=portable("plain_number", number - _table.Overlap, type_=NAME),
    )


def _delta_script(load_filter: Expr, window_start: Expr) -> Expr:
    """SQL always gets a WHERE, so that a range can add its own condition."""
    to_the_second = sa.func.replace(_table.WindowScript, WINDOW_SECOND, sa.func.substring(window_start, 1, 19))
    window = sa.case((window_start.is_not(None), sa.func.replace(to_the_second, WINDOW_START, window_start)))
    later = sa.func.coalesce(_table.AndWord, " AND ")
    first = sa.func.coalesce(_table.WhereWord, later)
    conditions = (
        (_table.LoadFilter, first),
        (load_filter, sa.case((_table.LoadFilter != "", later), else_=first)),
        (window, sa.case(((_table.LoadFilter != "") | (load_filter != ""), later), else_=first)),
    )
    return concat(
        _table.SelectScript,
        sa.case(((_table.SelectScript != "") & _table.WhereWord.is_(None), " WHERE 1 = 1")),
        *(sa.case((condition != "", concat(word, "(", condition, ")"))) for condition, word in conditions),
    )


def _extractor() -> Function:
    load_filter, override = Var("LoadFilter", TEXT), Var("LoadType", WORD)
    load_type = sa.func.coalesce(override, _table.LoadType, type_=WORD)
    window_start = _window_start(load_type)
    query = (
        sa.select(
            *used_tables.c["TableId", "Source"],
            sources.c.SourceType,
            *used_tables.c["SourceSchema", "SourceTable", "FileName", "Target", "SchemaStage", "SchemaHIS"],
            *used_tables.c["LandingTable", "keepStage", "LatestRecord"],
            load_type.label("LoadType"),
            _table.LoadType.label("OwnLoadType"),
            sa.cast(window_start, NAME).label("WindowStart"),
            _delta_script(load_filter, window_start).label("DeltaScript"),
            sa.cast(refusal(load_type, load_filter), TEXT).label("Refusal"),
        )
        .join_from(used_tables, sources, sources.c.SourceId == _table.SourceId)
        .where(_table.IsActive == 1)
    )
    return Function(LOAD_MANAGEMENT, "fxExtractor", [load_filter, override], query)


extractor = _extractor()
extractor_view = View(LOAD_MANAGEMENT, "vwExtractor", sa.select(extractor.rows(sa.null(), sa.null())))

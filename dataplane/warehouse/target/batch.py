"""One load's staged rows and its window, as a merge sees them."""

from datetime import datetime

import sqlalchemy as sa

from dataplane.datatypes import NUMBERS, Kind
from dataplane.warehouse.program import Block, Call, Fill, If, Set
from dataplane.warehouse.routines.extractor import temporal_text
from dataplane.warehouse.routines.loading import LOAD
from dataplane.warehouse.routines.staging import ATTEMPT, first_mark, last_mark
from dataplane.warehouse.routines.status import write_load_status
from dataplane.warehouse.sql import COUNT, FLAG, MOMENT, NAME, NUMBER, WORD, Expr, Query, Var, portable
from dataplane.warehouse.target.objects import OPEN_END, Target

LOAD_TYPE, ETL_DATE, FILTERED = Var("LoadType", WORD), Var("EtlDate", MOMENT), Var("Filtered", FLAG)
STAGED, CURRENT, LAST_ROW_ID = Var("Staged", COUNT), Var("Current", COUNT), Var("LastRowId", COUNT)
NEW, DELTA, CLOSED = Var("New", COUNT), Var("Delta", COUNT), Var("Closed", COUNT)
WINDOW_TEXT, WATERMARK, HORIZON = Var("WindowText", NAME), Var("Watermark", NAME), Var("Horizon", MOMENT)
RANGES, CEILING = Var("Ranges", COUNT), Var("DeltaCeiling", NAME)

_EARLIEST = datetime(1000, 1, 1)  # Older values, such as -infinity, make no watermark.


def log_step(step: str, rows: Expr, log: Expr | None = None, status: str = "SUCCEEDED") -> Call:
    return write_load_status(LoadId=LOAD, Step=step, Status=status, Rows=rows, Log=log)


def is_mine(target: Target) -> Expr:
    # A planner without statistics expects `=` to keep hardly any rows and `<>` nearly all, which is the truth here.
    return sa.case((target.landing.c[ATTEMPT].between(first_mark(LOAD), last_mark(LOAD)), 1), else_=0) != 0


def _versions(target: Target, rows: sa.FromClause, flag: Expr) -> Query:
    values: dict[str, Expr] = {
        target.row_id.name: LAST_ROW_ID + portable("next_number", type_=COUNT),
        "ETL_Date": ETL_DATE,
        "ETL_EndDate": sa.cast(OPEN_END, MOMENT),
        "IsCurrent": sa.cast(1, FLAG),
        "Delta": flag,
        **{
            column.name: sa.cast(None, target.history.c[column.name].type) if column.retired else rows.c[column.name]
            for column in target.layout.columns
        },
        **{value.name: value for value in target.hashes(rows)},
    }
    return sa.select(*(value.label(name) for name, value in values.items()))


def insert_versions(target: Target, rows: sa.FromClause, flag: Expr, *conditions: Expr) -> sa.Insert:
    query = _versions(target, rows, flag).where(*conditions)
    return target.history.insert().from_select(query.selected_columns.keys(), query)


def insert_all(target: Target) -> Block:
    """For a table without current rows."""
    key_hash, row_hash = target.hashes(target.landing)
    hashes = [key_hash, row_hash] if target.layout.keys else [row_hash]
    hashed = target.dialect.evaluated_once(sa.select(*target.values(target.landing), *hashes).where(is_mine(target)))
    return [
        Fill(target.history, _versions(target, hashed.subquery("hashed"), sa.literal("N")), STAGED),
        Set(NEW, STAGED),
    ]


class Window:
    """Comparisons on the delta value of a table that has one."""

    def __init__(self, target: Target) -> None:
        type_ = target.layout.delta_type
        assert type_ is not None
        self._target = target
        self._kind = type_.kind
        self._type = target.dialect.column_type(type_) if type_.kind is not Kind.DECIMAL else NUMBER
        self.start, self.highest = Var("WindowStart", self._type), Var("Highest", self._type)

    def _columns(self, rows: sa.FromClause) -> list[Expr]:
        target = self._target
        return [
            rows.c[column.name]
            if target.dialect.carried(column.type).kind is column.type.kind
            else portable("text_number", rows.c[column.name], type_=sa.Numeric())
            for column in target.layout.deltas
        ]

    def value(self, rows: sa.FromClause) -> Expr:
        first, *others = self._columns(rows)
        return sa.case((others[0].is_(None) | (first >= others[0]), first), else_=others[0]) if others else first

    def reaches(self, rows: sa.FromClause) -> Expr:
        return self.start.is_(None) | sa.or_(*(column >= self.start for column in self._columns(rows)))

    def extracts(self, rows: sa.FromClause) -> Expr:
        return self.reaches(rows) | sa.and_(*(column.is_(None) for column in self._columns(rows)))

    def is_past(self, rows: sa.FromClause) -> Expr:
        """The value is neither NULL nor in the future."""
        value = self.value(rows)
        if self._kind is Kind.BIGINT:
            return value.is_not(None)
        return portable("is_finite", value, type_=sa.Integer()) == 1 if self._kind in NUMBERS else value <= HORIZON

    def highest_of(self, rows: sa.FromClause) -> Expr:
        value = self.value(rows)
        counts = self.is_past(rows) if self._kind in NUMBERS else self.is_past(rows) & (value >= _EARLIEST)
        return sa.func.max(sa.case((counts, value)))

    def parsed(self, text: Var) -> Expr:
        number = portable("text_number", text, type_=sa.Numeric())
        return sa.cast(number if self._kind in NUMBERS else text, self._type)

    def raise_watermark(self) -> Block:
        is_number = self._kind in NUMBERS
        text = (
            portable("number_text", self.highest, type_=NAME) if is_number else temporal_text(self.highest, self._kind)
        )
        is_higher = WATERMARK.is_(None) | (self.highest > self.parsed(WATERMARK))
        rise = If((FILTERED == 0) & self.highest.is_not(None) & is_higher, [Set(WATERMARK, text)])
        if not is_number:
            return [rise]
        # Ranges may be read at different times. HORIZON keeps a date from passing a row that changed in between.
        ceiling = self.parsed(CEILING)
        return [If(((RANGES > 1) & CEILING.is_(None)) | (self.highest > ceiling), [Set(self.highest, ceiling)]), rise]

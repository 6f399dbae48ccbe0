"""How one table is stored in this environment: its definition, resolved against what the source showed."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from dataplane.datatypes import FLOATS, INTEGER_DIGITS, NUMBERS, DataType, Kind
from dataplane.shapes import TableShape


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


def has_loaded_since(moment: datetime | None, last_load: datetime | None) -> bool:
    return moment is None or (last_load is not None and last_load > moment)


class Column(Frozen):
    source_name: str
    name: str
    type: DataType
    key: bool = False
    tracked: bool = True
    delta: bool = False
    retired: bool = False
    mapped: bool = False  # A type mapping made it wider than the source has it.
    # The table's last ETL_Date when this column joined it, and when it last began to be compared. None: from the start.
    added_after: datetime | None = None
    tracked_after: datetime | None = None


class Era(Frozen):
    """The columns with which rows were loaded, up to and including an ETL_Date."""

    until: datetime
    columns: frozenset[str]


class Layout(Frozen):
    target: str
    schema_his: str
    schema_stage: str
    columns: tuple[Column, ...]
    shape: TableShape
    eras: tuple[Era, ...] = ()
    appends: bool = False  # ADDITIONAL: keys are not matched.
    searches_window: bool = False  # Its loads look up history by delta value.
    key_is_required: bool = False  # The source allows no NULL in it.
    key_is_unique: bool = False  # The source allows no repeat of it.
    from_file: bool = False
    store: str = "ROW"

    @property
    def loaded(self) -> list[Column]:
        return [column for column in self.columns if not column.retired]

    @property
    def keys(self) -> list[Column]:
        return [column for column in self.columns if column.key]

    @property
    def tracked(self) -> list[Column]:
        return [column for column in self.loaded if column.tracked]

    @property
    def deltas(self) -> list[Column]:
        return [column for column in self.columns if column.delta]

    @property
    def deleted_flag(self) -> Column | None:
        return next((column for column in self.loaded if column.source_name == self.shape.deleted_flag), None)

    @property
    def matches_keys(self) -> bool:
        return bool(self.keys) and not self.appends

    @property
    def delta_type(self) -> DataType | None:
        """The type in which delta values are compared."""
        kinds = {column.type.kind for column in self.deltas}
        if not kinds:
            return None
        if kinds <= set(INTEGER_DIGITS):
            return DataType(kind=Kind.BIGINT)
        if kinds <= set(NUMBERS):
            return DataType(kind=Kind.DOUBLE if kinds & set(FLOATS) else Kind.DECIMAL)
        return DataType(kind=next(kind for kind in (Kind.TIMESTAMPTZ, Kind.TIMESTAMP, Kind.DATE) if kind in kinds))

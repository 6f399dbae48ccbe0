"""What a source says about its tables."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from dataplane.datatypes import DataType


@dataclass(frozen=True)
class SourceColumn:
    name: str
    type: DataType
    native_type: str = ""
    nullable: bool = True


@dataclass(frozen=True)
class Relation:
    """A foreign key."""

    columns: tuple[str, ...]
    schema: str
    table: str
    referenced: tuple[str, ...]


@dataclass(frozen=True)
class Hints:
    """What `discover` adds for the Dictionary and for advice. No load depends on it. None means unknown."""

    estimated_bytes: int | None = None
    indexed: tuple[str, ...] | None = None  # The columns that lead an index.
    often_null: tuple[str, ...] = ()  # In a tenth of the rows or more, by the source's statistics.
    relations: tuple[Relation, ...] = ()
    delta_warning: str = ""  # What a delta load of this table would miss.
    # For a file's text columns: what a sample's values fit, in the form of the read option `types`.
    suggested_types: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class TableShape:
    """`primary_key` and `unique_keys` list only keys that no two rows of one extract can share, NULLs aside."""

    schema: str
    table: str
    columns: tuple[SourceColumn, ...]
    primary_key: tuple[str, ...] = ()
    unique_keys: tuple[tuple[str, ...], ...] = ()
    is_view: bool = False
    estimated_rows: int | None = None
    deleted_flag: str | None = None  # A boolean column by which the source reports that a row was deleted.
    hints: Hints = field(default=Hints(), compare=False)


SHAPE = TypeAdapter(TableShape)

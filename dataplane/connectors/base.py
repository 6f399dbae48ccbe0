"""What a source type implements. A module in this package that defines a `Connector` is found by itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel

from dataplane.datatypes import DataType
from dataplane.definitions import Strict
from dataplane.errors import SourceError
from dataplane.shapes import SourceColumn, TableShape

if TYPE_CHECKING:
    import pyarrow as pa

    from dataplane.connectors.factory_form import FactoryForm
    from dataplane.network import NetworkPolicy
    from dataplane.storage import Files, StoredFile
    from dataplane.vault import Secret

WINDOW_START, WINDOW_SECOND = "{{yres:window}}", "{{yres:second}}"
RANGE_COUNT, TABLE_ROWS = "{{yres:ranges}}", "{{yres:rows}}"


class SourceInterrupted(SourceError):
    """For a cause that may pass, such as a lost connection."""


@dataclass(frozen=True)
class TableRef:
    schema: str
    table: str
    file: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # For the connector's ReadOptions.
    known_columns: tuple[SourceColumn, ...] = ()  # As the source last showed them. Empty for a new table.
    loaded_files: frozenset[tuple[str, str]] = frozenset()  # The `Reading.files` of its loads that are in effect.
    is_load: bool = False  # Otherwise it is a look or a preview, for which an API's first page is enough.
    window_start: str | None = None  # For a source that must fetch to know its shape. The script has the last word.


@dataclass(frozen=True)
class Wanted:
    """A source column and the type it is stored as: one that holds the source's type, or text."""

    column: SourceColumn
    stored: DataType


@dataclass(frozen=True)
class Scripts:
    """The parts from which `fxExtractor` builds `DeltaScript`: `<select> WHERE (<filter>) AND (<window>)`.

    In `window`, WINDOW_START stands for the lower bound: `2025-01-31`, `2025-01-31T10:00:00.000000` (with `Z` for a
    column that has a zone) or a plain decimal number. WINDOW_SECOND is such a timestamp without fraction and `Z`.
    """

    select: str = ""
    window: str = ""
    # For a language other than SQL: what goes before the first condition, and before each later one.
    where_word: str | None = None
    and_word: str | None = None


@dataclass(frozen=True)
class RangesScript:
    """A query that cuts a table of about TABLE_ROWS rows into RANGE_COUNT ranges, or fewer.

    It gives each a `number` from 1 and a `condition`, such that every possible row meets exactly one. `ceiling` is the
    highest finite value of the numeric delta columns within the load filter, as plain decimal text, or NULL.
    """

    query: str
    needs_snapshot: bool = False  # A row can move between the ranges while it keeps its key.
    # No row can still commit at or below `ceiling`. Every load then asks for it, and the window needs no overlap.
    is_ceiling_settled: bool = False


@dataclass(frozen=True)
class SourceClock:
    """The source's time before the extract, without zone: on its own wall clock, and in UTC."""

    local: datetime
    utc: datetime


@dataclass
class Extract:
    """Rows on their way. `rows` grows as they are read; it and `warnings` are final once the stream has ended."""

    rows: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class BinaryCopy(Extract):
    """PostgreSQL's binary COPY format: the load's mark as a bigint, then the wanted columns in their stored types."""

    chunks: Iterator[bytes]


@dataclass(kw_only=True)
class Batches(Extract):
    """Arrow batches of the wanted columns, in order."""

    batches: Iterator[pa.RecordBatch]


class Reading(ABC):
    """One table, held so that `shape` stays true until the extract has ended."""

    shape: TableShape
    clock: SourceClock | None = None
    origin: str = ""  # For the log, where the table's definition leaves it open: the file that a pattern took.
    files: tuple[tuple[str, str], ...] = ()  # The name and version of each file that it reads.
    is_joined: bool = False  # It sees the snapshot that `Connector.join` was given.

    @abstractmethod
    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        """Stream the rows of `script`. A source that stops early raises SourceError and never just ends the stream."""

    def extract(self, script: str, columns: Sequence[Wanted], mark: int) -> BinaryCopy | Batches:
        """The same for a PostgreSQL warehouse, which also takes the faster binary COPY."""
        return self.batches(script, columns)

    def answer(self, query: str) -> Sequence[Sequence[Any]]:
        """The rows of a RangesScript, for a connector that has one."""
        raise NotImplementedError

    def share(self) -> str | None:
        """The name of a snapshot that other connections can join while this reading lasts, if the source has those."""
        return None


@dataclass(frozen=True)
class Surroundings:
    """All that a connector may touch besides its source."""

    network: NetworkPolicy
    uploads: Files
    tokens: Secret | None = None  # A place in the vault for what it gets by signing in, such as OAuth tokens.


class NoOptions(Strict):
    pass


class Connector(ABC):
    """A source. It connects on first use and stays connected until `close`. Its failures are SourceErrors."""

    source_type: ClassVar[str]
    label: ClassVar[str]
    # The `connection` of the API, and the form on screen. SecretStr fields go to the vault.
    Settings: ClassVar[type[BaseModel]]
    # A table's `read_options`, and their form on screen. They are promoted with the table, so they hold no secret.
    ReadOptions: ClassVar[type[BaseModel]] = NoOptions
    has_dictionary: ClassVar[bool] = True  # Without one, a table is described by the user and previewed.
    holds_files: ClassVar[bool] = False  # Its tables name a file, and a repeated key always fails their load.
    takes_uploads: ClassVar[bool] = False
    factory_form: ClassVar[FactoryForm]

    def __init__(self, settings: Any, surroundings: Surroundings) -> None:
        self.settings = settings
        self.surroundings = surroundings

    @abstractmethod
    def test(self) -> None:
        """Raise SourceError unless the source can be read."""

    @abstractmethod
    def discover(self) -> list[TableShape]:
        """Every table that can be loaded."""

    def files(self) -> list[StoredFile]:
        """For a source that holds files."""
        return []

    @abstractmethod
    def read(self, table: TableRef) -> AbstractContextManager[Reading]: ...

    def join(self, table: TableRef, snapshot: str | None) -> AbstractContextManager[Reading]:
        """Read from a shared snapshot, or as the table is now if that is gone."""
        return self.read(table)

    @abstractmethod
    def close(self) -> None: ...

    @classmethod
    @abstractmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts: ...

    @classmethod
    def ranges(
        cls, shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None
    ) -> RangesScript | None:
        """None if the table can only be copied whole. `counters` are its numeric delta columns."""
        return None

    @classmethod
    @abstractmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        """A user's filter, parsed as one condition on `columns` and written out again; raises Invalid otherwise."""

"""What the data plane reports. Times are in UTC and carry their zone."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from dataplane.datatypes import DataType
from dataplane.definitions import TableDefinition

Item = TypeVar("Item")


class Status(StrEnum):
    PLANNED = "PLANNED"
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    SKIPPED = "SKIPPED"
    WARNING = "WARNING"  # Steps only.


ACTIVE = (Status.PLANNED, Status.RUNNING)


@dataclass(frozen=True)
class Page(Generic[Item]):
    """`next` is the `cursor` argument that gives the following page."""

    results: list[Item]
    next: str | None


@dataclass(frozen=True)
class Abilities:
    tiers: bool = False
    runtimes: bool = False
    slow_sources: bool = False  # A connection test takes too long for a web request.


@dataclass(frozen=True)
class Publication:
    """How far Data Factory, and its record in DevOps, follow the environment."""

    up_to_date: bool
    tried_at: datetime | None
    error: str | None
    devops_error: str | None


@dataclass(frozen=True)
class Source:
    name: str
    type: str
    connection: dict[str, Any]  # Without its secrets.
    integration_runtime: str | None
    credentials_expire_on: date | None
    has_dictionary: bool
    holds_files: bool
    takes_uploads: bool
    tables: int
    dictionary_tables: int
    refreshed_at: datetime | None


@dataclass(frozen=True)
class DictionaryTable:
    schema: str
    table: str
    is_view: bool
    columns: int
    estimated_rows: int | None
    target: str | None  # Set once the table has been added.


@dataclass(frozen=True)
class Preview:
    columns: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]


class Phase(StrEnum):
    COPYING = "COPYING"
    MERGING = "MERGING"


@dataclass(frozen=True)
class Progress:
    """Of a running load. The rate and the time left are those of its copy; a merge has no estimate.

    `expected_rows` is a guess. Without one, or once `rows` has passed it, there is no `seconds_left`.
    """

    phase: Phase
    rows: int
    expected_rows: int | None
    rows_per_second: float | None
    seconds_left: float | None


class TableLine(NamedTuple):
    """Just enough of a table to place it in the Monitoring tree, as that takes all of them."""

    id: int
    target: str
    source: str
    schema: str
    status: Status | None


@dataclass(frozen=True)
class TableStatus:
    """`status` is that of the latest load that was not skipped."""

    target: str
    source: str
    schema: str
    table: str
    load_type: str
    status: Status | None
    recent: tuple[Status, ...]  # Up to ten finished loads, oldest first.
    current_rows: int
    loaded_at: datetime | None
    changed_at: datetime | None  # When a load last brought a change.
    tags: tuple[str, ...] = field(default=(), kw_only=True)
    paused: bool = field(default=False, kw_only=True)
    progress: Progress | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class StoredColumn:
    source_name: str
    name: str
    type: DataType
    key: bool
    tracked: bool
    retired: bool


@dataclass(frozen=True)
class Table(TableStatus):
    source_type: str
    definition: TableDefinition
    columns: tuple[StoredColumn, ...]
    history_table: str
    stage_table: str
    versions: int
    size_bytes: int
    watermark: str | None
    overrides: tuple[str, ...]  # The load types that a run of this table may ask for.


@dataclass(frozen=True)
class LoadBrief:
    """A load as its run lists it. `error_code` says which remedy fits.

    shrink, duplicate_keys, missing_column, type_changed, source, refused, lease, cancelled, unavailable or error.
    """

    id: int
    target: str
    status: Status
    load_type: str
    copied: int  # So far, while it runs.
    new: int
    delta: int
    closed: int
    error: str | None  # For a SKIPPED load, what was in its way.
    error_code: str | None
    warnings: int
    progress: Progress | None


@dataclass(frozen=True)
class Load(LoadBrief):
    run: UUID
    planned_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    runtime: float | None  # Seconds; so far, while it runs.
    undone_by: str | None  # ROLLBACK or RESET.
    undone_at: datetime | None
    can_roll_back: bool


@dataclass(frozen=True)
class Step:
    step: str
    at: datetime
    status: Status
    log: str
    rows: int | None


@dataclass(frozen=True)
class LoadDetail(Load):
    steps: tuple[Step, ...]
    etl_date: datetime | None
    script: str  # The query that the source ran.
    settings: dict[str, Any]  # The table's definition as it was.
    load_filter: str
    allow_shrink: bool
    watermark_before: str | None
    watermark_after: str | None


@dataclass(frozen=True)
class Run:
    id: UUID
    pipeline: str
    status: Status  # RUNNING, SUCCEEDED or FAILED.
    requested_by: str
    request: dict[str, Any]  # The RunRequest, for running it again.
    started_at: datetime
    ended_at: datetime | None
    runtime: float
    error: str | None
    factory_url: str | None  # Its page in Data Factory.
    tables: int
    finished: int
    failed: int
    skipped: int
    copied: int
    new: int
    delta: int
    closed: int


@dataclass(frozen=True)
class RunDetail(Run):
    loads: tuple[LoadBrief, ...]
    steps: tuple[Step, ...]  # The workflow's own.


@dataclass(frozen=True)
class Timeline:
    """A run with one page of its loads: the failed ones first, and then those that are running."""

    run: Run
    loads: Page[Load]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Estimate:
    tables: int
    activities: int | None  # What Data Factory would bill for a run without failures.


@dataclass(frozen=True)
class Event:
    """A structure change, rollback, reset or pause of one table."""

    at: datetime
    kind: str  # STRUCTURE, ROLLBACK, RESET, PAUSE or RESUME.
    message: str
    actor: str


@dataclass(frozen=True)
class Health:
    sources: int
    tables: int
    succeeded: int
    failed: int
    active: int
    never_loaded: int
    current_rows: int


@dataclass(frozen=True)
class Undo:
    """What a rollback or reset did, or would do."""

    dry_run: bool
    loads: int
    deleted: int
    reopened: int
    current_rows: int  # Afterwards.


@dataclass(frozen=True)
class TypeChange:
    column: str
    stored: DataType
    source: DataType
    keep_as: DataType  # The `column_types` entry that accepts the change.


@dataclass(frozen=True)
class Drift:
    """How the source differs from a table right now."""

    missing: tuple[str, ...]
    added: tuple[str, ...]
    retyped: tuple[TypeChange, ...]


@dataclass(frozen=True)
class Difference:
    """A change at the source that stops a table's loads. Unless it is `retyped`, the column is gone."""

    target: str
    column: str
    seen_at: datetime
    retyped: TypeChange | None = None
    candidates: tuple[str, ...] = ()  # New columns, one of which it may have become.
    is_needed: bool = False  # A key or delta column cannot be retired.


@dataclass(frozen=True)
class StructureChange:
    """What Yres did to a table's columns. `actor` is a user, a load or the schedule."""

    target: str
    at: datetime
    message: str
    actor: str


@dataclass(frozen=True)
class NativeType:
    name: str
    default: DataType
    stored: DataType
    columns: int


@dataclass(frozen=True)
class TypeMappingsInUse:
    type_mappings: dict[str, DataType]
    types: list[NativeType]


@dataclass(frozen=True)
class Remapping:
    """What new type mappings did, or would do, to each table."""

    dry_run: bool
    tables: dict[str, list[str]]


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    message: str
    remedy: str = ""


@dataclass(frozen=True)
class Setting:
    name: str
    value: str
    description: str

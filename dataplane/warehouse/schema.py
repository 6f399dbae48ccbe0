"""The framework's tables. After a release, each change here needs a revision in migrations/warehouse."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from dataplane.records import ACTIVE
from dataplane.warehouse.sql import COUNT, FLAG, ID, INTEGER, MOMENT, NAME, TEXT, WORD, Expr, inline

CONFIG, CHANGE, LOAD_MANAGEMENT, MONITORING, LANDING = "Config", "Change", "LoadManagement", "Monitoring", "Landing"
FRAMEWORK_SCHEMAS = (CONFIG, CHANGE, LOAD_MANAGEMENT, MONITORING, LANDING)
EXPOSE_SCHEMAS = ("Expose", "Exposed")
ARCHIVING = "ARCHIVING"
WORKLOAD_LOCK, TIER_LOCK = 0, -2  # A table's own lock is its TableId.

metadata = sa.MetaData()


def _required(name: str, type_: TypeEngine[Any]) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False)


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, COUNT, nullable=False, server_default=sa.text("0"))


def _serial(name: str, type_: TypeEngine[int] = COUNT) -> sa.Column[int]:
    return sa.Column(name, type_, sa.Identity(), primary_key=True)


def index_where(name: str, *columns: Any, where: Expr, unique: bool = False) -> sa.Index:
    return sa.Index(name, *columns, unique=unique, postgresql_where=where, mssql_where=where)


settings = sa.Table(
    "Settings",
    metadata,
    sa.Column("SettingName", NAME, primary_key=True),
    _required("SettingValue", NAME),
    schema=CONFIG,
)

framework = sa.Table(
    "Framework",
    metadata,
    _required("Fingerprint", NAME),
    _required("HashFormat", INTEGER),
    _required("InstalledAt", MOMENT),
    schema=CONFIG,
)

definitions = sa.Table(
    "Definitions",
    metadata,
    sa.Column("ObjectId", ID, primary_key=True),
    _required("Kind", WORD),
    _required("Version", INTEGER),
    _required("Definition", TEXT),
    schema=CHANGE,
)

journal = sa.Table(
    "Journal",
    metadata,
    _serial("JournalId"),
    _required("AppliedAt", MOMENT),
    _required("Actor", NAME),
    _required("ObjectId", ID),
    sa.Column("DefinitionBefore", TEXT),
    sa.Column("DefinitionAfter", TEXT),
    _required("Summary", TEXT),
    _required("Script", TEXT),
    schema=CHANGE,
)

sources = sa.Table(
    "Sources",
    metadata,
    sa.Column("SourceId", ID, primary_key=True),
    _required("Source", NAME),
    _required("SourceType", WORD),
    sa.Column("Connection", TEXT),
    sa.Column("IntegrationRuntime", NAME),
    sa.Column("CredentialsExpireOn", sa.Date),
    sa.Column("RefreshedAt", MOMENT),
    _counter("DictionaryTables"),
    schema=LOAD_MANAGEMENT,
)

dictionary = sa.Table(
    "Dictionary",
    metadata,
    sa.Column("SourceId", ID, primary_key=True),
    sa.Column("TableNumber", INTEGER, primary_key=True),
    sa.Column("Position", INTEGER, primary_key=True),
    _required("Source", NAME),
    _required("SourceSchema", NAME),
    _required("SourceTable", NAME),
    _required("SourceColumn", NAME),
    _required("DataType", NAME),
    _required("NativeType", TEXT),
    _required("IsNullable", FLAG),
    _required("IsKey", FLAG),
    _required("IsView", FLAG),
    sa.Column("EstimatedRows", COUNT),
    sa.Column("TableFacts", TEXT),  # On a table's first column: its keys, relations and hints, as JSON.
    sa.Index("Dictionary_Table", "SourceId", "SourceTable"),
    schema=LOAD_MANAGEMENT,
)
is_first_column = dictionary.c.Position == inline(1)

used_tables = sa.Table(
    "UsedTables",
    metadata,
    _serial("TableId", INTEGER),
    # Derived from the definition, by `apply`.
    sa.Column("ObjectId", ID, nullable=False, unique=True),
    _required("IsActive", FLAG),
    _counter("Revision"),
    _required("SourceId", ID),
    _required("Source", NAME),
    _required("SourceSchema", NAME),
    _required("SourceTable", NAME),
    _required("Target", NAME),
    sa.Column("TargetKey", NAME, nullable=False, unique=True),
    _required("LoadType", WORD),
    _required("SchemaHIS", NAME),
    _required("SchemaStage", NAME),
    _required("keepStage", FLAG),
    _required("ShrinkGuard", FLAG),
    _required("HasKey", FLAG),
    sa.Column("DeltaKind", WORD),
    _required("DeltaIsTracked", FLAG),
    sa.Column("Overlap", sa.Numeric(21, 6)),
    sa.Column("LoadFilter", TEXT),
    sa.Column("FileName", NAME),
    sa.Column("Tags", TEXT),  # With commas between them.
    _required("SelectScript", TEXT),
    _required("WindowScript", TEXT),
    sa.Column("WhereWord", WORD),  # These two are NULL for SQL.
    sa.Column("AndWord", WORD),
    sa.Column("RangesScript", TEXT),
    _required("RangesNeedSnapshot", FLAG),
    _required("CeilingIsSettled", FLAG),
    _required("RowsPerRange", COUNT),
    sa.Column("EstimatedRows", COUNT),  # Of the source's table, roughly as it was last seen.
    # For Data Factory's Copy: what goes around DeltaScript, and which column goes where.
    _required("NeedsPreparing", FLAG),  # Yres reads its source, and the Copy takes what Yres has prepared.
    _required("CopyOpening", TEXT),
    _required("CopyClosing", TEXT),
    _required("CopyMapping", TEXT),
    _required("LandingTable", NAME),
    _required("MergeProcedure", NAME),
    _required("Layout", TEXT),
    sa.Column("IsPaused", FLAG, nullable=False, server_default=sa.text("0")),  # In this environment only.
    # The state of its history.
    sa.Column("LatestRecord", NAME),
    _counter("WatermarkEpoch"),  # Rises when an edit clears the watermark, so that no rollback brings it back.
    sa.Column("LastEtlDate", MOMENT),
    _counter("LastRowId"),
    _counter("CurrentRows"),
    _counter("Versions"),
    _counter("RollbackFloor"),  # The last load that cannot be rolled back.
    sa.Column("RollbackFloorReason", NAME),
    sa.Column("RecentLoads", WORD),  # S or F for each of the last ten loads.
    sa.Column("LoadedAt", MOMENT),
    sa.Column("ChangedAt", MOMENT),
    # What the source last showed that the table has not followed.
    sa.Column("SeenShape", TEXT),
    sa.Column("SeenAt", MOMENT),
    sa.Index("UsedTables_Source", "SourceId", "SourceTable"),
    schema=LOAD_MANAGEMENT,
)

used_columns = sa.Table(
    "UsedColumns",
    metadata,
    sa.Column("TableId", INTEGER, primary_key=True),
    sa.Column("Position", INTEGER, primary_key=True),
    _required("SourceColumn", NAME),
    _required("TargetColumn", NAME),
    _required("DataType", NAME),
    _required("IsKey", FLAG),
    _required("Rowhash", FLAG),
    _required("IsRetired", FLAG),
    schema=LOAD_MANAGEMENT,
)

load_log = sa.Table(
    "LoadLog",
    metadata,
    _serial("LoadId"),
    _required("RunId", ID),
    _required("TableId", INTEGER),
    _required("Target", NAME),
    _required("LoadType", WORD),
    sa.Column("Override", WORD),  # The load type that the run asked for instead of the table's own.
    _required("LoadStatus", WORD),
    _required("AllowShrink", FLAG),
    sa.Column("LoadFilter", TEXT),
    _required("PlannedAt", MOMENT),
    sa.Column("StartTime", MOMENT),
    sa.Column("CopiedAt", MOMENT),
    sa.Column("EndTime", MOMENT),
    sa.Column("LeaseUntil", MOMENT),
    sa.Column("ETL_Date", MOMENT),
    sa.Column("WindowStart", NAME),
    sa.Column("DeltaScript", TEXT),
    sa.Column("Config", TEXT),
    sa.Column("PreparedFrom", NAME),  # The upload whose rows were made ready for Data Factory.
    sa.Column("ExpectedRows", COUNT),  # A guess at what Copied will reach.
    sa.Column("Ranges", INTEGER),  # In how many parts it is copied, if not whole.
    sa.Column("DeltaCeiling", NAME),  # The source's highest numeric delta value before the first of them.
    *(_counter(name) for name in ("Copied", "New", "Delta", "Closed", "Warnings")),
    sa.Column("ErrorCode", WORD),
    sa.Column("ErrorMessage", TEXT),
    sa.Column("WatermarkBefore", NAME),
    sa.Column("WatermarkAfter", NAME),
    sa.Column("WatermarkEpoch", COUNT),
    sa.Column("RowIdBefore", COUNT),
    sa.Column("UndoneBy", WORD),
    sa.Column("UndoneAt", MOMENT),
    sa.Index("LoadLog_Table", "TableId", "LoadId"),
    sa.Index("LoadLog_Run", "RunId"),
    # For readers of the monitoring views.
    sa.Index("LoadLog_Target", "Target", "LoadId"),
    sa.Index("LoadLog_Start", "StartTime"),
    schema=LOAD_MANAGEMENT,
)


def is_load(load_id: int) -> Expr:
    """For an id that a user gave, which may not even fit the column."""
    return load_log.c.LoadId == load_id if 0 < load_id < 2**63 else sa.false()


def is_active(loads: sa.FromClause = load_log) -> Expr:
    return loads.c.LoadStatus.in_([inline(status.value) for status in ACTIVE])


def is_active_load(loads: sa.FromClause = load_log) -> Expr:
    return is_active(loads) & (loads.c.LoadType != inline(ARCHIVING))


index_where("LoadLog_OnePerTable", load_log.c.TableId, where=is_active_load(), unique=True)
index_where("LoadLog_Active", load_log.c.LoadId, where=is_active())
# A load that succeeds never enters this one.
_did_not_load = load_log.c.LoadStatus.in_([inline("FAILED"), inline("SKIPPED")])
index_where("LoadLog_NotLoaded", load_log.c.LoadStatus, load_log.c.LoadId, where=_did_not_load)
index_where("Dictionary_Listing", dictionary.c.SourceId, dictionary.c.TableNumber, where=is_first_column)

# The ranges that have started. Those of ended loads go when the next load is split.
load_ranges = sa.Table(
    "LoadRanges",
    metadata,
    sa.Column("LoadId", COUNT, primary_key=True),
    sa.Column("RangeNumber", INTEGER, primary_key=True),
    sa.Column("Copied", COUNT),  # NULL until it has ended.
    schema=LOAD_MANAGEMENT,
)

# Each version of a file, under the first load that took it.
loaded_files = sa.Table(
    "LoadedFiles",
    metadata,
    sa.Column("LoadId", COUNT, primary_key=True),
    sa.Column("Position", INTEGER, primary_key=True),
    _required("FileName", TEXT),
    _required("Version", NAME),
    schema=LOAD_MANAGEMENT,
)

pipelines = sa.Table(
    "LS_Pipeline",
    metadata,
    _serial("RunNumber"),
    sa.Column("RunId", ID, nullable=False, unique=True),
    _required("Pipeline", NAME),
    _required("Status", WORD),
    sa.Column("RequestedBy", NAME),
    sa.Column("Request", TEXT),
    sa.Column("FactoryRunId", NAME),
    _required("StartTime", MOMENT),
    sa.Column("EndTime", MOMENT),
    sa.Column("ErrorMessage", TEXT),
    # The totals of its loads, once it has ended.
    *(
        sa.Column(name, COUNT)
        for name in ("Tables", "Finished", "Failed", "Skipped", "Copied", "New", "Delta", "Closed")
    ),
    sa.Index("LS_Pipeline_Status", "Status", "RunNumber"),
    schema=MONITORING,
)

steps = sa.Table(
    "LS_Trans",
    metadata,
    _serial("StepId"),
    _required("RunId", ID),
    sa.Column("LoadId", COUNT),
    _required("Step", NAME),
    _required("DateTime", MOMENT),
    _required("Status", WORD),
    sa.Column("Log", TEXT),
    sa.Column("Rows", COUNT),
    sa.Index("LS_Trans_Load", "LoadId", "RunId"),
    schema=MONITORING,
)

events = sa.Table(
    "TableEvents",
    metadata,
    _serial("EventId"),
    _required("TableId", INTEGER),
    _required("DateTime", MOMENT),
    _required("Kind", WORD),
    _required("Message", TEXT),
    _required("Actor", NAME),
    sa.Column("IsAboutColumns", FLAG),
    sa.Index("TableEvents_Table", "TableId", "EventId"),
    schema=MONITORING,
)

# The runs that asked for a service tier. They stay until the database is seen to be back.
tier_holds = sa.Table(
    "TierHolds",
    metadata,
    _serial("HoldId"),
    sa.Column("RunId", ID, nullable=False, unique=True),
    sa.Column("RevertToTier", NAME),
    _required("TierBefore", NAME),
    schema=CONFIG,
)

# The tier that Azure is moving the database to, if any.
tier_change = sa.Table(
    "TierChange", metadata, _required("Tier", NAME), _required("PendingUntil", MOMENT), schema=CONFIG
)

# What Data Factory copied from a source in answer to a question, until it has been read.
catalogue_rows = sa.Table(
    "yres$Catalogue",
    metadata,
    _required("RequestId", NAME),
    _required("CopiedAt", MOMENT),
    _required("Position", COUNT),
    _required("Answer", TEXT),
    schema=LANDING,
)

# Connections that await their test. Their secrets are in the vault.
trials = sa.Table(
    "SourceTrials",
    metadata,
    sa.Column("TrialId", ID, primary_key=True),
    _required("Purpose", WORD),
    _required("Source", NAME),
    _required("SourceType", WORD),
    _required("Connection", TEXT),
    sa.Column("IntegrationRuntime", NAME),
    sa.Column("CredentialsExpireOn", sa.Date),
    _required("CreatedAt", MOMENT),
    schema=LOAD_MANAGEMENT,
)

# The factory runs that the control plane wants, or follows.
factory_requests = sa.Table(
    "FactoryRequests",
    metadata,
    sa.Column("RequestId", ID, primary_key=True),
    _required("Purpose", WORD),
    sa.Column("RunId", ID),
    sa.Column("Source", NAME),
    sa.Column("Subject", TEXT),
    _required("Pipeline", NAME),
    _required("Parameters", TEXT),
    _required("Status", WORD),
    _required("CreatedAt", MOMENT),
    sa.Column("SentAt", MOMENT),
    sa.Column("EndedAt", MOMENT),
    sa.Column("FactoryRunId", NAME),
    sa.Column("ErrorMessage", TEXT),
    schema=LOAD_MANAGEMENT,
)

# What Yres has put in the factory.
published = sa.Table(
    "Published",
    metadata,
    sa.Column("Kind", WORD, primary_key=True),
    sa.Column("Name", NAME, primary_key=True),
    sa.Column("Digest", NAME),
    sa.Column("ETag", NAME),
    schema=CONFIG,
)

# Background work that one process does at a time.
chores = sa.Table(
    "Chores",
    metadata,
    sa.Column("Chore", WORD, primary_key=True),
    sa.Column("Digest", NAME),
    sa.Column("TriedAt", MOMENT),
    sa.Column("ErrorMessage", TEXT),
    schema=CONFIG,
)

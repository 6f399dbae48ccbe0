"""A large estate's logs, as SQL for a warehouse whose tables exist. Every value follows from a row's number."""

BUSY_TABLE = 1  # It has half of the runs of one.
EVERY_500TH_RUN = 500  # It loads all tables.
STEPS = (
    *("Start load", "Check structure", "Copy to STAGE", "Copy to STAGE", "Compare", "Close versions"),
    *("Insert versions", "Load DWH", "Truncate STAGE", "End load"),
)


def source_tables(schema: str, count: int) -> str:
    columns = "id int PRIMARY KEY, name varchar(50), amount numeric(12, 2), updated timestamp"
    return f"CREATE SCHEMA {schema};" + "".join(f"CREATE TABLE {schema}.t{n:04} ({columns});" for n in range(count))


def runs(count: int) -> str:
    """Five minutes apart. The last one loads all tables, and is under way."""
    return f"""INSERT INTO Monitoring.LS_Pipeline (RunId, Pipeline, Status, RequestedBy, Request, StartTime, EndTime)
        SELECT gen_random_uuid(), CASE WHEN is_full THEN 'Dynamic' ELSE 'Direct' END || ' Workflow YRES',
            CASE WHEN n = {count} THEN 'RUNNING' ELSE 'SUCCEEDED' END, 'scheduler@example.com',
            CASE WHEN is_full THEN '{{}}' ELSE json_build_object('target', Target)::text END,
            started, CASE WHEN n < {count} THEN started + interval '4 minutes' END
        FROM generate_series(1, {count}) n
        CROSS JOIN LATERAL (SELECT ({count} - n) % {EVERY_500TH_RUN} = 0 AS is_full,
            localtimestamp - ({count} - n + 1) * interval '5 minutes' AS started) run
        JOIN LoadManagement.UsedTables ON TableId = CASE WHEN n % 2 = 0 THEN {BUSY_TABLE}
            ELSE 1 + n / 2 % (SELECT count(*) FROM LoadManagement.UsedTables) END
        ORDER BY n"""


def loads(tables: int) -> str:
    """One in 200 failed and one in 1,000 was undone, but none of the busy table's. None was skipped.

    The run under way is halfway and fills every slot, so no runner takes its waiting loads.
    """
    return f"""INSERT INTO LoadManagement.LoadLog (RunId, TableId, Target, LoadType, LoadStatus, AllowShrink, PlannedAt,
            StartTime, CopiedAt, EndTime, LeaseUntil, ETL_Date, DeltaScript, Config, Copied, New, Delta, ErrorCode,
            ErrorMessage, RowIdBefore, ExpectedRows, UndoneBy, UndoneAt)
        SELECT RunId, TableId, Target, LoadType, outcome, 0, run.StartTime, started,
            ended - interval '1 second', ended,
            CASE WHEN outcome = 'RUNNING' THEN localtimestamp + interval '1 day' END,
            started, SelectScript, Definition, CASE WHEN started IS NULL THEN 0 ELSE 1000 + TableId END,
            CASE WHEN outcome = 'SUCCEEDED' THEN dice % 7 ELSE 0 END,
            CASE WHEN outcome = 'SUCCEEDED' THEN dice % 11 ELSE 0 END,
            CASE WHEN outcome = 'FAILED' THEN 'source' END,
            CASE WHEN outcome = 'FAILED' THEN 'The source closed the connection.' END, 0, 3000,
            CASE WHEN dice = 999 AND outcome = 'SUCCEEDED' THEN 'ROLLBACK' END,
            CASE WHEN dice = 999 AND outcome = 'SUCCEEDED' THEN ended END
        FROM (
            SELECT run.*, TableId AS chosen FROM Monitoring.LS_Pipeline run, LoadManagement.UsedTables
            WHERE Request = '{{}}'
            UNION ALL SELECT run.*, TableId FROM Monitoring.LS_Pipeline run
            JOIN LoadManagement.UsedTables ON Target = Request::json ->> 'target'
        ) run
        JOIN LoadManagement.UsedTables ON TableId = chosen
        JOIN Change.Definitions USING (ObjectId)
        CROSS JOIN (SELECT SettingValue::int AS slots FROM Config.Settings WHERE SettingName = 'ParallelLoads') setting
        CROSS JOIN LATERAL (
            SELECT CASE WHEN TableId = {BUSY_TABLE} THEN 500 ELSE (RunNumber * 37 + TableId * 101) % 1000 END AS dice
        ) thrown
        CROSS JOIN LATERAL (SELECT CASE
            WHEN Status = 'RUNNING' AND TableId > {tables // 2} + slots THEN 'PLANNED'
            WHEN Status = 'RUNNING' AND TableId > {tables // 2} THEN 'RUNNING'
            WHEN dice < 5 THEN 'FAILED' ELSE 'SUCCEEDED' END AS outcome) fate
        CROSS JOIN LATERAL (
            SELECT CASE WHEN outcome <> 'PLANNED' THEN run.StartTime + TableId * interval '0.1 seconds' END AS started
        ) beginning
        CROSS JOIN LATERAL (
            SELECT CASE WHEN outcome <> 'RUNNING' THEN started + interval '3 seconds' END AS ended
        ) ending
        ORDER BY RunNumber, TableId"""


OUTCOMES = """
    UPDATE Monitoring.LS_Pipeline run SET Status = CASE WHEN failures > 0 THEN 'FAILED' ELSE Status END,
        (Tables, Finished, Failed, Skipped, Copied, New, Delta, Closed) = (loads, loads, failures, 0, c, n, d, 0)
    FROM (SELECT RunId, count(*) loads, count(ErrorCode) failures, sum(Copied) c, sum(New) n, sum(Delta) d
        FROM LoadManagement.LoadLog GROUP BY RunId) totals
    WHERE totals.RunId = run.RunId AND Status = 'SUCCEEDED';
    UPDATE LoadManagement.UsedTables used SET LoadedAt = localtimestamp, CurrentRows = 1000 + TableId,
        ChangedAt = localtimestamp - TableId * interval '1 hour', Versions = 5000 + TableId,
        RecentLoads = (SELECT string_agg(left(LoadStatus, 1), '' ORDER BY LoadId) FROM (
            SELECT * FROM LoadManagement.LoadLog WHERE TableId = used.TableId AND EndTime IS NOT NULL
            ORDER BY LoadId DESC LIMIT 10) recent)"""

STEP_LOG = f"""
    INSERT INTO Monitoring.LS_Trans (RunId, LoadId, Step, DateTime, Status, Log, Rows)
    SELECT RunId, LoadId, unnest(ARRAY{list(STEPS)}), StartTime, 'SUCCEEDED', LoadType, Copied
    FROM LoadManagement.LoadLog WHERE StartTime IS NOT NULL;
    INSERT INTO Monitoring.LS_Trans (RunId, Step, DateTime, Status)
    SELECT RunId, unnest(ARRAY['Start workflow', 'Get tables', 'End workflow']), StartTime, 'SUCCEEDED'
    FROM Monitoring.LS_Pipeline"""


def events(count: int) -> str:
    return f"""INSERT INTO Monitoring.TableEvents (TableId, DateTime, Kind, Message, Actor)
        SELECT {BUSY_TABLE}, localtimestamp, 'STRUCTURE', 'Added the column extra' || n, 'scheduler@example.com'
        FROM generate_series(1, {count}) n"""


def dictionary(source: str, tables: int) -> str:
    """Tables of 25 columns that were never added."""
    return f"""INSERT INTO LoadManagement.Dictionary (SourceId, TableNumber, Position, Source, SourceSchema,
            SourceTable, SourceColumn, DataType, NativeType, IsNullable, IsKey, IsView, EstimatedRows)
        SELECT SourceId, DictionaryTables + n, p, Source, 'unused', 'other' || n, 'column' || p, 'integer', 'integer',
            0, (p = 1)::int, 0, n
        FROM LoadManagement.Sources, generate_series(1, {tables}) n, generate_series(1, 25) p WHERE Source = '{source}';
        UPDATE LoadManagement.Sources SET DictionaryTables = DictionaryTables + {tables} WHERE Source = '{source}'"""


def audit_and_jobs(slug: str, count: int) -> str:
    """For the control database."""
    return f"""INSERT INTO audit_auditentry (organization_id, at, actor, token, environment, action, subject, details)
        SELECT id, now(), 'scheduler@example.com', 'scheduler', 'dev', 'run.start', gen_random_uuid(),
            '{{"tables": 1, "filtered": false}}'
        FROM organizations_organization, generate_series(1, {count}) WHERE slug = '{slug}';
        CREATE TEMPORARY TABLE one_job AS SELECT job.* FROM jobs_job job
        JOIN organizations_organization org ON org.id = organization_id
        WHERE slug = '{slug}' ORDER BY job.id DESC LIMIT 1;
        ALTER TABLE one_job DROP id;
        INSERT INTO jobs_job SELECT nextval('jobs_job_id_seq'), one_job.*
        FROM one_job, generate_series(1, {count // 10})"""

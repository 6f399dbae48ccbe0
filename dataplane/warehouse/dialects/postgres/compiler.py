"""SQLAlchemy's PostgreSQL dialect, with names folded as PostgreSQL folds unquoted ones, and our templates."""

from typing import Any

from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg, PGIdentifierPreparer_psycopg

from dataplane.warehouse.dialects.base import TemplateCompiler

RAISED = "YR001"

TEMPLATES = {
    # Expressions
    "utc_now": "(clock_timestamp() AT TIME ZONE 'UTC')",
    "statement_time": "(statement_timestamp() AT TIME ZONE 'UTC')",
    "add_seconds": "({0} + make_interval(secs => {1}))",
    "add_microsecond": "({0} + interval '1 microsecond')",
    "seconds_between": "CAST(extract(epoch FROM {1} - {0}) AS float8)",
    "date_text": "to_char(CAST({0} AS timestamp), 'YYYY-MM-DD')",
    "timestamp_text": """to_char({0}, 'YYYY-MM-DD"T"HH24:MI:SS.US')""",
    "number_text": "CAST({0} AS text)",
    "text_number": "CAST({0} AS numeric)",
    "plain_number": "CAST(trim_scale({0}) AS text)",
    "is_finite": "CAST({0} > '-Infinity' AND {0} < 'Infinity' AS integer)",
    "next_number": "row_number() OVER ()",
    "table_size": "pg_total_relation_size(to_regclass({0}))",
    "has_table": "(SELECT count(*) FROM pg_tables WHERE schemaname = lower({0}) AND tablename = lower({1}))",
    "position": "strpos({0}, {1})",
    "call_text": "concat('CALL ', {0}, '(', {1}, ')')",
    "service_tier": "CAST(NULL AS text)",
    # Statements in routines
    "scale_database": "RAISE EXCEPTION 'Only Azure SQL has service tiers.';",
    "set": "{0} := {1};",
    "row_count": "GET DIAGNOSTICS {0} = ROW_COUNT;",
    "fail": f"RAISE EXCEPTION USING ERRCODE = '{RAISED}', MESSAGE = {{0}};",
    "lock": "PERFORM pg_advisory_xact_lock({0});",
    "create_temporary": "CREATE TEMPORARY TABLE {0} AS {1};",
    # A table with pages may hold rows that an older snapshot still sees, so it is never swapped.
    "fill": """IF {0} AND pg_relation_size(CAST({1} AS regclass)) = 0 THEN
  CREATE TABLE {2} AS {3};
  IF NOT {4} THEN
    {5};
    DROP TABLE {2};
  END IF;
ELSE
  {6};
END IF;""",
    "analyze": "ANALYZE (SKIP_LOCKED) {0} ({1});",
    "tag_session": "PERFORM set_config('application_name', concat('yres', ' load ' || {0}), false);",
    # TRUNCATE costs more than deleting a few rows, and must not wait for a reader.
    "clear_landing": """BEGIN
  IF {3} AND pg_relation_size(CAST({0} AS regclass)) > 1048576 THEN
    EXECUTE format('LOCK TABLE %1$s NOWAIT; TRUNCATE %1$s', {0});
  END IF;
EXCEPTION WHEN lock_not_available THEN NULL;
END;
EXECUTE format('DELETE FROM %s WHERE %I <= $1', {0}, {1}) USING {2};""",
    "clear_range": "EXECUTE format('DELETE FROM %s WHERE %I = $1', {0}, {1}) USING {2};",
    # Statements of their own
    "begin": "BEGIN; SET LOCAL lock_timeout = '{0}s'",
    "end_sessions": """SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
  AND application_name = 'yres load {0}'""",
    "commit": "COMMIT",
    "rollback": "ROLLBACK",
    "take_lock": "SELECT pg_advisory_xact_lock({0})",
    "add_column": "ALTER TABLE {0} ADD COLUMN {1} {2}",
    "change_type": "ALTER TABLE {0} ALTER COLUMN {1} TYPE {2} USING CAST({1} AS {2})",
    "move_table": "ALTER TABLE {0} SET SCHEMA {1}",
}


def folded(name: str) -> str:
    return name.encode().lower().decode()


class Preparer(PGIdentifierPreparer_psycopg):
    def quote(self, ident: str) -> str:
        return self.quote_identifier(folded(ident))


class Compiler(TemplateCompiler, PGCompiler_psycopg):
    templates = TEMPLATES


class Renderer(PGDialect):
    preparer = Preparer
    statement_compiler: Any = Compiler


class Driver(PGDialect_psycopg):
    supports_statement_cache = True
    preparer = Preparer
    statement_compiler: Any = Compiler


registry.register("postgresql.yres", __name__, Driver.__name__)

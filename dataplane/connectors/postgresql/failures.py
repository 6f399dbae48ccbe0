"""The driver's errors in our own words. Its text can hold row values, so that goes in `detail` only."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg import errors

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.sql.failures import Cause
from dataplane.errors import SourceError

# A failed connection has no SQLSTATE, only text. Each entry is a phrase of it, the setting at fault and the message.
_CONNECT_FAILURES = (
    ("password authentication failed", "password", "{} refused the user name or password. Check both."),
    ("no password supplied", "password", "{} asks for a password. Enter it."),
    ("not permitted to log in", "user", "The user may not log in to {}. Give it LOGIN, or use another user."),
    ("permission denied for database", "user", "The user may not connect to that database on {}. Grant it CONNECT."),
    ("too many", None, "{} has no connection left for this user. Try again later, or raise its limit."),
    ("slots are reserved", None, "{} has no connection left for this user. Try again later, or raise its limit."),
    ('FATAL:  database "', "database", "{} has no database of that name that takes connections. Check the name."),
    ('FATAL:  role "', "user", "{} has no user of that name. Check the name."),
    ("pg_hba.conf", None, "{} does not let this user in from Yres's address. Allow it in the server's pg_hba.conf."),
    ("the database system is", None, "{} is starting or stopping. Try again later."),
    ("does not support SSL", "sslmode", "{} does not offer SSL. Switch it on there, or choose the SSL mode prefer."),
    ("certificate", "sslmode", "The certificate of {} cannot be verified. Check the host name, or choose require."),
    ("authentication method requirement", None, "{} asks for a login method other than a password. Allow passwords."),
    ("FATAL:", None, "{} refused the connection. Check the database, user and password."),
    ("", "host", "No PostgreSQL server answers at {}. Check the host and port, and that no firewall is in the way."),
)
# A lost connection, a conflict with another session, a lock that was not granted, and an operator's act.
_PASSING_STATES = ("08", "40", "55P03", "57")


def connect_failure(error: psycopg.Error, address: str) -> SourceError:
    field, message = next((field, message) for phrase, field, message in _CONNECT_FAILURES if phrase in str(error))
    kind = SourceInterrupted if field in (None, "host") else SourceError
    return kind(message.format(address), field=field, detail=str(error))


@contextmanager
def explained(subject: str, *, filtered: bool = False) -> Iterator[None]:
    """Turn the driver's errors while reading `subject` into SourceErrors."""
    try:
        yield
    except (errors.UndefinedTable, errors.InvalidSchemaName, errors.WrongObjectType):
        raise Cause.GONE.error(subject) from None
    except psycopg.Error as error:
        passes = isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(_PASSING_STATES)
        kind = SourceInterrupted if passes else SourceError
        raise kind(_cause(error, subject, filtered), detail=str(error)) from None


def _cause(error: psycopg.Error, subject: str, filtered: bool) -> str:
    match error:
        case errors.InsufficientPrivilege() if error.diag.source_function == "check_enable_rls":
            return (
                f"Row-level security could hide rows of {subject}, which would then look deleted. Give the source's "
                "user BYPASSRLS, or load a view that shows the rows you want."
            )
        case errors.InsufficientPrivilege():
            return f"The source's user may not read {subject}. Grant it SELECT on that, and USAGE on its schema."
        case errors.LockNotAvailable() | errors.DeadlockDetected():
            return f"Another session at the source keeps {subject} locked. Try again when it has finished."
        case errors.ObjectNotInPrerequisiteState() if error.diag.source_function == "ExecOpenScanRelation":
            return f"{subject} reads a materialized view that has not been filled. Refresh that at the source."
        case errors.QueryCanceled() | errors.SerializationFailure():
            return f"The source cancelled the reading of {subject}. Try again; on a standby, set hot_standby_feedback."
        case errors.CharacterNotInRepertoire() | errors.UntranslatableCharacter():
            return f"{subject} holds text that cannot be converted to UTF-8. Correct it, or leave its column out."
        case psycopg.OperationalError() if (error.sqlstate or "08").startswith(("08", "57")):
            return f"The connection to the source was lost while reading {subject}. Check the server, and try again."
        case psycopg.ProgrammingError() | psycopg.DataError() if filtered:
            return f"The source rejected the query on {subject}. Check the load filter, and the view if it is one."
    return f"The source could not read {subject} (SQLSTATE {error.sqlstate}). Correct the cause there, and try again."

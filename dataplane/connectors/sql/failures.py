"""A driver's errors in our own words. Its text can hold row values, so that goes in `detail` only."""

from enum import Enum

from dataplane.connectors.base import SourceInterrupted
from dataplane.errors import SourceError


class Cause(Enum):
    """The message, in which {} is the server or the table; the setting at fault; and whether it may pass."""

    UNREACHABLE = "No server answers at {}. Check the host and port, and that no firewall is in the way.", "host", True
    LOGIN = "{} refused the user name or password. Check both.", "password", False
    DATABASE = "{} has no database of that name that this user may open. Check the name.", "database", False
    TLS = "No trusted, encrypted connection to {} could be made. Check its certificate, or the encryption.", None, False
    REFUSED = "{} refused the connection. Check the database, user and password.", None, False
    BUSY = "{} takes no more connections now. Try again later, or raise its limit.", None, True
    GONE = (
        "The source has no table or view {} with columns to read. Check the name and its letter case; if it was "
        "dropped or renamed, restore it or remove the table from Yres.",
        None,
        False,
    )
    DENIED = "The source's user may not read {}. Grant it SELECT on that.", None, False
    LOCKED = "Another session at the source keeps {} locked. Try again when it has finished.", None, True
    CANCELLED = "The source cancelled the reading of {}. Try again.", None, True
    LOST = "The connection to the source was lost while reading {}. Check the server, and try again.", None, True
    ENCODING = "{} holds text that cannot be converted to UTF-8. Correct it, or leave its column out.", None, False
    REJECTED = "The source rejected the query on {}. Check the load filter, and the view if it is one.", None, False

    def error(self, subject: str, detail: str = "") -> SourceError:
        message, field, may_pass = self.value
        return (SourceInterrupted if may_pass else SourceError)(message.format(subject), field=field, detail=detail)

"""A service's time, from the Date header of an answer."""

from datetime import UTC, datetime, timedelta
from email.utils import mktime_tz, parsedate_tz

from dataplane.connectors.base import SourceClock
from dataplane.connectors.http import WholeAnswer


def clock_of(answer: WholeAnswer) -> SourceClock | None:
    """Its zone is unknown, so its wall clock is taken to be the earliest on earth."""
    moment = parsedate_tz(answer.headers.get("Date", ""))
    if moment is None:
        return None
    utc = datetime.fromtimestamp(mktime_tz(moment), UTC).replace(tzinfo=None)
    return SourceClock(local=utc - timedelta(hours=12), utc=utc)

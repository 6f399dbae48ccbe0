"""A delta load's window as a query parameter."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import floor

from dataplane.connectors.rest.options import START, RestOptions


def window_query(options: RestOptions, start: str | None) -> dict[str, str]:
    """It asks from one step earlier, so that an API whose bound is exclusive leaves nothing out."""
    value = start and options.window_parameter and (_moment(options, start) if "-" in start[1:] else _number(start))
    return {options.window_parameter: options.window_value.replace(START, value)} if value else {}


def _number(start: str) -> str | None:
    """An API may refuse a negative id, and without the parameter it gives at least as much."""
    earlier = floor(Decimal(start)) - 1
    return str(earlier) if earlier >= 0 else None


def _moment(options: RestOptions, start: str) -> str:
    is_date = len(start) == len(str(date.min))
    step = timedelta(days=1) if is_date or options.window_format == "date" else timedelta(seconds=1)
    moment = datetime.fromisoformat(start.removesuffix("Z")).replace(microsecond=0) - step
    if options.window_format.startswith("unix"):
        seconds = int(moment.replace(tzinfo=UTC).timestamp())
        return str(seconds if options.window_format == "unix_seconds" else seconds * 1000)
    if step.days:
        return moment.date().isoformat()
    return moment.isoformat() + ("Z" if start.endswith("Z") else "")

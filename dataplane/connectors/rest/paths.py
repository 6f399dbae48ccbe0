"""Finding things in an answer, by paths such as `data.items` and `data.-1.id`."""

import re
from contextlib import suppress
from typing import Any

from dataplane.errors import SourceError

ABSENT: Any = object()
WHOLE_ANSWER = "$"


def find(value: Any, path: str) -> Any:
    """A key may hold dots itself, as `@odata.nextLink` does."""
    if not path:
        return value
    if isinstance(value, dict):
        for key in sorted((key for key in value if f"{path}.".startswith(f"{key}.")), key=len, reverse=True):
            if (found := find(value[key], path[len(key) + 1 :])) is not ABSENT:
                return found
    index, _, rest = path.partition(".")
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", index):
        with suppress(IndexError):
            return find(value[int(index)], rest)
    return ABSENT


def records_in(body: Any, path: str) -> list[Any]:
    """A path that leads nowhere fails: an error that comes as 200 must not pass for the end of the data."""
    found = body if path == WHOLE_ANSWER else find(body, path)
    if isinstance(found, list):
        return found
    if found is None or body in ({}, [], None):
        return []
    if path and isinstance(found, dict):
        return [found]
    problem = f"has no records at '{path}'" if path else "is not a list of records"
    lists = ", ".join(_lists(body)[:10])
    raise SourceError(
        f"The answer {problem}. Set the table's records path to where they are, or to {WHOLE_ANSWER} if the answer is "
        "one record.",
        field="read_options",
        detail=f"It has lists at: {lists}." if lists else f"It starts with {str(body)[:300]}",
    )


def _lists(value: Any, prefix: str = "") -> list[str]:
    if not isinstance(value, dict) or prefix.count(".") > 3:
        return []
    return [
        path
        for key, item in value.items()
        for path in ([prefix + key] if isinstance(item, list) else _lists(item, f"{prefix}{key}."))
    ]

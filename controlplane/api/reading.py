"""What a request brings: its JSON body and its query."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from django.http import HttpRequest
from pydantic import Field
from pydantic_core import from_json

from controlplane.bodies import RequestBody
from controlplane.paging import slice_of
from dataplane.definitions import Strict
from dataplane.errors import Invalid
from dataplane.records import Page
from dataplane.warehouse.paging import position

Item = TypeVar("Item")

MAX_BODY_BYTES = 2 * 10**6

# Fields of the interface whose feature is not there: the value that asks for nothing more, and the answer to any other.
_UNSUPPORTED: dict[str, tuple[object, str]] = {
    "platforms": (["DWH"], 'Tables load into the warehouse only. Leave it out, or send ["DWH"].'),
    "change": (None, "Edits take effect directly and belong to no change. Leave it out."),
}


class Nothing(Strict):
    """Stands in where a call takes no body or query, so that whatever is sent gets refused."""


class Paging(Strict):
    cursor: str | None = Field(default=None, max_length=1000, description="Part of the previous page's `next`.")
    limit: int = Field(default=100, ge=1, le=1000)

    @property
    def reach(self) -> int:
        """How many items `of` needs to see."""
        return position(self.cursor or "0") + self.limit + 1

    def of(self, items: Sequence[Item]) -> Page[Item]:
        """This page of a list that is short enough to be read whole."""
        return slice_of(items, self.cursor, self.limit)


def json_object(request: HttpRequest, unsupported: Iterable[str]) -> dict[str, Any]:
    """Whatever its Content-Type. An empty body is an empty object."""
    raw = RequestBody(request).read(MAX_BODY_BYTES + 1)
    if len(raw) > MAX_BODY_BYTES:
        raise Invalid(f"The body is larger than {MAX_BODY_BYTES // 10**6} MB. Send less at a time.", code="too_large")
    try:
        body = from_json(raw or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Invalid('The body must be a JSON object, such as {"name": "value"}.')
    for field in unsupported:
        harmless, reason = _UNSUPPORTED[field]
        if body.pop(field, None) not in (None, harmless):
            raise Invalid(f"{field}: {reason}", code="unsupported", field=field)
    for field, value in body.items():
        if _holds_nul(value):
            raise Invalid(f"{field}: It holds a NUL character. Remove it.", field=field)
    return body


def _holds_nul(value: object) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(map(_holds_nul, value))
    return isinstance(value, str) and "\x00" in value

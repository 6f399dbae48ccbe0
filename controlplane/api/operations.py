"""A handler's annotations drive its parsing, its answer and its place in the OpenAPI document."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, update_wrapper
from types import NoneType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin, get_type_hints

from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse
from pydantic import TypeAdapter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from controlplane.api.reading import Nothing, json_object
from controlplane.bodies import RequestBody
from dataplane.definitions import Strict, parse
from dataplane.errors import Waiting
from dataplane.records import Page

Body = TypeVar("Body")
Handler = Callable[..., Any]

_PAUSES = (0.5, 1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Accepted(Generic[Body]):
    """A 202: the work as it stands, and where to poll it."""

    body: Body
    location: str


def api_url(name: str, **parts: object) -> str:
    return settings.PUBLIC_URL + reverse(f"api:{name}", kwargs=parts)


def _with_some_patience(handle: Handler) -> Any:
    """A source that answers through Data Factory gets a moment, before the caller is told to ask again."""
    for pause in _PAUSES:
        with suppress(Waiting):
            return handle()
        time.sleep(pause)
    return handle()


class Operation:
    """A handler takes the path's parts by name, and may take a `body` model, a `query` model or a raw `upload`."""

    def __init__(self, handler: Handler, status: int, unsupported: tuple[str, ...]) -> None:
        hints = get_type_hints(handler)
        returned = hints.pop("return")
        self.handler, self.status, self.unsupported, self.parameters = handler, status, unsupported, set(hints)
        self.body: type[Strict] = hints.get("body", Nothing)
        self.query: type[Strict] = hints.get("query", Nothing)
        self.answers: dict[int, TypeAdapter[Any] | None] = {}
        for answer in get_args(returned) if get_origin(returned) is Union else [returned]:
            if answer is NoneType:
                self.answers[204] = None
            elif get_origin(answer) is Accepted:
                self.answers[202] = TypeAdapter(get_args(answer)[0])
            else:
                self.answers[status] = TypeAdapter(answer)

    def call(self, view: object, request: Request, path_parts: dict[str, Any]) -> HttpResponse:
        given = {**path_parts, "query": parse(self.query, request.query_params.dict())}
        if "upload" in self.parameters:
            given["upload"] = RequestBody(request)
        elif request.method not in ("GET", "HEAD"):
            given["body"] = parse(self.body, json_object(request, self.unsupported))
        handle = partial(self.handler, view, **{name: given[name] for name in self.parameters})
        return self._answer(request, _with_some_patience(handle))

    def _answer(self, request: Request, result: Any) -> HttpResponse:
        status, headers = 204 if result is None else self.status, {"Cache-Control": "no-store"}
        if isinstance(result, Accepted):
            status, headers["Location"], result = 202, result.location, result.body
        if isinstance(result, Page) and result.next:
            here = settings.PUBLIC_URL + request.get_full_path()
            result = replace(result, next=replace_query_param(here, "cursor", result.next))
        if adapter := self.answers[status]:
            return HttpResponse(adapter.dump_json(result), "application/json", status, headers=headers)
        return Response(status=status, headers=headers)


def operation(status: int = 200, *, unsupported: tuple[str, ...] = ()) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        described = Operation(handler, status, unsupported)

        def method(view: object, request: Request, **path_parts: Any) -> HttpResponse:
            return described.call(view, request, path_parts)

        vars(method)["operation"] = described
        return update_wrapper(method, handler)

    return decorate

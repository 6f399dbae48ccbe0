"""Every entity of a set once, whether the server pages with links, caps its pages silently or does neither."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.http import Http, HttpError, PageGuard
from dataplane.errors import SourceError

Entity = dict[str, Any]
_V2_HEADERS = {"Accept": "application/json", "MaxDataServiceVersion": "2.0"}
_V4_HEADERS = {"Accept": "application/json;IEEE754Compatible=true, application/json;q=0.9", "OData-MaxVersion": "4.0"}
_LINKS_ONLY = "If the service pages by itself, set the table's paging to 'links'."


def value_at(entity: Entity, path: Sequence[str]) -> Any:
    value: Any = entity
    for name in path:
        value = value.get(name) if type(value) is dict else None
    return value


@dataclass(frozen=True)
class _Page:
    entities: list[Entity]
    link: str | None
    count: str  # Of the whole set, if version 4 gives it.


class Pager:
    def __init__(self, http: Http, url: str, query: Mapping[str, str], is_v2: bool, size: int) -> None:
        self._http, self._url, self._query, self._is_v2, self._size = http, url, query, is_v2, size
        self._headers = _V2_HEADERS if is_v2 else _V4_HEADERS | {"Prefer": f"odata.maxpagesize={size}"}
        self._guard = PageGuard()

    def by_links(self) -> Iterator[list[Entity]]:
        return (page.entities for page in self._linked(self._first({})))

    def by_any_means(self, key: Sequence[str]) -> Iterator[list[Entity]]:
        """Where no link leads on, `$skip` does. Version 2 has no other way than `$top` to ask for a page size."""
        paths = [name.split("/") for name in key]
        asked = {"$orderby": ",".join(key)} | ({"$top": str(self._size)} if self._is_v2 else {"$count": "true"})
        known: list[str] = []  # The keys of the page before, which started at `floor`.
        floor = position = overlap = 0
        while True:
            skip = start = position - overlap
            self._guard.visit(f"{position}-{overlap} after {known[-1:]}")
            first = self._first(asked | ({"$skip": str(skip)} if skip else {}))
            for page in self._linked(first):
                keys = [repr([value_at(entity, path) for path in paths]) for entity in page.entities]
                seen = set(known)
                if page is first and keys and keys == known and skip > floor:
                    raise SourceError(f"The service ignores $skip, so its pages repeat. {_LINKS_ONLY}")
                # A page begins with a row of the one before, unless rows were deleted and later ones moved up.
                if page is first and overlap and seen.isdisjoint(keys[:1]):
                    overlap = _further_back(overlap, position - floor)
                    break
                fresh = [entity for entity, key_ in zip(page.entities, keys, strict=True) if key_ not in seen]
                yield fresh
                is_last = page is first and len(keys) <= min(overlap, 1)
                if keys:
                    floor, position, known = skip, skip + len(keys), keys
                    skip = position
            else:
                if is_last or self._is_complete(first, start, position):
                    return
                overlap = 1 if fresh and len(known) > 1 else 0

    def _is_complete(self, first: _Page, start: int, end: int) -> bool:
        """Links lead to the end of the set, or of $top. Version 2's counts are too often those of one page."""
        if first.link:
            return not self._is_v2 or end - start != self._size
        return first.count.isdecimal() and end >= int(first.count)

    def _first(self, paging: Mapping[str, str]) -> _Page:
        try:
            return self._get(self._url, {**self._query, **paging})
        except HttpError as error:
            if not paging or error.answer.status not in (400, 501):
                raise
            raise SourceError(
                f"The service refused the query, which has the table's columns and filters, and {', '.join(paging)}. "
                f"Check the filters. {_LINKS_ONLY}",
                detail=error.detail,
            ) from None

    def _linked(self, page: _Page) -> Iterator[_Page]:
        yield page
        while page.link:
            self._guard.visit(page.link)
            page = self._get(page.link, {})
            yield page

    def _get(self, url: str, query: Mapping[str, str]) -> _Page:
        answer = self._http.get(url, query, self._headers)
        body = answer.json()
        body = body.get("d", body) if type(body) is dict else body
        body = body if type(body) is dict else {"results": body}  # Version 1 has a bare array.
        entities = body.get("results", body.get("value"))
        if type(entities) is not list or any(type(entity) is not dict for entity in entities):
            raise SourceError(
                "The service's answer holds no list of entities. Check that the address is the root of an OData "
                "service.",
                detail=answer.excerpt,
            )
        link = next((body[name] for name in ("@odata.nextLink", "@nextLink", "__next") if body.get(name)), None)
        count = body.get("@odata.count", body.get("@count", ""))
        return _Page(entities, link and urljoin(answer.url, str(link)), str(count))


def _further_back(overlap: int, most: int) -> int:
    if overlap >= most:
        raise SourceInterrupted(
            "So many rows were added or deleted during the extract that the service's pages no longer join up. Load "
            "again at a quieter time, or raise the table's page size."
        )
    return min(overlap * 4, most)

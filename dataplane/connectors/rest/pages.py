"""The five ways of paging. A short page never ends one, because a server may cap what was asked."""

from collections.abc import Iterator, Mapping
from typing import Any

from dataplane.connectors.http import Http, PageGuard, WholeAnswer, below
from dataplane.connectors.http.urls import followed, with_query
from dataplane.connectors.json_values import json_text
from dataplane.connectors.rest.options import RestOptions
from dataplane.connectors.rest.paths import ABSENT, find, records_in
from dataplane.errors import SourceError

_NO_CONTENT, _NOT_FOUND = 204, 404


class Pages:
    """Iterate once, for each page's records."""

    def __init__(self, http: Http, options: RestOptions, table: str, window: Mapping[str, str]) -> None:
        self.count = self.records = 0
        self._http, self._options = http, options
        self._url = with_query(below(http.base_url, options.path or table), {**options.query, **window})
        self._is_counted = options.paging in ("offset", "page")
        self._total: int | None = None

    def __iter__(self) -> Iterator[list[Any]]:
        guard, options = PageGuard(), self._options
        url: str | None = self._counted_url() if self._is_counted else self._url
        while url:
            may_end_so = options.paging == "page" and self.count > 0
            answer = self._http.get(url, accept=(_NOT_FOUND,) if may_end_so else ())
            if answer.status in (_NO_CONTENT, _NOT_FOUND):
                break
            body = answer.json()
            self._note_total(body)
            is_left_out = self._total == self.records and find(body, options.records_path) is ABSENT
            records = [] if is_left_out else records_in(body, options.records_path)
            # A server that ignores the parameter gives the same records under ever new addresses.
            guard.visit(repr(records) if records and options.paging not in ("link", "next_url") else url)
            self.count += 1
            self.records += len(records)
            yield records
            url = self._next(url, answer, body, bool(records))
        if self._total is not None and self.records < self._total:
            raise SourceError(
                f"The source has {self._total} records, but its pages ended after {self.records}. Check the table's "
                "paging options. If records were added meanwhile, load again."
            )

    @property
    def may_be_cut(self) -> bool:
        """One page of a round size, with nothing that says it is all."""
        is_unchecked = self._options.paging != "none" and self._total is None and not self._is_counted
        return is_unchecked and self.count == 1 and self.records > 0 and self.records % 10 == 0

    def _note_total(self, body: Any) -> None:
        if not (path := self._options.total_path):
            return
        if (total := str(find(body, path))).isdecimal():
            self._total = int(total)
        elif self._total is None:
            raise SourceError(f"The answer has no total at '{path}'. Correct that path.", field="read_options")

    def _at(self, position: str) -> str:
        return with_query(self._url, {self._options.paging_parameter or self._options.paging: position})

    def _counted_url(self) -> str:
        usual_first, done = (0, self.records) if self._options.paging == "offset" else (1, self.count)
        return self._at(str((usual_first if self._options.first is None else self._options.first) + done))

    def _next(self, url: str, answer: WholeAnswer, body: Any, has_records: bool) -> str | None:
        paging = self._options.paging
        if self._is_counted:
            has_more = has_records and (self._total is None or self.records < self._total)
            return self._counted_url() if has_more else None
        if paging in ("link", "none"):
            return answer.next_link if paging == "link" else None
        found = find(body, self._options.next_path)
        if found is ABSENT or found is None or found is False or found == "":
            return None
        if isinstance(found, dict | list | bool):
            raise SourceError(
                f"'{self._options.next_path}' is no URL or cursor. Give the path of the field that holds it.",
                field="read_options",
                detail=f"It is {json_text(found)[:300]}",
            )
        if paging == "next_url":
            return followed(answer.url, str(found))
        # A feed marks its end with an empty page that stays at its cursor.
        following = self._at(str(found))
        return following if has_records or following != url else None

"""Requests to one source: signed in, redirected and repeated, with its credentials kept to its own origin."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from email.utils import mktime_tz, parsedate_tz
from http.client import responses
from time import sleep, time
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.http.urls import followed, origin_of, with_query
from dataplane.connectors.http.wire import Answer, WholeAnswer, Wire
from dataplane.errors import SourceError
from dataplane.network import NetworkPolicy

ATTEMPTS, MAX_REDIRECTS, LONGEST_WAIT_SECONDS = 6, 5, 900
FIRST_PAUSE_SECONDS = 0.5
_RENEWALS = 2  # The first may only adopt another load's token, which has expired too.
_NOT_NOW, _GATEWAY_FAULTS, _REDIRECTS = (429, 503), (500, 502, 504), (301, 302, 303, 307, 308)
_REMEDIES = {
    401: "Check the source's credentials.",
    403: "Check that the source's account may read this.",
    404: "Check the address and the path.",
    429: "Load fewer of its tables at once, or try again later.",
}

Texts = Mapping[str, str]
Result = TypeVar("Result")


class HttpError(SourceError):
    """An answer that is no success."""

    def __init__(self, answer: WholeAnswer) -> None:
        usual = "Try again later." if answer.status >= 500 else "Check what is asked of it."
        status = f"{answer.status} {responses.get(answer.status, '')}".strip()
        super().__init__(
            f"{origin_of(answer.url)} answered {status}. {_REMEDIES.get(answer.status, usual)}",
            detail=f"{urlsplit(answer.url).path}: {answer.excerpt}",
        )
        self.answer = answer


class SignIn:
    """Headers that prove who is asking."""

    def __init__(self, headers: Texts | None = None) -> None:
        self._headers = headers or {}

    def headers(self) -> Texts:
        return self._headers

    def renew(self) -> bool:
        """After a 401. True if asking again may help."""
        return False


class Http:
    """`url` may be relative to `base_url`, as a link is. An answer outside 2xx and `accept` raises HttpError."""

    def __init__(
        self, base_url: str, network: NetworkPolicy, sign_in: SignIn | None = None, headers: Texts | None = None
    ) -> None:
        self.base_url = base_url
        self._origin = origin_of(base_url)
        self._wire = Wire(network)
        self._sign_in = sign_in or SignIn()
        self._headers = headers or {}

    def get(
        self, url: str, query: Texts | None = None, headers: Texts | None = None, accept: Collection[int] = ()
    ) -> WholeAnswer:
        return self.request("GET", url, query=query, headers=headers, accept=accept)

    def request(
        self,
        method: str,
        url: str,
        *,
        query: Texts | None = None,
        headers: Texts | None = None,
        json_body: Any = None,
        form: Texts | None = None,
        accept: Collection[int] = (),
    ) -> WholeAnswer:
        body, sent = None, dict(headers or {})
        if form is not None:
            body, sent["Content-Type"] = urlencode(form).encode(), "application/x-www-form-urlencoded"
        elif json_body is not None:
            body, sent["Content-Type"] = json.dumps(json_body).encode(), "application/json"
        return self._persist(method, self._own(url, query), sent, body, accept, _whole)

    @contextmanager
    def stream(self, url: str, query: Texts | None = None, headers: Texts | None = None) -> Iterator[Answer]:
        """For a download of any size. Once it has begun, it is not repeated."""
        with closing(self._persist("GET", self._own(url, query), headers or {}, None, (), lambda a: a)) as answer:
            yield answer

    def close(self) -> None:
        self._wire.close()

    def _own(self, url: str, query: Texts | None) -> str:
        url = followed(self.base_url, url)
        if origin_of(url) != self._origin:
            raise SourceError(
                f"A link points to {origin_of(url)}, which is another host than the source's {self._origin}. Yres "
                "did not follow it, so that the credentials stay with the source. Correct the source's address, or "
                "have its owner correct the links.",
                code="foreign_link",
            )
        return with_query(url, query or {})

    def _persist(
        self,
        method: str,
        url: str,
        headers: Texts,
        body: bytes | None,
        accept: Collection[int],
        take: Callable[[Answer], Result],
    ) -> Result:
        # Only a GET is safe to repeat when the server may have acted on it.
        passing = (*_NOT_NOW, *_GATEWAY_FAULTS) if method == "GET" else _NOT_NOW
        attempt = renewals = 0
        while True:
            attempt += 1
            pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
            own_headers = {**self._headers, **headers, **self._sign_in.headers()}
            try:
                answer = self._arrive(method, url, own_headers, body)
                if 200 <= answer.status < 300 or answer.status in accept:
                    return take(answer)
                refusal = _whole(answer)
            except SourceInterrupted:
                if method != "GET" or attempt >= ATTEMPTS:
                    raise
            else:
                if refusal.status == 401 and renewals < _RENEWALS and self._sign_in.renew():
                    renewals += 1
                    continue
                if refusal.status not in passing or attempt >= ATTEMPTS:
                    raise HttpError(refusal)
                pause, renewals = max(pause, _asked_wait(refusal)), 0
            sleep(pause)

    def _arrive(self, method: str, url: str, headers: Texts, body: bytes | None) -> Answer:
        for _ in range(MAX_REDIRECTS + 1):
            answer = self._wire.send(method, url, headers, body)
            if answer.status not in _REDIRECTS or "Location" not in answer.headers:
                return answer
            answer.close()
            before, url = origin_of(url), followed(url, answer.headers["Location"])
            if answer.status == 303:
                method, body = "GET", None
            after = origin_of(url)
            if after != before:
                is_upgrade = (before.scheme, after.scheme, after.host) == ("http", "https", before.host)
                if body is not None or is_upgrade or (before.scheme, after.scheme) == ("https", "http"):
                    raise SourceError(
                        f"{before} redirects to {after}, where Yres does not send this request. If that address is "
                        "right, enter it in the source's connection.",
                        code="foreign_link",
                    )
                headers = {name: value for name, value in headers.items() if name.lower() in ("accept", "range")}
        raise SourceError(f"{self._origin} redirected more than {MAX_REDIRECTS} times. Check the address.")


def _whole(answer: Answer) -> WholeAnswer:
    with closing(answer):
        return answer.whole()


def _asked_wait(answer: WholeAnswer) -> float:
    asked = answer.headers.get("Retry-After", "").strip()
    moment = parsedate_tz(asked)
    seconds = mktime_tz(moment) - time() if moment else float(asked) if asked.replace(".", "", 1).isdecimal() else 0
    if seconds > LONGEST_WAIT_SECONDS:
        raise SourceError(
            f"{origin_of(answer.url)} asks for a wait of {seconds:.0f} seconds, and Yres waits at most "
            f"{LONGEST_WAIT_SECONDS}. Load again after that time.",
            code="throttled",
        )
    return seconds

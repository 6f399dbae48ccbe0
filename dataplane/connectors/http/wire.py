"""One request and its answer, over a connection to an address that the network policy gave."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import urllib3
from urllib3 import exceptions

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.http.urls import Origin, followed, origin_of
from dataplane.connectors.json_values import parse_json
from dataplane.errors import SourceError
from dataplane.network import NetworkPolicy

CONNECT_SECONDS, SILENCE_SECONDS, ANSWER_SECONDS = 15, 180, 900
MAX_ANSWER_BYTES = 128 << 20
_CHUNK_BYTES = 1 << 18
_LINK = re.compile(r'<([^<>]*)>((?:[^<"]|"[^"]*")*)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))', re.IGNORECASE)


@dataclass
class Answer:
    """Its body is still on its way, and can be read once."""

    url: str
    response: urllib3.BaseHTTPResponse

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def headers(self) -> Mapping[str, str]:
        return self.response.headers

    def chunks(self, unpack: bool = True) -> Iterator[bytes]:
        """The body, of any size. One that breaks off raises."""
        with _explained(origin_of(self.url)):
            while chunk := self.response.read1(_CHUNK_BYTES, decode_content=unpack):
                yield chunk

    def whole(self) -> WholeAnswer:
        body, deadline = bytearray(), monotonic() + ANSWER_SECONDS
        for chunk in self.chunks():
            body += chunk
            if len(body) > MAX_ANSWER_BYTES or monotonic() > deadline:
                raise SourceError(
                    f"An answer from {origin_of(self.url)} is past the limit of {MAX_ANSWER_BYTES >> 20} MB and "
                    f"{ANSWER_SECONDS // 60} minutes. Ask for smaller pages.",
                    code="too_large",
                )
        return WholeAnswer(self.url, self.status, self.headers, bytes(body))

    def close(self) -> None:
        # A connection whose answer was read to its end is back in its pool already.
        self.response.close()
        self.response.release_conn()


@dataclass(frozen=True)
class WholeAnswer:
    url: str  # After any redirects.
    status: int
    headers: Mapping[str, str]  # Letter case does not count.
    body: bytes

    def json(self) -> Any:
        return parse_json(self.body, f"The answer from {origin_of(self.url)}")

    @property
    def excerpt(self) -> str:
        return self.body[:500].decode(errors="replace")

    @property
    def next_link(self) -> str | None:
        """From the Link header."""
        for target, parameters in _LINK.findall(self.headers.get("Link", "")):
            if any("next" in "".join(found).lower().split() for found in _RELATION.findall(parameters)):
                return followed(self.url, str(target).strip())
        return None


class Wire:
    """urllib3's pools read no proxy and no netrc from the environment, and here they follow and repeat nothing."""

    def __init__(self, network: NetworkPolicy) -> None:
        self._network = network
        self._pools: dict[Origin, urllib3.HTTPConnectionPool] = {}

    def send(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> Answer:
        origin = origin_of(url)
        parts = urlsplit(url)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        sent = urllib3.HTTPHeaderDict({"User-Agent": "Yres", "Accept-Encoding": "gzip"})
        sent.update(headers)
        sent["Host"] = origin.authority
        with _explained(origin):
            response = self._pool(origin).urlopen(
                method, target, body, sent, retries=False, redirect=False, assert_same_host=False, preload_content=False
            )
        return Answer(url, response)

    def _pool(self, origin: Origin) -> urllib3.HTTPConnectionPool:
        if origin not in self._pools:
            address = self._network.resolve(origin.host, origin.port)
            timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=SILENCE_SECONDS)
            self._pools[origin] = (
                urllib3.HTTPSConnectionPool(address, origin.port, timeout=timeout, server_hostname=origin.host)
                if origin.scheme == "https"
                else urllib3.HTTPConnectionPool(address, origin.port, timeout=timeout)
            )
        return self._pools[origin]

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()


@contextmanager
def _explained(origin: Origin) -> Iterator[None]:
    try:
        yield
    except exceptions.SSLError as error:
        raise SourceError(
            f"No secure connection to {origin} could be kept. Check that it speaks HTTPS on this port, with a valid "
            "certificate for this name.",
            code="tls",
            detail=str(error),
        ) from None
    except exceptions.ConnectTimeoutError as error:  # A refused connection is one too.
        raise SourceError(
            f"{origin} could not be reached. Check the address, and that its firewall admits Yres.",
            code="unreachable",
            detail=str(error.__cause__ or ""),
        ) from None
    except exceptions.ReadTimeoutError:
        raise SourceError(
            f"{origin} was silent for {SILENCE_SECONDS} seconds. Ask for smaller pages, or try again later.",
            code="timeout",
        ) from None
    except exceptions.HTTPError as error:
        raise SourceInterrupted(f"The answer from {origin} broke off. Try again.", detail=str(error)) from None
    except ValueError:
        # Its text would quote the header, which may be a secret.
        raise SourceError(
            f"A header for {origin} holds a line break or another character that HTTP does not allow. Enter it again."
        ) from None

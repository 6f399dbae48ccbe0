"""Web addresses, and which server they belong to."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, NamedTuple
from urllib.parse import quote, urlencode, urljoin, urlsplit

from pydantic import AfterValidator, StringConstraints

from dataplane.errors import SourceError

_PORTS = {"http": 80, "https": 443}


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


def _origin(url: str) -> Origin:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise ValueError("Write a whole address that starts with https:// or http://")
    return Origin(parts.scheme, parts.hostname.encode("idna").decode(), parts.port or _PORTS[parts.scheme])


def origin_of(url: str) -> Origin:
    try:
        return _origin(url)
    except ValueError:
        raise SourceError("The source gave a link that is not a web address. Tell its owner.", detail=url) from None


def _checked(url: str) -> str:
    if url:
        _origin(url)
        if "@" in urlsplit(url).netloc:
            raise ValueError("Leave the user name and password out of the address, and enter them under sign-in")
    return url


OptionalUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_checked)]
Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), AfterValidator(_checked)]


def with_query(url: str, query: Mapping[str, str]) -> str:
    """`query` replaces parameters of the same name. The others stay exactly as they are written."""
    if not query:
        return url
    parts = urlsplit(url)
    added = urlencode(query, quote_via=quote, safe="$,").split("&")
    names = {pair.partition("=")[0] for pair in added} | set(query)
    kept = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] not in names]
    return parts._replace(query="&".join(kept + added)).geturl()


def below(base: str, path: str) -> str:
    """`path` under the path of `base`, whatever slashes either has, with the query of both."""
    parts, (path, _, query) = urlsplit(base), path.partition("?")
    joined = f"{parts.path.rstrip('/')}/{path.lstrip('/')}" if path else parts.path
    return parts._replace(path=joined, query="&".join(filter(None, (parts.query, query))), fragment="").geturl()


def followed(url: str, link: str) -> str:
    with suppress(ValueError):  # origin_of explains a malformed one.
        return urljoin(url, link)
    return link

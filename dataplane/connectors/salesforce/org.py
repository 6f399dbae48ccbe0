"""Requests to one Salesforce organization."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import urljoin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from dataplane.connectors.base import Surroundings
from dataplane.connectors.http import Http, HttpError, OAuth, WholeAnswer
from dataplane.connectors.salesforce.settings import SalesforceSettings
from dataplane.errors import SourceError

_REMEDIES = {
    "REQUEST_LIMIT_EXCEEDED": "The organization has used up its API requests for now. Load again later.",
    "API_DISABLED_FOR_ORG": "Give the user the permission API Enabled.",
    "INVALID_SESSION_ID": "Check that the address is the organization's My Domain, and that the app has the api scope.",
    "NOT_FOUND": "Check the object's name, the API version, and that the user may read the object.",
    "MALFORMED_QUERY": "Check the load filter. Some objects can only be read with a filter on one of their ids.",
    "INVALID_FIELD": "Check that the load filter's values suit their fields, and that those fields can be filtered.",
    "QUERY_TIMEOUT": "Set the table's API to 'bulk', or filter on an indexed field.",
    "OPERATION_TOO_LARGE": "Set the table's API to 'bulk', or filter on an indexed field.",
}


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


Expected = TypeVar("Expected", bound=Message)


class Refused(SourceError):
    def __init__(self, reason: str, detail: str) -> None:
        remedy = _REMEDIES.get(reason, "Check the table's filter, and what the user may read.")
        super().__init__(f"Salesforce refused the request ({reason}). {remedy}", detail=detail)
        self.reason = reason


def refusal(errors: Any) -> Refused | None:
    with suppress(LookupError, TypeError):
        return Refused(str(errors[0]["errorCode"])[:80], str(errors[0]["message"])[:1000])
    return None


def understood(kind: type[Expected], body: Any) -> Expected:
    try:
        return kind.model_validate(body)
    except ValidationError as error:
        raise SourceError(
            "The answer is not one that Salesforce gives. Check that the address is the organization's My Domain.",
            detail=str(error)[:500],
        ) from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except HttpError as error:
        errors = None
        with suppress(SourceError):
            errors = error.answer.json()
        raise refusal(errors) or error from None


class Org:
    """A path is relative to the API version's root, unless it starts with a slash."""

    def __init__(self, settings: SalesforceSettings, surroundings: Surroundings) -> None:
        self.version = f"v{settings.api_version}"
        sign_in = OAuth(
            surroundings,
            audience=settings.url,
            token_url=urljoin(settings.url, "/services/oauth2/token"),
            client_id=settings.client_id,
            client_secret=settings.client_secret.get_secret_value(),
            refresh_token=settings.refresh_token.get_secret_value(),
        )
        root = urljoin(settings.url, f"/services/data/{self.version}/")
        self._http = Http(root, surroundings.network, sign_in, {"Accept": "application/json"})

    def get(self, path: str, query: Mapping[str, str] | None = None, accept: str = "application/json") -> WholeAnswer:
        with _explained():
            return self._http.get(path, query, {"Accept": accept})

    def send(self, method: str, path: str, body: Any = None) -> WholeAnswer:
        with _explained():
            return self._http.request(method, path, json_body=body)

    def close(self) -> None:
        self._http.close()

"""The one way out over HTTP."""

from dataplane.connectors.http.client import Http, HttpError, SignIn
from dataplane.connectors.http.oauth import OAuth
from dataplane.connectors.http.paging import PageGuard
from dataplane.connectors.http.settings import HttpSettings
from dataplane.connectors.http.urls import Url, below
from dataplane.connectors.http.wire import Answer, WholeAnswer

__all__ = ["Answer", "Http", "HttpError", "HttpSettings", "OAuth", "PageGuard", "SignIn", "Url", "WholeAnswer", "below"]

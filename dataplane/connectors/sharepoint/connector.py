"""Files in a SharePoint library, through Microsoft Graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from dataplane.connectors.base import Surroundings
from dataplane.connectors.files.entra import app_sign_in
from dataplane.connectors.files.remote import Denied, TreeSource, changed, ended_early, limited
from dataplane.connectors.files.remote_settings import as_prefix
from dataplane.connectors.http import Http, HttpError, PageGuard
from dataplane.connectors.sharepoint.settings import SharePointSettings
from dataplane.errors import SourceError
from dataplane.storage import StoredFile

_ITEM_FIELDS = "id,name,size,lastModifiedDateTime,cTag,eTag,file,folder,remoteItem"

Model = TypeVar("Model", bound=BaseModel)


class _Resource(BaseModel):
    id: str
    name: str = ""
    webUrl: str = ""


class _Item(_Resource):
    size: int = 0
    lastModifiedDateTime: AwareDatetime
    cTag: str | None = None  # Changes with the content; the eTag also with the item's properties.
    eTag: str | None = None
    file: Any = None
    folder: Any = None
    remoteItem: Any = None  # A shortcut, which can lead anywhere.

    @property
    def version(self) -> str | None:
        return self.cTag or self.eTag


class _Page(BaseModel):
    value: list[Any]
    next_link: str | None = Field(default=None, alias="@odata.nextLink")


class SharePointConnector(TreeSource):
    source_type = "SHAREPOINT"
    label = "SharePoint"
    Settings = SharePointSettings

    def __init__(self, settings: SharePointSettings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        sign_in = app_sign_in(settings, surroundings, settings.graph, settings.graph)
        self._http = Http(f"{settings.graph}/v1.0/", surroundings.network, sign_in)
        self._items: dict[StoredFile, _Item] = {}

    def children(self, folder: str) -> Iterator[StoredFile | str]:
        path = (as_prefix(self.settings.folder) + folder).rstrip("/")
        address = f"{self._drive}/root:/{quote(path)}:" if path else f"{self._drive}/root"
        missing = SourceError(f"The library has no folder '{path}'. Check the source's folder.", field="folder")
        with _explained(missing):
            for item in self._all(_Item, f"{address}/children?$select={_ITEM_FIELDS}&$top=999"):
                if item.remoteItem is None and item.folder is not None:
                    yield folder + item.name
                elif item.remoteItem is None and item.file is not None:
                    file = StoredFile(folder + item.name, item.size, item.lastModifiedDateTime)
                    self._items[file] = item
                    yield file

    def download(self, file: StoredFile) -> Iterator[bytes]:
        listed, received = self._items[file], 0
        address = f"{self._drive}/items/{quote(listed.id, safe='')}"
        with _explained(changed(file)):
            with self._http.stream(f"{address}/content") as answer:
                for chunk in answer.chunks():
                    received += len(chunk)
                    yield chunk
                # The listed size of an Office file can be wrong, so it counts only where the answer marks no end.
                marks_end = "Content-Length" in answer.headers or "Transfer-Encoding" in answer.headers
            if self._one(_Item, f"{address}?$select={_ITEM_FIELDS}").version != listed.version:
                raise changed(file)
        if not marks_end and received != file.size:
            raise ended_early(file)

    def close(self) -> None:
        self._http.close()

    @cached_property
    def _drive(self) -> str:
        url, library = urlsplit(self.settings.site), self.settings.library.strip()
        missing = SourceError(
            f"There is no site at {self.settings.site}. Enter its address without a library or a page.", field="site"
        )
        with _explained(missing):
            address = f"sites/{url.netloc}" + (f":{quote(unquote(url.path))}" if url.path else "")
            site = f"sites/{quote(self._one(_Resource, address).id, safe=',')}"
            if library:
                drive = _named(library, limited(self._all(_Resource, f"{site}/drives")))
            else:
                drive = self._one(_Resource, f"{site}/drive")
        return f"drives/{quote(drive.id, safe='!')}"

    def _one(self, model: type[Model], url: str) -> Model:
        return model.model_validate_json(self._http.get(url).body)

    def _all(self, model: type[Model], url: str | None) -> Iterator[Model]:
        guard = PageGuard()
        while url:
            guard.visit(url)
            page = self._one(_Page, url)
            yield from map(model.model_validate, page.value)
            url = page.next_link


def _named(library: str, drives: list[_Resource]) -> _Resource:
    """By its title, or else by the name in its address: Documents is at 'Shared Documents'."""
    by_name = {unquote(drive.webUrl.rpartition("/")[2]).casefold(): drive for drive in drives}
    by_name |= {drive.name.casefold(): drive for drive in drives}
    if library.casefold() not in by_name:
        raise SourceError(
            f"The site has no library '{library}'. Check its name.",
            field="library",
            detail=f"It has: {', '.join(drive.name for drive in drives[:50])}.",
        )
    return by_name[library.casefold()]


@contextmanager
def _explained(missing: SourceError) -> Iterator[None]:
    try:
        yield
    except ValidationError:
        raise SourceError("The answer is not Microsoft Graph's. Check its address.", field="graph") from None
    except HttpError as error:
        if error.answer.status == 404:
            raise missing from None
        if error.answer.status in (401, 403):
            raise Denied(
                "SharePoint refused access. Give the app the application permission Sites.Selected and read access to "
                "this site, or Sites.Read.All, with an administrator's consent.",
                field="client_id",
                detail=error.answer.excerpt,
            ) from None
        raise

"""A folder in Azure storage, through the Blob service's REST API.

Microsoft's SDK would resolve the host by itself, past the network policy.
"""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import formatdate, parsedate_to_datetime
from functools import partial
from io import BufferedReader
from typing import BinaryIO
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

from dataplane.connectors.base import Surroundings
from dataplane.connectors.blob.ranged import RangedFile
from dataplane.connectors.blob.settings import BlobSettings, sas_parameters
from dataplane.connectors.files.entra import app_sign_in
from dataplane.connectors.files.remote import changed, ended_early, limited, refuse_large
from dataplane.connectors.files.remote_settings import as_prefix, stays_inside
from dataplane.connectors.http import Http, HttpError, PageGuard
from dataplane.errors import SourceError
from dataplane.storage import StoredFile

API_VERSION = "2021-12-02"
PAGE_SIZE = 5000
_REMEDIES = {
    "sas": "Check that the SAS is for this container, has not expired, and has the rights Read and List",
    "account_key": "Check the account's name and key, and that the account allows access by key",
    "app": "Give the app the role Storage Blob Data Reader",
}


class BlobStore:
    def __init__(self, settings: BlobSettings, surroundings: Surroundings) -> None:
        self._settings, self._url, self._prefix = settings, settings.container_url, as_prefix(settings.folder)
        as_app = settings.authentication == "app"
        sign_in = app_sign_in(settings, surroundings, self._url, "https://storage.azure.com") if as_app else None
        self._http = Http(self._url, surroundings.network, sign_in)
        self._sas = sas_parameters(settings.sas) if settings.authentication == "sas" else {}
        self._etags: dict[StoredFile, str] = {}

    def test(self) -> None:
        self._page({"prefix": self._prefix, "maxresults": "1"})

    def files_under(self, folder: str, *, is_deep: bool = True) -> list[StoredFile]:
        return limited(self._files(self._prefix + folder, "" if is_deep else "/"))

    def open(self, file: StoredFile) -> BinaryIO:
        """Only the parts that are read are fetched, each from the version that was listed."""
        if not stays_inside(file.name):
            raise SourceError(
                f"The name '{file.name}' could lead out of the source's folder. Rename or remove that file.",
                field="file",
            )
        refuse_large(file, file.size)
        return BufferedReader(RangedFile(file.size, partial(self._range, file, self._etags[file])))

    def close(self) -> None:
        self._http.close()

    def _files(self, prefix: str, delimiter: str) -> Iterator[StoredFile]:
        guard, marker = PageGuard(), ""
        while True:
            page = self._page(
                {"prefix": prefix, "delimiter": delimiter, "marker": marker, "maxresults": str(PAGE_SIZE)}
            )
            for blob in page.iterfind("Blobs/Blob"):
                name = blob.findtext("Name", "")
                name = name if blob.find("Name[@Encoded='true']") is None else unquote(name)
                if name.startswith(prefix) and not _is_folder(name, blob):
                    size, modified = (blob.findtext(f"Properties/{f}", "") for f in ("Content-Length", "Last-Modified"))
                    file = StoredFile(name.removeprefix(self._prefix), int(size), parsedate_to_datetime(modified))
                    self._etags[file] = blob.findtext("Properties/Etag", "").strip('"')
                    yield file
            if not (marker := page.findtext("NextMarker", "")):
                return
            guard.visit(marker)

    def _page(self, asked: Mapping[str, str]) -> ElementTree.Element:
        query = {"restype": "container", "comp": "list", "include": "metadata"}
        query |= {name: value for name, value in asked.items() if value}
        with self._explained():
            body = self._http.get(self._url, self._sas | query, self._headers(self._url, query, {})).body
        with suppress(ElementTree.ParseError):
            if (page := ElementTree.fromstring(body)).tag == "EnumerationResults":
                return page
        raise SourceError("The answer is not a list of blobs. Check the Blob endpoint.", field="endpoint")

    def _range(self, file: StoredFile, etag: str, start: int, length: int) -> bytes:
        url, data = f"{self._url}/{quote(self._prefix + file.name)}", bytearray()
        headers = self._headers(url, {}, {"x-ms-range": f"bytes={start}-{start + length - 1}"})
        with self._explained(file), self._http.stream(url, self._sas, headers) as answer:
            if answer.headers.get("ETag", "").strip('"') != etag:
                raise changed(file)
            for chunk in answer.chunks(unpack=False):
                data += chunk
                if len(data) > length:
                    raise SourceError("The server sent more than was asked. Check the Blob endpoint.", field="endpoint")
        if len(data) < length:
            raise ended_early(file)
        return bytes(data)

    def _headers(self, url: str, query: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
        headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": API_VERSION, **own}
        if self._settings.authentication == "account_key":
            headers["Authorization"] = _shared_key(self._settings, url, query, headers)
        return headers

    @contextmanager
    def _explained(self, file: StoredFile | None = None) -> Iterator[None]:
        try:
            yield
        except HttpError as error:
            status, settings = error.answer.status, self._settings
            code = error.answer.headers.get("x-ms-error-code", "")
            if file and status in (404, 416):
                raise changed(file) from None
            if file and code == "BlobArchived":
                raise SourceError(f"'{file.name}' is in the archive tier. Rehydrate it, or move it away.") from None
            if status == 404:
                raise SourceError(
                    f"The account has no container '{settings.container}'. Check its name.", field="container"
                ) from None
            if status in (401, 403) or code == "InvalidAuthenticationInfo":
                # The answer's text can repeat the signature.
                raise SourceError(
                    f"Azure storage refused access. {_REMEDIES[settings.authentication]}. The account's firewall "
                    "must also admit Yres.",
                    field="authentication",
                    detail=code,
                ) from None
            raise


def _is_folder(name: str, blob: ElementTree.Element) -> bool:
    """A data lake lists its folders as empty blobs, and tools imitate that elsewhere."""
    marks = blob.findtext("Properties/ResourceType"), blob.findtext("Metadata/hdi_isfolder")
    return name.endswith("/") or marks[0] == "directory" or marks[1] == "true"


def _shared_key(settings: BlobSettings, url: str, query: Mapping[str, str], headers: Mapping[str, str]) -> str:
    lines = [
        "GET",
        *[""] * 11,  # The standard headers that a signature covers. None of them is sent.
        *(f"{name}:{value}" for name, value in sorted(headers.items())),
        f"/{settings.account}{urlsplit(url).path}",
        *(f"{name}:{value}" for name, value in sorted(query.items())),
    ]
    signature = hmac.digest(b64decode(settings.account_key.get_secret_value()), "\n".join(lines).encode(), "sha256")
    return f"SharedKey {settings.account}:{b64encode(signature).decode()}"

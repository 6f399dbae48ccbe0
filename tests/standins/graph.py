"""One SharePoint site as Microsoft Graph shows it, with Entra's sign-in and a second host for downloads."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote, urlencode
from uuid import uuid4

from tests.standins.azure.entra import TENANT, Entra
from tests.standins.azure.server import Refusal, Response, Server, route

SITE = "https://contoso.sharepoint.invalid/sites/Finance"
SITE_ID = "contoso.sharepoint.invalid,2c712604,2d2244c3"
LIBRARIES = {"b!documents": ("Documents", "Shared Documents"), "b!exports": ("Monthly exports", "Exports")}
PAGE_SIZE = 2


@dataclass
class Item:
    drive: str
    path: str
    content: bytes
    id: str = field(default_factory=lambda: uuid4().hex.upper())
    version: int = 1
    modified: datetime = field(default_factory=lambda: datetime.now(UTC))
    overrides: dict = field(default_factory=dict)

    @property
    def json(self):
        return {
            "id": self.id,
            "name": self.path.rpartition("/")[2],
            "size": len(self.content),
            "lastModifiedDateTime": f"{self.modified:%Y-%m-%dT%H:%M:%SZ}",
            "eTag": f'"{{{self.id}}},{self.version}"',
            "cTag": f'"c:{{{self.id}}},{self.version}"',
            "file": {"mimeType": "application/octet-stream"},
        } | self.overrides


class Graph:
    def __init__(self, folder):
        self.entra = Entra()
        (folder / "downloads").mkdir()
        self.server, self.downloads = Server(folder, self._answer), Server(folder / "downloads", self._download)
        self.reset()

    def reset(self):
        self.items, self.download_headers, self.app = {}, [], self.entra.new_app()
        self.next_origin = None
        self.serve = lambda item: Response(item.content)
        self.server.faults.clear()
        self.server.requests.clear()

    def stop(self):
        self.server.stop()
        self.downloads.stop()

    @property
    def sign_in(self):
        app = {"client_id": self.app.client_id, "client_secret": self.app.secret}
        return {"tenant": TENANT, "authority": self.server.url, **app}

    @property
    def connection(self):
        return {"site": SITE, "graph": self.server.url, **self.sign_in}

    def put(self, path, content, drive="b!documents", **overrides):
        item = Item(drive, path, content, overrides=overrides)
        self.items[item.id] = item
        return item

    def _answer(self, request):
        if not request.path.startswith("/v1.0/"):
            return self.entra.answer(request)
        if self.entra.caller(request, self.server.url) is not self.app:
            raise Refusal(403, "accessDenied", "Access denied")
        drives = [{"id": id_, "name": name, "webUrl": f"{SITE}/{quote(url)}"} for id_, (name, url) in LIBRARIES.items()]
        routes = [
            ("GET", r"/v1.0/sites/([^/]+):(/.+)", self._site),
            ("GET", f"/v1.0/sites/{SITE_ID}/drive", lambda request: drives[0]),
            ("GET", f"/v1.0/sites/{SITE_ID}/drives", lambda request: self._page(request, drives)),
            ("GET", r"/v1.0/drives/([^/]+)/root(?::/(.+):)?/children", self._children),
            ("GET", r"/v1.0/drives/[^/]+/items/(\w+)(/content)?", self._item),
        ]
        return route(request, routes)

    def _site(self, request, host, path):
        if f"https://{host}{path}" != SITE:
            raise Refusal(404, "itemNotFound", "Requested site could not be found")
        return {"id": SITE_ID, "name": "Finance", "webUrl": SITE}

    def _children(self, request, drive, folder):
        prefix, children = f"{folder}/" if folder else "", {}
        for item in self.items.values():
            if item.drive == drive and item.path.startswith(prefix):
                name, slash, _ = item.path.removeprefix(prefix).partition("/")
                as_folder = {"id": uuid4().hex, "name": name, "lastModifiedDateTime": "2025-01-01T00:00:00Z"}
                children[name] = as_folder | {"folder": {"childCount": 1}} if slash else item.json
        if folder and not children:
            raise Refusal(404, "itemNotFound", "The resource could not be found.")
        return self._page(request, list(children.values()))

    def _page(self, request, values):
        start = int(request.query.get("$skiptoken", 0))
        end = start + PAGE_SIZE
        query = urlencode(request.query | {"$skiptoken": end})
        link = f"{self.next_origin or request.origin}{quote(request.path, safe='/:!')}?{query}"
        return {"value": values[start:end]} | ({"@odata.nextLink": link} if end < len(values) else {})

    def _item(self, request, id_, content):
        if id_ not in self.items:
            raise Refusal(404, "itemNotFound", "The resource could not be found.")
        if content:
            return Response(status=302, headers={"Location": f"{self.downloads.url}/download.aspx?UniqueId={id_}"})
        return self.items[id_].json

    def _download(self, request):
        self.download_headers.append(request.headers)
        return self.serve(self.items[request.query["UniqueId"]])

import pytest

from tests.standins.web import WebServer


class Api(WebServer):
    """A REST source whose table `items` the bench works on."""

    def __init__(self, bench):
        super().__init__()
        self.bench, self.name = bench, f"{bench.name}Api"

    def create(self, **connection):
        self.bench.plane.sources.create(self.name, "REST", {"url": f"{self.url}/v1", **connection}, "test")

    def table(self, route, load_type="IMAGE", delta_columns=(), connection=None, **read_options):
        self.routes["/v1/items"] = route
        self.create(**connection or {})
        options = {"keys": ["id"], "delta_columns": delta_columns, "read_options": read_options}
        self.bench.add("items", load_type, source=self.name, **options)
        self.requests.clear()

    def load(self, route):
        self.routes["/v1/items"] = route
        return self.bench.load()


@pytest.fixture
def api(bench):
    with Api(bench) as api:
        yield api

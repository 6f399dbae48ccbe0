from contextlib import closing

import pytest

from dataplane.connectors.base import Surroundings, TableRef, Wanted
from dataplane.connectors.odata import ODataConnector
from dataplane.network import NetworkPolicy
from tests.standins.odata import ODataService


@pytest.fixture(params=[2, 4], ids=["v2", "v4"])
def service(request):
    with ODataService(request.param) as service:
        service.rows = [{"Id": number, "Name": f"n{number}"} for number in range(1, 11)]
        yield service


@pytest.fixture
def read(service):
    """The named columns of Orders, without a warehouse."""

    def read(*names, stored=None, **options):
        surroundings = Surroundings(NetworkPolicy(allowed_networks=("127.0.0.0/8",)), None)
        connector = ODataConnector(ODataConnector.Settings(url=f"{service.root}/?sap-client=100"), surroundings)
        table = TableRef("odata", "Orders", options=options)
        with closing(connector), connector.read(table) as reading:
            wanted = [Wanted(c, stored or c.type) for c in reading.shape.columns if c.name in names]
            batches = reading.batches(connector.scripts(table, wanted, ()).select, wanted).batches
            return [value for batch in batches for row in batch.to_pylist() for value in row.values()]

    return read


@pytest.fixture
def add_orders(bench, service):
    def add(load_type="IMAGE", connection=None, **options):
        source = bench.plane.sources.create(f"{bench.name}O", "ODATA", {"url": service.root, **(connection or {})}, "t")
        bench.plane.sources.refresh(source.name)
        return bench.add("Orders", load_type, source=source.name, schema="odata", **options)

    return add

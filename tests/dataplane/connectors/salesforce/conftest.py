from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from dataplane.connectors.base import Surroundings, TableRef, Wanted
from dataplane.connectors.salesforce import SalesforceConnector, bulk, reading
from dataplane.network import NetworkPolicy
from tests.standins.salesforce import SYSTEM_FIELDS, Salesforce, field, record_id


@pytest.fixture
def org(monkeypatch):
    """Its five accounts are a large extract, and four are a small one."""
    monkeypatch.setattr(bulk, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(reading, "BULK_FROM_ROWS", 5)
    with Salesforce() as org:
        org.objects["Account"] = [*SYSTEM_FIELDS, field("Name", "string"), field("BillingAddress", "address")]
        first = datetime(2025, 6, 1, 12, tzinfo=UTC)
        org.rows = [
            {"Id": record_id(n), "IsDeleted": False, "SystemModstamp": first + timedelta(days=n), "Name": f"n{n}"}
            for n in range(5)
        ]
        org.connection = {"url": org.url, **org.tokens.client}
        yield org


@pytest.fixture
def connector(org):
    surroundings = Surroundings(NetworkPolicy(allowed_networks=("127.0.0.0/8",)), None)
    with closing(SalesforceConnector(SalesforceConnector.Settings(**org.connection), surroundings)) as connector:
        yield connector


@pytest.fixture
def read(connector):
    """The API that was used, and the rows."""

    def read(name="Account", **options):
        table = TableRef("salesforce", name, options=options)
        with connector.read(table) as reading:
            wanted = [Wanted(column, column.type) for column in reading.shape.columns]
            batches = reading.batches(connector.scripts(table, wanted, ()).select, wanted).batches
            rows = [tuple(row.values()) for batch in batches for row in batch.to_pylist()]
            return reading.origin, rows

    return read


@pytest.fixture
def add_accounts(bench, org):
    def add(load_type, **options):
        source = bench.plane.sources.create(f"{bench.name}S", "SALESFORCE", org.connection, "test")
        bench.plane.sources.refresh(source.name)
        return bench.add("Account", load_type, source=source.name, schema="salesforce", **options)

    return add

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from dataplane.azure.plane import AzurePlane
from dataplane.network import NetworkPolicy
from tests.dataplane.bench import counts
from tests.standins.odata import ODataService


@pytest.mark.only_on("postgresql")
def test_a_service_is_read_from_its_window_and_handed_to_the_factory(azure):
    azure.plane = AzurePlane(azure.plane.azure, NetworkPolicy(allowed_networks=("127.0.0.0/8",)))
    with ODataService(4) as service:
        service.types["Total"] = "Decimal"
        service.rows = [
            {"Id": 2**53 + day, "Changed": datetime(2025, 6, day, tzinfo=UTC), "Total": Decimal("0.25")}
            for day in (1, 2, 3)
        ]
        source = azure.plane.sources.create(f"{azure.name}O", "ODATA", {"url": service.root}, "test")
        azure.add("Orders", "DELTA", source=source.name, schema="odata", delta_columns=["Changed"])
        assert counts(azure.load()) == (3, 3, 0, 0)
        service.rows[0] |= {"Changed": datetime(2025, 7, 1, tzinfo=UTC), "Total": Decimal("0.5")}
        assert counts(azure.load()) == (2, 0, 1, 0)
        assert azure.current("Id, Changed, Total") == [tuple(row.values()) for row in service.rows]

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

from tests.dataplane.bench import counts
from tests.standins.salesforce import field


def test_a_delta_load_sends_its_logged_query_and_closes_deleted_records(bench, org, add_accounts):
    add_accounts("DELTA", delta_columns=["SystemModstamp"], columns=["Name"], load_filter="name != 'n0'")
    assert counts(bench.load()) == (4, 4, 0, 0)
    later = datetime(2025, 7, 1, tzinfo=UTC)
    org.rows[1] |= {"IsDeleted": True, "SystemModstamp": later}
    org.rows[2] |= {"Name": "new", "SystemModstamp": later}
    load = bench.load()
    assert (counts(load), bench.current("Name")) == ((3, 0, 1, 1), [("n3",), ("n4",), ("new",)])
    assert load.script == org.queries[-1]
    assert load.script.endswith("FROM Account WHERE (Name != 'n0') AND (SystemModstamp >= 2025-06-05T11:00:00Z)")


def test_both_apis_give_the_same_history(bench, org, add_accounts):
    types = {"Big": "currency", "Whole": "double", "Staff": "int", "Founded": "date", "Opens": "time"}
    org.objects["Account"] += [field(name, type_) for name, type_ in types.items()]
    values = (Decimal("9007199254740993.25"), Decimal(100), 7, date(1900, 1, 1), time(9, 30, 0, 125000))
    org.rows[0] |= dict(zip(types, values, strict=True))
    for row, name in zip(org.rows, ['a,"b"\r\nç ', "NA", None, "null", "gone"], strict=True):
        row |= {"Name": name, "IsDeleted": name == "gone"}
    add_accounts("IMAGE", read_options={"api": "rest"})
    assert counts(bench.load()) == (5, 4, 0, 0)
    (stored,) = bench.history(", ".join(types), "Staff = 7")
    assert (*map(Decimal, stored[:2]), *stored[2:]) == values
    bench.edit(read_options={"api": "bulk"})
    load = bench.load()
    assert (counts(load), "Bulk API 2.0" in [step.log for step in load.steps]) == ((5, 0, 0, 0), True)


@pytest.mark.only_on("postgresql")
def test_the_servers_clock_says_what_is_in_the_future(bench, org, add_accounts):
    recent = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=5)
    org.rows[0]["SystemModstamp"], org.rows[1]["SystemModstamp"] = recent, recent + timedelta(hours=1)
    add_accounts("DELTA", delta_columns=["SystemModstamp"])
    assert counts(bench.load()) == (5, 5, 0, 0)
    assert datetime.fromisoformat(bench.state.watermark) == recent

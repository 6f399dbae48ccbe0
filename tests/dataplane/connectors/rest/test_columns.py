from decimal import Decimal

import pytest

from dataplane.errors import Invalid, SourceError
from tests.dataplane.bench import counts

on_postgres = pytest.mark.only_on("postgresql")


def warnings(load):
    return " ".join(step.log for step in load.steps if step.status == "WARNING")


@on_postgres
def test_a4_a_field_that_first_appears_in_record_20000_gets_its_column(api, bench):
    items = [{"id": n, **{f"f{i}": i for i in range(10)}} for n in range(1, 20_001)]
    items[-1]["late"] = {"note": "here"}
    api.table(lambda request: items[int(request.query["offset"]) :][:5000], paging="offset")
    assert counts(bench.load()) == (20_000, 20_000, 0, 0)
    assert bench.history("id, late_note", "late_note IS NOT NULL") == [("20000", "here")]


@on_postgres
@pytest.mark.parametrize("types", [{}, {"id": "bigint", "amount": "decimal"}])
def test_t1_numbers_are_exact(api, bench, types):
    last = [("2001", "0.25"), ("9007199254740993", "0.123456789012345678901234567891")]
    pairs = [*((n, 5) for n in range(2000)), *last]
    api.table("[" + ",".join(f'{{"id": {id}, "amount": {amount}}}' for id, amount in pairs) + "]", types=types)
    assert counts(bench.load())[0] == 2002
    expected = [(int(id), Decimal(amount)) for id, amount in last] if types else last
    assert bench.history("id, amount", "amount <> '5'") == expected


@on_postgres
def test_an_absent_field_another_kind_of_value_and_an_empty_answer_change_no_structure(api, bench):
    api.table([{"id": 1, "size": 5, "note": "a"}], "FULL")
    bench.load()
    load = api.load([{"id": 2, "size": "large"}])
    assert "No record has 'note'" in warnings(load)
    assert counts(api.load([])) == (0, 0, 0, 0)
    assert bench.current("id, size, note") == [("1", "5", "a"), ("2", "large", None)]
    assert bench.plane.tables.drift(bench.target).missing == ()


def test_typed_columns_take_what_fits_exactly_and_name_what_does_not(api, bench):
    types = {"id": "bigint", "day": "date", "seen": "timestamp", "paid": "boolean", "price": "decimal(5,2)"}
    item = {"id": 1.0, "day": "", "seen": "2025-03-30T02:30:00.1234560", "paid": True, "price": 1.5}
    api.table([item], types=types)
    assert counts(bench.load())[0] == 1
    assert [tuple(map(str, row)) for row in bench.current("id, day, seen, price")] == [
        ("1", "None", "2025-03-30 02:30:00.123456", "1.50")
    ]
    unfit = [("price", 1.005), ("price", 1000), ("seen", "2025-03-30T02:30:00Z"), ("id", 2.5)]
    for column, value in unfit:
        error = api.load([item, {**item, "id": 2, column: value}]).error
        assert f"Column '{column}'" in error
        assert f"The value is '{value}'" in error


@on_postgres
def test_one_round_page_without_a_next_is_doubted(api, bench):
    api.table([{"id": n} for n in range(50)])
    assert "one page of exactly 50 records" in warnings(bench.load())


@on_postgres
def test_options_that_cannot_work_are_explained(api, bench):
    api.create()
    api.routes = {"/v1/items": {"result": {"rows": []}}}
    with pytest.raises(SourceError, match="records path") as raised:
        bench.add("items", source=api.name)
    assert "result.rows" in raised.value.detail
    with pytest.raises(SourceError, match="columns are unknown"):
        bench.add("items", source=api.name, read_options={"records_path": "result.rows"})
    for options in ({"paging": "cursor"}, {"types": {"id": "float"}}, {"path": api.url}, {"window_value": "x"}):
        with pytest.raises(Invalid):
            bench.add("items", source=api.name, read_options=options)
    with pytest.raises(SourceError, match="404"):
        bench.plane.sources.create(f"{api.name}2", "REST", {"url": api.url, "test_path": "me"}, "test")

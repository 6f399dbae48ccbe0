import io
from datetime import date
from decimal import Decimal

import pytest

from dataplane.errors import Invalid
from tests.dataplane.bench import counts


def put(bench, name, content):
    bench.plane.sources.put_file(bench.files, name, io.BytesIO(content.encode()))


def daily_table(bench, load_type, take="new", **options):
    bench.upload(b"id,v\n1,a\n")
    return bench.add("d", load_type, source=bench.files, file="*.csv", read_options={"take": take}, **options)


def test_a_new_file_is_loaded_once_and_again_after_its_load_failed_or_was_undone(bench):
    daily_table(bench, "ADDITIONAL")
    assert [bench.load().copied for _ in range(2)] == [1, 0]
    put(bench, "2.csv", "id,v\n2,b\n")
    put(bench, "3.csv", "id,v\n3,c,too many\n")
    assert bench.load().status == "FAILED"
    put(bench, "3.csv", "id,v\n3,c\n")
    load = bench.load()
    assert counts(load) == (2, 2, 0, 0)
    bench.rollback(load)
    assert counts(bench.load()) == (2, 2, 0, 0)
    assert bench.current("id") == [("1",), ("2",), ("3",)]
    bench.reset()
    assert counts(bench.load()) == (3, 3, 0, 0)


def test_files_that_share_keys_can_be_taken_in_turn(bench):
    daily_table(bench, "FULL", take="next", keys=["id"])
    put(bench, "2.csv", "ID,V\n1,b\n")
    assert [counts(bench.load()) for _ in range(3)] == [(1, 1, 0, 0), (1, 0, 1, 0), (0, 0, 0, 0)]
    put(bench, "2.csv", "id,v\n1,c\n")
    assert any("changed after their load" in (step.log or "") for step in bench.load().steps)
    assert bench.history("v") == [("a",), ("b",), ("c",)]


def test_new_files_refuse_a_load_type_that_would_close_the_rows_of_earlier_ones(bench):
    with pytest.raises(Invalid, match="IMAGE would remove the rows"):
        daily_table(bench, "IMAGE")
    daily_table(bench, "FULL", keys=["id"])
    bench.load()
    assert "IMAGE would remove the rows" in bench.load(load_type="IMAGE", allow_shrink=True).error
    assert bench.current("id") == [("1",)]


def test_a_file_saved_another_way_makes_no_versions(bench):
    types = {"amount": "decimal(8,2)", "day": "date"}
    clean = "cc,zip,amount,day\nNA,00501,1234.5,2025-01-31\nCH,Zürich,,\n"
    bench.file(f"\ufeff{clean}".encode(), keys=["cc"], read_options={"types": types})
    bench.load()
    assert bench.current("cc, zip, amount, day")[1] == ("NA", "00501", Decimal("1234.50"), date(2025, 1, 31))
    bench.upload(
        "Sales;;;\r\n\r\nCC;Zip;AMOUNT;Day\r\nNA;00501;1.234,50;31.01.2025\r\n;;;\r\nCH;Zürich".encode("cp1252")
    )
    assert counts(bench.load()) == (2, 0, 0, 0)
    with pytest.raises(Invalid, match="'zip' is stored as text"):
        bench.edit(read_options={"types": types | {"zip": "integer"}})


@pytest.mark.parametrize(
    ("type_", "old", "last"),
    [
        ("date", "13/01/2025", "20/01/2025"),
        ("timestamptz", "2025-01-01 10:00Z", "2025-01-01 10:00-02:00"),
        ("decimal(9,1)", "0.5", "1000.6"),
        ("integer", "1", "1002"),
    ],
)
def test_a_typed_column_gives_a_window(bench, type_, old, last):
    content = f"id,at\n1,{old}\n2,{last}\n3,\n"
    bench.file(content.encode(), "DELTA", keys=["id"], delta_columns=["at"], read_options={"types": {"at": type_}})
    assert counts(bench.load()) == (3, 3, 0, 0)
    bench.upload(f"{content}4,{last}\n".encode())
    assert counts(bench.load()) == (3, 1, 0, 0)

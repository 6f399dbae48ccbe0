from datetime import UTC, date, datetime, time

import pytest

from dataplane.errors import Invalid, SourceError


def column(uploads, type_, values, **options):
    content = "n;v\n" + "".join(f"1;{value}\n" for value in values.split("|"))
    return [value for _, value in uploads.read(content, types={"v": type_}, **options)]


@pytest.mark.parametrize(
    "values",
    [
        "1234.50|-0.25|",
        "1234,50|-0,25| ",
        "1.234,50|0,25-|",
        "1,234.50|(0.25)|",
        "1 234,50|\u22120,25|",
        "1'234.50|-.25|",
        " +1234.50 |-2.5E-1|",
    ],
)
def test_a_number_is_the_same_however_it_is_written(uploads, values):
    assert column(uploads, "decimal", values) == ["1234.50", "-0.25", None]


@pytest.mark.parametrize(
    "values",
    [
        "2025-01-31|2025-02-03",
        "31/01/2025|03/02/2025",
        "1/31/2025|2/3/2025",
        "31.1.2025|3.2.2025",
        "2025/01/31|20250203",
        "31-Jan-2025|3 February 2025",
        "Jan 31, 2025|2025-02-03 00:00:00",
    ],
)
def test_a_date_is_the_same_however_it_is_written(uploads, values):
    assert column(uploads, "date", values) == [date(2025, 1, 31), date(2025, 2, 3)]


@pytest.mark.parametrize(
    ("type_", "values", "expected"),
    [
        ("bigint", "9007199254740993|1.000.000|5,0", [9007199254740993, 1000000, 5]),
        ("decimal", "0." + "123" * 12, ["0." + "123" * 12]),
        ("boolean", "TRUE|no|1", [True, False, True]),
        ("time", "9:05|12:00:01 AM", [time(9, 5), time(0, 0, 1)]),
        ("timestamp", "3/30/2025 2:30 PM", [datetime(2025, 3, 30, 14, 30)]),
        ("timestamptz", "26-10-2025 02:30+02:00", [datetime(2025, 10, 26, 0, 30, tzinfo=UTC)]),
        ("timestamptz", "2025-10-26T02:30:00+01:00", [datetime(2025, 10, 26, 1, 30, tzinfo=UTC)]),
    ],
)
def test_values_arrive_exactly(uploads, type_, values, expected):
    assert column(uploads, type_, values) == expected


@pytest.mark.parametrize(
    ("type_", "values", "option", "expected"),
    [
        ("decimal", "5|1.234", {"decimal_mark": "comma"}, "1234"),
        ("decimal", "5|1.234", {"decimal_mark": "point"}, "1.234"),
        ("integer", "5|1.234", {"decimal_mark": "comma"}, 1234),
        ("date", "01/01/2025|01/02/2025", {"date_order": "month-day"}, date(2025, 1, 2)),
    ],
)
def test_what_can_be_read_in_two_ways_needs_an_option(uploads, type_, values, option, expected):
    with pytest.raises(SourceError, match=f"data row 2.*two ways.*{next(iter(option))}"):
        column(uploads, type_, values)
    assert column(uploads, type_, values, **option)[1] == expected


@pytest.mark.parametrize("block", [1, 2**21])
@pytest.mark.parametrize(
    ("type_", "values"),
    [
        ("decimal", "1.5|1,5"),
        ("decimal", "1,5|1.5"),
        ("decimal", "1|€ 5"),
        ("decimal(4,2)", "1.5|1.255"),
        ("decimal(4,2)", "1.5|100"),
        ("integer", "1|0.25"),
        ("integer", "1|5000000000"),
        ("integer", "1|0x10"),
        ("date", "31/01/2025|01/31/2025"),
        ("date", "2025-01-01|31/01/25"),
        ("date", "2025-01-01|2025-02-30"),
        ("date", "2025-01-01|2025-01-01 10:00"),
        ("timestamp", "2025-01-01|2025-01-01 10:00Z"),
        ("timestamp", "2025-01-01|2025-01-01 10:00:00.1234567"),
        ("timestamptz", "2025-01-01 10:00Z|2025-01-01 10:00"),
    ],
)
def test_a_value_that_does_not_fit_fails_with_its_column_and_row(uploads, monkeypatch, block, type_, values):
    monkeypatch.setattr("dataplane.connectors.files.csv_text.BLOCK_CHARACTERS", block)
    with pytest.raises(SourceError, match=r"Column 'v' of 'data\.csv' .* data row 2") as raised:
        column(uploads, type_, values)
    assert raised.value.detail == f"The value is '{values.split('|')[1]}'."


def test_types_are_suggested_but_columns_stay_text(uploads):
    uploads.read("id;zip;price;day;at;ok;note;none\n1;00501;1,50;01/02/2025;1/2/2025 10:00;yes;5;\n2;1;2;;;no;x;\n")
    assert set(uploads.types.values()) == {"text"}
    assert uploads.suggested == {"id": "bigint", "price": "decimal", "day": "date", "at": "timestamp", "ok": "boolean"}


def test_an_unknown_type_or_column_is_refused(uploads):
    with pytest.raises(Invalid, match="Choose from"):
        uploads.read("a\n1\n", types={"a": "money"})
    with pytest.raises(SourceError, match="no such column"):
        uploads.read("a\n1\n", types={"b": "date"})

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet
import pytest

from dataplane.errors import SourceError
from tests.dataplane.bench import counts

SAME = {
    "flag": (pa.bool_(), True),
    "tiny": (pa.uint8(), 255),
    "big": (pa.int64(), 9007199254740993),
    "huge": (pa.uint64(), 2**64 - 1),
    "exact": (pa.decimal128(38, 30), Decimal("1e-30")),
    "single": (pa.float32(), 0.5),
    "fine": (pa.float64(), 0.1 + 0.2),
    "words": (pa.dictionary(pa.int8(), pa.string()), ""),
    "bytes": (pa.binary(2), b"\0\xff"),
    "day": (pa.date32(), date(9999, 12, 31)),
    "clock": (pa.time32("ms"), time(1, 2, 3, 4000)),
    "moment": (pa.timestamp("ns"), datetime(2025, 3, 30, 2, 30, 0, 1)),
    "instant": (pa.timestamp("ms", "Europe/Amsterdam"), datetime(2025, 10, 26, 0, 30, tzinfo=UTC)),
    "span": (pa.duration("us"), timedelta(hours=-1, microseconds=1)),
    "guid": (pa.uuid(), UUID(int=1)),
    "nothing": (pa.null(), None),
}


def parquet(**columns):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), file, row_group_size=2)
    return file.getvalue()


@pytest.mark.only_on("postgresql")
def test_every_type_reaches_history_exactly(bench):
    columns = {name: pa.array([value, None], type_) for name, (type_, value) in SAME.items()}
    content = parquet(id=[1, 2], nested=[{"a": [Decimal("1.10")], "b": date(2025, 1, 1)}, None], **columns)
    bench.file(content, keys=["id"], read_options={"format": "parquet"})
    assert [counts(bench.load()) for _ in range(2)] == [(2, 2, 0, 0), (2, 0, 0, 0)]
    assert bench.history(", ".join(["id", *SAME, "nested::text"])) == [
        (1, *(value for _, value in SAME.values()), '{"a":[1.10],"b":"2025-01-01"}'),
        (2, *[None] * (len(SAME) + 1)),
    ]
    preview = bench.plane.sources.preview(bench.files, "public", "data", "data.csv", {"format": "parquet"})
    assert all(isinstance(value, str) for value in preview.rows[0][:-1])


def test_a_window_takes_its_rows_from_every_row_group_that_has_some(bench):
    days = [day and date(2025, 1, day) for day in (1, 2, 3, None, 4, 19, 20)]
    content = parquet(id=range(7), day=days, price=[Decimal("1.10")] * 7, raw=[b"\0"] * 7)
    bench.file(content, "DELTA", keys=["id"], delta_columns=["day"], read_options={"format": "parquet"})
    assert [counts(bench.load()) for _ in range(2)] == [(7, 7, 0, 0), (3, 0, 0, 0)]


def test_nanoseconds_are_never_cut(uploads):
    with pytest.raises(SourceError, match=r"'at'.*nanoseconds"):
        uploads.read(parquet(at=pa.array([1], pa.timestamp("ns"))), "a.parquet")


def test_an_older_file_may_have_a_narrower_type_but_no_wider_one(uploads):
    narrow, wide = parquet(n=pa.array([1], pa.int16())), parquet(n=[2**40])
    uploads.put(narrow, "1.parquet")
    uploads.put(wide, "2.parquet")
    assert uploads.rows("*", take="all") == [(1,), (2**40,)]
    uploads.put(narrow, "3.parquet")
    with pytest.raises(SourceError, match=r"'n' is bigint in '2\.parquet', but smallint"):
        uploads.rows("*", take="all")


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", parquet(a=[1])[:-9]], ids=["empty", "text", "cut"])
def test_a_damaged_file_fails(uploads, content):
    with pytest.raises(SourceError, match="cannot be read as Parquet"):
        uploads.read(content, "a.parquet")

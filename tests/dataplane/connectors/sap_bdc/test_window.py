import os
from collections import Counter
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from dataplane.connectors.base import WINDOW_START, TableRef, Wanted
from dataplane.connectors.blob.store import BlobStore


@pytest.fixture
def fetched(monkeypatch):
    """Bytes, by file."""
    counted, fetch = Counter(), BlobStore._range

    def counting(store, file, etag, start, length):
        counted[file.name] += length
        return fetch(store, file, etag, start, length)

    monkeypatch.setattr(BlobStore, "_range", counting)
    return counted


@pytest.fixture
def ids_from(container, connect):
    def ids(start):
        source, table = connect("SAP_BDC", container.connection), TableRef("SAP", "T")
        with source.read(table) as reading:
            columns = [Wanted(column, column.type) for column in reading.shape.columns]
            scripts = source.scripts(table, columns, ["ETL_DATE"])
            script = f"{scripts.select} WHERE 1 = 1 AND ({scripts.window.replace(WINDOW_START, start)})"
            return sorted(id_ for batch in reading.batches(script, columns).batches for id_ in batch["id"].to_pylist())

    return ids


def test_of_old_files_and_row_groups_only_the_footer_is_fetched(export, fetched, ids_from):
    def days(*numbers):
        filling = [os.urandom(400_000) for _ in numbers]
        return {"id": numbers, "ETL_DATE": [datetime(2025, 1, number) for number in numbers], "filling": filling}

    export("T/1.parquet", days(1, 2), row_group_size=1)
    export("T/2.parquet", days(3, 4, 5), row_group_size=1)
    assert ids_from("2025-01-05T00:00:00.000000") == [5]
    assert fetched["T/1.parquet"] < 140_000
    assert fetched["T/2.parquet"] < 400_000 + 140_000


def test_a_file_in_a_folder_with_an_old_date_is_not_opened(export, fetched, ids_from):
    for day in (1, 2, 3):
        export(f"T/ETL_DATE=2025-01-0{day}/part.parquet", {"id": [day]})
    export("T/ETL_DATE=__HIVE_DEFAULT_PARTITION__/part.parquet", {"id": [0]})
    export("T/x/ETL_DATE=2025-01-04/part.parquet", {"id": [4]})
    assert ids_from("2025-01-02") == [0, 2, 3, 4]
    assert "T/ETL_DATE=2025-01-01/part.parquet" not in fetched


def test_a_files_own_etl_date_counts_and_not_its_folders(export, ids_from):
    for day in (1, 2):
        export(f"T/ETL_DATE=2025-01-0{day}/part.parquet", {"id": [day], "ETL_DATE": [datetime(2025, 1, day, 18)]})
    assert ids_from("2025-01-01T12:00:00.000000") == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "type_", "start", "options"),
    [
        (date(2025, 1, 1), date(2025, 1, 2), pa.date32(), "2025-01-02", {}),
        (20250101, 20250102, pa.decimal128(8, 0), "20250102", {}),
        (1, 2, pa.int64(), "1.5", {"write_statistics": False}),
        (datetime(2025, 1, 1), datetime(2025, 1, 2), pa.timestamp("ns"), "2025-01-02T00:00:00.000000", {}),
        (datetime(2025, 1, 1), datetime(2025, 1, 2), pa.timestamp("us"), "2025-01-02", {"flavor": "spark"}),
        (
            datetime(2025, 1, 1, 23, tzinfo=UTC),
            datetime(2025, 1, 2, tzinfo=UTC),
            pa.timestamp("ms", "+02:00"),
            "2025-01-02T00:00:00.000000Z",
            {},
        ),
    ],
)
def test_no_row_of_the_window_or_without_a_date_is_skipped(export, ids_from, old, new, type_, start, options):
    dates = pa.array([old, old, old, None, old, new, None, None], type_)
    export("T/1.parquet", {"id": range(8), "ETL_DATE": dates}, row_group_size=2, **options)
    assert ids_from(start) == [3, 5, 6, 7]

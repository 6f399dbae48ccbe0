from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from dataplane.connectors.base import TableRef
from dataplane.connectors.blob.store import BlobStore
from dataplane.errors import SourceError
from tests.dataplane.bench import counts


def orders(day, amounts):
    return {
        "VBELN": list(amounts),
        "NETWR": pa.array(map(Decimal, amounts.values()), pa.decimal128(15, 2)),
        "ETL_DATE": [datetime(2025, 1, day, 6)] * len(amounts),
    }


def test_exports_load_by_their_etl_date_and_the_latest_version_wins(bench, container, export, use_source):
    export("sap/VBAK/1.parquet", orders(1, {"001": "10.00", "002": "20.00"}))
    export("sap/VBAK/2.parquet", orders(2, {"001": "11.50"}))
    use_source("SAP_BDC", container.connection | {"folder": "sap"})
    bench.plane.sources.refresh(bench.name)
    bench.add("VBAK", "DELTA", schema="SAP", keys=["VBELN"], delta_columns=["ETL_DATE"], overlap=0)
    assert counts(bench.load())[:2] == (3, 2)

    export("sap/VBAK/delta/3.parquet", orders(3, {"002": "21.00", "003": "30.00"}))
    assert counts(bench.load())[:3] == (3, 1, 1)
    expected = [("001", Decimal("11.50")), ("002", Decimal("21.00")), ("003", Decimal("30.00"))]
    assert bench.current("VBELN, NETWR") == expected

    container.put("sap/VBAK/delta/4.parquet", b"PAR1 and no more")
    assert "'VBAK/delta/4.parquet' cannot be read as Parquet" in bench.load().error
    assert bench.current("VBELN, NETWR") == expected


def test_the_dictionary_has_a_table_for_each_folder_of_parquet_files(container, export, connect):
    size = export("VBAK/1.parquet", orders(1, {"001": "10.00"}))
    export("VBAK/_temporary/2.parquet", {"other": [1]})
    export("KNA1/LAND=N%2FA/ETL_DATE=2025-01-01/1.parquet", {"KUNNR": [1]})
    export("loose.parquet", {"other": [1]})
    container.put("notes/readme.txt", b"x")
    customers, sales = connect("SAP_BDC", container.connection).discover()
    assert [(shape.table, [f"{c.name} {c.type}" for c in shape.columns]) for shape in (customers, sales)] == [
        ("KNA1", ["KUNNR bigint", "LAND text", "ETL_DATE date"]),
        ("VBAK", ["VBELN text", "NETWR decimal(15,2)", "ETL_DATE timestamp"]),
    ]
    assert sales.hints.estimated_bytes == size


@pytest.mark.parametrize(
    ("table", "message"), [("LAKE", "Delta Lake"), ("absent", "no folder"), ("../outside", "no folder")]
)
def test_a_folder_that_is_no_table_is_refused(container, export, connect, table, message):
    export("outside/1.parquet", {"id": [1]})
    export("sap/LAKE/1.parquet", {"id": [1]})
    container.put("sap/LAKE/_delta_log/00000000000000000000.json", b"{}")
    source = connect("SAP_BDC", container.connection | {"folder": "sap"})
    assert source.discover() == []
    with pytest.raises(SourceError, match=message), source.read(TableRef("SAP", table)):
        pass


@pytest.mark.only_on("postgresql")
def test_a_file_that_is_replaced_during_a_load_fails_it(bench, container, export, use_source, monkeypatch):
    export("VBAK/1.parquet", orders(1, {"001": "10.00"}))
    use_source("SAP_BDC", container.connection)
    bench.add("VBAK", schema="SAP")
    fetch = BlobStore._range

    def overtaken(*arguments):
        export("VBAK/1.parquet", orders(1, {"001": "12.00"}))
        return fetch(*arguments)

    monkeypatch.setattr(BlobStore, "_range", overtaken)
    assert "'VBAK/1.parquet' was changed or removed while Yres read it" in bench.load().error
    assert bench.current("VBELN") == []

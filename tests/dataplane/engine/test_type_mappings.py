import pytest

from dataplane.errors import Invalid
from tests.dataplane.bench import counts


def remap(bench, mappings, **options):
    return bench.plane.structure.map_types(bench.name, mappings, "test", **options)


def stored(bench):
    return [str(column.type) for column in bench.state.columns]


def test_a_mapping_widens_history_without_new_versions_and_its_removal_narrows_nothing(bench):
    bench.table("id int PRIMARY KEY, code varchar(5)", "(1, 'a')")
    bench.load()
    mappings = {"INTEGER": "bigint", "character varying": "text(50)"}
    assert "went from integer to bigint" in remap(bench, mappings, dry_run=True).tables[bench.target][0]
    assert stored(bench) == ["integer", "text(5)"]

    remap(bench, mappings)
    assert counts(bench.load("ALTER TABLE t ADD size int, ADD note varchar(99)")) == (1, 0, 0, 0)
    assert stored(bench) == ["bigint", "text(50)", "bigint", "text(99)"]

    assert remap(bench, {}).tables == {}
    assert counts(bench.load("ALTER TABLE t ADD more int, ALTER code TYPE varchar(9)")) == (1, 0, 0, 0)
    assert stored(bench) == ["bigint", "text(50)", "bigint", "text(99)", "integer"]


def test_a_tables_own_type_and_its_delta_column_come_before_the_mapping(bench):
    remap(bench, {"integer": "text"})
    bench.table("id int PRIMARY KEY, n int, v int", "", "DELTA", delta_columns=["v"], column_types={"id": "bigint"})
    assert stored(bench) == ["bigint", "text", "integer"]


def test_a_mapping_that_would_lose_values_or_is_misspelt_is_refused(bench):
    bench.source("CREATE TABLE price (amount numeric(12,4))")
    bench.plane.sources.refresh(bench.name)
    with pytest.raises(Invalid, match=r"numeric\(12,4\) cannot be stored as decimal\(18,2\)"):
        remap(bench, {"numeric": "decimal(18,2)"})
    with pytest.raises(Invalid, match="no column of the type 'numerc'"):
        remap(bench, {"numerc": "text"})
    assert bench.plane.structure.type_mappings(bench.name).type_mappings == {}

import pytest

from dataplane.datatypes import DataType
from dataplane.definitions import LoadType
from dataplane.proposals import LARGE_BYTES, LARGE_ROWS, propose
from dataplane.shapes import Hints, SourceColumn, TableShape


def shape(*stamps, rows=LARGE_ROWS, key=("id",), **hints):
    types = {"id": "bigint"} | dict.fromkeys(stamps, "timestamp")
    columns = tuple(SourceColumn(name, DataType.model_validate(type_)) for name, type_ in types.items())
    return TableShape("public", "t", columns, primary_key=key, estimated_rows=rows, hints=Hints(**hints))


@pytest.mark.parametrize("rows", [None, 0, LARGE_ROWS - 1])
def test_a_table_that_is_not_known_to_be_large_is_read_whole(rows):
    proposal = propose(shape("updated_at", rows=rows))
    assert proposal.options() == {"load_type": "IMAGE", "keys": ("id",), "delta_columns": ()}
    assert (proposal.warnings, proposal.estimated_bytes is None) == ((), rows is None)


@pytest.mark.parametrize("name", ["updated_at", "ModifiedDate", "last_update", "SystemModstamp", "ETL_DATE"])
def test_a_large_table_gets_delta_on_its_last_change(name):
    proposal = propose(shape("born", name, indexed=(name,)))
    assert (proposal.load_type, proposal.delta_columns, proposal.warnings) == ("DELTA", (name,), ())
    assert name in proposal.reasons[-1]


def test_few_but_heavy_rows_count_as_large():
    proposal = propose(shape("updated_at", rows=1000, estimated_bytes=LARGE_BYTES))
    assert (proposal.load_type, proposal.estimated_bytes > LARGE_BYTES) == ("DELTA", True)


@pytest.mark.parametrize(
    ("table", "lack"),
    [(shape("created_at", "password_changed_at"), "when a row changed"), (shape("updated_at", key=()), "a key")],
)
def test_a_large_table_that_delta_would_get_wrong_stays_image_with_a_warning(table, lack):
    proposal = propose(table)
    assert (proposal.load_type, lack in proposal.warnings[0]) == ("IMAGE", True)
    assert lack in propose(table, LoadType.DELTA).warnings[0]


def test_a_delta_column_that_is_unindexed_or_often_null_is_warned_of_as_is_what_the_source_adds():
    table = shape("updated_at", indexed=("id",), often_null=("updated_at",), delta_warning="Formulas escape.")
    unindexed, often_null, own = propose(table).warnings
    assert ("not indexed" in unindexed, "often NULL" in often_null, own) == (True, True, "Formulas escape.")


def test_the_time_of_creation_stands_in_where_the_last_change_is_often_null():
    proposal = propose(shape("created_at", "updated_at", often_null=("updated_at",)))
    assert (proposal.delta_columns, proposal.warnings) == (("updated_at", "created_at"), ())

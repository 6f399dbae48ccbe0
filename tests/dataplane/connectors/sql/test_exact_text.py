"""Its conditions are standard SQL, so PostgreSQL runs them."""

import pytest

from dataplane.connectors.base import Wanted
from dataplane.connectors.db2.syntax import Db2Syntax
from dataplane.connectors.sql.exact_text import checked_batches, in_microseconds, within_copy_digits
from dataplane.datatypes import DataType
from dataplane.errors import SourceError
from dataplane.shapes import SourceColumn
from tests.support.databases import execute

SYNTAX = Db2Syntax()


def wanted(type_, stored=None):
    return Wanted(SourceColumn("v", DataType.model_validate(type_)), DataType.model_validate(stored or type_))


def delivered(rows, column):
    fetches = iter([rows, []])
    [batch] = checked_batches(lambda count: next(fetches), [column])
    return batch.column(0).to_pylist()


@pytest.fixture
def passed(source_server):
    def run(expression, column, *texts):
        query = f"SELECT {expression} FROM unnest(%s::text[]) v"
        return delivered(execute(source_server.url(), query, [list(texts)]), column)

    return run


def test_digits_past_the_microsecond_fail_unless_they_are_zero_or_stored_as_text(passed):
    moment, as_text, time = wanted("timestamptz"), wanted("timestamptz", "text"), "2025-10-26 00:30:00.123456"
    typed, text = (in_microseconds(SYNTAX, column, "v", 9, "+00:00") for column in (moment, as_text))
    assert passed(typed, moment, f"{time}000", None) == [f"{time}+00:00", None]
    assert passed(text, as_text, f"{time}001") == [f"{time}001+00:00"]
    with pytest.raises(SourceError, match=r"^Column 'v' holds a time with digits past"):
        passed(typed, moment, f"{time}000", f"{time}001")


@pytest.mark.parametrize("too_long", ["1" * 29, "." + "0" * 28 + "1", "-1." + "0" * 27 + "1"])
def test_a_number_that_data_factory_would_round_fails(passed, too_long):
    column, fitting = wanted("decimal(38,30)"), ["-" + "9" * 28, "0." + "1" * 28 + "00", "0", None]
    expression = within_copy_digits(SYNTAX, "v", column)
    assert passed(expression, column, *fitting) == fitting
    with pytest.raises(SourceError, match="over 28 digits"):
        passed(expression, column, too_long)


def test_a_users_text_is_never_taken_for_a_refusal():
    assert delivered([("[source] mine",)], wanted("text")) == ["[source] mine"]


def test_bytes_that_are_stored_as_text_become_hexadecimal():
    assert delivered([(b"\x00\xff",), (b"",), (None,)], wanted("binary", "text")) == [r"\x00ff", r"\x", None]

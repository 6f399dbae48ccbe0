import pytest

from dataplane.connectors.base import Wanted
from dataplane.errors import Invalid, SourceError


def test_a_pattern_takes_the_newest_upload_that_matches(uploads):
    for name in ("sales-2.csv", "sales-1.csv", "other.csv"):
        uploads.put(f"file\n{name}\n", name)
    assert uploads.rows("sales-*.csv") == [("sales-1.csv",)]


def test_an_exact_name_wins_over_a_newer_match(uploads):
    for name in ("sales[1].csv", "sales1.csv"):
        uploads.put(f"file\n{name}\n", name)
    assert uploads.rows("sales[1].csv") == [("sales[1].csv",)]


@pytest.mark.parametrize("pattern", ["sales-*.csv", "../*", "DATA.csv"])
def test_no_match_says_so(uploads, pattern):
    uploads.put("a\n1\n")
    with pytest.raises(SourceError, match="No file matches"):
        uploads.rows(pattern)


def test_an_upload_during_a_load_does_not_change_it(uploads):
    uploads.put("a\nold\n")
    with uploads.open() as reading:
        uploads.put("b,c\nnew,new\n")
        [column] = reading.shape.columns
        [batch] = reading.extract("", [Wanted(column, column.type)], 1).batches
    assert batch.to_pylist() == [{"a": "old"}]


def test_a_file_takes_no_load_filter(uploads):
    with pytest.raises(Invalid, match="cannot have a load filter"):
        uploads.connector.checked_filter("a = 1", ["a"])


def test_all_files_come_oldest_first_with_their_names(uploads):
    for name, content in (("s-2.csv", "ID\n2\n"), ("~$s-1.csv", "x"), ("s-1.csv", "Note;id\nx;1\n")):
        uploads.put(content, name)
    rows = uploads.rows("*.csv", take="all", file_column="file")
    assert rows == [(None, "2", "s-2.csv"), ("x", "1", "s-1.csv")]
    assert uploads.extract.warnings == ["'s-2.csv' lacks 'Note', so its rows have NULL there."]


def test_files_with_other_columns_do_not_make_one_table(uploads):
    uploads.put("id,name\n1,x\n", "a.csv")
    uploads.put("id,title\n2,y\n", "b.csv")
    with pytest.raises(SourceError, match=r"'a\.csv' has other columns than 'b\.csv'"):
        uploads.rows("*.csv", take="all")
    with pytest.raises(SourceError, match="has a column 'id' already"):
        uploads.rows("*.csv", file_column="id")


def test_many_files_do_not_flood_the_log_with_warnings(uploads):
    for number in range(25):
        uploads.put("a,b\n1\n", f"{number}.csv")
    assert len(uploads.rows("*", take="all")) == 25
    assert uploads.extract.warnings[20:] == ["The other files gave 5 more warning(s)."]

import pytest

from dataplane.errors import SourceError

KNOWN = ["id", "Name", "city"]


@pytest.mark.parametrize("title", ["Customers\n", "Customers;;\nMarch, 2025;;\n;;\n", "sep=;\nCustomers\n\n"])
def test_a_title_is_passed_over_once_the_columns_are_known_or_the_header_is_numbered(uploads, title):
    content = f"{title}id;Name;city\n1;Ann;Oslo\n"
    assert uploads.read(content, known=KNOWN) == [("1", "Ann", "Oslo")]
    assert uploads.read(content, header_row=title.count("\n") + 1) == [("1", "Ann", "Oslo")]


def test_an_unexpected_title_names_the_option_and_lines_keep_their_numbers_below_one(uploads):
    with pytest.raises(SourceError, match=r"title.*header_row"):
        uploads.read("Customers\nid;Name;city\n1;Ann;Oslo\n")
    with pytest.raises(SourceError, match="Line 4 has 4 cells"):
        uploads.read("Customers\nid;Name;city\n1;Ann;Oslo\n2;Bo;Rome;x\n", known=KNOWN)


def test_rows_that_were_sorted_above_their_header_are_not_taken_for_a_title(uploads):
    uploads.read("1,Ann,Oslo\nid,Name,city\n2,Bo,Rome\n", known=KNOWN)
    assert uploads.header == ["1", "Ann", "Oslo"]


@pytest.mark.parametrize(
    ("header", "known", "names"),
    [("ID,NAME", KNOWN, ["id", "Name"]), ("ID,Id", KNOWN, ["ID", "Id"]), ("ID,x", ["id", "Id"], ["ID", "x"])],
)
def test_another_letter_case_is_the_known_column_unless_it_could_be_several(uploads, header, known, names):
    assert (uploads.read(f"{header}\n1,2\n", known=known), uploads.header) == ([("1", "2")], names)


def test_a_guessed_encoding_is_reported_and_a_stated_one_is_used(uploads):
    assert uploads.read("a\nGröße €\n".encode("cp1252")) == [("Größe €",)]
    assert "read as Windows-1252" in uploads.extract.warnings[0]
    assert uploads.read("a\nŁódź\n".encode("cp1250"), encoding="windows-1250") == [("Łódź",)]
    assert uploads.extract.warnings == []


@pytest.mark.parametrize("padding", range(3))
def test_utf8_is_recognised_wherever_the_sample_ends(uploads, monkeypatch, padding):
    monkeypatch.setattr("dataplane.connectors.files.decoding._SAMPLE_BYTES", 64)
    value = "x" * padding + "é€" * 50
    assert uploads.read(f"a\n{value}\n") == [(value,)]

import gzip
import io
import zipfile

import pytest

from dataplane.errors import SourceError

GOOD_ROWS = 'a,b\n1,"two\nlines"\n' + "2,x\r\n" * 100


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("sheet.xml"), content)
    return buffer.getvalue()


@pytest.mark.parametrize("block", [7, 64, 2**21])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"3,private,more\n4,x\n", "Line 104 has 3 cells"),
        (b"3,private,\n", "Line 104 has 3 cells"),
        (b'3,"private\n4,x\n', "line 104 has a quote that is not closed"),
        (b'3,"private\n4,"x"\n', "line 104 has a quote that is not closed"),
        (b'3,"private', "line 104 has a quote that is not closed"),
        (b'3,"private"more\n', "line 104 .* text after a closing quote"),
        (b"3,private \x81\n", "Line 104 is not UTF-8.*option encoding"),
    ],
)
def test_a_broken_row_fails_with_its_line_number_and_without_its_values(uploads, monkeypatch, block, row, cause):
    monkeypatch.setattr("dataplane.connectors.files.csv_text.BLOCK_CHARACTERS", block)
    with pytest.raises(SourceError, match=cause) as raised:
        uploads.read(GOOD_ROWS.encode() + row)
    assert "private" not in raised.value.message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "file is empty"),
        ("\ufeff\n \n", "file is empty"),
        ("a,b, a\n1,2,3\n", "columns 1 and 3 the same name"),
        ("a,,c\n1,2,3\n", "no name for column 2"),
        ("a,b,\n1,2,3\n", "no name for column 3"),
        ('"a,b\n1,2\n', "line 1 has a quote"),
        ("Sales report\n\na,b\n1,2\n", "title"),
        ("Sales report\nMarch\na;b\n1;2\n", "title"),
        ("Sales, March\na;b;c\n1;2;3\n", "title"),
        ("Sales report,,\na,b,c\n1,2,3\n", "title"),
        ("name;price, EUR\nx;1,50\n", "commas or by semicolons"),
        ("a,b\n1,2\n".encode("utf-16")[:-1], "encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), "option encoding"),
        pytest.param(zipped("a,b\n1,2\n"), "archive", id="zip"),
        pytest.param(gzip.compress(b"a,b\n1,2\n", mtime=0), "archive", id="gzip"),
        pytest.param(",".join(map(str, range(1501))), "more than 1,500 columns", id="wide"),
        pytest.param("x" * 257, "over 256 characters", id="long name"),
    ],
)
def test_a_file_without_a_usable_header_fails_before_its_columns_are_reported(uploads, content, cause):
    uploads.put(content)
    with pytest.raises(SourceError, match=f"'data.csv' cannot be read.*{cause}"), uploads.open():
        pass


def test_a_late_value_under_a_nameless_column_fails(uploads):
    with pytest.raises(SourceError, match="no name for column 3"):
        uploads.read("a,b,\n" + "1,2,\n" * 100 + "1,2,3\n")


@pytest.mark.parametrize(("start", "piece"), [("1,", "x"), ('1,"', "x" * 999 + "\n")], ids=["one line", "open quote"])
def test_a_row_past_the_limit_fails_and_is_never_cut(uploads, start, piece):
    with pytest.raises(SourceError, match="line 2 is longer than 10,000,000 characters"):
        uploads.read("a,b\n" + start + piece * (13_000_000 // len(piece)))

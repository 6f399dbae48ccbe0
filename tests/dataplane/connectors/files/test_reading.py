import csv
import io
import random

import pytest

CLEAN = 'cc,zip,note\nNA,00501,"Zoë, ""Z"""\nNULL,,x\n'
ROWS = [("NA", "00501", 'Zoë, "Z"'), ("NULL", None, "x")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("cc,zip,note", " cc ,zip\xa0,note "),
        'cc;zip;note\nNA;00501;"Zoë, ""Z"""\nNULL;;x\n',
        'cc\tzip\tnote\nNA\t00501\tZoë, "Z"\nNULL\t\tx\n',
        'cc|zip|note\nNA|00501|Zoë, "Z"\nNULL||x\n',
        '\ufeffsep=~\r\ncc~zip~note\r\nNA~00501~Zoë, "Z"\r\nNULL~~x\r\n',
        '"cc";"zip";"note"\n"NA";"00501";"Zoë, ""Z"""\n"NULL";"";"x"\n',
        'cc, zip, note\nNA, 00501, "Zoë, ""Z"""\nNULL, , x\n',
        'cc, zip, note\nNA, 00501,"Zoë, ""Z"""\nNULL, , x\n',
    ],
)
def test_the_same_table_saved_another_way_gives_the_same_rows(uploads, content):
    assert uploads.read(content) == ROWS
    assert uploads.header == ["cc", "zip", "note"]


def test_values_are_kept_exactly(uploads):
    values = [" a ", "a\r\nb\n", "x" * 3_000_000, "a\0b", "\ufeffa", "1,50", "\\N", " ", "\x1c\u2028"]
    assert uploads.read("v;n\n" + "".join(f'"{value}";1\n' for value in values)) == [(value, "1") for value in values]
    assert uploads.read('a,b\n\ufeffx,5" pipe\n y, z\n') == [("\ufeffx", '5" pipe'), (" y", " z")]


def test_short_rows_are_padded_and_empty_rows_left_out_with_a_warning_each(uploads):
    assert uploads.read("a,b,c\n1,2,3\n4,5\n,,\n6\n") == [("1", "2", "3"), ("4", "5", None), ("6", None, None)]
    short, empty = uploads.extract.warnings
    assert short.startswith("2 row(s)")
    assert short.endswith("on line 3.")
    assert empty.startswith("1 row(s)")


@pytest.mark.parametrize("content", ["a,b", "a,b\n", "a;b\r\n\r\n"])
def test_a_header_alone_gives_no_rows(uploads, content):
    assert (uploads.read(content), uploads.header, uploads.extract.warnings) == ([], ["a", "b"], [])


def test_a_single_column_is_read(uploads):
    assert uploads.read('name\nAnn\n"Smith, J"\n\na;b\nBo\n') == [("Ann",), ("Smith, J",), ("a;b",), ("Bo",)]


def test_only_the_wanted_columns_come_in_their_order(uploads):
    assert uploads.read("Id,ID,c\n1,2,3\n4,,\n", columns=["c", "ID"]) == [("3", "2"), (None, None)]


@pytest.mark.parametrize("seed", range(20))
def test_rows_survive_wherever_the_blocks_end(uploads, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr("dataplane.connectors.files.csv_text.BLOCK_CHARACTERS", chance.randint(1, 200))
    pieces = ["a", "é", "\ufeff", " ", ",", '"', "\n", "\r", "\r\n", "\0", "\\"]
    written = [
        [
            f"k{n}",
            *("".join(chance.choices(pieces, k=chance.randint(0, 3))) for _ in range(chance.choice([1] + [2] * 9))),
        ]
        for n in range(200)
    ]
    text = io.StringIO()
    csv.writer(text, quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows([["a", "b", "c"], *written])
    assert uploads.read(text.getvalue()) == [tuple(cell or None for cell in [*row, ""][:3]) for row in written]
    assert len(uploads.batches) > 5


def test_every_version_of_the_sp500_list_is_read(uploads, shared_data):
    expected = list(csv.DictReader((shared_data / "sp500-expected.csv").read_text().splitlines()))
    assert len(expected) == 29
    for version in expected:
        assert len(uploads.read((shared_data / "sp500" / version["file"]).read_bytes())) == int(version["copied"])

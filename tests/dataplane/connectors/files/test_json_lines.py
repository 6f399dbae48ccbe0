import pytest

from dataplane.errors import SourceError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_records_give_exact_text_with_objects_as_columns(uploads, encoding):
    content = '{"id": 9007199254740993, "at": {"city": "Zürich"}, "tags": [1.10]}\r\n\n{"id": 2, "at": null}'
    rows = uploads.read(content.encode(encoding), "a.jsonl")
    assert rows == [("9007199254740993", "Zürich", "[1.10]"), ("2", None, None)]
    assert uploads.header == ["id", "at.city", "tags"]


def test_a_field_gets_a_column_wherever_it_appears_and_keeps_it(uploads):
    uploads.put('{"id": 0, "early": "x"}', "a-1.jsonl")
    uploads.put('{"id": 1}\n' * 19_999 + '{"id": 2, "late": true}', "a-2.jsonl")
    rows = uploads.rows("a-*", take="all", known=["gone"], types={"id": "integer"})
    assert uploads.header == ["gone", "id", "late", "early"]
    assert (rows[0], rows[-1]) == ((None, 0, None, "x"), (None, 2, "true", None))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n{"a": ', "Line 2 of 'a.jsonl' is not valid JSON"),
        ('[{"a": 1}]', "Line 1 is not a record"),
        ('{\n"a": 1\n}', "one object on each line"),
        ("", "no records"),
        pytest.param('{"a":' * 100 + "1" + "}" * 100, "64 levels", id="deep"),
    ],
)
def test_anything_else_fails_with_its_cause(uploads, content, cause):
    with pytest.raises(SourceError, match=cause):
        uploads.read(content, "a.jsonl")

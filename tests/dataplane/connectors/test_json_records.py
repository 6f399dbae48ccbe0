from contextlib import closing

import pytest

from dataplane.connectors.json_records import JsonRecords
from dataplane.connectors.json_values import parse_json
from dataplane.errors import SourceError


def rows(text, **options):
    with closing(JsonRecords(**options)) as records:
        records.add(parse_json(text, "It"))
        return [row for batch in records.text_batches(records.names()) for row in batch.to_pylist()]


def test_objects_become_columns_and_arrays_json():
    assert rows('[{"a": {"b": {"c": true}}, "l": [1.10, {"z": "é", "y": null}], "e": ""}, {"a": null}]') == [
        {"a.b.c": "true", "l": '[1.10,{"y":null,"z":"é"}]', "e": ""},
        {"a.b.c": None, "l": None, "e": None},
    ]


def test_an_object_can_stay_whole():
    assert rows('[{"a": {"2025": 1}}, {"a": "none"}]', whole=["a"]) == [{"a": '{"2025":1}'}, {"a": '"none"'}]


def test_numbers_keep_every_digit_and_a_huge_exponent_stays_short():
    numbers = ["9007199254740993", "0.000000100", "1e3", "1e999999999"]
    assert [row["value"] for row in rows(f"[{','.join(numbers)}]")] == [*numbers[:2], "1000", "1E+999999999"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 70 + "]" * 70, "64 levels"),
        ("[" * 100_000, "64 levels"),
        ("[" + '{"a":' * 70 + "1" + "}" * 70 + "]", "64 levels"),
        ("[{" + ",".join(f'"{n}": 1' for n in range(6000)) + "}]", "5,000 different fields"),
        ('[{"a.b": 1, "a": {"b": 2}}]', "same column"),
        ('[{"a": "\\ud83d"}]', "half of a Unicode character"),
        ("<html>", "not valid JSON"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_stored_exactly_is_refused(text, cause):
    with pytest.raises(SourceError, match=cause):
        rows(text)

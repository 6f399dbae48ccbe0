import pytest

from dataplane.connectors.rest.options import RestOptions
from dataplane.connectors.rest.window import window_query
from tests.dataplane.bench import counts


def test_a_delta_load_asks_for_its_window_and_for_everything_when_a_field_is_new(api, bench):
    items = [{"id": 1, "changed": "2025-01-01T10:00:00Z"}, {"id": 2, "changed": "2025-02-01T10:00:00Z"}]
    api.table(
        lambda request: [item for item in items if item["changed"] > request.query.get("since", "")],
        "DELTA",
        ["changed"],
        types={"changed": "timestamptz"},
        window_parameter="since",
    )
    assert counts(bench.load()) == (2, 2, 0, 0)
    items.append({"id": 3, "changed": "2025-03-01T11:00:00+01:00"})
    assert counts(bench.load()) == (2, 1, 0, 0)
    assert [request.query for request in api.requests] == [{}, {"since": "2025-02-01T08:59:59Z"}]

    items[0]["older"] = items[0]["colour"] = items[2]["colour"] = "red"
    assert counts(bench.load()) == (3, 0, 2, 0)
    assert bench.current("id, colour, older") == [("1", "red", "red"), ("2", None, None), ("3", "red", None)]

    bench.edit(read_options={"types": {"changed": "timestamptz"}, "window_parameter": "since", "query": {"all": "1"}})
    assert counts(bench.load()) == (3, 0, 0, 0)


@pytest.mark.parametrize(
    ("start", "options", "value"),
    [
        ("2025-01-31", {}, "2025-01-30"),
        ("2025-01-31T10:00:00.500000", {"window_value": "updated>={start}"}, "updated>=2025-01-31T09:59:59"),
        ("2025-01-31T10:00:00.000000Z", {"window_format": "date"}, "2025-01-30"),
        ("1970-01-01T00:01:00.000000Z", {"window_format": "unix_seconds"}, "59"),
        ("1970-01-01T00:01:00.000000", {"window_format": "unix_milliseconds"}, "59000"),
        ("9007199254740994", {}, "9007199254740993"),
        ("-995", {}, None),
    ],
)
def test_the_window_starts_one_step_early_in_the_apis_spelling(start, options, value):
    assert window_query(RestOptions(window_parameter="since", **options), start).get("since") == value

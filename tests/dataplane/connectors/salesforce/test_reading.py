import pytest

from dataplane.connectors.base import TableRef, Wanted
from dataplane.connectors.salesforce import reading
from dataplane.datatypes import TEXT
from dataplane.errors import SourceError
from tests.standins.salesforce import field

REST, BULK = "REST API", "Bulk API 2.0"


def test_a_large_extract_takes_a_bulk_job_and_removes_it(org, read):
    _, rows = read(api="rest")
    assert (len(rows), read(), org.jobs) == (5, (BULK, rows), {})
    org.rows.pop()
    assert read() == (REST, rows[:4])


def test_an_object_that_the_bulk_api_refuses_comes_through_rest(org, read):
    org.objects["CaseStatus"] = org.objects["Account"]
    assert read("CaseStatus") == read(api="rest")


def test_a_query_too_long_for_an_address_takes_the_bulk_api(org, read, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_REST_QUERY", 20)
    org.rows.clear()
    assert (read(), org.cursors) == ((BULK, []), [])


def test_a_preview_starts_no_job(org, connector):
    with connector.read(TableRef("salesforce", "Account")) as opened:
        wanted = [Wanted(opened.shape.columns[0], TEXT)]
        assert next(opened.batches("SELECT Id FROM Account", wanted).batches).num_rows == 2
    assert len(org.queries) == 1


@pytest.mark.parametrize(
    ("fault", "cause"), [({"job_outcome": "Failed"}, "ended as Failed"), ({"lost_rows": 1}, "6 records but gave 5")]
)
def test_a_job_that_fails_or_falls_short_fails_the_extract(org, read, fault, cause):
    vars(org).update(fault)
    with pytest.raises(SourceError, match=cause):
        read()


def test_file_contents_are_fetched_on_request(org, read):
    org.objects["Account"].append(field("Body", "base64"))
    org.rows[0]["Body"] = org.rows[1]["Body"] = b"\xff\0"
    org.rows[1]["IsDeleted"] = True
    api, rows = read(file_contents=True)
    assert (api, [row[-1] for row in rows]) == (REST, [b"\xff\0", None, None, None, None])
    with pytest.raises(SourceError, match="cannot give column 'Body'"):
        read(file_contents=True, api="bulk")


def test_an_ended_session_is_renewed(org, read):
    before = read()
    org.tokens.valid.clear()
    assert (read(), org.tokens.issued) == (before, 2)
